// What host code needs to plan a hybrid kernel's work.
#pragma once

#include "../kernel_tiling/kernel_tiling.h"
#include "../register/tilingdata_base.h"
#include "../simtbox/hybrid/vectors/scratch_sizes.h"
#include "platform/platform_ascendc.h"
