package replay

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/data/dtypes"
	"github.com/simtbox/simtbox/internal/data/values"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/wasm"
)

// The elements that a recording lists as Initial, of one object and of all.
const (
	maxInitial    = 16384
	maxAllInitial = 8 * maxInitial
	// A hybrid kernel's Memory has as many words.
	maxRegion = wordBytes * maxInitial
)

// objects are those that the block has touched. No two of them overlap, except on the stack and in a hybrid kernel.
type objects struct {
	block *interp.Block
	all   []*object
	byKey map[objectKey]*object
	// windowOpen means that each new object gets its Initial at once.
	windowOpen bool
	initials   int
	// memory is that of a hybrid kernel, and starts with the Unified Buffer.
	memory []Region
	steps  *int
}

type objectKey struct {
	space interp.Space
	start machine.Address
	size  uint64
	local *interp.Object
	view  view
}

type object struct {
	Object
	index int
	size  uint64
	// members are those of one element. The object is plain if that is a single number.
	members []values.Member
	// guessed means that the type is that of the first access.
	guessed bool
	isView  bool
}

func (o *object) plain() bool { return len(o.members) == 1 && o.members[0].Type.Size == o.ElementSize }

// base is the device address of a lane's copy.
func (o *object) base(w *interp.Warp, lane int) machine.Address {
	return deviceAddress(w, lane, o.Space, o.Address)
}

func deviceAddress(w *interp.Warp, lane int, space Space, address machine.Address) machine.Address {
	switch space {
	case Shared:
		return w.Block.Shared + address
	case Local:
		return w.StackBase(lane) + address
	default:
		return address
	}
}

func (o *object) offset(w *interp.Warp, lane int, address machine.Address) int64 {
	return int64(address.Sub(o.base(w, lane)))
}

// find gives the object that an address is known by, or nil. The access may be nil.
func (all *objects) find(a *interp.Access, source *interp.Object, address machine.Address) *object {
	if source == nil || source.Space == interp.Host || source.OfOtherBlock {
		return nil
	}
	if source.Space == interp.Global {
		source = all.segment(source, address)
	}
	if source.Taken {
		// Buffers come and go without bound, and have names only through views.
		source = &interp.Object{Name: "UB", Space: interp.Shared, Size: machine.UsableBuffer, Unsized: true}
	}
	key := objectKey{space: source.Space, start: source.Start, size: source.Size}
	if source.Space == interp.Local {
		key.local = source
	}
	if all.byKey[key] == nil {
		all.add(key, source, a)
	}
	return all.byKey[key]
}

func (all *objects) add(key objectKey, source *interp.Object, first *interp.Access) *object {
	o := all.describe(source, first)
	o.isView, o.since = key.view != view{}, *all.steps-1
	all.byKey[key], all.all = o, append(all.all, o)
	if all.windowOpen {
		all.readInitial(o)
	}
	return o
}

// segment cuts a buffer at each pointer argument into it, and gives the piece with an address.
func (all *objects) segment(buffer *interp.Object, address machine.Address) *interp.Object {
	e := all.block.Execution
	types, args := e.Module.Description, e.Args
	address = min(max(address, buffer.Start), buffer.Start.Add(buffer.Size))
	start, end, piece := buffer.Start, buffer.Start.Add(buffer.Size), *buffer
	for _, param := range e.Kernel.Params {
		if param.Pass == hostabi.PassNothing {
			continue
		}
		t, cut := types.Type(param.Type), machine.Address(args[0])
		args = args[1:]
		if t == nil || t.Kind != hostabi.KindPointer || cut <= start || cut >= end {
			continue
		}
		if cut > address {
			end = cut
		} else {
			start, piece.Name, piece.Type, piece.Unsized = cut, param.Name, types.Type(t.Element), true
		}
	}
	switch {
	case start == buffer.Start && buffer.Shift != 0:
		piece.Name = "the buffer around " + buffer.Name
	case start == buffer.Start && end == start.Add(buffer.Size):
		return buffer
	}
	piece.Start, piece.Size = start, end.Sub(start)
	return &piece
}

