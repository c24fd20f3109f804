// TPipe, TBufPool and LocalMemAllocator, which divide the UB.
#pragma once

#include "copies.h"
#include "flags.h"
#include "queues.h"
#include "system.h"
#include "traits.h"

namespace __simtbox {

// A stretch of one memory, and the records of the buffers that were cut from it.
template <uint32_t Capacity> struct region {
    uint32_t start = 0, next = 0, end = ~0u, count = 0;
    buffer buffers[Capacity];

    __SIMT_INLINE void span(uint32_t offset, uint32_t size) { start = next = offset, end = offset + size, count = 0; }

    // The memories of a cube core take nothing of the UB.
    __SIMT_INLINE uint32_t take(uint32_t size, TPosition position) {
        if (!in_ub(position)) return 0;
        require(size <= end - next, "this buffer does not fit in what is left of its TBufPool", fault::out_of_bounds);
        return (next += size) - size;
    }

    template <class Owner> __SIMT_INLINE buffer* assign(Owner& owner, uint32_t wanted) {
        require(wanted != 0, "InitBuffer needs a count of at least 1");
        require(count + wanted <= Capacity, "too many buffers: a TPipe has 64, and a TBufPool as many as its second template argument, 4 by default");
        buffer* first = buffers + count;
        count += wanted;
        owner.InitStartBufHandle(reinterpret_cast<AscendC::TBufHandle>(first), wanted, 0);
        return first;
    }

    // Tensors that were never freed count no more against their position's limit.
    __SIMT_INLINE void reset() {
        pipe_barrier(pipe::all);
        bookkeeping().held[0] = bookkeeping().held[1] = 0;
        for (uint32_t i = 0; i < count; ++i) buffers[i].held = false;
        next = start, count = 0;
    }
};

// What a TPipe and a TBufPool have in common.
template <uint32_t Capacity> class divider {
public:
    template <class Queue> __SIMT_INLINE bool InitBuffer(Queue& queue, uint8_t count, uint32_t size) {
        buffer* first = __region.assign(queue, count);
        size = whole_blocks(size);
        for (uint32_t i = 0; i < count; ++i) first[i].place(__region.take(size, Queue::__position), size, Queue::__position);
        return true;
    }
    template <TPosition Position> __SIMT_INLINE bool InitBuffer(AscendC::TBuf<Position>& single, uint32_t size) { return InitBuffer(single, 1, size); }

    template <class Pool> __SIMT_INLINE bool InitBufPool(Pool& pool, uint32_t size) {
        pool.__region.span(__region.take(whole_blocks(size), Pool::__position), whole_blocks(size));
        return true;
    }
    template <class Pool, class Shared> __SIMT_INLINE bool InitBufPool(Pool& pool, uint32_t size, Shared& shared) {
        const uint32_t shared_size = shared.__region.end - shared.__region.start;
        require(size <= shared_size, "a TBufPool must be no longer than the one whose memory it shares", fault::out_of_bounds);
        pool.__region.span(shared.__region.start, shared_size);
        return true;
    }

    region<Capacity> __region;
};

// One bit for each id of an event. Those of a cube core's pipes share the place of S_S, which is no event.
__SIMT_INLINE uint8_t& allocated_ids(AscendC::HardEvent event) {
    const pipe_t from = source_of(event), to = destination_of(event);
    const bool exists = on_vector_core(from) && on_vector_core(to);
    return bookkeeping().allocated_events[exists ? uint32_t(machine_pipe(from)) * 4 + uint32_t(machine_pipe(to)) : 0];
}

}  // namespace __simtbox

namespace AscendC {

class TPipe : public __simtbox::divider<64> {
public:
    __SIMT_INLINE TPipe() { Init(); }
    __SIMT_INLINE ~TPipe() { Destroy(); }

