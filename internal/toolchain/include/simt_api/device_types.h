// The qualifier of a function that SIMT threads can call, in either kind of program.
#pragma once

#ifdef __SIMTBOX_HYBRID__
#define __SIMT_DEVICE_FUNCTIONS_DECL__ __simt_callee__
#else
#define __SIMT_DEVICE_FUNCTIONS_DECL__ __aicore__
#endif
