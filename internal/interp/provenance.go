package interp

import (
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/wasm"
)

// A pointer carries the object that it was derived from, so that an overrun is
// known even where it lands in another object. When in doubt it carries none,
// and its address alone decides.

var (
	// mixed stands in a Register for lanes that have different objects.
	mixed = &Object{}
	// anyObject marks a number such as the distance between two objects, which may
	// take a pointer anywhere.
	anyObject = &Object{}
)

// maxStoredPointers bounds the memory that following pointers through memory takes.
const maxStoredPointers = 1 << 19

// storedPointer is a pointer in memory, which counts while its value is still there.
type storedPointer struct {
	value  machine.Address
	object *Object
	// writer is the serial number of the block that stored it.
	writer uint64
}

func (r *Register) objectAt(lane int) *Object {
	if r.object == mixed {
		return r.objects[lane]
	}
	return r.object
}

func (r *Register) setObject(lane int, object *Object) {
	if r.object != mixed {
		if r.object == object {
			return
		}
		if r.objects == nil {
			r.objects = new([WarpSize]*Object)
		}
		for i := range r.objects {
			r.objects[i] = r.object
		}
		r.object = mixed
	}
	r.objects[lane] = object
}

// objectOf gives the one object of the lanes, or mixed.
func (r *Register) objectOf(mask Mask) *Object {
	if r.object != mixed {
		return r.object
	}
	common := r.objects[mask.First()]
	for lane := range mask.Lanes() {
		if r.objects[lane] != common {
			return mixed
		}
	}
	return common
}

// AimingAlike gives the first of some lanes, or all if they are known to point into one object.
func (r *Register) AimingAlike(lanes Mask) Mask {
	if r.object == nil || r.object == mixed || r.object == anyObject {
		return Lane(lanes.First())
	}
	return lanes
}

// derivation is how an operation passes on its operands' objects.
type derivation uint8

const (
	derivesNothing derivation = iota
	derivesSum
	derivesDifference
	derivesAnyObject
	// derivesMultiple makes a plain number of a pointer, but a distance stays one in any unit.
	derivesMultiple
)

// alignmentMask is the least constant that an and can have, and only align a pointer.
const alignmentMask = 0xffff0000

func derivationOf(v *ir.Value) derivation {
	switch v.Op {
	case wasm.I32Add, wasm.I64Add, wasm.I32Or, wasm.I64Or,
		wasm.I32WrapI64, wasm.I64ExtendI32U, wasm.I64ExtendI32S, ir.Narrow:
		return derivesSum
	case wasm.I32And, wasm.I64And:
		if mask := v.Args[1]; mask.Op == ir.Const && uint32(mask.Aux) >= alignmentMask {
			return derivesSum
		}
	case wasm.I32Sub, wasm.I64Sub:
		return derivesDifference
	case wasm.I32Xor, wasm.I64Xor:
		return derivesAnyObject
	case wasm.I64Mul, wasm.I64Shl, wasm.I64ShrS, wasm.I64DivS:
		return derivesMultiple
	}
	return derivesNothing
}

func (d derivation) apply(a, b *Object) *Object {
	switch {
	case a == anyObject || b == anyObject:
		return anyObject
	case a == nil && b == nil, d == derivesMultiple, d == derivesDifference && a.IsSameMemory(b):
		return nil
	case d != derivesAnyObject && b == nil:
		return a
	case d == derivesSum && a == nil:
		return b
	}
	return anyObject
}

func (d derivation) derive(result, a, b *Register, mask Mask) {
	x, y := a.objectOf(mask), b.objectOf(mask)
	if x != mixed && y != mixed {
		result.object = d.apply(x, y)
		return
	}
	for lane := range mask.Lanes() {
		result.setObject(lane, d.apply(a.objectAt(lane), b.objectAt(lane)))
	}
}

// rememberPointers notes the objects of the values that an access has stored.
func (w *Warp) rememberPointers(a *Access) {
	m := w.execution.machine
	if len(m.pointers) > maxStoredPointers {
		clear(m.pointers)
	}
	for lane := range a.Mask.Lanes() {
		m.pointers[a.Address(lane)] = storedPointer{a.Data.Address(lane), a.Data.objectAt(lane), w.Block.serial}
		if object := a.Data.objectAt(lane); object != nil && object.Space != Global && !w.Block.Owns(a.Address(lane)) {
			m.leaks = true
		}
	}
}

