// Register code, which runs within a SIMD function.
#pragma once

#include "registers/arithmetic.h"
#include "registers/casts.h"
#include "registers/counting.h"
#include "registers/indexed.h"
#include "registers/loads.h"
#include "registers/masks.h"
#include "registers/rearrange.h"
#include "registers/reductions.h"
#include "registers/start.h"
#include "registers/stores.h"

#include "registers/older_names.h"
