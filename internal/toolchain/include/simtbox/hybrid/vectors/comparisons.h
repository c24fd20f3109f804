// Comparisons, which give a bit for each element, and the operations that choose by such bits.
#pragma once

#include "arithmetic.h"

namespace AscendC {

enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };
enum class GatherMaskMode : uint8_t { VERSION_V1, VERSION_V2 };
constexpr GatherMaskMode defaultGatherMaskMode = GatherMaskMode::VERSION_V2;

struct GatherMaskParams {
    __SIMT_SHARED constexpr GatherMaskParams() {}
    __SIMT_SHARED constexpr GatherMaskParams(uint8_t src0Block, uint16_t repeats, uint16_t src0Repeat, uint8_t src1Repeat)
        : src0BlockStride(src0Block), repeatTimes(repeats), src0RepeatStride(src0Repeat), src1RepeatStride(src1Repeat) {}

    uint8_t src0BlockStride = 1;
    uint16_t repeatTimes = 0, src0RepeatStride = 8;
    uint8_t src1RepeatStride = 8;
};

}  // namespace AscendC

namespace __simtbox::vectors {

using AscendC::CMPMODE;
using AscendC::SELMODE;

// One function serves every mode, which is an argument of the call.
struct compare_in_mode {
    template <class T> static __SIMT_INLINE bool of(CMPMODE mode, T a, T b) {
        return (op::compare<CMPMODE::LT>::of(a, b) & ((mode == CMPMODE::LT) | (mode == CMPMODE::LE))) |
               (op::compare<CMPMODE::GT>::of(a, b) & ((mode == CMPMODE::GT) | (mode == CMPMODE::GE))) |
               (op::compare<CMPMODE::EQ>::of(a, b) & ((mode == CMPMODE::EQ) | (mode == CMPMODE::LE) | (mode == CMPMODE::GE))) |
               (op::compare<CMPMODE::NE>::of(a, b) & (mode == CMPMODE::NE));
    }
};

template <class A, class B> using element_of_either = typename either<is_tensor<A>, A, B>::PrimType;

// The count form takes whole repeats only, and the repeat form packs their bits whatever the destination's strides.
template <int Scalar, class Form, class A, class B> __SIMT_INLINE void compare_tensors(Form form, void* bits, const A& a, const B& b, CMPMODE mode) {
    using T = element_of_either<A, B>;
    if constexpr (__is_same(Form, by_count)) form.count &= -(repeat_bytes / sizeof(T));
    form.template run<compare_in_mode>(dense<flag>{static_cast<flag*>(bits)}, mode, source<T, 1, Scalar>(form, a), source<T, 2, Scalar>(form, b));
}

template <class T> struct comparison {
    using __is_expression = void;
    const LocalTensor<T>&a, &b;
    CMPMODE mode;
    template <class U> __SIMT_INLINE void __store(const LocalTensor<U>& dst) const {
        compare_tensors<0>(by_count{a.GetSize()}, start_of(dst), a, b, mode);
    }
};

// The bits start again after `last`. A warp has one word of them.
struct choose {
    template <class T> static __SIMT_INLINE T of(uint32_t index, const uint32_t* bits, uint32_t last, T a, T b) {
        return pick(bits[(index / warpSize) & (last / warpSize)] & 1u << threadIdx.x % warpSize, a, b);
    }
};

// The register holds the address of the bits.
struct choose_indirectly {
    template <class T> static __SIMT_INLINE T of(uint32_t index, const uint32_t* address, T a, T b) {
        return choose::of(index, reinterpret_cast<const uint32_t*>(uintptr_t(*address)), ~0u, a, b);
    }
};

template <class Form, class T, class A, class B>
__SIMT_INLINE void select_by(const Form& form, const LocalTensor<T>& dst, const void* bits, SELMODE mode, A a, B b) {
    const uint32_t last = select<uint32_t>(mode == SELMODE::VSEL_CMPMASK_SPR, repeat_bytes / sizeof(T) - 1, ~0u);
    form.template run<choose>(form.template operand<0>(dst), position{}, static_cast<const uint32_t*>(bits), last, a, b);
}

template <int Scalar, class Form, class T, class U, class A, class B>
__SIMT_INLINE void select_tensors(const Form& form, const LocalTensor<T>& dst, const LocalTensor<U>& bits, const A& a, const B& b, SELMODE mode) {
    select_by(form, dst, aligned_start(bits), mode, source<T, 1, Scalar>(form, a), source<T, 2, Scalar>(form, b));
}

// With Configured at -1, neither of two tensors is a scalar.
template <int Configured, class Form, class T, class U, class A, class B>
__SIMT_INLINE void select_in_mode(const Form& form, const LocalTensor<T>& dst, const LocalTensor<U>& bits, const A& a, const B& b, SELMODE mode) {
    constexpr int scalar = scalar_role<A, B, Configured>;
    require(scalar != 0 || mode != SELMODE::VSEL_TENSOR_SCALAR_MODE,
            "Select with VSEL_TENSOR_SCALAR_MODE takes a scalar, or a BinaryConfig that says which tensor is one");
    select_tensors<scalar>(form, dst, bits, a, b, mode);
}

__SIMT_INLINE void move_compared(uint32_t* to, const uint32_t* from) { to[threadIdx.x] = from[threadIdx.x]; }

template <class T> __SIMT_INLINE uint32_t* compared_in(const LocalTensor<T>& tensor) {
    require(tensor.GetPhyAddr() % 16 == 0, "the tensor of GetCmpMask or SetCmpMask must start at a multiple of 16 bytes", fault::misaligned);
    return reinterpret_cast<uint32_t*>(tensor.GetPhyAddr());
}
__SIMT_INLINE uint32_t* compared() { return vector_registers().results.compared; }

// A pattern of GatherMask: a byte that repeats, or a tensor's bits.
__SIMT_INLINE uint32_t pattern_byte(uint32_t byte, place) { return byte; }
__SIMT_INLINE uint32_t pattern_byte(strided<flag> bits, place at) { return bits.address(at)->byte; }

template <class T, class Pattern>
__SIMT_INLINE void compact(T* to, strided<T> from, Pattern pattern, uint32_t lanes, uint32_t repeats, uint32_t* total) {
    uint32_t kept = 0;
    for (uint32_t repeat = 0; repeat < repeats; ++repeat) {
        for (uint32_t first = 0; first < lanes; first += warpSize) {
            const place at{0, repeat, first + threadIdx.x};
            const bool keeps = at.lane < lanes && (pattern_byte(pattern, at) >> at.lane % 8 & 1);
            const uint32_t keepers = asc_ballot(keeps);
            const T value = keeps ? *from.address(at) : 0;
            asc_syncthreads();
            if (keeps) to[kept + __builtin_popcount(keepers & ((1u << threadIdx.x) - 1))] = value;
            kept += __builtin_popcount(keepers);
        }
    }
    if (threadIdx.x == 0) *total = kept;
}

template <class T, class Pattern>
__SIMT_INLINE uint64_t gather_by(Pattern pattern, const LocalTensor<T>& dst, const LocalTensor<T>& src, bool counts, uint32_t mask,
                                 const AscendC::GatherMaskParams& params) {
    const uint32_t lanes = select<uint32_t>(counts, mask, repeat_bytes / sizeof(T));
    require_count(lanes);
    queue_threads<compact<T, Pattern>>(dim3(warpSize), aligned_start(dst),
                                       strided<T>{aligned_start(src), {params.src0BlockStride, params.src0RepeatStride}},
                                       pattern, lanes, uint32_t(params.repeatTimes), &vector_registers().results.gathered);
    AscendC::SetMaskNorm();
    return awaited_results().gathered;
}

}  // namespace __simtbox::vectors

