// The shapes and element types that the host's tiling functions are given. Plain host compilers come here too.
#ifndef __SIMTBOX_SHAPES_H
#define __SIMTBOX_SHAPES_H

#include <stddef.h>
#include <stdint.h>

#include <vector>

// In a hybrid file the DT_ names are macros, which would spoil a qualified name. So the enumerators
// have other names there, and the token pass wraps each qualified one in __SIMT_MEMBER.
#undef __SIMT_MEMBER
#ifdef __SIMTBOX_HYBRID__
#include <simtbox/hybrid/tiling.h>
#define __SIMT_MEMBER(name) __##name
#else
#define __SIMT_MEMBER(name) name
#endif

namespace ge {

enum DataType {
    __SIMT_MEMBER(DT_FLOAT) = 0, __SIMT_MEMBER(DT_FLOAT16) = 1, __SIMT_MEMBER(DT_INT8) = 2,
    __SIMT_MEMBER(DT_INT32) = 3, __SIMT_MEMBER(DT_UINT8) = 4, __SIMT_MEMBER(DT_INT16) = 6,
    __SIMT_MEMBER(DT_UINT16) = 7, __SIMT_MEMBER(DT_UINT32) = 8, __SIMT_MEMBER(DT_INT64) = 9,
    __SIMT_MEMBER(DT_UINT64) = 10, __SIMT_MEMBER(DT_DOUBLE) = 11, __SIMT_MEMBER(DT_BOOL) = 12,
    __SIMT_MEMBER(DT_COMPLEX64) = 16, __SIMT_MEMBER(DT_COMPLEX128) = 17, __SIMT_MEMBER(DT_BF16) = 27,
    DT_UNDEFINED = 28, __SIMT_MEMBER(DT_INT4) = 29, __SIMT_MEMBER(DT_UINT1) = 30,
    __SIMT_MEMBER(DT_INT2) = 31, __SIMT_MEMBER(DT_COMPLEX32) = 33, __SIMT_MEMBER(DT_HIFLOAT8) = 34,
    __SIMT_MEMBER(DT_FLOAT8_E5M2) = 35, __SIMT_MEMBER(DT_FLOAT8_E4M3FN) = 36, __SIMT_MEMBER(DT_FLOAT8_E8M0) = 37,
    __SIMT_MEMBER(DT_FLOAT4_E2M1) = 40, __SIMT_MEMBER(DT_FLOAT4_E1M2) = 41,
};

using graphStatus = uint32_t;
constexpr graphStatus GRAPH_SUCCESS = 0, GRAPH_FAILED = 0xffffffff;

class Shape {
public:
    Shape() = default;
    explicit Shape(const std::vector<int64_t>& dims) : dims_(dims) {}

    size_t GetDimNum() const { return dims_.size(); }
    int64_t GetDim(size_t index) const { return index < dims_.size() ? dims_[index] : 0; }
    std::vector<int64_t> GetDims() const { return dims_; }
    graphStatus SetDim(size_t index, int64_t value) {
        if (index >= dims_.size()) return GRAPH_FAILED;
        dims_[index] = value;
        return GRAPH_SUCCESS;
    }
    // It is -1 if a dimension is unknown, and 0 if there is none or the product overflows.
    int64_t GetShapeSize() const {
        int64_t size = dims_.empty() ? 0 : 1;
        for (int64_t dim : dims_) {
            if (dim < 0) return -1;
            if (__builtin_mul_overflow(size, dim, &size)) return 0;
        }
        return size;
    }

private:
    std::vector<int64_t> dims_;
};

}  // namespace ge

namespace AscendC {
using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;
}  // namespace AscendC

#ifdef __SIMTBOX_HYBRID__
using ge::DT_UNDEFINED;

// A macro gives a ge::DataType in code, and its number in #if, where any other name counts as 0.
enum __simt_data_types { __simt_data_type };
constexpr ge::DataType operator+(__simt_data_types, int number) { return ge::DataType(number); }
#undef __SIMT_DATA_TYPE
#define __SIMT_DATA_TYPE(number) (__simt_data_type + number)
#endif

#endif
