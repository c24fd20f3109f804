// The sizes of a vector register and of a block of the UB, in bytes.
#pragma once

#include "../kernel_operator.h"

namespace Ops::Base {

__SIMT_SHARED constexpr uint32_t GetVRegSize() { return AscendC::GetVecLen(); }
__SIMT_SHARED constexpr uint32_t GetUbBlockSize() { return AscendC::GetDataBlockSizeInBytes(); }

}  // namespace Ops::Base
