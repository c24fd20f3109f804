// Copy in its repeat form, which is a vector operation.
#pragma once

#include "transfers.h"
#include "vectors/moves.h"

namespace AscendC {

struct CopyRepeatParams {
    __SIMT_SHARED constexpr CopyRepeatParams() {}
    __SIMT_SHARED constexpr CopyRepeatParams(uint16_t to_block, uint16_t from_block, uint16_t to_repeat, uint16_t from_repeat)
        : dstStride(to_block), srcStride(from_block), dstRepeatSize(to_repeat), srcRepeatSize(from_repeat) {}

    uint16_t dstStride = 1, srcStride = 1, dstRepeatSize = 8, srcRepeatSize = 8;
};

// Unlike in other operations, a mask that is a count applies to each repeat, which may then exceed 8 blocks.
template <class T, bool SetsMask = true, class Mask>
__SIMT_INLINE void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Mask& mask, uint8_t repeats, const CopyRepeatParams& steps) {
    using namespace __simtbox;
    uint8_t *to = copy_operand(dst), *from = copy_operand(src);
    if (!vector_registers().mask_counts) {
        const vectors::by_repeats<SetsMask, Mask> form{mask, repeats, {{steps.dstStride, steps.dstRepeatSize}, {steps.srcStride, steps.srcRepeatSize}}};
        return vectors::on_tensors<op::copy>(form, vectors::as_bits(dst), vectors::as_bits(src));
    }
    const uint32_t size = bytes_of<T>(vectors::selected<vectors::repeat_bytes / sizeof(T), SetsMask>(mask, repeats).count);
    const extent blocks = {size / data_block, steps.dstStride * data_block, steps.srcStride * data_block};
    const extent rounds = {repeats, steps.dstRepeatSize * data_block, steps.srcRepeatSize * data_block};
    extent whole[] = {blocks, rounds};
    transfer_box<pipe::vector>(to, from, data_block, whole);
    transfer<pipe::vector>(to + blocks.count * blocks.to, from + blocks.count * blocks.from, {size % data_block, repeats, rounds.to, rounds.from});
}

}  // namespace AscendC
