// TQue, TQueBind and TBuf, which give out the buffers of a TPipe or a pool as tensors.
#pragma once

#include "tensor.h"

namespace __simtbox {

using AscendC::TPosition;

// The pipes that fill and that use a buffer on its way from one position to another.
__SIMT_SHARED constexpr pipe producer(TPosition from, TPosition to) {
    return from == TPosition::GM || (from == TPosition::VECIN && to != TPosition::GM) ? pipe::copy_in : pipe::vector;
}
__SIMT_SHARED constexpr pipe consumer(TPosition from, TPosition to) {
    return to == TPosition::GM || (to == TPosition::VECOUT && from != TPosition::GM) ? pipe::copy_out : pipe::vector;
}

// The buffers that one queue or TBuf has got.
template <TPosition Position> class buffer_set {
public:
    static constexpr TPosition __position = Position;

    __SIMT_INLINE void InitStartBufHandle(AscendC::TBufHandle first, uint8_t count, uint32_t) {
        __first = reinterpret_cast<buffer*>(first), __count = count, __next = __queued = 0;
    }
    template <class Pool> __SIMT_INLINE void InitBufHandle(Pool*, uint32_t, AscendC::TBufHandle handle, uint32_t offset, uint32_t size) {
        reinterpret_cast<buffer*>(handle)->place(offset, size, Position);
    }

protected:
    template <class T> static __SIMT_INLINE AscendC::LocalTensor<T> __tensor(buffer* over) {
        return AscendC::LocalTensor<T>(AscendC::TBuffAddr{over->address, over->size, uint8_t(Position), over});
    }

    buffer* __first = nullptr;
    uint32_t __count = 0, __next = 0, __queued = 0;
};

__SIMT_SHARED constexpr TPosition queue_position(TPosition from, TPosition to) {
    if (to == TPosition::GM) return from;
    if (from == TPosition::GM || !in_ub(to)) return to;
    return from;
}

}  // namespace __simtbox

namespace AscendC {

struct TQueConfig {
    bool nd2nz = false, nz2nd = false, scmBlockGroup = false;
    uint32_t bufferLen = 0, bufferNumber = 0, consumerSize = 0;
    TPosition consumer[8] = {};
    bool enableStaticEvtId = false, enableLoopQueue = false;
};

template <TPosition Source, TPosition Destination, int32_t Depth, auto Mask = 0, TPosition Position = __simtbox::queue_position(Source, Destination)>
class TQueBind : public __simtbox::buffer_set<Position> {
public:
    __SIMT_INLINE TQueBind() {}

    template <class T> __SIMT_INLINE LocalTensor<T> AllocTensor() { return this->template __tensor<T>(__allocate()); }
    template <class T> __SIMT_INLINE void AllocTensor(LocalTensor<T>& tensor) { tensor = AllocTensor<T>(); }

    template <class T> __SIMT_INLINE void FreeTensor(const LocalTensor<T>& tensor) {
        __simtbox::buffer* freed = __buffer_of(tensor);
        freed->hand_over(__simtbox::consumer(Source, Destination), __simtbox::producer(Source, Destination));
        if constexpr (__is_limited) __held() -= freed->held & (__held() != 0);
        freed->held = false;
        __simtbox::mark(__simtbox::tensor_event::freed, freed->address);
    }

    template <TPosition From, TPosition To, class T> __SIMT_INLINE bool EnQue(const LocalTensor<T>& tensor) {
        __simtbox::buffer* filled = __buffer_of(tensor);
        if constexpr (Depth > 0) {
            __simtbox::require(VacantInQue(), "EnQue on a full queue: call DeQue first, or give the queue a greater depth");
            __entries[Depth == 1 ? 0 : this->__queued] = filled;
            ++this->__queued;
        }
        filled->hand_over(__simtbox::producer(From, To), __simtbox::consumer(From, To));
        return true;
    }
    template <class T> __SIMT_INLINE bool EnQue(const LocalTensor<T>& tensor) { return EnQue<Source, Destination>(tensor); }

    template <class T> __SIMT_INLINE LocalTensor<T> DeQue() {
        static_assert(Depth > 0, "a queue of depth 0 keeps no tensors: pass the tensor to DeQue, or give the queue a depth");
        __simtbox::require(HasTensorInQue(), "DeQue on an empty queue: each DeQue needs an earlier EnQue");
        __simtbox::buffer* oldest = __entries[0];
        --this->__queued;
        if constexpr (Depth > 1) {
            for (uint32_t i = 0; i < this->__queued; ++i) __entries[i] = __entries[i + 1];
        }
        oldest->receive();
        return this->template __tensor<T>(oldest);
    }
    template <TPosition From, TPosition To, class T> __SIMT_INLINE LocalTensor<T> DeQue() { return DeQue<T>(); }
    template <class T> __SIMT_INLINE void DeQue(LocalTensor<T>& tensor) {
        if constexpr (Depth > 0) tensor = DeQue<T>();
        else __buffer_of(tensor)->receive();
    }

