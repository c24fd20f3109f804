// The part of the prelude that no macro of the user's changes.
#ifndef __SIMTBOX_BUILTINS_H
#define __SIMTBOX_BUILTINS_H

#include "core.h"

// This comes before the C++ library, which brings its overloads into namespace std.
#include "../simt_api/detail/library.h"

#ifdef __SIMTBOX_HYBRID__
#include "hybrid/language.h"
#include "hybrid/saturating.h"
#endif

#endif
