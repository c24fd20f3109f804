// The handles, data types and error codes that all ACL calls share.
#pragma once

#include "acl_base_rt.h"
#include "error_codes/ge_error_codes.h"
#include "error_codes/rt_error_codes.h"
