// The vendor's log, with the modules that programs and operators write as.
#ifndef __SIMTBOX_DLOG_PUB_H
#define __SIMTBOX_DLOG_PUB_H

#include "simtbox/log.h"

enum { SLOG = 0, HCCL = 3, RUNTIME = 7, KERNEL = 23, PROFILING = 31, APP = 33, AICPU = 36, GE = 45, ASCENDCL = 48, TBE = 57, OP = 63, ASCENDCKERNEL = 69 };

#endif
