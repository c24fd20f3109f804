package wasmrt

import (
	"fmt"
	"slices"
	"sort"
	"sync"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/machine/pages"
	"github.com/simtbox/simtbox/internal/report"
)

const (
	// grain is the unit of the heap, and the least gap after a buffer.
	grain = 4096
	// bufferAlignment divides the address of every buffer.
	bufferAlignment = 256
	// Freed buffers keep their addresses, but no memory, until this many bytes
	// or buffers have been freed after them. Until then a stale pointer is known.
	quarantineBytes   = 512 << 20
	quarantineBuffers = 4096
)

// Buffer is an allocation that is live, or was freed not long ago.
type Buffer struct {
	*machine.Allocation
	Freed   bool
	FreedAt report.Location
}

// extent is the addresses that a buffer takes with its gap.
type extent struct {
	span
	Buffer
}

// heap hands out device addresses: buffers from the bottom, scratch from the top.
type heap struct {
	memory *machine.Memory
	limit  uint64

	mu    sync.Mutex
	holes holes
	// extents is in the order of addresses, quarantine in that of freeing.
	extents, quarantine []*extent
	used, quarantined   uint64
	allocated           uint64
}

func newHeap(memory *machine.Memory, limit uint64) *heap {
	whole := span{machine.GuardSize, uint64(len(memory.Bytes())) - machine.GuardSize}
	return &heap{memory: memory, limit: limit, holes: holes{whole}}
}

func (h *heap) bytes(s span) []byte { return h.memory.Bytes()[s.start:s.end] }

func (h *heap) address(offset uint64) uint32 { return h.memory.Base + uint32(offset) }

// allocate gives the allocation its address and size. Its bytes are zero.
func (h *heap) allocate(allocation *machine.Allocation, size, alignment uint64) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if size > h.limit-h.used {
		return fmt.Errorf("%d bytes of device memory do not fit: %d of the limit of %d bytes are in use", size, h.used, h.limit)
	}
	// Buffers that all start a page would compete for the same cache sets.
	h.allocated++
	stagger := h.allocated % 8 * 2 * bufferAlignment
	if alignment = max(alignment, bufferAlignment); alignment > bufferAlignment {
		stagger = alignment
	}
	room, ok := h.take(h.holes.takeLow, alignUp(stagger+size, grain)+grain)
	if !ok {
		return fmt.Errorf("%d bytes of device memory do not fit: the %d bytes in use leave no free range that long", size, h.used)
	}
	// A plain run lets kernels write between buffers.
	pages.Zero(h.bytes(room))
	pages.SetDense(h.bytes(room), true)
	allocation.Address, allocation.Size = h.address((room.start+stagger)/alignment*alignment), uint32(size)
	h.add(room, allocation)
	return nil
}

// allocateBottom makes an allocation of the addresses from 0 on, if none is in use.
func (h *heap) allocateBottom(allocation *machine.Allocation, size uint64) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if size > h.limit || len(h.extents) > 0 {
		return fmt.Errorf("the module's own memory of %d bytes does not fit: %d of the limit of %d bytes are in use", size, h.used, h.limit)
	}
	room, _ := h.holes.takeLow(max(alignUp(size, grain), machine.GuardSize))
	allocation.Size = uint32(size)
	h.add(span{0, room.end}, allocation)
	return nil
}

func (h *heap) add(room span, allocation *machine.Allocation) {
	h.extents = slices.Insert(h.extents, h.index(room.start), &extent{room, Buffer{Allocation: allocation}})
	h.used += uint64(allocation.Size)
}

// take finds room, if need be at the cost of forgetting freed buffers.
func (h *heap) take(from func(size uint64) (span, bool), size uint64) (span, bool) {
	for {
		if room, ok := from(size); ok || len(h.quarantine) == 0 {
			return room, ok
		}
		h.evict()
	}
}

// index is the place of the first extent that ends after the offset.
func (h *heap) index(offset uint64) int {
	return sort.Search(len(h.extents), func(i int) bool { return h.extents[i].end > offset })
}

func (h *heap) extentAt(address uint32) *extent {
	offset := uint64(address - h.memory.Base)
	if i := h.index(offset); i < len(h.extents) && h.extents[i].start <= offset {
		return h.extents[i]
	}
	return nil
}

func (h *heap) find(address uint32) (Buffer, bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if e := h.extentAt(address); e != nil {
		return e.Buffer, true
	}
	return Buffer{}, false
}

// free reports whether the allocation was live.
func (h *heap) free(allocation *machine.Allocation, where report.Location) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	e := h.extentAt(allocation.Address)
	if e == nil || e.Allocation != allocation || e.Freed {
		return false
	}
	e.Freed, e.FreedAt = true, where
	h.used -= uint64(e.Size)
	if e.Internal {
		h.forget(e)
		return true
	}
	pages.SetDense(h.bytes(e.span), false)
	pages.Zero(h.bytes(e.span))
	for h.quarantined > quarantineBytes || len(h.quarantine) >= quarantineBuffers {
		h.evict()
	}
	h.quarantine = append(h.quarantine, e)
	h.quarantined += e.size()
	return true
}

func (h *heap) evict() {
	oldest := h.quarantine[0]
	h.quarantine = h.quarantine[1:]
	h.quarantined -= oldest.size()
	h.forget(oldest)
}

func (h *heap) forget(e *extent) {
	i := h.index(e.start)
	h.extents = slices.Delete(h.extents, i, i+1)
	h.holes.give(e.span)
}

// scratch is machine.Services.Scratch.
func (h *heap) scratch(size uint32) (address uint32, release func(), err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	room, ok := h.take(h.holes.takeHigh, alignUp(uint64(size), grain)+grain)
	if !ok {
		return 0, nil, fmt.Errorf("no room in device memory for %d bytes of stacks and shared memory", size)
	}
	return h.address(room.start), func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.holes.give(room)
	}, nil
}
