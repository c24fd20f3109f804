package wasi

import (
	"slices"

	"github.com/simtbox/simtbox/internal/wasm"
)

// Fuel counts bytes of code run, roughly. Running WebAssembly cannot be
// preempted, so it calls tick when a quantum is spent. A loop draws on an
// allowance in a local, which is cheaper than the global.
const (
	quantum   = 1 << 20
	allowance = 1 << 14
	// minEntryCost bounds how many allowances a quantum can give away. maxCost
	// keeps large functions, of which little runs, from ticking all the time.
	minEntryCost = 128
	maxCost      = 4096
)

type loop struct {
	size uint32
	// backEdge has the line of the loop's own statement.
	backEdge uint32
}

// findLoops lists a function's loops in the order of their starts.
func findLoops(code []wasm.Instruction) (loops []loop) {
	const noLoop = -1
	type label struct {
		loop  int
		start uint32
	}
	var open []label
	for i := range code {
		switch in := &code[i]; in.Op {
		case wasm.Block, wasm.If:
			open = append(open, label{loop: noLoop})
		case wasm.Loop:
			open = append(open, label{len(loops), in.Offset})
			loops = append(loops, loop{backEdge: in.Offset})
		case wasm.Br, wasm.BrIf:
			if target := len(open) - 1 - int(in.Index); target >= 0 && open[target].loop != noLoop {
				loops[open[target].loop].backEdge = in.Offset
			}
		case wasm.End:
			if last := len(open) - 1; last >= 0 {
				if open[last].loop != noLoop {
					loops[open[last].loop].size = in.Offset - open[last].start
				}
				open = open[:last]
			}
		}
	}
	return loops
}

// chargeEntry costs nothing in a function that can only run straight through.
func (w *rewriter) chargeEntry(size int, hasLoops bool) {
	if hasLoops {
		w.i32(allowance)
		w.local(wasm.LocalSet, allowanceLocal)
	} else if !slices.ContainsFunc(w.code, func(in wasm.Instruction) bool { return in.Op == wasm.Call || in.Op == wasm.CallIndirect }) {
		return
	}
	w.charge(func() { w.i32(uint32(min(max(size, minEntryCost), maxCost))) })
}

// charge takes from the global fuel what cost leaves on the stack.
func (w *rewriter) charge(cost func()) {
	w.global(wasm.GlobalGet, fuelGlobal)
	cost()
	w.Op(wasm.I32Sub)
	w.global(wasm.GlobalSet, fuelGlobal)
	w.global(wasm.GlobalGet, fuelGlobal)
	w.ifNegative(w.forceTick)
}

func (w *rewriter) ifNegative(then func()) {
	w.i32(0)
	w.Op(wasm.I32LtS)
	w.Open(wasm.If)
	then()
	w.Op(wasm.End)
}

func (w *rewriter) forceTick() {
	w.i32(0)
	w.Op(wasm.Call, w.tick)
	w.global(wasm.GlobalSet, fuelGlobal)
}

func (w *rewriter) chargeLoop(size uint32) {
	w.local(wasm.LocalGet, allowanceLocal)
	w.i32(min(size, maxCost))
	w.Op(wasm.I32Sub)
	w.local(wasm.LocalTee, allowanceLocal)
	w.ifNegative(func() {
		w.i32(allowance)
		w.Op(wasm.Call, w.refuelHelper)
		w.local(wasm.LocalSet, allowanceLocal)
	})
}

// writeRefuelHelper writes the function that pays for an allowance and gives it back.
func (w *rewriter) writeRefuelHelper() {
	w.charge(func() { w.Op(wasm.LocalGet, 0) })
	w.Op(wasm.LocalGet, 0)
	w.Op(wasm.End)
}
