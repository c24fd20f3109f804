// __VEC_SCOPE__ { ... }, a SIMD function that is written in place. It becomes a lambda with copies of the
// variables that it names, and the token pass puts a semicolon after it.
#pragma once

#include "control.h"
#include "vf_call.h"

namespace __simtbox {

// C++ cannot answer these, so the toolchain does. Does the lambda hold `this`, or another pointer to an object, which
// may lie on scalar code's stack? Does it change a copy whose variable is read afterwards?
template <class Body> __aicore__ __SIMT_ANNOTATE("simtbox.reaches_stack") bool reaches_stack(const Body*) { return true; }
template <class Body> __aicore__ __SIMT_ANNOTATE("simtbox.hands_back") bool hands_back(const Body*) { return true; }

template <class Body> __SIMT_INLINE void run_scope(Body body, uintptr_t original) {
    body();
    if (hands_back<Body>(nullptr)) __builtin_memcpy((void*)original, &body, sizeof body);
}

struct vector_scope {
    // After the call, the toolchain copies what was handed back from the lambda to the variables.
    template <class Body> __SIMT_INLINE __SIMT_ANNOTATE("simtbox.scope") void operator=(Body&& body) const {
        const bool returns = hands_back<Body>(nullptr);
        queue_registers<run_scope<Body>>(body, returns ? uintptr_t(&body) : 0);
        // What was not copied must stay as it is until the function has run.
        if (returns || reaches_stack<Body>(nullptr)) await_vector_pipe();
    }
};

}  // namespace __simtbox

#define __VEC_SCOPE__ ::__simtbox::vector_scope{} = [=] __aicore__() __SIMT_ANNOTATE("__VEC_SCOPE__") mutable
