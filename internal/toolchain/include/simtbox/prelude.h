// What every file sees before its first line, after the macros of the command line.
#pragma clang system_header

// The token pass passes an argument's text as it was written by this, to a macro that quotes it.
#define __SIMT_QUOTE(...) #__VA_ARGS__

#ifdef __SIMTBOX__
#include "builtins.h"

#include "../simt_api/asc_simt.h"
#endif
