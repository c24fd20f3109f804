// The foundation of the hybrid library: tensors, buffers and queues, copies, and synchronisation.
#pragma once

#include "tensor.h"
