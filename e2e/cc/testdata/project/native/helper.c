#include "acl/acl.h"

int start_device(void) { return aclrtSetDevice(0); }
