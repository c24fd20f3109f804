// __VEC_SCOPE__ { ... }, a SIMD function that is written in place. It becomes a lambda with copies of the
// variables that it names, and the token pass puts a semicolon after it.
#pragma once

#include "control.h"
#include "vf_call.h"

namespace __simtbox {

template <class Body> __SIMT_INLINE void run_scope(Body body) { body(); }

// Whether the lambda holds `this`, or another pointer to an object, which may lie on scalar code's stack.
// C++ cannot see that, so the toolchain gives the answer.
template <class Body> __aicore__ __SIMT_ANNOTATE("simtbox.reaches_stack") bool reaches_stack(const Body*) { return true; }

struct vector_scope {
    template <class Body> __SIMT_INLINE void operator=(const Body& body) const {
        queue_registers<run_scope<Body>>(body);
        // What was not copied must stay as it is until the function has run.
        if (reaches_stack<Body>(nullptr)) await_vector_pipe();
    }
};

}  // namespace __simtbox

#define __VEC_SCOPE__ ::__simtbox::vector_scope{} = [=]() __aicore__ __SIMT_ANNOTATE("__VEC_SCOPE__") mutable