    __SIMT_INLINE void Init() {
        TPipe*& live = __simtbox::bookkeeping().live_pipe;
        __simtbox::require((live == nullptr) | (live == this), "a core can have one TPipe at a time: pass a pointer to the first, or call its Destroy");
        live = this;
        __start_again();
    }
    __SIMT_INLINE void Reset() {
        __simtbox::pipe_barrier(__simtbox::pipe::all);
        __start_again();
    }
    __SIMT_INLINE void Destroy() {
        __simtbox::pipe_barrier(__simtbox::pipe::all);
        DestroyWithoutPipeAll();
    }
    __SIMT_INLINE void DestroyWithoutPipeAll() {
        TPipe*& live = __simtbox::bookkeeping().live_pipe;
        if (live == this) live = nullptr;
    }

    using divider::InitBuffer;
    template <class Queue, class Offset, class Size, class... Places>
    __SIMT_INLINE bool InitBuffer(Queue& queue, const Std::tuple<Offset, Size>& first, const Places&... others) {
        __simtbox::buffer* next = __region.assign(queue, 1 + sizeof...(others));
        __place(*next++, first, Queue::__position);
        (__place(*next++, others, Queue::__position), ...);
        return true;
    }

    // Programs call these through GetTPipePtr() even where there is no TPipe.
    static __SIMT_INLINE TEventID FetchEventID(HardEvent event) {
        const uint8_t taken = __simtbox::allocated_ids(event);
        __simtbox::require(taken != 0xff, "all 8 ids of this event are allocated: call ReleaseEventID");
        return __builtin_ctz(~uint32_t(taken));
    }
    template <HardEvent Event> static __SIMT_INLINE TEventID FetchEventID() { return FetchEventID(Event); }
    template <HardEvent Event> static __SIMT_INLINE TEventID AllocEventID() {
        const TEventID id = FetchEventID(Event);
        __simtbox::allocated_ids(Event) |= 1 << id;
        return id;
    }
    template <HardEvent Event> static __SIMT_INLINE void ReleaseEventID(TEventID id) { __simtbox::allocated_ids(Event) &= ~(1 << (id & 7)); }

    template <class T> __SIMT_INLINE void InitSpmBuffer(const GlobalTensor<T>& workspace, int32_t) { __spill = reinterpret_cast<uint8_t*>(workspace.address_); }
    __SIMT_INLINE void InitSpmBuffer(int32_t) { __SIMT_NEEDS_CUBE("an SPM buffer without a workspace"); }
    template <class T, class Extent> __SIMT_INLINE void WriteSpmBuffer(const LocalTensor<T>& from, const Extent& extent, int32_t offset = 0) {
        __simtbox::pipe_barrier(__simtbox::pipe::all);
        DataCopy(__spilled<T>(offset), from, extent);
        __simtbox::pipe_barrier(__simtbox::pipe::all);
    }
    template <class T, class Extent> __SIMT_INLINE void ReadSpmBuffer(const LocalTensor<T>& to, const Extent& extent, int32_t offset = 0) {
        __simtbox::pipe_barrier(__simtbox::pipe::all);
        DataCopy(to, __spilled<T>(offset), extent);
        __simtbox::pipe_barrier(__simtbox::pipe::all);
    }

private:
    __SIMT_INLINE void __start_again() {
        __simtbox::queue_state& registers = __simtbox::bookkeeping();
        __region.span(0, ~0u);
        __builtin_memset(registers.held, 0, sizeof registers.held);
        __builtin_memset(registers.allocated_events, 0, sizeof registers.allocated_events);
        InitSocState();
    }

    template <class Place> static __SIMT_INLINE void __place(__simtbox::buffer& record, const Place& place, TPosition position) {
        __simtbox::require(Std::get<0>(place) % __simtbox::data_block == 0, "a buffer's address must be a multiple of 32 bytes", __simtbox::fault::misaligned);
        record.place(Std::get<0>(place), __simtbox::whole_blocks(Std::get<1>(place)), position);
    }

