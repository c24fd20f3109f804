// bfloat16_t and bfloat16x2_t, which share their functions with half and half2.
#include "asc_fp16.h"
