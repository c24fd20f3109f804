// Package objects names the memory of a launch as the source does, and prints
// its values.
package objects

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"path"
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/machine"
)

// Object is a buffer, an array or a variable in memory.
type Object struct {
	Name          string
	Address, Size uint32
	// Element is the type within all array dimensions, or nil if it is not known.
	Element *hostabi.Type
	// Shape has the dimensions of a declared array, outermost first.
	Shape []uint32
	// Constant objects are literals, constants and structs passed by value.
	Constant bool
}

// New describes an object of a declared type.
func New(description *hostabi.Description, name string, id hostabi.TypeID, address, size uint32) *Object {
	o := &Object{Name: name, Address: address, Size: size, Element: description.Type(id)}
	for o.Element != nil && o.Element.Kind == hostabi.KindArray {
		o.Shape = append(o.Shape, o.Element.Count)
		o.Element = description.Type(o.Element.Element)
	}
	if o.Element != nil && o.Element.Size == 0 {
		o.Element = nil
	}
	if slices.Contains(o.Shape, 0) {
		o.Shape = nil
	}
	return o
}

// distance is 0 for an address within the object.
func (o *Object) distance(address uint32) uint32 {
	if address < o.Address {
		return o.Address - address
	}
	return max(address-o.Address+1, o.Size) - o.Size
}

// Holds reports whether an address is within the object.
func (o *Object) Holds(address uint32) bool { return address-o.Address < o.Size }

// reach is how far outside an object an access is still taken to be meant for it.
const reach = 64 << 10

// List has objects in the order of their addresses.
type List []*Object

// Nearest gives the object that holds an address or is closest to it, or nil.
func (l List) Nearest(address uint32) *Object {
	after, _ := slices.BinarySearchFunc(l, address, func(o *Object, address uint32) int {
		if o.Address <= address {
			return -1
		}
		return 1
	})
	var nearest *Object
	for _, o := range l[max(after-1, 0):min(after+1, len(l))] {
		if d := o.distance(address); d <= reach && (nearest == nil || d < nearest.distance(address)) {
			nearest = o
		}
	}
	return nearest
}

// Sort puts the list in order.
func (l List) Sort() List {
	slices.SortFunc(l, func(a, b *Object) int {
		return cmp.Or(cmp.Compare(a.Address, b.Address), cmp.Compare(b.Name, a.Name))
	})
	return l
}

// Shared lists a block's shared memory. Addresses count from its start.
func Shared(launch *machine.Launch) List {
	description := launch.Module.Description
	var list List
	for index, offset := range launch.Kernel.SharedOffsets {
		if o := description.Objects[index]; o.Space == hostabi.SpaceShared {
			list = append(list, New(description, o.Name, o.Type, offset, o.Size))
		}
	}
	if launch.DynShared > 0 {
		declared := dynamicShared(launch)
		list = append(list, New(description, declared.Name, declared.Type, launch.Kernel.StaticShared, launch.DynShared))
	}
	return list.Sort()
}

// dynamicShared picks, of the module's declarations, the first from the kernel's own on.
func dynamicShared(launch *machine.Launch) hostabi.Object {
	best := hostabi.Object{Name: "dynamic shared memory"}
	below := func(o hostabi.Object) uint { return uint(o.Line - launch.Kernel.Line) }
	for _, o := range launch.Module.Description.Objects {
		if o.Space == hostabi.SpaceDynamicShared && (best.Space == "" || below(o) < below(best)) {
			best = o
		}
	}
	return best
}

// Heap follows the device's allocations. Embed it in an observer.
type Heap struct {
	machine.NoObserver
	live map[*machine.Allocation]struct{}
}

// Allocated implements machine.Observer.
func (h *Heap) Allocated(allocation *machine.Allocation) {
	if h.live == nil {
		h.live = map[*machine.Allocation]struct{}{}
	}
	if !allocation.Internal {
		h.live[allocation] = struct{}{}
	}
}

// Freed implements machine.Observer.
func (h *Heap) Freed(allocation *machine.Allocation, _ *machine.Task) { delete(h.live, allocation) }

// Global lists what a launch can reach in global memory. A buffer takes its
// name and type from the first argument that points into it.
func (h *Heap) Global(launch *machine.Launch) List {
	var buffers List
	for allocation := range h.live {
		name := allocation.Name
		if where := allocation.Where; name == "" && where.File != "" {
			name = fmt.Sprintf("buffer of %s:%d", path.Base(where.File), where.Line)
		}
		buffers = append(buffers, &Object{Name: cmp.Or(name, "buffer"), Address: allocation.Address, Size: allocation.Size})
	}
	n := namer{launch: launch, buffers: buffers.Sort(), named: map[*Object]bool{}}
	list := slices.Clone(buffers)
	description := launch.Module.Description
	for param, bits := range Arguments(launch) {
		if param.Pass != hostabi.PassAddress {
			n.follow(param.Name, param.Type, binary.LittleEndian.AppendUint64(nil, bits))
			continue
		}
		copied := New(description, param.Name, param.Type, uint32(bits), param.Size)
		copied.Constant = true
		list = append(list, copied)
		if data, ok := launch.Memory.Slice(copied.Address, uint64(copied.Size)); ok {
			n.follow(param.Name, param.Type, data)
		}
	}
	for index, o := range description.Objects {
		if o.Space == hostabi.SpaceConstant || o.Space == hostabi.SpaceGlobal {
			static := New(description, cmp.Or(o.Name, "literal"), o.Type, launch.Module.Addresses[index], o.Size)
			static.Constant = o.Space == hostabi.SpaceConstant
			list = append(list, static)
		}
	}
	return list.Sort()
}

// Arguments gives each parameter that has an argument, with its bits.
func Arguments(launch *machine.Launch) func(func(hostabi.Param, uint64) bool) {
	return func(yield func(hostabi.Param, uint64) bool) {
		rest := launch.Args
		for _, param := range launch.Kernel.Params {
			if param.Pass == hostabi.PassNothing {
				continue
			}
			if !yield(param, rest[0]) {
				return
			}
			rest = rest[1:]
		}
	}
}

type namer struct {
	launch  *machine.Launch
	buffers List
	named   map[*Object]bool
}

// follow names the buffers that the pointers within a value point into.
func (n *namer) follow(name string, id hostabi.TypeID, data []byte) {
	description := n.launch.Module.Description
	for _, member := range Members(description, description.Type(id)) {
		if member.Type.Kind != hostabi.KindPointer || int(member.Offset)+4 > len(data) {
			continue
		}
		address := binary.LittleEndian.Uint32(data[member.Offset:])
		if buffer := n.buffers.Nearest(address); buffer != nil && buffer.Holds(address) && !n.named[buffer] {
			n.named[buffer] = true
			buffer.Name, buffer.Element = name+member.Path, New(description, "", member.Type.Element, 0, 0).Element
		}
	}
}