    template <class T> __SIMT_INLINE GlobalTensor<T> __spilled(int32_t offset) const {
        __simtbox::require(__spill != nullptr, "there is no SPM buffer: call InitSpmBuffer first");
        GlobalTensor<T> place;
        place.SetGlobalBuffer(reinterpret_cast<T*>(__spill + offset));
        return place;
    }

    uint8_t* __spill = nullptr;
};

template <TPosition Position, uint32_t Buffers = 4> class TBufPool : public __simtbox::divider<Buffers> {
public:
    static constexpr TPosition __position = Position;

    __SIMT_INLINE TBufPool() { this->__region.span(0, 0); }
    __SIMT_INLINE void Reset() { this->__region.reset(); }
};

// The members of a pool whose InitBuffer the program writes itself.
#define EXTERN_IMPL_BUFPOOL(Pool, position, capacity)                                                                                      \
public:                                                                                                                                    \
    static constexpr ::AscendC::TPosition __position = position, poolPos = position;                                                       \
    ::__simtbox::region<capacity> __region;                                                                                                \
    __SIMT_INLINE void Init() { __region.span(0, 0); }                                                                                     \
    __SIMT_INLINE void Reset() { __region.reset(); }                                                                                       \
    __SIMT_INLINE ::AscendC::TBufHandle GetBufHandle(uint8_t index) { return reinterpret_cast<::AscendC::TBufHandle>(__region.buffers + index); } \
    __SIMT_INLINE uint32_t GetCurAddr() const { return __region.next; }                                                                    \
    __SIMT_INLINE void SetCurAddr(uint32_t offset) { __region.next = offset; }                                                             \
    __SIMT_INLINE uint8_t GetCurBufSize() const { return __region.count; }                                                                 \
    __SIMT_INLINE void SetCurBufSize(uint8_t count) { __region.count = count; }

template <Hardware Memory = Hardware::UB> class LocalMemAllocator {
public:
    __SIMT_INLINE LocalMemAllocator() {
        if constexpr (Memory == Hardware::UB) {
            bool& exists = __simtbox::bookkeeping().has_allocator;
            __simtbox::require(!exists, "two LocalMemAllocators would give out the same memory: pass a reference to the first");
            exists = true;
        }
    }
    __SIMT_INLINE ~LocalMemAllocator() {
        if constexpr (Memory == Hardware::UB) __simtbox::bookkeeping().has_allocator = false;
    }

    __SIMT_INLINE uint32_t GetCurAddr() const { return __next; }

    template <TPosition Position, class T> __SIMT_INLINE LocalTensor<T> Alloc(uint32_t count) {
        const LocalTensor<T> tensor(Position, __next, count);
        __next += __simtbox::whole_blocks(tensor.GetLength());
        return tensor;
    }
    template <class T> __SIMT_INLINE LocalTensor<T> Alloc(uint32_t count) { return Alloc<Memory == Hardware::UB ? TPosition::VECCALC : TPosition::A1, T>(count); }
    template <TPosition Position, class T, uint32_t Count> __SIMT_INLINE LocalTensor<T> Alloc() { return Alloc<Position, T>(Count); }
    template <class T, uint32_t Count> __SIMT_INLINE LocalTensor<T> Alloc() { return Alloc<T>(Count); }

private:
    uint32_t __next = 0;
};

// All of the UB that the TPipe has not given out.
template <class T, TPosition Position> __SIMT_INLINE bool PopStackBuffer(LocalTensor<T>& rest) {
    using namespace __simtbox;
    const TPipe* owner = bookkeeping().live_pipe;
    require(owner != nullptr, "PopStackBuffer needs a TPipe");
    const uint32_t used = owner->__region.next;
    rest = LocalTensor<T>(Position, used, count_of<T>(dynamic_room() - used));
    return true;
}

}  // namespace AscendC

__SIMT_INLINE AscendC::TPipe* GetTPipePtr() { return __simtbox::bookkeeping().live_pipe; }

namespace AscendC {
using ::GetTPipePtr;
}
