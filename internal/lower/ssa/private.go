package ssa

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/wasm"
)

// PrivatePointers finds the addresses that are known to lie in the block's own
// memory: its shared window and its threads' stacks.
func PrivatePointers(f *Function) map[*ir.Value]bool {
	// A value is one until that is disproved, so that a pointer may step through a loop.
	private := map[*ir.Value]bool{}
	for v := range f.All {
		switch Generic(v.Op) {
		case OpSetting:
			private[v] = v.Aux == abi.StateShared || v.Aux == abi.StateStacks
		case ir.Phi, OpAtExit, wasm.Select, wasm.I32Add, wasm.I64ExtendI32U, wasm.I32WrapI64:
			private[v] = IsInt(v.Type)
		}
	}
	for changed := true; changed; {
		changed = false
		for v := range f.All {
			if private[v] && !staysPrivate(v, private) {
				private[v], changed = false, true
			}
		}
	}
	if mixesSpaces(f, private) {
		return nil
	}
	return private
}

func staysPrivate(v *ir.Value, private map[*ir.Value]bool) bool {
	args := v.Args
	switch Generic(v.Op) {
	case wasm.I32Add:
		return private[args[0]] || private[args[1]]
	case wasm.Select:
		args = args[:2]
	}
	return !slices.ContainsFunc(args, func(arg *ir.Value) bool { return !private[arg] })
}

// trace is what a value may hold of a private address.
type trace uint8

const (
	noTrace trace = iota
	// whole is the address itself, perhaps moved or aligned.
	whole
	// mangled is anything else, such as its distance from a buffer.
	mangled
)

// mixesSpaces reports whether an access uses a mangled address, with which a
// sum could lead out of private memory or into it.
func mixesSpaces(f *Function, private map[*ir.Value]bool) bool {
	traces := make([]trace, f.NumValues)
	for changed := true; changed; {
		changed = false
		for v := range f.All {
			if IsAccess(v) && slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return traces[arg.ID] == mangled }) {
				return true
			} else if t := traceOf(v, traces, private); t > traces[v.ID] {
				traces[v.ID], changed = t, true
			}
		}
	}
	return false
}

func traceOf(v *ir.Value, traces []trace, private map[*ir.Value]bool) (most trace) {
	if v.Op == OpSetting && private[v] {
		return whole
	} else if IsAccess(v) || IsCompare(v.Op) {
		return noTrace
	}
	for _, arg := range v.Args {
		most = max(most, traces[arg.ID])
	}
	if most != whole {
		return most
	}
	first, last := v.Args[0], v.Args[len(v.Args)-1]
	switch op := Generic(v.Op); {
	case op == ir.Phi || op == OpAtExit || op == wasm.Select || op == wasm.I32WrapI64 || IsExtension(v):
		return whole
	case op == wasm.I32Sub && private[first] && private[last]:
		return noTrace
	case op == wasm.I32Sub && traces[last.ID] == noTrace,
		(op == wasm.I32Add || op == wasm.I32And || op == wasm.I32Or) && traces[first.ID] != traces[last.ID]:
		return whole
	}
	return mangled
}
