// The two forms of an operation on each element, by count and by repeats, and the SIMT functions that run them.
#pragma once

#include "mask.h"

namespace AscendC {

constexpr int32_t DEFAULT_BLK_NUM = 8, DEFAULT_BLK_STRIDE = 1;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8, HALF_DEFAULT_REPEAT_STRIDE = 4, ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;

struct UnaryRepeatParams {
    __SIMT_SHARED constexpr UnaryRepeatParams() {}
    __SIMT_SHARED constexpr UnaryRepeatParams(uint16_t dstBlock, uint16_t srcBlock, uint8_t dstRepeat, uint8_t srcRepeat, bool half_block = false)
        : dstBlkStride(dstBlock), srcBlkStride(srcBlock), dstRepStride(dstRepeat), srcRepStride(srcRepeat), halfBlock(half_block) {}

    uint32_t blockNumber = DEFAULT_BLK_NUM;
    uint16_t dstBlkStride = 1, srcBlkStride = 1;
    uint8_t dstRepStride = 8, srcRepStride = 8;
    bool repeatStrideMode = false, strideSizeMode = false, halfBlock = false;
};

struct BinaryRepeatParams {
    __SIMT_SHARED constexpr BinaryRepeatParams() {}
    __SIMT_SHARED constexpr BinaryRepeatParams(uint8_t dstBlock, uint8_t src0Block, uint8_t src1Block, uint8_t dstRepeat, uint8_t src0Repeat,
                                               uint8_t src1Repeat)
        : dstBlkStride(dstBlock), src0BlkStride(src0Block), src1BlkStride(src1Block),
          dstRepStride(dstRepeat), src0RepStride(src0Repeat), src1RepStride(src1Repeat) {}

    uint32_t blockNumber = DEFAULT_BLK_NUM;
    uint8_t dstBlkStride = 1, src0BlkStride = 1, src1BlkStride = 1, dstRepStride = 8, src0RepStride = 8, src1RepStride = 8;
    bool repeatStrideMode = false, strideSizeMode = false;
};

// Which operand is the scalar, where both are tensors.
struct BinaryConfig { int8_t scalarTensorIndex = 1; };
inline constexpr BinaryConfig DEFAULT_BINARY_CONFIG;
struct BinaryDefaultType {};

}  // namespace AscendC

namespace __simtbox::vectors {

constexpr uint32_t dense_threads = 64;
// The UB holds fewer than this even of 4-bit elements.
constexpr uint32_t too_many_elements = 1 << 19;

template <class Op, class To, class... From> __SIMT_INLINE void each_element(uint32_t count, To to, From... from) {
    // The bound spares each access a test of its index, and a loop that all threads leave together needs no mask.
    count %= too_many_elements;
    for (uint32_t first = 0; first < count; first += dense_threads)
        if (const uint32_t index = first + threadIdx.x; index < count) write_at(to, {index}, true, Op::of(read_at(from, {index})...));
}

// As on the chip, a repeat reads all of its sources before it writes, and sees what the last one wrote.
template <class Op, uint32_t Lanes, class To, class... From> __SIMT_INLINE void each_repeat(selection chosen, To to, From... from) {
    const bool enabled = chosen.has_lane(threadIdx.x);
    for (uint32_t repeat = 0; repeat * Lanes < chosen.count; ++repeat) {
        const place at{repeat * Lanes + threadIdx.x, repeat, threadIdx.x};
        const bool live = enabled & (at.index < chosen.count);
        decltype(Op::of(read_at(from, at)...)) value{};
        if (live) value = Op::of(read_at(from, at)...);
        asc_syncthreads();
        write_at(to, at, live, value);
        asc_syncthreads();
    }
}

template <class Op, uint32_t Lanes, class To, class... From> __SIMT_INLINE void queue_repeats(selection chosen, To to, From... from) {
    if (chosen.count == 0) return;
    require_alignment((address_bits(to) | ... | address_bits(from)));
    mark_selection<Lanes>(chosen);
    queue_threads<each_repeat<Op, Lanes, To, From...>>(dim3(Lanes), chosen, to, from...);
}

template <class To, class From> constexpr bool same_width = operand_width<From> == operand_width<To>;
template <class To, class From> constexpr bool changes_width = operand_width<To> != 0 && operand_width<From> != 0 && !same_width<To, From>;

// Whether writing one element can spoil the source of another.
template <class To, class From> __SIMT_INLINE bool spoils(uint32_t count, const To& to, const From& from) {
    if constexpr (operand_width<To> == 0 || operand_width<From> == 0) return false;
    else return overlap(to.start, count * operand_width<To> / 8, from.start, count * operand_width<From> / 8) &
                (changes_width<To, From> | (address_bits(to) != address_bits(from)));
}

__SIMT_INLINE void require_count(uint32_t count) {
    require(count < too_many_elements, "a vector operation's count is negative, or more than the Unified Buffer holds", fault::out_of_bounds);
}

struct by_count {
    uint32_t count;
    // Neighbouring buffers seem to overlap if the count is too great for them.
    mutable bool overruns = false;

    template <int Role, class T> __SIMT_INLINE dense<T> operand(const LocalTensor<T>& tensor) const {
        overruns |= int64_t(bytes_of<T>(count)) > int32_t(tensor.GetLength());
        return {start_of(tensor)};
    }

