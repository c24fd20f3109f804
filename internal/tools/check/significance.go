package check

import (
	"math/bits"
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/wasm"
)

// significance is what some bytes mean to the program, judging by types.
type significance uint8

const (
	// padding holds no value.
	padding significance = iota
	// unclear is part of a union, or of an unknown type.
	unclear
	// optional is a member of a struct that programs often fill only in part.
	optional
	essential
)

// significanceOf judges the given bytes, a bit for each, from an offset on.
func significanceOf(object *interp.Object, offset uint64, bytes uint8) (most significance) {
	t := object.ElementType()
	if t == nil || t.Size == 0 {
		return unclear
	}
	for rest := bytes; rest != 0; rest &= rest - 1 {
		_, of := memberAt(object, offset+uint64(bits.TrailingZeros8(rest)))
		most = max(most, of)
	}
	// Bytes are also what raw copies of structs are made of.
	if most == optional && t.Size > 1 && isFlat(object.Types(), t) {
		return essential
	}
	return most
}

// memberAt gives the number or pointer that a byte of an object belongs to, or else nil and why there is none.
func memberAt(object *interp.Object, offset uint64) (*hostabi.Type, significance) {
	t := object.ElementType()
	if t == nil || t.Size == 0 {
		return nil, unclear
	}
	within := (int64(offset) - int64(object.Shift)) % int64(t.Size)
	return memberOf(object.Types(), t, uint32(within+int64(t.Size))%t.Size)
}

func memberOf(types *hostabi.Description, t *hostabi.Type, offset uint32) (*hostabi.Type, significance) {
	switch {
	case t == nil || t.Size == 0:
		return nil, unclear
	case t.Kind == hostabi.KindArray:
		if element := types.Type(t.Element); element != nil && element.Size > 0 {
			return memberOf(types, element, offset%element.Size)
		}
		return nil, unclear
	case t.Kind == hostabi.KindStruct:
		i := slices.IndexFunc(t.Fields, func(f hostabi.Field) bool {
			inner := types.Type(f.Type)
			return inner != nil && offset-f.Offset < inner.Size
		})
		if i < 0 {
			return nil, padding
		}
		field := t.Fields[i]
		if slices.ContainsFunc(t.Fields, func(f hostabi.Field) bool { return f != field && f.Offset == field.Offset }) {
			return nil, unclear
		}
		return memberOf(types, types.Type(field.Type), offset-field.Offset)
	}
	return t, optional
}

// readsPadding reports whether the undefined bytes of a load are only padding,
// by the type that the memory has or, in a buffer, was last written with.
func (p *piece) readsPadding(offset uint64, undefined uint8) bool {
	return significanceOf(p.object, offset, undefined) == padding ||
		p.target != nil && p.target.layout != nil && significanceOf(p.target.layout, offset, undefined) == padding
}

// significanceOfCopy is significanceOf for the bytes of a store. A buffer of raw bytes or of
// no type tells little, so there what was read and how it is stored decide.
func (t *storedTaint) significanceOfCopy(a *interp.Access, bytes uint8) significance {
	origin, to := t.taint.Origin, t.object.ElementType()
	switch {
	case to != nil && to.Size > 1:
	case uint32(bits.OnesCount8(bytes)) < t.size:
	case a.Instruction.Op == wasm.F32Store || a.Instruction.Op == wasm.F64Store:
		return essential
	// Wider reads of an array of bytes may be those of a struct that it holds.
	case origin.Object != nil && holdsNumbers(origin.Object) && (origin.Object.ElementType().Size > 1 || origin.Size == 1):
		return essential
	}
	return significanceOf(t.object, t.offset, bytes)
}

func holdsNumbers(object *interp.Object) bool {
	t := object.ElementType()
	return t != nil && t.Size > 0 && isFlat(object.Types(), t)
}

// isFlat reports whether a type is a number, or like a vector of them.
func isFlat(types *hostabi.Description, t *hostabi.Type) bool {
	if t.Kind != hostabi.KindStruct {
		return true
	}
	var end uint32
	for _, field := range t.Fields {
		inner := types.Type(field.Type)
		if inner == nil || field.Type != t.Fields[0].Type || field.Offset != end || inner.Kind == hostabi.KindArray || inner.Kind == hostabi.KindStruct {
			return false
		}
		end += inner.Size
	}
	return end == t.Size
}
