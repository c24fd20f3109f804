// The shapes and element types that the host's tiling functions are given. Plain host compilers come here too.
#ifndef __SIMTBOX_SHAPES_H
#define __SIMTBOX_SHAPES_H

#include <stddef.h>
#include <stdint.h>

#include <vector>

// In a kernel the DT_ names are macros, which would spoil a qualified name.
#ifdef __SIMTBOX_HYBRID__
#include <simtbox/hybrid/tiling.h>
#endif
#undef DT_FLOAT
#undef DT_FLOAT16
#undef DT_INT8
#undef DT_INT32
#undef DT_UINT8
#undef DT_INT16
#undef DT_UINT16
#undef DT_UINT32
#undef DT_INT64
#undef DT_UINT64
#undef DT_DOUBLE
#undef DT_BOOL
#undef DT_COMPLEX64
#undef DT_COMPLEX128
#undef DT_BF16
#undef DT_UNDEFINED
#undef DT_INT4
#undef DT_UINT1
#undef DT_INT2
#undef DT_COMPLEX32
#undef DT_HIFLOAT8
#undef DT_FLOAT8_E5M2
#undef DT_FLOAT8_E4M3FN
#undef DT_FLOAT8_E8M0
#undef DT_FLOAT4_E2M1
#undef DT_FLOAT4_E1M2

namespace ge {

enum DataType {
    DT_FLOAT = 0, DT_FLOAT16 = 1, DT_INT8 = 2, DT_INT32 = 3, DT_UINT8 = 4, DT_INT16 = 6, DT_UINT16 = 7, DT_UINT32 = 8, DT_INT64 = 9,
    DT_UINT64 = 10, DT_DOUBLE = 11, DT_BOOL = 12, DT_COMPLEX64 = 16, DT_COMPLEX128 = 17, DT_BF16 = 27, DT_UNDEFINED = 28, DT_INT4 = 29,
    DT_UINT1 = 30, DT_INT2 = 31, DT_COMPLEX32 = 33, DT_HIFLOAT8 = 34, DT_FLOAT8_E5M2 = 35, DT_FLOAT8_E4M3FN = 36, DT_FLOAT8_E8M0 = 37,
    DT_FLOAT4_E2M1 = 40, DT_FLOAT4_E1M2 = 41,
};

class Shape {
public:
    Shape() = default;
    explicit Shape(const std::vector<int64_t>& dims) : dims_(dims) {}

    size_t GetDimNum() const { return dims_.size(); }
    int64_t GetDim(size_t index) const { return index < dims_.size() ? dims_[index] : 0; }
    std::vector<int64_t> GetDims() const { return dims_; }

private:
    std::vector<int64_t> dims_;
};

}  // namespace ge

namespace AscendC {
using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;
}  // namespace AscendC

#ifdef __SIMTBOX_HYBRID__
using ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_INT8, ge::DT_INT32, ge::DT_UINT8, ge::DT_INT16, ge::DT_UINT16, ge::DT_UINT32, ge::DT_INT64,
    ge::DT_UINT64, ge::DT_DOUBLE, ge::DT_BOOL, ge::DT_COMPLEX64, ge::DT_COMPLEX128, ge::DT_BF16, ge::DT_UNDEFINED, ge::DT_INT4, ge::DT_UINT1,
    ge::DT_INT2, ge::DT_COMPLEX32, ge::DT_HIFLOAT8, ge::DT_FLOAT8_E5M2, ge::DT_FLOAT8_E4M3FN, ge::DT_FLOAT8_E8M0, ge::DT_FLOAT4_E2M1,
    ge::DT_FLOAT4_E1M2;
#endif

#endif
