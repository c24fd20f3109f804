// The start of a SIMD function, and the special registers that it sees.
#pragma once

#include "../control.h"
#include "types.h"

namespace __simtbox {
namespace reg {

// The vector mask when the function was queued, which scalar code may have changed by the time that runs.
struct settings {
    uint64_t mask_low, mask_high;
};

// Only the vector pipe changes these.
struct special_registers {
    settings inherited;
    // AR, and the bytes that the last Squeeze added to it.
    uint32_t squeezed, last_squeezed;
};

__SIMT_INLINE special_registers& special() { return core_state<special_registers, state::registers>(); }

// The threads are one program, so each write comes after all their earlier accesses and before all their later ones.
template <class Write> __SIMT_INLINE void in_program_order(Write write) {
    __simt_group_sync(~0u);
    write();
    __simt_group_sync(~0u);
}

__SIMT_INLINE void set_squeezed(uint32_t total, uint32_t last) {
    in_program_order(__SIMT_LAMBDA() { write<4>(&special().squeezed, 0, total), write<4>(&special().last_squeezed, 0, last); });
}
__SIMT_INLINE void clear_squeezed() { set_squeezed(0, 0); }

template <auto Function, class... Parameters> __SIMT_INLINE void run_with_settings(Parameters... parameters, settings inherited) {
    settings& kept = special().inherited;
    write<8>(&kept.mask_low, 0, inherited.mask_low);
    write<8>(&kept.mask_high, 0, inherited.mask_high);
    Function(parameters...);
}

}  // namespace reg

template <auto Function, class... Parameters> __SIMT_INLINE void queue_registers(const Parameters&... arguments) {
    const reg::settings current{~vector_registers().mask_low, ~vector_registers().mask_high};
    queue_threads<reg::run_with_settings<Function, Parameters...>>(dim3(reg::threads), arguments..., current);
}

}  // namespace __simtbox

namespace AscendC {

template <SpecialPurposeReg> __SIMT_INLINE void ClearSpr() { __simtbox::queue_registers<__simtbox::reg::clear_squeezed>(); }

template <SpecialPurposeReg> __SIMT_INLINE int64_t GetSpr() {
    __simtbox::await_vector_pipe();
    return __simtbox::reg::special().squeezed;
}

namespace Reg {

template <SpecialPurposeReg> __SIMT_INLINE void ClearSpr() { __simtbox::reg::clear_squeezed(); }

// Accesses always take effect in the order of the program.
template <MemType src, MemType dst> __SIMT_INLINE void LocalMemBar() {}

}  // namespace Reg
}  // namespace AscendC
