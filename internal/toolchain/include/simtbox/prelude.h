// What every file sees before its first line, after the macros of the command line.
#include "builtins.h"

#include "../simt_api/asc_simt.h"
