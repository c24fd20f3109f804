// The _sat conversions of SIMT code, which saturate only if the control register allows.
#pragma once

#include "control.h"

namespace __simtbox {

template <class T> __SIMT_INLINE T saturate_if_allowed(T x) {
    if constexpr (is_pair<T>) {
        return {saturate_if_allowed(x.x), saturate_if_allowed(x.y)};
    } else {
        if (has(with_wish(threads_saturation(), true), saturation::floats)) return T(casts::within_range_of<T>(x, false));
        if (needs_saturation(x)) {
            __simt_warn(address("a _sat conversion gives infinity or NaN here, because saturation is off; "
                                "call SetCtrlSpr<60, 60>(0) in scalar code first"));
        }
        return x;
    }
}

}  // namespace __simtbox
