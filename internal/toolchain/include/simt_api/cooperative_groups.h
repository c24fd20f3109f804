// Cooperative groups, which are in detail/groups.h.
#include "asc_bf16.h"
