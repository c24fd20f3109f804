// The device library. It has no include guard, because assert and printf follow
// NDEBUG and ASCENDC_DUMP anew at each inclusion.
#include "detail/library.h"

#include "../utils/debug/asc_assert.h"
