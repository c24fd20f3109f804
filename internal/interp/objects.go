package interp

import (
	"cmp"
	"maps"
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
)

// objects are those that a launch has come across.
type objects struct {
	// statics is by index into Description.Objects.
	statics []*Object
	// shared is in the order of the window, and ends with dynamic shared memory.
	shared []*Object
	locals map[localKey]*Object
	views  map[viewKey]*Object
	// buffers has each allocation under the first name that it was seen by.
	buffers    map[*machine.Allocation]*Object
	lastBuffer *Object
}

type localKey struct {
	variable    uint32
	start, size uint64
}

func (e *Execution) listObjects() {
	e.objects = objects{
		statics: make([]*Object, len(e.Module.Description.Objects)), locals: map[localKey]*Object{}, buffers: map[*machine.Allocation]*Object{},
		views: map[viewKey]*Object{},
	}
	for _, index := range slices.Sorted(maps.Keys(e.Kernel.SharedOffsets)) {
		e.shared = append(e.shared, e.static(index))
	}
	slices.SortStableFunc(e.shared, func(a, b *Object) int { return cmp.Compare(a.Start, b.Start) })
	e.shared = append(e.shared, &Object{Space: Shared, Start: machine.Address(e.Kernel.StaticShared), Size: e.DynShared, Unsized: true})
}

// SharedObjects lists the kernel's static shared objects, and last its dynamic shared memory.
func (e *Execution) SharedObjects() []*Object { return e.shared }

func (e *Execution) static(index int) *Object {
	if object := e.statics[index]; object != nil {
		return object
	}
	types := e.Module.Description
	source := types.Objects[index]
	object := &Object{
		Name: source.Name, Size: uint64(source.Size), Type: types.Type(source.Type), types: types,
		Where: report.Location{File: source.File, Line: source.Line},
	}
	switch source.Space {
	case hostabi.SpaceShared:
		object.Space, object.Start = Shared, machine.Address(e.Kernel.SharedOffsets[index])
	case hostabi.SpaceDynamicShared:
		object.Space, object.Start, object.Size, object.Unsized = Shared, machine.Address(e.Kernel.StaticShared), e.DynShared, true
		if object.Type != nil && object.Type.Kind == hostabi.KindArray {
			object.Type = types.Type(object.Type.Element)
		}
	default:
		object.Start, object.Constant = e.Module.Addresses[index], source.Space == hostabi.SpaceConstant
		object.Allocation = e.Device.Allocation(object.Start)
		e.buffers[object.Allocation] = object
	}
	e.statics[index] = object
	return object
}

func (e *Execution) local(key localKey) *Object {
	object := e.locals[key]
	if object == nil {
		types := e.Module.Description
		object = &Object{Space: Local, Start: machine.Address(key.start), Size: key.size, types: types}
		if uint64(key.variable) < uint64(len(types.Variables)) {
			source := types.Variables[key.variable]
			object.Name, object.Type = source.Name, types.Type(source.Type)
			object.Where = report.Location{File: source.File, Line: source.Line}
		}
		e.locals[key] = object
	}
	return object
}

// bufferNear gives the buffer that an address is in or beside, or nil.
func (e *Execution) bufferNear(address machine.Address) *Object {
	if last := e.lastBuffer; last != nil && address.Sub(last.Start) < last.Size {
		return last
	}
	allocation := e.Device.Allocation(address)
	if allocation == nil {
		return nil
	}
	if e.buffers[allocation] == nil && allocation.Internal {
		if index := slices.Index(e.Module.Addresses, allocation.Address); index >= 0 {
			e.static(index)
		}
	}
	if e.buffers[allocation] == nil {
		e.buffers[allocation] = &Object{
			Name: allocation.Name, Start: allocation.Address, Size: allocation.Size, Unsized: true,
			Allocation: allocation, Where: allocation.Where, types: e.Module.Description,
		}
	}
	e.lastBuffer = e.buffers[allocation]
	return e.lastBuffer
}

// bufferHolding gives the buffer that a value of unknown meaning points into or
// just past. Any small number would point into a foreign module's own memory.
func (e *Execution) bufferHolding(value machine.Address) *Object {
	if object := e.bufferNear(value); object != nil && object.Start != 0 && value.Sub(object.Start) <= object.Size {
		return object.seenFrom(value)
	}
	return nil
}

