package ssa

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/wasm"
)

// Spaces tells which addresses lie in the block's private memory, which is its
// shared window and its threads' stacks, and which lie outside it. Some may do either.
//
// A kernel can learn where private memory is only from two settings. An address
// that owes nothing to them is therefore outside. One that adds to them only
// what owes nothing to them is inside, or else the kernel overruns an array. The
// parts of a hybrid kernel hand each other addresses, so there none is sure to be outside.
type Spaces struct {
	// private and tainted are by ID. A tainted value may depend on where private memory is.
	private, tainted []bool
	code             *Function
}

// IsPrivate reports whether the address is sure to lie in private memory.
func (s *Spaces) IsPrivate(address *ir.Value) bool {
	return int(address.ID) < len(s.private) && s.private[address.ID]
}

// IsOuter reports whether it is sure not to.
func (s *Spaces) IsOuter(address *ir.Value) bool {
	return !s.code.Hybrid && int(address.ID) < len(s.tainted) && !s.tainted[address.ID]
}

// FindSpaces analyzes a thread's code.
func FindSpaces(f *Function) *Spaces {
	// A value is private until that is disproved, so that a pointer may step through a loop.
	s := &Spaces{slices.Repeat([]bool{true}, int(f.NumValues)), make([]bool, f.NumValues), f}
	// Once a tainted value has been stored, whatever is read may be that, as a pointer or as an integer.
	escaped := false
	for changed := true; changed; {
		changed = false
		for v := range f.All {
			if !escaped && slices.ContainsFunc(storedOperands(v), s.isTainted) {
				escaped, changed = true, true
			}
			if s.private[v.ID] && !s.staysPrivate(v) {
				s.private[v.ID], changed = false, true
			}
			if !s.tainted[v.ID] && s.getsTainted(v, escaped) {
				s.tainted[v.ID], changed = true, true
			}
		}
	}
	return s
}

func (s *Spaces) isTainted(v *ir.Value) bool { return s.tainted[v.ID] }

func (s *Spaces) isPrivateBase(v *ir.Value) bool {
	if v.Op == OpSetting && v.Aux >= abi.StateArgs {
		return s.code.Classes.Of(int(v.Aux-abi.StateArgs)/8) >= abi.OwnBuffer
	}
	return v.Op == OpStackTop || v.Op == OpSetting && (v.Aux == abi.StateShared || v.Aux == abi.StateStacks)
}

// storedOperands gives those that v puts where a thread can read them.
func storedOperands(v *ir.Value) []*ir.Value {
	switch {
	case v.Op == OpPublish:
		return v.Args
	case IsAccess(v):
		return v.Args[1:]
	}
	return nil
}

// staysPrivate reports whether v is private, as far as its operands are still thought to be.
func (s *Spaces) staysPrivate(v *ir.Value) bool {
	moves := func(pointer, distance *ir.Value) bool { return s.IsPrivate(pointer) && !s.isTainted(distance) }
	allPrivate := func(values []*ir.Value) bool {
		return !slices.ContainsFunc(values, func(v *ir.Value) bool { return !s.IsPrivate(v) })
	}
	switch Generic(v.Op) {
	case wasm.I32Add:
		return moves(v.Args[0], v.Args[1]) || moves(v.Args[1], v.Args[0])
	case wasm.I32Sub:
		return moves(v.Args[0], v.Args[1])
	case wasm.I32And:
		return s.IsPrivate(v.Args[0]) && v.Args[1].Op == ir.Const && Signed(v.Args[1]) == -abi.BufferAlignment
	case wasm.Select:
		return allPrivate(v.Args[:2])
	case ir.Phi, OpAtExit, wasm.I64ExtendI32U, wasm.I32WrapI64:
		return allPrivate(v.Args)
	}
	return s.isPrivateBase(v)
}

// getsTainted reports whether v may depend on where private memory is.
func (s *Spaces) getsTainted(v *ir.Value, escaped bool) bool {
	switch {
	case IsAccess(v) || v.Op == OpPeer:
		return escaped
	case v.Op == OpRow && escaped:
		return true
	case IsCompare(v.Op), Generic(v.Op) == wasm.I32Sub && s.IsPrivate(v.Args[0]) && s.IsPrivate(v.Args[1]):
		// The order of two addresses, or their distance, does not say where they are.
		return false
	}
	return s.isPrivateBase(v) || slices.ContainsFunc(v.Args, s.isTainted)
}
