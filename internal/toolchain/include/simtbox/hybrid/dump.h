// Printing tensors and registers, and the profiler's markers.
#pragma once

#include "../../utils/debug/asc_printf.h"
#include "conversions.h"
#include "registers/types.h"
#include "tensor.h"

namespace __simtbox {

template <class T> __SIMT_INLINE constexpr const char* type_name() {
    if constexpr (__is_same(T, bool)) return "bool";
    else if constexpr (__is_integral(T)) return (sizeof(T) == 1 ? "uint8" : sizeof(T) == 2 ? "uint16" : sizeof(T) == 4 ? "uint32" : "uint64") + __is_signed(T);
    else if constexpr (__is_same(T, float)) return "float32";
    else if constexpr (__is_same(T, half)) return "float16";
    else if constexpr (__is_same(T, bfloat16_t)) return "bfloat16";
    else if constexpr (__is_same(T, hifloat8_t)) return "hifloat8";
    else if constexpr (__is_same(T, fp8_e5m2_t)) return "float8_e5m2";
    else if constexpr (__is_same(T, fp8_e4m3fn_t)) return "float8_e4m3fn";
    else {
        static_assert(__is_same(T, fp8_e8m0_t), "a dump takes integers, or floats of 8, 16 or 32 bits");
        return "float8_e8m0";
    }
}

template <class T> __SIMT_INLINE void print_element(T value) {
    if constexpr (__is_signed(T) && __is_integral(T)) print("%lld", int64_t(value));
    else if constexpr (__is_integral(T)) print("%llu", uint64_t(value));
    else print("%f", float(casts::value_of(value)));
}

// Prints element(i) for each i below `count`. With a shape, brackets nest by it, and "-" stands for elements beyond `count`.
template <class T, class Element>
__SIMT_INLINE void dump(const char* place, uint64_t address, uint32_t label, uint32_t count, const AscendC::ShapeInfo& shape, Element element) {
    if constexpr (printing_is_on<void, T>) {
        print("DumpTensor: desc=%u, addr=%llx, data_type=%s, position=%s, dump_size=%u\n", label, address, type_name<T>(), place, count);
        const bool shaped = shape.shapeDim != 0;
        const uint32_t rank = shaped ? shape.shapeDim : 1, shown = shaped ? GetShapeSize(shape) : count;
        for (uint32_t i = 0; i <= shown && shown != 0; ++i) {
            uint32_t brackets = 0;
            for (uint32_t span = 1; brackets < rank && i % (span *= shaped ? shape.shape[rank - 1 - brackets] : count) == 0;) ++brackets;
            if (i != 0) print("%s%s", &"]]]]]]]]"[8 - brackets], i == shown ? "\n" : !shaped ? ", " : brackets ? ",\n" : ",");
            if (i == shown) break;
            print("%s", &"[[[[[[[["[8 - brackets]);
            if (i < count) print_element<T>(element(i));
            else print("-");
        }
    }
}

template <class T> __SIMT_INLINE void dump_memory(const T* start, uint32_t label, uint32_t count, const AscendC::ShapeInfo& shape = {}) {
    const uint64_t in_window = address(start) - __simt_shared_window();
    const bool local = in_window < 256 * 1024;
    dump<T>(local ? "UB" : "GM", local ? in_window : address(start), label, count, shape, [&](uint32_t i) __SIMT_INLINED { return start[i]; });
}

}  // namespace __simtbox

namespace AscendC {

using ::printf;
template <class... Arguments> __SIMT_INLINE void PRINTF(const char* format, Arguments... arguments) { printf(format, arguments...); }

template <class T, template <class> class Tensor> __SIMT_INLINE void DumpTensor(const Tensor<T>& tensor, uint32_t label, uint32_t count, const ShapeInfo& shape = {}) {
    if constexpr (__is_same(Tensor<T>, LocalTensor<T>)) __simtbox::require_ub(TPosition(tensor.GetPosition()));
    if constexpr (__simtbox::printing_is_on<void, T>) __simtbox::await_memory(__simtbox::start_of(tensor), count * sizeof(T), false);
    __simtbox::dump_memory(__simtbox::start_of(tensor), label, count, shape);
}
template <class T, template <class> class Tensor> __SIMT_INLINE void DumpAccChkPoint(const Tensor<T>& tensor, uint32_t label, uint32_t offset, uint32_t count) {
    DumpTensor(tensor[offset], label, count);
}

// These mark the timeline of the vendor's profiler, and change nothing that a program sees.
__SIMT_INLINE void PrintTimeStamp(uint32_t) {}
__SIMT_INLINE void MetricsProfStart() {}
__SIMT_INLINE void MetricsProfStop() {}
template <pipe_t, uint16_t = 0> __SIMT_INLINE void MarkStamp(uint16_t = 0) {}

}  // namespace AscendC

__SIMT_INLINE void asc_time_stamp(uint32_t) {}
__SIMT_INLINE void asc_prof_start() {}
__SIMT_INLINE void asc_prof_stop() {}
template <pipe_t, uint16_t = 0> __SIMT_INLINE void asc_mark_stamp(uint16_t = 0) {}
#define TRACE_START(id)
#define TRACE_STOP(id)

template <class T> __SIMT_INLINE void asc_dump(T* start, uint32_t label, uint32_t count) { __simtbox::dump_memory(start, label, count); }
template <class T> __SIMT_INLINE void asc_dump_gm(T* start, uint32_t label, uint32_t count) { asc_dump(start, label, count); }
template <class T> __SIMT_INLINE void asc_dump_ubuf(T* start, uint32_t label, uint32_t count) { asc_dump(start, label, count); }

template <class T, class U, const AscendC::Reg::RegTrait& Trait>
__SIMT_INLINE void asc_dump(const AscendC::Reg::RegTensor<U, Trait>& values, uint32_t label, uint32_t count) {
    using namespace __simtbox;
    static_assert(sizeof(T) <= reg::word_bytes && Trait.REG_NUM == 1, "a register is dumped as elements of at most 32 bits");
    require(count <= reg::register_bytes / sizeof(T), "a dump of a register can have 256 bytes", fault::out_of_bounds);
    dump<T>("REG", 0, label, count, {}, [&](uint32_t i) __SIMT_INLINED {
        const uint32_t byte = i * sizeof(T);
        return as<T>(bits_of<T>(reg::word_at(values.reg[0], byte / reg::word_bytes) >> 8 * (byte % reg::word_bytes)));
    });
}
template <class T, class Register> __SIMT_INLINE void asc_dump_reg(const Register& values, uint32_t label, uint32_t count) { asc_dump<T>(values, label, count); }

// These act only in the vendor's CPU mode.
#define ASCENDC_ASSERT(condition, ...)
#define ASCENDC_DEBUG_ASSERT(...)
#define KERNEL_LOG(level, ...)
// The token pass renames a program's own.
#ifndef ASSERT
#define ASSERT(...)
#endif
