package wasmrt

import (
	"math"
	"slices"
	"sort"
	"sync"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/machine/pages"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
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
	// keptFree is the top of a whole window, which the program's buffers leave to shared memory and stacks.
	keptFree = 48 << 20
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
	// borrowed is the owner of its pages, if that is not the device.
	borrowed *pages.Movable
}

// heap hands out device addresses. In the window, buffers come from the bottom
// and scratch from the top. A buffer that does not fit there goes to the far region.
type heap struct {
	memory *machine.Memory
	limit  uint64

	mu          sync.Mutex
	window, far holes
	// farBytes is the size of the live buffers outside the window.
	farBytes uint64
	// extents is in the order of addresses, quarantine in that of freeing.
	extents, quarantine []*extent
	used, quarantined   uint64
	allocated           uint64
	// reached is the farthest that a buffer has ended from the window's start.
	reached uint64
}

func newHeap(memory *machine.Memory, limit uint64) *heap {
	window := memory.Window()
	whole := span{window.Base + machine.GuardSize, window.Base.Add(uint64(len(window.Bytes))) - machine.GuardSize}
	return &heap{memory: memory, limit: limit, window: holes{whole}, reached: machine.GuardSize}
}

func (h *heap) bytes(s span) []byte {
	bytes, _ := h.memory.Slice(s.start, s.size())
	return bytes
}

// allocate gives the allocation its address and size. Its bytes are zero.
func (h *heap) allocate(allocation *machine.Allocation, size, alignment uint64) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	// Buffers that all start a page would compete for the same cache sets.
	h.allocated++
	stagger := h.allocated % 8 * 2 * bufferAlignment
	alignment = max(alignment, bufferAlignment)
	if alignment > bufferAlignment {
		stagger = alignment
	}
	room, err := h.clearRoom(size, stagger, allocation.Internal)
	if err != nil {
		return err
	}
	pages.SetDense(h.bytes(room), true)
	allocation.Address, allocation.Size = room.start.Add(stagger)&^machine.Address(alignment-1), size
	h.add(room, allocation)
	return nil
}

// borrow is allocate for pages that go back to their owner when they are freed.
func (h *heap) borrow(allocation *machine.Allocation, lent *pages.Movable) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	size := uint64(len(lent.Bytes))
	room, err := h.clearRoom(size, lent.Room()-size, false)
	if err != nil {
		return err
	}
	allocation.Address, allocation.Size = room.start.Add(lent.MoveTo(h.bytes(room))), size
	h.add(room, allocation)
	// Moves leave the mapping in pieces, so no other device should get it.
	h.extentAt(room.start).borrowed, h.reached = lent, math.MaxUint64
	return nil
}

func (e *extent) giveBack() {
	if e.borrowed != nil {
		e.borrowed.MoveBack()
		e.borrowed = nil
	}
}

func (h *heap) giveAllBack() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, e := range h.extents {
		e.giveBack()
	}
}

// clearRoom gives zeros for a buffer, the slack that placing it needs, and its gap.
func (h *heap) clearRoom(size, slack uint64, internal bool) (span, error) {
	if size > h.limit-h.used {
		return span{}, say.Errorf("%d bytes of device memory do not fit: %d of the limit of %d bytes are in use", size, h.used, h.limit)
	}
	room, err := h.findRoom(alignUp(slack+size, grain)+grain, internal)
	if err != nil {
		return span{}, say.Errorf("%d bytes of device memory do not fit: %w", size, err)
	}
	// A plain run lets kernels write between buffers.
	h.zero(room)
	return room, nil
}

func (h *heap) zero(room span) {
	if room.end.Sub(h.memory.Base) <= keptWindow {
		clear(h.bytes(room))
	} else {
		pages.Zero(h.bytes(room))
	}
}

// findRoom prefers the window, which is the only place for what is internal.
func (h *heap) findRoom(size uint64, internal bool) (span, error) {
	ceiling := h.memory.Base + machine.WindowSize
	if !internal {
		ceiling -= keptFree
	}
	if size < machine.WindowSize {
		if room, ok := h.take(func() (span, bool) { return h.window.takeLow(size, ceiling) }); ok {
			return room, nil
		}
	}
	if !internal && h.limit > WindowMemory {
		if err := h.mapFar(); err != nil {
			return span{}, err
		}
		if room, ok := h.take(func() (span, bool) { return h.far.takeLow(size, machine.DeviceEnd) }); ok {
			return room, nil
		}
	}
	return span{}, say.Errorf("the %d bytes in use leave no free range that long", h.used)
}

// mapFar reserves the far region at its first use, so that most runs need few
// addresses. It is up to twice the limit, since holes between buffers cost nothing.
func (h *heap) mapFar() error {
	if h.memory.Far().Bytes != nil {
		return nil
	}
	size := alignUp(min(2*h.limit, farSize), grain)
	mapping, err := reserve(size)
	if err == nil {
		h.memory.SetFar(mapping)
		h.far = holes{{machine.FarBase, machine.Address(machine.FarBase).Add(size)}}
	}
	return err
}

// outsideWindow is the size of the live buffers that compiled code cannot reach.
func (h *heap) outsideWindow() uint64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.farBytes
}

// allocateBottom makes an allocation of the addresses from 0 on, if none is in use.
func (h *heap) allocateBottom(allocation *machine.Allocation, size uint64) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if limit := min(h.limit, WindowMemory); size > limit || len(h.extents) > 0 {
		return say.Errorf("the module's own memory of %d bytes does not fit: %d of the limit of %d bytes are in use", size, h.used, limit)
	}
	room, _ := h.window.takeLow(max(alignUp(size, grain), machine.GuardSize), machine.WindowSize)
	allocation.Size = size
	h.add(span{0, room.end}, allocation)
	return nil
}

func (h *heap) add(room span, allocation *machine.Allocation) {
	h.extents = slices.Insert(h.extents, h.index(room.start), &extent{span: room, Buffer: Buffer{Allocation: allocation}})
	h.used += allocation.Size
	h.reached = max(h.reached, room.end.Sub(h.memory.Base))
	if room.isFar() {
		h.farBytes += allocation.Size
	}
}

// take finds room, if need be at the cost of forgetting freed buffers.
func (h *heap) take(from func() (span, bool)) (span, bool) {
	for {
		if room, ok := from(); ok || len(h.quarantine) == 0 {
			return room, ok
		}
		h.evict()
	}
}

// index is the place of the first extent that ends after the address.
func (h *heap) index(address machine.Address) int {
	return sort.Search(len(h.extents), func(i int) bool { return h.extents[i].end > address })
}

func (h *heap) extentAt(address machine.Address) *extent {
	if i := h.index(address); i < len(h.extents) && h.extents[i].start <= address {
		return h.extents[i]
	}
	return nil
}

func (h *heap) find(address machine.Address) (Buffer, bool) {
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
	e.giveBack()
	h.used -= e.Size
	if e.isFar() {
		h.farBytes -= e.Size
	}
	if e.Internal {
		h.forget(e)
		return true
	}
	pages.SetDense(h.bytes(e.span), false)
	h.zero(e.span)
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
	if e.isFar() {
		h.far.give(e.span)
	} else {
		h.window.give(e.span)
	}
}

// scratch is machine.Services.Scratch.
func (h *heap) scratch(size uint32) (address machine.Address, release func(), err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	room, ok := h.take(func() (span, bool) { return h.window.takeHigh(alignUp(uint64(size), grain) + grain) })
	if !ok {
		return 0, nil, say.Errorf("no room in device memory for %d bytes of stacks and shared memory", size)
	}
	return room.start, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.window.give(room)
	}, nil
}
