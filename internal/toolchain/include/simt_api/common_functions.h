// On the device this header only adds asc_vf_call, which is for hybrid programs.
#include "asc_simt.h"
