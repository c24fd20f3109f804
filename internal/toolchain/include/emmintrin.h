#define __SIMT_ENTERS_INTRINSICS
#include "simtbox/x86_intrinsics.h"
#include_next <emmintrin.h>
#include "simtbox/x86_intrinsics.h"
