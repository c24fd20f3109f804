package wasi

import "github.com/simtbox/simtbox/internal/wasm"

// origin is the local that a value on the stack was read from, or one of these.
type origin int

const (
	unknown origin = -1 - iota
	frameAddress
)

// operands follows where the values at the top of the stack came from, so that
// needless guards can be left out. A mistake here could only lose a finding.
type operands struct {
	stack []origin
	// frame is the local that points at the function's stack frame.
	frame origin
	// used has the locals that were addresses since they were set, on every path to here.
	used map[origin]bool
}

func (o *operands) start(code []wasm.Instruction) {
	o.stack, o.frame, o.used = o.stack[:0], unknown, map[origin]bool{}
	if len(code) > 3 && code[0].Op == wasm.GlobalGet && code[0].Index == stackPointer &&
		code[1].Op == wasm.I32Const && code[2].Op == wasm.I32Sub && (code[3].Op == wasm.LocalTee || code[3].Op == wasm.LocalSet) {
		o.frame = origin(code[3].Index)
	}
}

// address gives the origin of the address of a load or a store.
func (o *operands) address(in *wasm.Instruction) origin {
	switch at := len(o.stack) - len(in.Op.Info().Params); {
	case at < 0 || o.stack[at] == unknown:
		return unknown
	case o.stack[at] == o.frame:
		return frameAddress
	default:
		return o.stack[at]
	}
}

func (o *operands) pop(count int) { o.stack = o.stack[:max(len(o.stack)-count, 0)] }

func (o *operands) step(in *wasm.Instruction) {
	info := in.Op.Info()
	if info.Class != wasm.Other {
		if address := o.address(in); info.Class != wasm.Numeric && address >= 0 && in.Bits < nullRange {
			o.used[address] = true
		}
		if o.pop(len(info.Params)); info.Result != wasm.Void {
			o.stack = append(o.stack, unknown)
		}
		return
	}
	switch local := origin(in.Index); in.Op {
	case wasm.LocalGet:
		o.stack = append(o.stack, local)
	case wasm.LocalSet, wasm.LocalTee:
		o.pop(1)
		delete(o.used, local)
		for i := range o.stack {
			if o.stack[i] == local {
				o.stack[i] = unknown
			}
		}
		if in.Op == wasm.LocalTee {
			o.stack = append(o.stack, local)
		}
	case wasm.I32Const, wasm.I64Const, wasm.F32Const, wasm.F64Const, wasm.GlobalGet:
		o.stack = append(o.stack, unknown)
	case wasm.Loop, wasm.Else, wasm.End:
		clear(o.used)
		fallthrough
	default:
		o.stack = o.stack[:0]
	}
}