// recallPointers gives objects to the values that an access has loaded.
func (w *Warp) recallPointers(a *Access) {
	e := w.execution
	for lane := range a.Mask.Lanes() {
		value := a.Result.Address(lane)
		if value < e.Memory.Base {
			continue
		}
		stored := e.machine.pointers[a.Address(lane)]
		switch object := stored.object; {
		case object == nil || stored.value != value, object.Space == Global && stored.writer < e.firstBlock:
			// Half of a far pointer can look like the address of another buffer.
			if a.Size >= e.Module.Pointer.Size() {
				a.Result.setObject(lane, e.bufferHolding(value))
			}
		case object.belongsToBlock() && stored.writer != w.Block.serial:
			a.Result.setObject(lane, object.seenFromAnotherBlock())
		default:
			a.Result.setObject(lane, w.Block.seenByFunction(object, value))
		}
	}
}

// findParts divides an access by the objects that its lanes aim at.
func (w *Warp) findParts(a *Access) {
	a.Parts = a.Parts[:0]
	if object := a.Addresses.objectOf(a.Mask); object != nil && object != mixed && object != anyObject && object.Space != Host &&
		(!object.interior || a.Within(object.Start, object.Size)) {
		a.Parts = append(a.Parts, Part{object, a.Mask})
		return
	}
	// The tensor library works out most of its addresses as numbers.
	if object := a.Addresses.objectOf(a.Mask); object == nil || object == anyObject {
		if near := w.ObjectNear(a.Lowest); near != nil && near.Space != Local && a.Within(near.Address(w, 0), near.Size) &&
			(near.Space == Global || w.ObjectNear(a.Highest) == near) {
			a.Parts = append(a.Parts, Part{near, a.Mask})
			return
		}
	}
lanes:
	for lane := range a.Mask.Lanes() {
		object := a.Addresses.objectAt(lane)
		if object == nil || object == anyObject || object.hasComeBack(a.Address(lane)) || w.execution.leadsBack(object, a.Address(lane)) {
			object = w.ObjectNear(a.Address(lane))
		}
		for i := range a.Parts {
			if a.Parts[i].Object == object {
				a.Parts[i].Mask |= Lane(lane)
				continue lanes
			}
		}
		a.Parts = append(a.Parts, Part{object, Lane(lane)})
	}
}

// hasComeBack reports whether what looked like a host pointer leads into device memory, as
// `part - first` does when a kernel indexes one part of an array by its place in the whole.
func (o *Object) hasComeBack(address machine.Address) bool {
	return o.Space == Host && o.Start != 0 && machine.IsDeviceAddress(address)
}

// leadsBack reports whether the host may have moved a pointer out of the buffer that an address is in, to
// where it happens to lie in another. An overrun is likelier if the launch is given the start of that buffer.
func (e *Execution) leadsBack(object *Object, address machine.Address) bool {
	if !object.interior || address.Sub(object.Start) < object.Size {
		return false
	}
	home := e.bufferNear(address)
	return home != nil && address.Sub(home.Start) < home.Size && (home.Type == nil || home.Shift != 0)
}

// leakedBlockObject gives the shared or local object of an earlier block whose address
// has reached a launch as an argument, or nil.
func (m *Machine) leakedBlockObject(address machine.Address) *Object {
	var latest storedPointer
	for _, stored := range m.pointers {
		if stored.value == address && stored.object.belongsToBlock() && stored.writer > latest.writer {
			latest = stored
		}
	}
	if latest.object == nil {
		return nil
	}
	return latest.object.seenFromAnotherBlock()
}

// IsSameMemory also holds for one buffer under the names of two parameters.
func (o *Object) IsSameMemory(other *Object) bool {
	return o == other || o != nil && other != nil && o.Allocation != nil && o.Allocation == other.Allocation
}

func (o *Object) belongsToBlock() bool { return o != nil && (o.Space == Shared || o.Space == Local) }
