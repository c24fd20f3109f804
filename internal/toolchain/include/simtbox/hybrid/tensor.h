// LocalTensor and GlobalTensor: typed views of the UB and of global memory.
#pragma once

#include "buffers.h"
#include "types.h"

namespace __simtbox {

// Counts and offsets are in elements, of which some types pack two into a byte.
template <class T> __SIMT_SHARED constexpr uint64_t bytes_of(uint64_t count) { return element_bits<T> == 4 ? count / 2 : count * sizeof(T); }
template <class T> __SIMT_SHARED constexpr uint64_t count_of(uint64_t bytes) { return element_bits<T> == 4 ? bytes * 2 : bytes / sizeof(T); }

// Eight bytes full of one value.
template <class T> __SIMT_INLINE uint64_t pattern_of(T value) { return bits(value) * (~uint64_t(0) / (__is_same(T, int4b_t) ? 15 : bits_of<T>(-1))); }

// An element that scalar code may touch, since no queued work conflicts with that.
template <class T> __SIMT_INLINE T& awaited(T* element, bool writes) {
    await_memory(element, sizeof(T), writes);
    return *element;
}

}  // namespace __simtbox

namespace AscendC {

template <class T> using PrimT = T;
using TTagType = int32_t;
using TBufHandle = uint8_t*;

enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC };
enum class CacheMode : uint8_t { CACHE_MODE_DISABLE = 0, CACHE_MODE_NORMAL = 1, CACHE_MODE_PERSISTENT = 4 };
enum CacheRwMode { READ = 1, WRITE = 2, RW = 3 };

constexpr int32_t K_MAX_DIM = 8;

struct ShapeInfo {
    __SIMT_INLINE ShapeInfo() {}
    __SIMT_INLINE ShapeInfo(uint8_t dims, const uint32_t lengths[], uint8_t original_dims, const uint32_t original_lengths[], DataFormat format)
        : shapeDim(dims), originalShapeDim(original_dims), dataFormat(format) {
        __simtbox::require(dims <= K_MAX_DIM && original_dims <= K_MAX_DIM, "a ShapeInfo has at most 8 dimensions");
        for (uint32_t i = 0; i < dims; ++i) shape[i] = lengths[i];
        for (uint32_t i = 0; i < original_dims; ++i) originalShape[i] = original_lengths[i];
    }
    __SIMT_INLINE ShapeInfo(uint8_t dims, const uint32_t lengths[], DataFormat format = DataFormat::ND)
        : ShapeInfo(dims, lengths, dims, lengths, format) {}

    uint8_t shapeDim = 0, originalShapeDim = 0;
    // Every tensor holds these, so they are left unset until they are wanted.
    uint32_t shape[K_MAX_DIM], originalShape[K_MAX_DIM];
    DataFormat dataFormat = DataFormat::ND;
};

__SIMT_INLINE int GetShapeSize(const ShapeInfo& info) {
    int size = 1;
    for (uint32_t i = 0; i < info.shapeDim; ++i) size *= info.shape[i];
    return size;
}

struct TBuffAddr {
    uint64_t bufferAddr = 0;
    uint32_t dataLen = 0;  // in bytes
    uint8_t logicPos = uint8_t(TPosition::VECCALC);
    __simtbox::buffer* bufferHandle = nullptr;  // if a queue or a TBuf gave the tensor
};

