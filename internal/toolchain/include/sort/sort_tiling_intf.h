// The scratch space of Sort, for host code.
#pragma once

#include "../simtbox/hybrid/vectors/scratch_sizes.h"
