// A list of tensors in global memory. Its words of 64 bits are: the offset in bytes of the pointers; for each
// tensor, its rank and index in one word and then its shape; and the pointers.
#pragma once

#include "tensor.h"

namespace AscendC {

template <class T> class TensorDesc {
public:
    __SIMT_INLINE TensorDesc() {}

    __SIMT_INLINE void SetShapeAddr(uint64_t* lengths) { shape = lengths; }
    __SIMT_INLINE uint64_t GetDim() const { return rank; }
    __SIMT_INLINE uint64_t GetIndex() const { return index; }
    __SIMT_INLINE uint64_t GetShape(uint32_t dimension) const { return shape[dimension]; }
    __SIMT_INLINE T* GetDataPtr() const { return data; }
    __SIMT_INLINE GlobalTensor<T> GetDataObj() const {
        uint64_t count = 1;
        for (uint32_t d = 0; d < rank; ++d) count *= shape[d];
        GlobalTensor<T> tensor;
        tensor.SetGlobalBuffer(data, count);
        return tensor;
    }

private:
    friend class ListTensorDesc;

    uint32_t rank = 0, index = 0;
    uint64_t* shape = nullptr;
    T* data = nullptr;
};

class ListTensorDesc {
public:
    __SIMT_INLINE ListTensorDesc() {}
    __SIMT_INLINE ListTensorDesc(const void* list, uint32_t = ~0u, uint32_t = ~0u) { Init(list); }
    __SIMT_INLINE void Init(const void* list, uint32_t = ~0u, uint32_t = ~0u) { words = static_cast<const uint64_t*>(list); }

    __SIMT_INLINE uint32_t GetSize() const {
        uint32_t count = 0;
        for (const uint64_t* entry = words + 1; entry < pointers(); entry = after(entry)) ++count;
        return count;
    }

    template <class T> __SIMT_INLINE T* GetDataPtr(uint32_t index) const { return reinterpret_cast<T*>(pointers()[index]); }

    template <class T> __SIMT_INLINE void GetDesc(TensorDesc<T>& desc, uint32_t index) const {
        const uint64_t* entry = words + 1;
        for (uint32_t i = 0; i < index && entry < pointers(); ++i) entry = after(entry);
        __simtbox::require(entry < pointers(), "GetDesc's index is beyond the end of the list", __simtbox::fault::out_of_bounds);
        desc.rank = uint32_t(*entry), desc.index = index, desc.data = GetDataPtr<T>(index);
        __simtbox::require((desc.shape != nullptr) | (desc.rank == 0), "GetDesc has nowhere to put the shape: call SetShapeAddr first");
        for (uint32_t d = 0; d < desc.rank; ++d) desc.shape[d] = entry[1 + d];
    }

private:
    __SIMT_INLINE const uint64_t* pointers() const { return words + words[0] / sizeof *words; }
    // A scalar's entry has one word of shape too.
    static __SIMT_INLINE const uint64_t* after(const uint64_t* entry) { return entry + 1 + __simtbox::at_least(uint32_t(*entry), 1); }

    const uint64_t* words = nullptr;
};

}  // namespace AscendC
