// The foundation of the hybrid library: tensors, buffers and queues, copies, and synchronisation.
#pragma once

#include "allocators.h"
#include "c_copies.h"
#include "cross_core.h"
#include "cube.h"
#include "dump.h"
#include "masked_copy.h"
#include "scalars.h"
#include "shaped_copies.h"
#include "tensor_lists.h"
#include "tiling.h"
