// The rounding that operators share. A divisor of 0 gives the dividend to a division, and 0 to an alignment.
#pragma once

#include "../simt_api/detail/base.h"

namespace Ops::Base {

template <class T> __SIMT_SHARED constexpr T FloorDiv(T a, T b) { return b == 0 ? a : a / b; }
template <class T> __SIMT_SHARED constexpr T CeilDiv(T a, T b) { return b == 0 ? a : a / b + (a % b != 0 && (a > 0) == (b > 0)); }
template <class T> __SIMT_SHARED constexpr T FloorAlign(T a, T b) { return FloorDiv(a, b) * b; }
template <class T> __SIMT_SHARED constexpr T CeilAlign(T a, T b) { return CeilDiv(a, b) * b; }

}  // namespace Ops::Base