namespace AscendC {

__SIMT_FORMS(Compare, Binary, (class T, class U), (), (__SIMT_TWO_SOURCES(U, T), CMPMODE cmpMode),
             compare_tensors<0>(form, start_of(dst), src0, src1, cmpMode))

#define __SIMT_SCALAR_COMPARISON(name)                                                            \
    __SIMT_FORMS(name, Unary, (class = BinaryDefaultType, class = BinaryDefaultType),             \
                 (const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class U, class A, class B), \
                 (const LocalTensor<U>& dst, const A& src0, const B& src1, CMPMODE cmpMode),      \
                 compare_tensors<scalar_role<A, B, config.scalarTensorIndex>>(form, start_of(dst), src0, src1, cmpMode))
__SIMT_SCALAR_COMPARISON(Compares)
__SIMT_SCALAR_COMPARISON(CompareScalar)
#undef __SIMT_SCALAR_COMPARISON

#define __SIMT_OPERATOR(sign, mode)                                                                                                      \
    template <class T> __SIMT_INLINE __simtbox::vectors::comparison<T> operator sign(const LocalTensor<T>& a, const LocalTensor<T>& b) { \
        return {a, b, CMPMODE::mode};                                                                                                    \
    }
__SIMT_OPERATOR(<, LT) __SIMT_OPERATOR(>, GT) __SIMT_OPERATOR(==, EQ) __SIMT_OPERATOR(<=, LE) __SIMT_OPERATOR(>=, GE) __SIMT_OPERATOR(!=, NE)
#undef __SIMT_OPERATOR

template <class T, bool isSetMask = true, class Mask>
__SIMT_INLINE void Compare(const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE cmpMode, const Mask& mask,
                           const BinaryRepeatParams& repeatParams) {
    using namespace __simtbox::vectors;
    __simtbox::require(!__simtbox::vector_registers().mask_counts, "Compare into the register takes one repeat, and no mask in counter mode");
    compare_tensors<0>(repeating<isSetMask>(mask, 1, repeatParams), compared(), src0, src1, cmpMode);
}

template <class T> __SIMT_INLINE void GetCmpMask(const LocalTensor<T>& dst) {
    using namespace __simtbox::vectors;
    __simtbox::queue_threads<move_compared>(dim3(4), compared_in(dst), static_cast<const uint32_t*>(compared()));
}

template <class T> __SIMT_INLINE void SetCmpMask(const LocalTensor<T>& src) {
    using namespace __simtbox::vectors;
    __simtbox::queue_threads<move_compared>(dim3(4), compared(), static_cast<const uint32_t*>(compared_in(src)));
}

// Without a configuration, a tensor is never a scalar.
#define __SIMT_SELECTION (const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const A& src0, const B& src1, SELMODE selMode)
__SIMT_FORMS(Select, Binary, (class = BinaryDefaultType, class = BinaryDefaultType), (class T, class U, class A, class B), __SIMT_SELECTION,
             select_in_mode<-1>(form, dst, selMask, src0, src1, selMode))
__SIMT_COUNT_FORM(Select, (class, class, const BinaryConfig& config, class T, class U, class A, class B), __SIMT_SELECTION,
                  select_in_mode<config.scalarTensorIndex>(form, dst, selMask, src0, src1, selMode))
__SIMT_REPEAT_FORM(Select, Binary, (class, class, bool isSetMask, const BinaryConfig& config, class T, class U, class A, class B), __SIMT_SELECTION,
                   select_in_mode<config.scalarTensorIndex>(form, dst, selMask, src0, src1, selMode))
#undef __SIMT_SELECTION

// The comparison register holds the scalar.
template <class T, class U>
__SIMT_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0, uint8_t repeatTime,
                          const BinaryRepeatParams& repeatParams) {
    using namespace __simtbox::vectors;
    const auto form = repeating<false>(MASK_PLACEHOLDER, repeatTime, repeatParams);
    select_by(form, dst, aligned_start(selMask), SELMODE::VSEL_TENSOR_SCALAR_MODE, form.template operand<1>(src0),
              single<T>{reinterpret_cast<T*>(compared())});
}

