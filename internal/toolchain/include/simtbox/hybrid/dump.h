// Printing from scalar code, and the profiler's markers.
#pragma once

#include "../../utils/debug/asc_printf.h"
#include "conversions.h"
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

// With a shape, brackets nest by it, and "-" stands for elements beyond `count`.
template <class T> __SIMT_INLINE void dump(const T* start, uint32_t label, uint32_t count, const AscendC::ShapeInfo* shape = nullptr) {
    if constexpr (printing_is_on<void, T>) {
        const uint64_t in_window = address(start) - __simt_shared_window();
        const bool local = in_window < 256 * 1024;
        print("DumpTensor: desc=%u, addr=%llx, data_type=%s, position=%s, dump_size=%u\n", label, local ? in_window : address(start), type_name<T>(),
              local ? "UB" : "GM", count);
        const bool shaped = shape != nullptr && shape->shapeDim != 0;
        const uint32_t rank = shaped ? shape->shapeDim : 1, shown = shaped ? GetShapeSize(*shape) : count;
        const uint32_t* lengths = shaped ? shape->shape : &shown;
        for (uint32_t i = 0; i <= shown && shown != 0; ++i) {
            uint32_t brackets = 0;
            for (uint32_t span = 1; brackets < rank && i % (span *= lengths[rank - 1 - brackets]) == 0;) ++brackets;
            if (i != 0) print("%s%s", &"]]]]]]]]"[8 - brackets], i == shown ? "\n" : !shaped ? ", " : brackets ? ",\n" : ",");
            if (i == shown) break;
            print("%s", &"[[[[[[[["[8 - brackets]);
            if (i < count) print_element(start[i]);
            else print("-");
        }
    }
}

template <class T> __SIMT_INLINE void dump_from_scalar_code(const T* start, uint32_t label, uint32_t count, const AscendC::ShapeInfo* shape = nullptr) {
    if constexpr (printing_is_on<void, T>) await_memory(start, count * sizeof(T), false);
    dump(start, label, count, shape);
}

}  // namespace __simtbox

namespace AscendC {

using ::printf;
template <class... Arguments> __SIMT_INLINE void PRINTF(const char* format, Arguments... arguments) { printf(format, arguments...); }

template <class T, template <class> class Tensor> __SIMT_INLINE void DumpTensor(const Tensor<T>& tensor, uint32_t label, uint32_t count, const ShapeInfo& shape = {}) {
    if constexpr (__is_same(Tensor<T>, LocalTensor<T>)) __simtbox::require_ub(TPosition(tensor.GetPosition()));
    __simtbox::dump_from_scalar_code(__simtbox::start_of(tensor), label, count, &shape);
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

template <class T> __SIMT_INLINE void asc_dump(T* start, uint32_t label, uint32_t count) { __simtbox::dump_from_scalar_code(start, label, count); }
template <class T> __SIMT_INLINE void asc_dump_gm(T* start, uint32_t label, uint32_t count) { asc_dump(start, label, count); }
template <class T> __SIMT_INLINE void asc_dump_ubuf(T* start, uint32_t label, uint32_t count) { asc_dump(start, label, count); }
