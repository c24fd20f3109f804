// Part of AscendC::Simt.
#include "../../simtbox/hybrid/older_simt.h"
