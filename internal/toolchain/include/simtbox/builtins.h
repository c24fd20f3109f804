// The part of the prelude that no macro of the user's changes.
#ifndef __SIMTBOX_BUILTINS_H
#define __SIMTBOX_BUILTINS_H

#include "core.h"

#ifdef __SIMTBOX_SANDBOX__
#include "sandbox/lp64.h"
#endif

#include "../simt_api/detail/library.h"

#endif