    template <class Op, class To, class... From> __SIMT_INLINE void run(To to, From... from) const {
        if (count == 0) return;
        require_count(count);
        if (((same_width<To, From> & spoils(count, to, from)) | ...)) {
            require(!overruns, "a vector operation's count is more than one of its tensors holds, so that it runs into another", fault::out_of_bounds);
            fail(fault::api_misuse, "the destination of a vector operation overlaps a source in part; the two must coincide or lie apart");
        }
        // A cast within one buffer relies on the order of the repeats.
        if constexpr ((changes_width<To, From> || ...))
            if ((spoils(count, to, from) | ...)) return queue_repeats<Op, lanes_of<To, From...>>({count}, to, from...);
        require_alignment((address_bits(to) | ... | address_bits(from)));
        mark_selection<lanes_of<To, From...>>({count});
        queue_threads<each_element<Op, To, From...>>(dim3(dense_threads), count, to, from...);
    }
};

// An operand's role picks its strides: 0 for the destination, then the sources.
template <bool SetsMask, class Mask> struct by_repeats {
    const Mask& mask;
    uint32_t repeats;
    strides steps[3];

    template <int Role, class T> __SIMT_INLINE strided<T> operand(const LocalTensor<T>& tensor) const { return {start_of(tensor), steps[Role]}; }

    template <class Op, class To, class... From> __SIMT_INLINE void run(To to, From... from) const {
        constexpr uint32_t lanes = lanes_of<To, From...>;
        queue_repeats<Op, lanes>(selected<lanes, SetsMask>(mask, repeats), to, from...);
    }
};

template <bool SetsMask, class Mask> __SIMT_INLINE by_repeats<SetsMask, Mask> repeating(const Mask& mask, uint32_t repeats, strides only) {
    return {mask, repeats, {only, only, only}};
}
template <bool SetsMask, class Mask>
__SIMT_INLINE by_repeats<SetsMask, Mask> repeating(const Mask& mask, uint32_t repeats, const AscendC::UnaryRepeatParams& of) {
    return {mask, repeats, {{of.dstBlkStride, of.dstRepStride}, {of.srcBlkStride, of.srcRepStride}, {of.srcBlkStride, of.srcRepStride}}};
}
template <bool SetsMask, class Mask>
__SIMT_INLINE by_repeats<SetsMask, Mask> repeating(const Mask& mask, uint32_t repeats, const AscendC::BinaryRepeatParams& of) {
    return {mask, repeats, {{of.dstBlkStride, of.dstRepStride}, {of.src0BlkStride, of.src0RepStride}, {of.src1BlkStride, of.src1RepStride}}};
}

template <class T> constexpr bool is_tensor = false;
template <class T> constexpr bool is_tensor<LocalTensor<T>> = true;

// Of two sources, the one that is a scalar: the number, or else the tensor that the configuration names.
template <class A, class B, int Configured> constexpr int scalar_role = !is_tensor<A> ? 1 : !is_tensor<B> ? 2 : Configured + 1;

// A source whose elements are of type T. It is a scalar if its role is Scalar.
template <class T, int Role, int Scalar = 0, class Form, class Source> __SIMT_INLINE auto source(const Form& form, const Source& given) {
    if constexpr (!is_tensor<Source>) {
        static_assert(Role == Scalar, "one source of a vector operation must be a tensor");
        return T(given);
    } else {
        static_assert(__is_same(Source, LocalTensor<T>),
                      "the sources of this vector operation must have one element type, which suits the destination");
        if constexpr (Role == Scalar) return single<T>{start_of(given)};
        else return form.template operand<Role>(given);
    }
}

// Scalar code waits for the vector pipe, which has left it a result.
__SIMT_INLINE vector_results& awaited_results() {
    await_vector_pipe();
    return vector_registers().results;
}

}  // namespace __simtbox::vectors

#define __SIMT_SPREAD(...) __VA_ARGS__
#define __SIMT_SPREAD_AFTER(...) __VA_OPT__(,) __VA_ARGS__

// These define a form of an operation. Its body follows the lists of its template parameters and its leading ones, and knows `form`.
#define __SIMT_COUNT_FORM(name, types, parameters, ...)                                                \
    template <__SIMT_SPREAD types> __SIMT_INLINE void name(__SIMT_SPREAD parameters, uint32_t count) { \
        using namespace __simtbox::vectors;                                                            \
        const by_count form{count};                                                                    \
        __VA_ARGS__;                                                                                   \
    }
#define __SIMT_REPEAT_FORM(name, Params, types, parameters, ...)                                                                        \
    template <__SIMT_SPREAD types, class Mask>                                                                                          \
    __SIMT_INLINE void name(__SIMT_SPREAD parameters, const Mask& mask, uint8_t repeatTime, const Params##RepeatParams& repeatParams) { \
        using namespace __simtbox::vectors;                                                                                             \
        const auto form = repeating<isSetMask>(mask, repeatTime, repeatParams);                                                         \
        __VA_ARGS__;                                                                                                                    \
    }
// In both forms, with `later` template parameters after isSetMask, which the count form ignores.
#define __SIMT_FORMS(name, Params, types, later, parameters, ...)                                                  \
    __SIMT_COUNT_FORM(name, (__SIMT_SPREAD types, bool = true __SIMT_SPREAD_AFTER later), parameters, __VA_ARGS__) \
    __SIMT_REPEAT_FORM(name, Params, (__SIMT_SPREAD types, bool isSetMask = true __SIMT_SPREAD_AFTER later), parameters, __VA_ARGS__)