// ObjectNear gives the object that an address is in or beside, or nil. The
// stacks of all the block's threads count as one nameless object.
func (w *Warp) ObjectNear(address machine.Address) *Object {
	e, b := w.execution, w.Block
	if b.core != nil {
		if object := b.core.objectAt(b, address); object != nil {
			return object
		}
	}
	if offset := address - b.Shared; offset < machine.SharedWindowSize {
		after, _ := slices.BinarySearchFunc(e.shared, offset+1, func(o *Object, past machine.Address) int { return cmp.Compare(o.Start, past) })
		return e.shared[max(after, 1)-1]
	}
	if _, ok := b.StackOwner(address); ok {
		return e.stack
	}
	return e.bufferNear(address)
}

// bindArguments makes the kernel's parameters, and names buffers after them.
func (e *Execution) bindArguments() {
	types := e.Module.Description
	for _, param := range e.Kernel.Params {
		if param.Pass == hostabi.PassNothing {
			continue
		}
		bits, t := machine.Address(e.Args[len(e.arguments)]), types.Type(param.Type)
		register := &Register{}
		register.fill(uint64(bits))
		e.arguments = append(e.arguments, register)
		switch {
		case param.Pass == hostabi.PassAddress:
			register.object = e.bufferHolding(bits)
			if register.object != nil {
				register.object.Type, register.object.Unsized = t, false
				e.nameMembers(param.Name, t, bits)
			}
		case e.Module.Foreign:
			register.object = e.bufferHolding(bits)
		default:
			name, t := soleMember(types, param.Name, t)
			if t != nil && t.Kind == hostabi.KindPointer {
				register.object = e.pointee(name, t, bits)
			} else if param.Size == 8 && machine.IsDeviceAddress(bits) {
				register.object = e.bufferHolding(bits)
			}
		}
	}
}

// soleMember looks into structs of one member, which are passed as that member.
func soleMember(types *hostabi.Description, name string, t *hostabi.Type) (string, *hostabi.Type) {
	for t != nil && len(t.Fields) == 1 {
		name, t = name+"."+t.Fields[0].Name, types.Type(t.Fields[0].Type)
	}
	return name, t
}

// nameMembers names buffers after the pointers in a struct argument.
func (e *Execution) nameMembers(path string, t *hostabi.Type, address machine.Address) {
	if t == nil {
		return
	}
	if bits, ok := Peek(e.Memory, address, e.Module.Pointer.Size()); ok && t.Kind == hostabi.KindPointer {
		e.pointee(path, t, machine.Address(bits))
	}
	for _, field := range t.Fields[:min(len(t.Fields), e.membersLeft)] {
		e.membersLeft = max(e.membersLeft-1, 0)
		e.nameMembers(path+"."+field.Name, e.Module.Description.Type(field.Type), address.Add(uint64(field.Offset)))
	}
}

// pointee gives the object that a named pointer aims at, or nil.
func (e *Execution) pointee(name string, pointer *hostabi.Type, address machine.Address) *Object {
	types := e.Module.Description
	if !machine.IsDeviceAddress(address) {
		return &Object{Name: name, Space: Host, Start: address, Type: types.Type(pointer.Element), Unsized: true, types: types}
	}
	buffer := e.bufferNear(address)
	if buffer == nil {
		return e.machine.leakedBlockObject(address)
	}
	object := *buffer
	object.inside = nil
	object.Name, object.Type, object.Unsized, object.Shift = name, types.Type(pointer.Element), true, address.Sub(buffer.Start)
	if object.Shift > object.Size {
		// A pointer just before a buffer, as for indices from 1, is meant for it.
		// One further off may be meant for any.
		object.Shift = -object.Shift
		if object.Shift > nearBefore {
			return nil
		}
		object.Shift, object.Type = 0, nil
	}
	if buffer.Type == nil {
		*buffer = object
		return buffer.seenFrom(address)
	}
	return object.seenFrom(address)
}

// nearBefore is how far before a buffer no other one can end.
const nearBefore = 256