    __SIMT_INLINE bool VacantInQue() const { return this->__queued < Depth; }
    __SIMT_INLINE bool HasTensorInQue() const { return this->__queued != 0; }
    __SIMT_INLINE int32_t GetTensorCountInQue() const { return this->__queued; }
    __SIMT_INLINE bool HasIdleBuffer() const {
        for (uint32_t i = 0; i < this->__count; ++i) {
            if (!this->__first[i].held) return true;
        }
        return false;
    }
    __SIMT_INLINE void FreeAllEvent() {
        for (uint32_t i = 0; i < this->__count; ++i) this->__first[i].receive();
    }

private:
    static constexpr bool __is_limited = Position == TPosition::VECIN || Position == TPosition::VECOUT;
    static __SIMT_INLINE uint8_t& __held() { return __simtbox::bookkeeping().held[Position == TPosition::VECOUT]; }

    __SIMT_INLINE __simtbox::buffer* __allocate() {
        using namespace __simtbox;
        if constexpr (!in_ub(Position) || !(in_ub(Source) || Source == TPosition::GM)) __SIMT_NEEDS_CUBE("a queue outside VECIN, VECOUT and VECCALC");
        require(this->__count != 0, "AllocTensor on a queue without buffers: call InitBuffer first");
        buffer* found;
        uint32_t tried = 0;
        do {
            require(tried++ != this->__count, "AllocTensor waits for ever, since all of the queue's buffers are in use: call FreeTensor first, or give InitBuffer more buffers",
                    fault::deadlock);
            found = this->__first + this->__next;
            this->__next = select(this->__next + 1 == this->__count, 0u, this->__next + 1);
        } while (found->held);
        if constexpr (__is_limited) require(__held()++ < 8, "the queues of one position can give out 8 tensors at once: call FreeTensor first, or use a TBuf");
        found->held = true;
        found->receive();
        mark(tensor_event::allocated, found->address);
        return found;
    }

    template <class T> static __SIMT_INLINE __simtbox::buffer* __buffer_of(const LocalTensor<T>& tensor) {
        __simtbox::require(tensor.address_.bufferHandle != nullptr, "a queue takes only tensors that AllocTensor or DeQue gave");
        return tensor.address_.bufferHandle;
    }

    __simtbox::buffer* __entries[Depth > 0 ? Depth : 1];
};

// A queue of VECCALC passes its buffers from MTE2 to MTE3.
template <TPosition Position, int32_t Depth, auto Mask = 0>
class TQue : public TQueBind<Position == TPosition::VECOUT ? Position : Position == TPosition::VECCALC ? TPosition::VECIN : TPosition::GM,
                             Position == TPosition::VECOUT ? TPosition::GM : Position == TPosition::VECCALC ? TPosition::VECOUT : Position,
                             Depth, Mask, Position> {
public:
    __SIMT_INLINE TQue() {}
};

template <TPosition Source, int32_t Depth = 1, auto Mask = 0> using TSCM = TQueBind<Source, TPosition::TSCM, Depth, Mask>;

template <TPosition Position = TPosition::LCM> class TBuf : public __simtbox::buffer_set<Position> {
public:
    __SIMT_INLINE TBuf() {}

    template <class T> __SIMT_INLINE LocalTensor<T> Get() const {
        __simtbox::require(this->__count != 0, "Get on a TBuf without a buffer: call InitBuffer first");
        return this->template __tensor<T>(this->__first);
    }
    template <class T> __SIMT_INLINE LocalTensor<T> Get(uint32_t count) const { return GetWithOffset<T>(count, 0); }
    template <class T> __SIMT_INLINE LocalTensor<T> GetWithOffset(uint32_t count, uint32_t bytes) const {
        using namespace __simtbox;
        LocalTensor<T> part = Get<T>();
        require(bytes % data_block == 0, "the offset of GetWithOffset must be a multiple of 32 bytes", fault::misaligned);
        require(bytes + bytes_of<T>(count) <= part.GetLength(), "this tensor would end beyond its TBuf: its length counts elements, and InitBuffer's counts bytes",
                fault::out_of_bounds);
        part.address_.bufferAddr += bytes;
        part.SetSize(count);
        return part;
    }

    // Programs treat a TBuf as a queue too, which orders nothing.
    template <class T> __SIMT_INLINE LocalTensor<T> AllocTensor() const { return Get<T>(); }
    template <class T> __SIMT_INLINE LocalTensor<T> DeQue() const { return Get<T>(); }
    template <class T> __SIMT_INLINE void EnQue(const LocalTensor<T>&) const {}
    template <class T> __SIMT_INLINE void FreeTensor(const LocalTensor<T>&) const {}
};

}  // namespace AscendC