func (all *objects) describe(source *interp.Object, first *interp.Access) *object {
	types := all.block.Execution.Module.Description
	o := &object{index: len(all.all), size: source.Size}
	o.Name, o.Address = source.Label().Message, source.Start
	if source.Name == "" && source.Space == interp.Global {
		o.Name = fmt.Sprintf("buffer@%#x", source.Start)
	}
	o.Space = map[interp.Space]Space{interp.Global: Global, interp.Shared: Shared, interp.Local: Local}[source.Space]
	if source.Constant {
		o.Space = Constant
	}
	element := source.ElementType()
	var shape []uint64
	for _, extent := range values.Shape(types, source.Type) {
		shape = append(shape, uint64(extent))
	}
	o.members = values.Members(types, element)
	// Buffers of bytes are cast to what they really hold.
	if len(o.members) == 0 || element.Size == 0 || element.Size == 1 && first != nil && first.Size > 1 && source.Unsized {
		element, shape, o.guessed = typeOfAccess(first), nil, true
		o.members = []values.Member{{Type: element}}
	}
	if (source.Unsized || o.guessed) && element.Size > 0 {
		stride := uint64(element.Size)
		for _, n := range shape {
			stride *= max(n, 1)
		}
		shape = slices.Insert(shape, 0, outerShape(source.Allocation, source.Size/max(stride, 1))...)
	}
	o.single = len(shape) == 0
	for _, m := range o.members {
		if len(o.members) > 1 || m.Type.Size != element.Size {
			o.Members = append(o.Members, Member{m.Path, m.Offset, values.ScalarOf(m.Type).DType()})
		}
	}
	if uniform(o.members, element.Size) {
		if o.Members != nil {
			shape = append(shape, uint64(len(o.members)))
		}
		element, o.members = o.members[0].Type, o.members[:1]
		o.DType = values.ScalarOf(element).DType()
	}
	o.DType, o.ElementSize, o.Length = cmp.Or(o.DType, element.Name), element.Size, source.Size/uint64(element.Size)
	if len(shape) > 1 {
		o.Shape = shape
	}
	return o
}

// outerShape spreads a count of elements over the leading axes that the caller gave the buffer, if they hold as many.
func outerShape(buffer *machine.Allocation, count uint64) (shape []uint64) {
	for held := uint64(1); buffer != nil && len(shape) < len(buffer.Shape); {
		extent := uint64(buffer.Shape[len(shape)])
		if shape, held = append(shape, extent), held*extent; held == count && count > 0 {
			return shape
		}
	}
	return []uint64{count}
}

// uniform reports whether members of one type fill a size.
func uniform(members []values.Member, size uint32) bool {
	first := values.ScalarOf(members[0].Type)
	for i, m := range members {
		if values.ScalarOf(m.Type) != first || m.Offset != uint32(i)*first.Size {
			return false
		}
	}
	return uint32(len(members))*first.Size == size
}

// typeOfAccess is all that an instruction tells of its data. Without one, it is bytes.
func typeOfAccess(a *interp.Access) *hostabi.Type {
	if a == nil {
		return &hostabi.Type{Kind: hostabi.KindUnsigned, Size: 1}
	}
	t := &hostabi.Type{Kind: hostabi.KindSigned, Size: a.Size}
	switch v := a.Instruction; {
	case v.Op == wasm.F32Load, v.Op == wasm.F32Store, v.Op == wasm.F64Load, v.Op == wasm.F64Store:
		t.Kind = hostabi.KindFloat
	case v.Calls(hostabi.Atomic) && hostabi.CombineOp(v.Args[2].Aux)-hostabi.AddF32 <= hostabi.MaxF32-hostabi.AddF32:
		t.Kind = hostabi.KindFloat
	case a.Size < 4 && !v.Op.Info().Signed:
		t.Kind = hostabi.KindUnsigned
	}
	return t
}

func (all *objects) snapshot() {
	if all.windowOpen = true; all.block.IsScalar() {
		all.readRegion(Shared, 0, uint64(all.block.Usage()))
	}
	for _, o := range all.all {
		all.readInitial(o)
	}
}

func (all *objects) readRegion(space Space, address machine.Address, size uint64) {
	data, _ := all.block.Execution.Memory.Slice(deviceAddress(all.block.Warps[0], 0, space, address), size)
	all.memory = append(all.memory, Region{space, address, append([]byte{}, data...)})
}

// regions adds to the Unified Buffer what the block has taken since the snapshot, which it got as zeros.
func (all *objects) regions() []Region {
	if len(all.memory) > 0 {
		buffer := &all.memory[0].Bytes
		*buffer = append(*buffer, make([]byte, int(all.block.Usage())-len(*buffer))...)
	}
	return all.memory
}

func (all *objects) readInitial(o *object) {
	if all.block.IsScalar() {
		if words := int(o.size / wordBytes); !o.isView && o.Space != Local && o.Space != Shared && o.size <= maxRegion && all.initials+words <= maxAllInitial {
			all.initials += words
			all.readRegion(o.Space, o.Address, o.size)
		}
		return
	}
	if o.Space == Local || !o.plain() || o.Length > maxInitial || all.initials+int(o.Length) > maxAllInitial {
		return
	}
	data, ok := all.block.Execution.Memory.Slice(o.base(all.block.Warps[0], 0), o.size)
	for i := uint64(0); ok && i < o.Length; i++ {
		o.Initial = append(o.Initial, values.ScalarOf(o.members[0].Type).Format(dtypes.Bits(data[i*uint64(o.ElementSize):])))
	}
	all.initials += len(o.Initial)
}

func (all *objects) list() []Object {
	list := make([]Object, len(all.all))
	for i, o := range all.all {
		list[i] = o.Object
	}
	return list
}
