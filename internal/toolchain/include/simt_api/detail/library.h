// The part of the device library that no macro of the user's changes, and that
// can therefore be precompiled. Every program sees it without an #include.
#pragma once

#include "../../utils/debug/asc_time.h"
#include "../device_atomic_functions.h"
#include "../device_functions.h"
#include "../device_sync_functions.h"
#include "../device_types.h"
#include "../device_warp_functions.h"
#include "../math_constants.h"
#include "../math_functions.h"
#include "../vector_functions.h"
#include "groups.h"
#include "host_print.h"
#include "libstdcxx.h"
#include "narrow_functions.h"
#include "print.h"
