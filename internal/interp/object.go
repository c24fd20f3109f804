package interp

import (
	"fmt"
	"strings"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// Space says where an Object lives.
type Space uint8

// The spaces. Each block has its own copy of a Shared object, and each thread
// of a Local one. Host is what a pointer argument that is no device address aims at.
const (
	Global Space = iota
	Shared
	Local
	Host
)

// Object is a buffer, array or variable, as one launch knows it. A buffer that
// several parameters point into is an Object under each of their names.
type Object struct {
	// Name is empty if the source has none for it.
	Name  string
	Space Space
	// Start is the device address of a Global object, or an offset into the
	// block's shared window or the thread's stack.
	Start machine.Address
	Size  uint64
	// Type may be nil. If the object is Unsized it is the type of one element,
	// and element 0 lies Shift bytes into the object.
	Type    *hostabi.Type
	Unsized bool
	Shift   uint64
	// Allocation is set for a Global object.
	Allocation *machine.Allocation
	Constant   bool
	// OfOtherBlock marks shared or local memory of another block than the accessing one.
	OfOtherBlock bool
	// Taken marks a buffer of ub_buffer, and Internal the core's own state or a vector function's argument.
	Taken, Internal bool
	// OfScalar marks a variable of scalar code as a vector function sees it, which is as Shared.
	OfScalar bool
	// Tolerant marks an object that loads may leave.
	Tolerant bool
	// Where is the declaration or the allocating call.
	Where report.Location

	types *hostabi.Description
	// otherBlocks and tolerant are its views with OfOtherBlock and Tolerant.
	otherBlocks, tolerant *Object
	// interior marks a buffer as a pointer from outside the launch sees it that is not to its start. inside is that view.
	interior bool
	inside   *Object
}

// seenFrom gives a buffer as such a pointer sees it.
func (o *Object) seenFrom(pointer machine.Address) *Object {
	if pointer == o.Start {
		return o
	}
	if o.inside == nil {
		inside := *o
		inside.interior, o.inside = true, &inside
	}
	return o.inside
}

// Offset tells how far into the lane's copy of the object an address lies.
func (o *Object) Offset(w *Warp, lane int, address machine.Address) int64 {
	return int64(address.Sub(o.Address(w, lane)))
}

// Address is that of the lane's copy of the object.
func (o *Object) Address(w *Warp, lane int) machine.Address {
	switch o.Space {
	case Shared:
		return w.Block.Shared + o.Start
	case Local:
		return w.StackBase(lane) + o.Start
	}
	return o.Start
}

func (o *Object) seenFromAnotherBlock() *Object {
	if o.OfOtherBlock {
		return o
	}
	if o.otherBlocks == nil {
		otherBlocks := *o
		otherBlocks.OfOtherBlock, otherBlocks.tolerant, o.otherBlocks = true, nil, &otherBlocks
	}
	return o.otherBlocks
}

// Label is the object's name, or words that stand in for one.
func (o *Object) Label() say.Text {
	switch {
	case o.Name != "":
		return machine.ObjectName(o.Name)
	case o.Taken:
		return say.F("a UB buffer")
	case o.Space == Shared:
		return say.F("dynamic shared memory")
	case o.Space == Local:
		return say.F("stack memory")
	}
	return say.F("a buffer")
}

// ElementAround names the element that holds the byte at an offset.
func (o *Object) ElementAround(offset int64) say.Text {
	if element := o.ElementType(); element != nil && element.Size > 0 {
		offset -= offset % int64(element.Size)
	}
	return o.Element(offset, 1)
}

// Element names the size bytes at an offset as the source would, such as
// tile[3][4] or points[7].x. The offset may lie outside the object.
func (o *Object) Element(offset int64, size uint32) say.Text {
	path, t, rest := o.Name, o.Type, offset-int64(o.Shift)
	if t == nil || t.Size == 0 || o.Name == "" {
		return say.F("byte %d of %s", offset, o.Label())
	}
	index := func(element *hostabi.Type) {
		stride := int64(element.Size)
		within := (rest%stride + stride) % stride
		path, t, rest = fmt.Sprintf("%s[%d]", path, (rest-within)/stride), element, within
	}
	if o.Unsized {
		index(t)
	}
	for {
		if element := o.types.Type(t.Element); t.Kind == hostabi.KindArray && element != nil && element.Size > 0 {
			index(element)
		} else if field, inner := o.fieldAt(t, rest, size); inner != nil {
			path, t, rest = strings.TrimSuffix(path+"."+field.Name, "."), inner, rest-int64(field.Offset)
		} else if rest != 0 {
			return say.F("byte %d of %s", rest, o.part(path))
		} else {
			return o.part(path)
		}
	}
}

// fieldAt finds the member of a struct that holds all of a range, or the array at its end that the range overruns.
func (o *Object) fieldAt(t *hostabi.Type, offset int64, size uint32) (hostabi.Field, *hostabi.Type) {
	for _, field := range t.Fields {
		inner, within := o.types.Type(field.Type), offset-int64(field.Offset)
		if inner == nil || within < 0 {
			continue
		}
		if within+int64(size) <= int64(inner.Size) || offset >= int64(t.Size) && inner.Kind == hostabi.KindArray && field.Offset+inner.Size == t.Size {
			return field, inner
		}
	}
	return hostabi.Field{}, nil
}

// ElementType is Type without its array dimensions, or nil.
func (o *Object) ElementType() *hostabi.Type {
	t := o.Type
	for t != nil && t.Kind == hostabi.KindArray {
		t = o.types.Type(t.Element)
	}
	return t
}

// Types resolves the members of the object's Type.
func (o *Object) Types() *hostabi.Description { return o.types }

// Extent describes the object's size and source, such as "the 1000 floats
// allocated at line 31". The file is named unless it is the given one.
func (o *Object) Extent(file string) say.Text {
	extent, t := say.Count(int(o.Size), "byte"), o.ElementType()
	if t != nil && t.Size > 0 && o.Size%uint64(t.Size) == 0 && (o.Unsized || t != o.Type) {
		extent = elements(o.Size/uint64(t.Size), t.Name)
	}
	switch {
	case o.Space == Shared && o.Unsized && !o.Taken:
		return say.F("the %s of dynamic shared memory that the launch asked for", say.Count(int(o.Size), "byte"))
	case o.Where.Line == 0:
		if o.Name == "" {
			return say.F("its %s", extent)
		}
		return say.F("the %s of %s", extent, o.Label())
	case o.isAllocated():
		return say.F("the %s allocated at %s", extent, LineOf(o.Where, file))
	}
	return say.F("the %s declared at %s", extent, LineOf(o.Where, file))
}

// Notes points at where the object comes from, if that is known.
func (o *Object) Notes() []report.Note {
	if o.Where.Line == 0 {
		return nil
	}
	name := say.F("it")
	if o.Name != "" {
		name = o.Label()
	}
	if o.isAllocated() {
		return report.AddNote(nil, o.Where, "%s is allocated here", name)
	}
	return report.AddNote(nil, o.Where, "%s is declared here", name)
}

func (o *Object) isAllocated() bool { return o.Taken || o.Space == Global && !o.Allocation.Internal }

// part words a path such as points[7].x, which starts with the object's name.
func (o *Object) part(path string) say.Text {
	return say.Text{Message: path, Chinese: o.Label().Chinese + strings.TrimPrefix(path, o.Name)}
}

// elements counts those of a type, as in "64 floats" or "2 half elements".
func elements(n uint64, typeName string) say.Text {
	switch noun := map[string]say.Noun{"float": "float", "int": "int", "double": "double"}[typeName]; {
	case noun != "":
		return say.Count(n, noun)
	case n == 1:
		return say.F("1 %s element", typeName)
	}
	return say.F("%d %s elements", n, typeName)
}
