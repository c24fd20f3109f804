// The hybrid library is one whole here.
#include "kernel_operator.h"
