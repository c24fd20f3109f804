// The operations on tensors that the vector pipe runs.
#pragma once

#include "traits.h"
#include "vectors/arithmetic.h"
#include "vectors/casts.h"
#include "vectors/comparisons.h"
#include "vectors/functions.h"
#include "vectors/limits.h"
#include "vectors/moves.h"
#include "vectors/random.h"
#include "vectors/reductions.h"
#include "vectors/sorting.h"
#include "vectors/transposes.h"
