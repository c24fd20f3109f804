// What every file sees before its first line, after the macros of the command line.
#ifdef __SIMTBOX__
#include "builtins.h"

#include "../simt_api/asc_simt.h"
#endif
