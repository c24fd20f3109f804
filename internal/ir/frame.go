package ir

import (
	"slices"

	"github.com/simtbox/simtbox/internal/wasm"
)

// maxFrame keeps sums of frames from wrapping. No device has room for it.
const maxFrame = 1 << 30

const stackPointerName = "__stack_pointer"

// findStackPointer gives the index of that global, or -1. In a stripped module
// it is the first global, if some function opens a frame with it.
func findStackPointer(m *wasm.Module, pointer Type) int {
	index := slices.IndexFunc(m.Globals, func(g wasm.Global) bool { return g.Name == stackPointerName })
	for _, export := range m.Exports {
		if export.Kind == wasm.ExternGlobal && export.Name == stackPointerName {
			index = int(export.Index)
		}
	}
	if index < 0 && len(m.Globals) > 0 && m.Globals[0].Name == "" && slices.ContainsFunc(m.Funcs, opensFrame) {
		index = 0
	}
	if index < 0 || !m.Globals[index].Mutable || m.Globals[index].Type != pointer {
		return -1
	}
	return index
}

// opensFrame looks for LLVM's prologue, which takes a multiple of 16 from global 0.
func opensFrame(f wasm.Func) bool {
	var seen []wasm.Instruction
	for code := f.Instructions(); code.More() && len(seen) < 3; {
		if in := code.Instruction(); in.Op < wasm.LocalGet || in.Op > wasm.LocalTee {
			seen = append(seen, in)
		}
	}
	return len(seen) == 3 && seen[0].Op == wasm.GlobalGet && seen[0].Index == 0 &&
		(seen[1].Op == wasm.I32Const || seen[1].Op == wasm.I64Const) && seen[1].Bits%16 == 0 &&
		slices.Contains([]Op{wasm.I32Sub, wasm.I64Sub, wasm.I32Add, wasm.I64Add}, seen[2].Op)
}

// measureFrame sets FrameSize and DynamicFrame, given the values that the
// function stores in the stack pointer. A leaf may use a frame without that.
func (f *Func) measureFrame(stored []*Value) {
	// depths says how far below the caller's stack pointer a value can be.
	depths := map[*Value]int64{}
	for v := range f.All {
		if v.Op == Param && int(v.Aux) == len(f.Params)-1 {
			depths[v] = 0
		}
		if len(v.Args) == 0 {
			continue
		}
		above, fromStack := depths[v.Args[0]]
		if !fromStack {
			continue
		}
		step, known := stackStep(v)
		f.DynamicFrame = f.DynamicFrame || !known && (v.Op == wasm.I32Sub || v.Op == wasm.I64Sub) && above == 0
		// Below an open frame, an addition is a bad index and takes no stack.
		if isAdd := v.Op == wasm.I32Add || v.Op == wasm.I64Add; known && (!isAdd || above == 0 || step <= 0) {
			depths[v] = above + step
			f.FrameSize = uint32(min(max(int64(f.FrameSize), above+step), maxFrame))
		}
	}
	for _, v := range stored {
		if _, known := depths[v.Resolve()]; !known {
			f.DynamicFrame = true
		}
	}
}

// stackStep is the most by which v lies below its first operand.
func stackStep(v *Value) (step int64, known bool) {
	if v.Op == wasm.I64ExtendI32U || v.Op == Narrow {
		return 0, true
	}
	if len(v.Args) != 2 || v.Args[1].Op != Const {
		return 0, false
	}
	switch operand := int64(int32(v.Args[1].Aux)); v.Op {
	case wasm.I32Sub, wasm.I64Sub:
		return operand, true
	case wasm.I32Add, wasm.I64Add:
		return -operand, true
	case wasm.I32And, wasm.I64And:
		return -operand, operand < 0 && operand >= -4096
	}
	return 0, false
}
