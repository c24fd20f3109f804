// Register code in the C API, which is other names for that of AscendC::Reg.
#pragma once

#include "registers/c_casts.h"
#include "registers/c_memory.h"
#include "registers/c_operations.h"
