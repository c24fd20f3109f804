// The host's interface to the device.
#pragma once

#include "acl_base.h"
#include "acl_rt.h"

#ifdef __cplusplus
extern "C" {
#endif

aclError aclInit(const char* configPath);
aclError aclFinalize(void);
aclError aclrtGetVersion(int32_t* major, int32_t* minor, int32_t* patch);

// This thread's messages since the last call, newest first, or null if nothing has failed.
const char* aclGetRecentErrMsg(void);

#ifdef __cplusplus
}
#endif