template <class T> class LocalTensor {
public:
    using PrimType = T;

    __SIMT_INLINE LocalTensor() {}
    __SIMT_INLINE explicit LocalTensor(const TBuffAddr& address) : address_(address) {}
    __SIMT_INLINE LocalTensor(TPosition position, uint32_t offset, uint32_t count) {
        address_.logicPos = uint8_t(position);
        InitBuffer(offset, count);
    }

    __SIMT_INLINE void InitBuffer(uint32_t offset, uint32_t count) {
        using namespace __simtbox;
        SetSize(count);
        if (!in_ub(TPosition(address_.logicPos))) return;
        require(offset % data_block == 0, "a LocalTensor's address must be a multiple of 32 bytes", fault::misaligned);
        address_.bufferAddr = claim(offset, whole_blocks(address_.dataLen));
    }

    __SIMT_INLINE uint64_t GetPhyAddr() const { return address_.bufferAddr; }
    __SIMT_INLINE uint64_t GetPhyAddr(uint32_t offset) const { return address_.bufferAddr + __simtbox::bytes_of<T>(offset); }
    __SIMT_INLINE int32_t GetPosition() const { return address_.logicPos; }

    __SIMT_INLINE T GetValue(uint32_t index) const { return __simtbox::awaited(element(index), false); }
    template <class Value> __SIMT_INLINE void SetValue(uint32_t index, Value value) const { (*this)(index) = static_cast<T>(value); }
    __SIMT_INLINE T& operator()(uint32_t index) const { return __simtbox::awaited(element(index), true); }

    __SIMT_INLINE LocalTensor operator[](uint32_t offset) const {
        LocalTensor rest = *this;
        rest.address_.bufferAddr = GetPhyAddr(offset);
        rest.address_.dataLen -= __simtbox::bytes_of<T>(offset);
        return rest;
    }
    // Runs what an operator on two tensors gave.
    template <class Expression, class = typename Expression::__is_expression> __SIMT_INLINE void operator=(const Expression& value) const { value.__store(*this); }
    template <class To> __SIMT_INLINE LocalTensor<To> ReinterpretCast() const { return LocalTensor<To>(address_); }
    template <class From> __SIMT_INLINE void SetAddrWithOffset(const LocalTensor<From>& base, uint32_t offset) { address_ = base[offset].address_; }

    __SIMT_INLINE uint32_t GetSize() const { return __simtbox::count_of<T>(address_.dataLen); }
    __SIMT_INLINE uint32_t GetLength() const { return address_.dataLen; }
    __SIMT_INLINE void SetSize(uint32_t count) { address_.dataLen = __simtbox::bytes_of<T>(count); }
    __SIMT_INLINE void SetBufferLen(uint32_t count) { SetSize(count); }

    // The tag belongs to the buffer, so that it passes through a queue.
    __SIMT_INLINE void SetUserTag(TTagType tag) { (address_.bufferHandle ? address_.bufferHandle->tag : __tag) = tag; }
    __SIMT_INLINE TTagType GetUserTag() const { return address_.bufferHandle ? address_.bufferHandle->tag : __tag; }
    __SIMT_INLINE void SetShapeInfo(const ShapeInfo& info) { __shape = info; }
    __SIMT_INLINE ShapeInfo GetShapeInfo() const { return __shape; }

    TBuffAddr address_;

private:
    __SIMT_INLINE T* element(uint32_t index) const {
        __simtbox::require_ub(TPosition(address_.logicPos));
        return reinterpret_cast<T*>(GetPhyAddr(index));
    }

    TTagType __tag = 0;
    ShapeInfo __shape;
};

template <class T> class GlobalTensor {
public:
    using PrimType = T;

    __SIMT_INLINE GlobalTensor() {}

    __SIMT_INLINE void SetGlobalBuffer(T* buffer, uint64_t count = 0) { address_ = buffer, bufferSize_ = count; }
    __SIMT_INLINE const T* GetPhyAddr() const { return address_; }
    __SIMT_INLINE T* GetPhyAddr(uint64_t offset) const { return address_ + (__simtbox::element_bits<T> == 4 ? offset / 2 : offset); }
    __SIMT_INLINE uint64_t GetSize() const { return bufferSize_; }

    __SIMT_INLINE T GetValue(uint64_t index) const { return __simtbox::awaited(GetPhyAddr(index), false); }
    __SIMT_INLINE void SetValue(uint64_t index, T value) const { (*this)(index) = value; }
    __SIMT_INLINE T& operator()(uint64_t index) const { return __simtbox::awaited(GetPhyAddr(index), true); }

    __SIMT_INLINE GlobalTensor operator[](uint64_t offset) const {
        GlobalTensor rest = *this;
        rest.SetGlobalBuffer(GetPhyAddr(offset), bufferSize_ - __simtbox::at_most(offset, bufferSize_));
        return rest;
    }
    template <class To> __SIMT_INLINE GlobalTensor<To> ReinterpretCast() const {
        GlobalTensor<To> cast;
        cast.SetGlobalBuffer(reinterpret_cast<To*>(address_), bufferSize_ * __simtbox::element_bits<T> / __simtbox::element_bits<To>);
        return cast;
    }

    __SIMT_INLINE void SetShapeInfo(const ShapeInfo& info) { __shape = info; }
    __SIMT_INLINE ShapeInfo GetShapeInfo() const { return __shape; }
    template <CacheRwMode = RW> __SIMT_INLINE void SetL2CacheHint(CacheMode) {}

    T* address_ = nullptr;
    uint64_t bufferSize_ = 0;

private:
    ShapeInfo __shape;
};

}  // namespace AscendC

namespace __simtbox {

// Where a tensor starts.
template <class T> __SIMT_INLINE T* start_of(const AscendC::LocalTensor<T>& tensor) { return reinterpret_cast<T*>(tensor.GetPhyAddr()); }
template <class T> __SIMT_INLINE T* start_of(const AscendC::GlobalTensor<T>& tensor) { return tensor.address_; }

}  // namespace __simtbox
