// The hybrid library is one whole here.
#include "../kernel_operator.h"

#include "../simtbox/hybrid/c_registers.h"
