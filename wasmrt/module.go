package wasmrt

import (
	"encoding/binary"
	"slices"
	"sort"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/debuginfo"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/machine/pages"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
	"github.com/simtbox/simtbox/internal/wasm"
)

// Load puts a module's data into device memory. A foreign module must be the
// first thing on a Foreign device. The error says why there is no room.
func (d *Device) Load(module *ir.Module) (*machine.Module, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	loaded := &machine.Module{
		Module: module, Lines: debuginfo.New(module.Binary),
		Addresses: make([]machine.Address, len(module.Description.Objects)),
	}
	load := d.loadObjects
	if module.Foreign {
		load = d.reserveForeign
	}
	if err := load(loaded); err != nil {
		return nil, err
	}
	return loaded, nil
}

// loadObjects gives each object a buffer of its own, so that an overrun of one
// can be told from an access to the next.
func (d *Device) loadObjects(module *machine.Module) error {
	objects, segments := module.Description.Objects, activeSegments(module.Module)
	var placed []int
	for i, object := range objects {
		if object.Space != hostabi.SpaceConstant && object.Space != hostabi.SpaceGlobal {
			continue
		}
		allocation := &machine.Allocation{Name: object.Name, Internal: true, Where: report.Location{File: object.File, Line: object.Line}}
		if err := d.allocate(allocation, uint64(object.Size), uint64(object.Align)); err != nil {
			return say.Errorf("loading %s: %w", object.Name, err)
		}
		module.Addresses[i] = allocation.Address
		copySegments(d.bytes(allocation.Address, allocation.Size), uint64(object.Address), segments)
		placed = append(placed, i)
	}
	d.relocate(module, placed)
	return nil
}

// relocate makes the pointers in the data of the placed objects follow their targets.
func (d *Device) relocate(module *machine.Module, placed []int) {
	pointerSize := module.Pointer.Size()
	objects := module.Description.Objects
	placed = slices.DeleteFunc(placed, func(i int) bool { return objects[i].Size < pointerSize })
	sort.Slice(placed, func(a, b int) bool { return objects[placed[a]].Address < objects[placed[b]].Address })
	for _, reference := range module.Description.DataReferences {
		after := sort.Search(len(placed), func(i int) bool { return objects[placed[i]].Address > reference.At })
		if after == 0 || reference.Object < 0 || reference.Object >= len(objects) {
			continue
		}
		holder := placed[after-1]
		if offset := reference.At - objects[holder].Address; offset <= objects[holder].Size-pointerSize {
			pointer := d.bytes(module.Addresses[holder].Add(uint64(offset)), uint64(pointerSize))
			moved := module.Addresses[reference.Object].Sub(machine.Address(objects[reference.Object].Address))
			copy(pointer, binary.LittleEndian.AppendUint64(nil, machine.Extend(pointer, false)+moved))
		}
	}
}

func activeSegments(module *ir.Module) []wasm.Segment {
	return slices.DeleteFunc(slices.Clone(module.Binary.Data), func(s wasm.Segment) bool { return !s.Active })
}

// copySegments fills bytes, which the linker put at an address, from the
// segments that overlap them.
func copySegments(bytes []byte, address uint64, segments []wasm.Segment) {
	for _, segment := range segments {
		switch start := segment.Offset.Bits; {
		case start >= address && start-address < uint64(len(bytes)):
			copy(bytes[start-address:], segment.Bytes)
		case start < address && address-start < uint64(len(segment.Bytes)):
			copy(bytes, segment.Bytes[address-start:])
		}
	}
}

// foreignSize is the memory that a foreign module counts on having to itself.
func foreignSize(module *ir.Module) uint64 {
	var size uint64
	for _, memory := range module.Binary.Memories {
		size = min(memory.Min, machine.WindowSize) * wasm.PageSize
	}
	for _, segment := range activeSegments(module) {
		size = max(size, min(segment.Offset.Bits, machine.WindowSize)+uint64(len(segment.Bytes)))
	}
	return size
}

func (d *Device) reserveForeign(module *machine.Module) error {
	if !d.config.Foreign {
		panic("BUG: a foreign module needs a Foreign device")
	}
	allocation := &machine.Allocation{Name: string(machine.ModuleMemory), Internal: true}
	if err := d.heap.allocateBottom(allocation, foreignSize(module.Module)); err != nil {
		return err
	}
	d.config.Observer.Allocated(allocation)
	return nil
}

// reloadForeign gives a foreign module its data afresh, as each launch expects.
func (d *Device) reloadForeign(module *ir.Module) {
	own := d.memory.Window().Bytes[:foreignSize(module)]
	pages.Zero(own)
	copySegments(own, 0, activeSegments(module))
}
