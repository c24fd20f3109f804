// The ACL's functions on plain data. Programs use them on whole arrays, so they make no call.
#include <stdlib.h>

#include "acl/acl.h"

size_t aclDataTypeSize(aclDataType type) {
    switch (type) {
    case ACL_DT_UNDEFINED: case ACL_STRING:
        return 0;
    case ACL_UINT1: case ACL_INT4: case ACL_BOOL: case ACL_INT8: case ACL_UINT8:
    case ACL_HIFLOAT8: case ACL_FLOAT8_E5M2: case ACL_FLOAT8_E4M3FN: case ACL_FLOAT8_E8M0:
        return 1;
    case ACL_FLOAT16: case ACL_BF16: case ACL_INT16: case ACL_UINT16:
        return 2;
    case ACL_FLOAT: case ACL_INT32: case ACL_UINT32: case ACL_COMPLEX32:
        return 4;
    case ACL_COMPLEX128:
        return 16;
    default:
        // The vendor's runtime gives this for the floats of 4 and 6 bits too.
        return 8;
    }
}

float aclFloat16ToFloat(aclFloat16 value) {
    const uint32_t moved = (value & 0x7fffu) << 13;
    const float magnitude = (value & 0x7c00) == 0x7c00 ? __builtin_bit_cast(float, moved | 0x7f800000u)
                                                       : __builtin_bit_cast(float, moved) * 0x1p112f;
    return value & 0x8000 ? -magnitude : magnitude;
}

aclFloat16 aclFloatToFloat16(float value) {
    const uint32_t bits = __builtin_bit_cast(uint32_t, value), sign = bits >> 16 & 0x8000, magnitude = bits & 0x7fffffff;
    if (magnitude > 0x7f800000) return sign | 0x7e00;
    if (magnitude >= 0x47800000) return sign | 0x7c00;
    // Adding a half rounds a subnormal to its last place.
    if (magnitude < 0x38800000) return sign | (__builtin_bit_cast(uint32_t, __builtin_fabsf(value) + 0.5f) & 0x7ff);
    return sign | (magnitude - 0x38000000 + 0xfff + (magnitude >> 13 & 1)) >> 13;
}

struct aclDataBuffer {
    void* data;
    size_t size;
};

aclDataBuffer* aclCreateDataBuffer(void* data, size_t size) {
    auto* buffer = static_cast<aclDataBuffer*>(malloc(sizeof(aclDataBuffer)));
    aclUpdateDataBuffer(buffer, data, size);
    return buffer;
}

aclError aclUpdateDataBuffer(aclDataBuffer* buffer, void* data, size_t size) {
    if (!buffer) return ACL_ERROR_INVALID_PARAM;
    *buffer = {data, size};
    return ACL_SUCCESS;
}

aclError aclDestroyDataBuffer(const aclDataBuffer* buffer) {
    if (!buffer) return ACL_ERROR_INVALID_PARAM;
    free(const_cast<aclDataBuffer*>(buffer));
    return ACL_SUCCESS;
}

void* aclGetDataBufferAddr(const aclDataBuffer* buffer) { return buffer ? buffer->data : nullptr; }
size_t aclGetDataBufferSizeV2(const aclDataBuffer* buffer) { return buffer ? buffer->size : 0; }
uint32_t aclGetDataBufferSize(const aclDataBuffer* buffer) { return aclGetDataBufferSizeV2(buffer); }
