// asc_vf_call, which every hybrid file has without asking.
#include "asc_simt.h"