template <class T, SELMODE selMode> __SIMT_INLINE void Select(__SIMT_TWO_SOURCES(T, T), uint8_t repeatTime, const BinaryRepeatParams& repeatParams) {
    using namespace __simtbox::vectors;
    static_assert(selMode != SELMODE::VSEL_TENSOR_SCALAR_MODE, "this form of Select chooses between two tensors");
    const auto form = repeating<false>(MASK_PLACEHOLDER, repeatTime, repeatParams);
    const auto a = form.template operand<1>(src0), b = form.template operand<2>(src1);
    if constexpr (selMode == SELMODE::VSEL_CMPMASK_SPR) select_by(form, dst, compared(), selMode, a, b);
    else form.template run<choose_indirectly>(form.template operand<0>(dst), position{}, static_cast<const uint32_t*>(compared()), a, b);
}

template <class T, class U, GatherMaskMode = defaultGatherMaskMode>
__SIMT_INLINE void GatherMask(__SIMT_ONE_SOURCE(T, T), const LocalTensor<U>& src1Pattern, bool reduceMode, uint32_t mask,
                              const GatherMaskParams& params, uint64_t& rsvdCnt) {
    using namespace __simtbox::vectors;
    const strided<flag> pattern{reinterpret_cast<flag*>(aligned_start(src1Pattern)), {1, params.src1RepeatStride}};
    rsvdCnt = gather_by(pattern, as_bits(dst), as_bits(src), reduceMode, mask, params);
}

template <class T, GatherMaskMode = defaultGatherMaskMode>
__SIMT_INLINE void GatherMask(__SIMT_ONE_SOURCE(T, T), uint8_t src1Pattern, bool reduceMode, uint32_t mask, const GatherMaskParams& params,
                              uint64_t& rsvdCnt) {
    using namespace __simtbox::vectors;
    __simtbox::require(src1Pattern >= 1 && src1Pattern <= 7, "the built-in patterns of GatherMask are 1 to 7");
    constexpr uint64_t patterns = 0xff'88'44'22'11'aa'55'00;
    rsvdCnt = gather_by(uint32_t(patterns >> 8 * src1Pattern & 0xff), as_bits(dst), as_bits(src), reduceMode, mask, params);
}

}  // namespace AscendC
