// half and half2. Their functions are in detail/narrow_functions.h and detail/conversion_functions.h.
#include "asc_simt.h"
