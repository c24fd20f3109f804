// The registers that govern vector operations: the control register and the mask.
#pragma once

#include "conversions.h"
#include "machine.h"

namespace __simtbox {

// What vector operations leave for later ones and for scalar code. They are given its address, and write it in their turn.
struct vector_results {
    alignas(32) uint32_t compared[4];
    uint64_t sum;
    uint32_t gathered, merged[4];
};

// The first three fields hold the bits that differ from those at a kernel's start.
struct vector_state {
    uint64_t control, mask_low, mask_high;
    bool mask_counts, has_scale;
    half scale;
    vector_results results;
    // The control register as the vector pipe's work sees it, which may lag behind scalar code.
    uint64_t queued_control;
};

__SIMT_INLINE vector_state& vector_registers() { return core_state<vector_state, state::vectors>(); }

__SIMT_INLINE void await_vector_pipe() {
    set_flag(pipe::vector, pipe::scalar, flag_count - 1);
    wait_flag(pipe::vector, pipe::scalar, flag_count - 1);
}

namespace control {
constexpr uint64_t atomic_copies = 0x1f << 6, floats_overflow = 1ull << 48, keeps_nan = 1ull << 50, arithmetic_saturates = 1ull << 53;
constexpr uint64_t integers_wrap = 1ull << 59, overrides_casts = 1ull << 60;
// A kernel starts with floats that overflow, as those of SIMT code do, but the chip's documented default is to saturate.
constexpr uint64_t after_reset = overrides_casts, initial = after_reset | floats_overflow;

template <int First, int Last> __SIMT_INLINE constexpr uint64_t field() {
    static_assert(0 <= First && First <= Last && Last < 64, "the control register's bits are 0 to 63, and startBit must not exceed endBit");
    return ~uint64_t(0) >> (63 - Last + First) << First;
}
}  // namespace control

__SIMT_INLINE void take_control(uint64_t changed) { vector_registers().queued_control = changed; }

__SIMT_INLINE void set_control(uint64_t changed) {
    if (changed == vector_registers().control) return;
    vector_registers().control = changed;
    queue_threads<take_control>(dim3(1), changed);
}

__SIMT_INLINE saturation saturation_under(uint64_t changed) {
    const uint64_t set = changed ^ control::initial;
    const uint32_t global = !(set & control::integers_wrap) * uint32_t(saturation::integers) | !(set & control::floats_overflow) * uint32_t(saturation::floats);
    return saturation(select((set & control::overrides_casts) != 0, global, uint32_t(saturation::left_to_cast)) |
                      ((set & control::keeps_nan) != 0) * uint32_t(saturation::keeps_nan));
}

__SIMT_INLINE saturation current_saturation() { return saturation_under(vector_registers().control); }
__SIMT_INLINE saturation threads_saturation() { return saturation_under(vector_registers().queued_control); }

// What InitSocState does to these registers.
__SIMT_INLINE void reset_vector_registers() {
    vector_state& registers = vector_registers();
    // Waiting, which is rare, spares every kernel a vector function.
    if (registers.control & ~control::floats_overflow) {
        await_vector_pipe();
        take_control(registers.control &= control::floats_overflow);
    }
    registers.mask_low = registers.mask_high = 0;
    registers.mask_counts = false;
}

}  // namespace __simtbox

namespace AscendC {

template <int8_t startBit, int8_t endBit> __SIMT_INLINE void SetCtrlSpr(int64_t value) {
    using namespace __simtbox;
    constexpr uint64_t field = control::field<startBit, endBit>();
    const uint64_t wanted = uint64_t(value) << startBit & field;
    if (wanted & control::arithmetic_saturates) fail(fault::unsupported, "SetCtrlSpr: saturating integer arithmetic (bit 53) is not simulated");
    if (wanted & control::atomic_copies) fail(fault::unsupported, "SetCtrlSpr: bits 6 to 10 are not simulated; call SetAtomicAdd, SetAtomicMax or SetAtomicMin");
    set_control((vector_registers().control & ~field) | ((wanted ^ control::initial) & field));
}

template <int8_t startBit, int8_t endBit> __SIMT_INLINE int64_t GetCtrlSpr() {
    using namespace __simtbox;
    return ((vector_registers().control ^ control::initial) & control::field<startBit, endBit>()) >> startBit;
}

template <int8_t startBit, int8_t endBit> __SIMT_INLINE void ResetCtrlSpr() {
    using namespace __simtbox;
    SetCtrlSpr<startBit, endBit>(control::after_reset >> startBit);
}

}  // namespace AscendC
