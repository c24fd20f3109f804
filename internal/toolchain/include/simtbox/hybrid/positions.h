// The names of a core's memories, pipes and events, and what each is to the machine.
#pragma once

#include "../../simt_api/detail/base.h"
#include "machine.h"

enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX = 10 };
enum event_t : int32_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

namespace AscendC {

enum class TPosition : uint8_t {
    GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM = VECCALC, SPM, SHM = SPM, TSCM, C2PIPE2GM, C2PIPE2LOCAL, MAX,
};
using QuePosition = TPosition;

enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

// An event's value is its source pipe times 16, plus its destination pipe.
#define __SIMT_EVENT(from, to) from##_##to = PIPE_##from * 16 + PIPE_##to
#define __SIMT_EVENTS(a, b) __SIMT_EVENT(a, b), __SIMT_EVENT(b, a)
enum class HardEvent : uint8_t {
    __SIMT_EVENTS(S, V), __SIMT_EVENTS(S, MTE2), __SIMT_EVENTS(S, MTE3), __SIMT_EVENTS(V, MTE2), __SIMT_EVENTS(V, MTE3),
    __SIMT_EVENTS(MTE2, MTE3), __SIMT_EVENT(V, V),
    __SIMT_EVENTS(M, S), __SIMT_EVENTS(M, V), __SIMT_EVENTS(M, MTE1), __SIMT_EVENTS(M, MTE2), __SIMT_EVENTS(M, FIX),
    __SIMT_EVENTS(MTE1, V), __SIMT_EVENTS(MTE1, MTE2), __SIMT_EVENTS(MTE1, MTE3), __SIMT_EVENTS(MTE1, FIX),
    __SIMT_EVENTS(FIX, S), __SIMT_EVENTS(FIX, V), __SIMT_EVENTS(FIX, MTE2), __SIMT_EVENTS(FIX, MTE3), __SIMT_EVENT(FIX, FIX),
    MAX = 255,
};
#undef __SIMT_EVENTS
#undef __SIMT_EVENT

using TEventID = int8_t;

}  // namespace AscendC

// For a lambda of the library's.
#define __SIMT_INLINED __attribute__((always_inline, nodebug))

// The token pass gives this as the body to a function that needs what our headers do not declare.
#define __SIMT_UNSIMULATED(what) ::__simtbox::fail(::__simtbox::fault::unsupported, "this function uses " what ", which simtbox does not simulate")

// Ends the launch because it reached something that only a cube core has.
#define __SIMT_NEEDS_CUBE(what) \
    ::__simtbox::fail(::__simtbox::fault::unsupported, what " needs a cube core, and simtbox simulates vector cores only")

namespace __simtbox {

// The unit of the UB's alignment, and of many lengths.
constexpr uint32_t data_block = 32;
__SIMT_SHARED constexpr uint32_t whole_blocks(uint32_t bytes) { return (bytes + data_block - 1) & -data_block; }

__SIMT_INLINE void require(bool holds, const char* rule, fault kind = fault::api_misuse) {
    if (!holds) fail(kind, rule);
}

__SIMT_SHARED constexpr bool in_ub(AscendC::TPosition position) {
    return uint32_t(position) - uint32_t(AscendC::TPosition::VECIN) <= uint32_t(AscendC::TPosition::VECCALC) - uint32_t(AscendC::TPosition::VECIN);
}

__SIMT_INLINE void require_ub(AscendC::TPosition position) {
    if (!in_ub(position)) __SIMT_NEEDS_CUBE("a tensor outside VECIN, VECOUT and VECCALC");
}

__SIMT_SHARED constexpr pipe_t source_of(AscendC::HardEvent event) { return pipe_t(uint32_t(event) / 16); }
__SIMT_SHARED constexpr pipe_t destination_of(AscendC::HardEvent event) { return pipe_t(uint32_t(event) % 16); }

__SIMT_SHARED constexpr bool on_vector_core(pipe_t name) { return (name != PIPE_M) & (name != PIPE_MTE1) & (name != PIPE_FIX); }

// The machine counts its pipes in the same order, without those of a cube core.
__SIMT_INLINE pipe machine_pipe(pipe_t name) {
    if (!on_vector_core(name)) __SIMT_NEEDS_CUBE("each of PIPE_M, PIPE_MTE1 and PIPE_FIX");
    return pipe(name - 2 * (name > PIPE_V));
}

}  // namespace __simtbox
