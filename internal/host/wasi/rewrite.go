package wasi

import (
	"fmt"
	"slices"

	"github.com/simtbox/simtbox/internal/wasm"
)

// The locals that each function gains, after its own.
const (
	allowanceLocal = iota
	addressLocal
	// bulkLocal is the first of three for the operands of a memory.copy or memory.fill.
	bulkLocal
	// valueLocal is the first of one for each number type, for what a store stores.
	valueLocal = bulkLocal + 3
)

var addedLocals = []wasm.LocalRun{{Count: valueLocal + 1, Type: wasm.I32}, {Count: 1, Type: wasm.I64}, {Count: 1, Type: wasm.F32}, {Count: 1, Type: wasm.F64}}

// rewriter writes the new code section.
type rewriter struct {
	wasm.Writer
	module                                 *wasm.Module
	tick, watch, refuelHelper, watchHelper uint32
	// globals and locals are the indices of the first added ones.
	globals, locals uint32
	watches         bool
	insertions      []insertion

	// code is the function at hand.
	code     []wasm.Instruction
	operands operands
}

func (w *rewriter) rewriteCode() error {
	first := slices.IndexFunc(w.module.Funcs, func(f wasm.Func) bool { return !f.Imported })
	defined := w.module.Funcs[max(first, 0):]
	w.U(uint64(len(defined)) + 2)
	for i := range defined {
		f := &defined[i]
		w.code = w.code[:0]
		reader := f.Instructions()
		for reader.More() {
			w.code = append(w.code, reader.Instruction())
		}
		if err := reader.Err(); err != nil {
			return fmt.Errorf("in the host's function %s: %w", f.Name, err)
		}
		w.body(slices.Concat(f.Locals, addedLocals), func() { w.rewriteFunction(f) })
	}
	for _, helper := range []func(){w.writeRefuelHelper, w.writeWatchHelper} {
		w.body(nil, func() { w.insert(0, 0, helper) })
	}
	return nil
}

// body gives a function's size a fixed width, so that offsets are known as it is written.
func (w *rewriter) body(locals []wasm.LocalRun, write func()) {
	const width = 5
	at := len(w.Writer)
	w.Raw(0x80, 0x80, 0x80, 0x80, 0)
	w.Locals(locals)
	write()
	for i, size := 0, len(w.Writer)-at-width; i < width; i, size = i+1, size>>7 {
		w.Writer[at+i] |= byte(size) & 0x7f
	}
}

func (w *rewriter) insert(blame, resume uint32, write func()) {
	start := uint32(len(w.Writer))
	write()
	w.insertions = append(w.insertions, insertion{start, uint32(len(w.Writer)), blame, resume})
}

func (w *rewriter) rewriteFunction(f *wasm.Func) {
	w.locals = uint32(len(w.module.Types[f.TypeIndex].Params))
	for _, run := range f.Locals {
		w.locals += run.Count
	}
	loops := findLoops(w.code)
	w.operands.start(w.code)
	w.insert(f.Offset, f.Offset, func() { w.chargeEntry(len(f.Body), len(loops) > 0) })
	for i := range w.code {
		in := &w.code[i]
		end := f.Offset + uint32(len(f.Body))
		if i+1 < len(w.code) {
			end = w.code[i+1].Offset
		}
		switch class := in.Op.Info().Class; {
		case (class == wasm.Load || class == wasm.Store) && w.needsGuard(in):
			w.insert(in.Offset, end, func() { w.guardAccess(in) })
		case in.Op == wasm.MemoryCopy || in.Op == wasm.MemoryFill:
			w.insert(in.Offset, in.Offset, func() { w.guardBulk(in.Op) })
			w.Raw(f.Body[in.Offset-f.Offset : end-f.Offset]...)
		case in.Op == wasm.MemoryGrow:
			// The tick notes the stack, for the finding if the limit is reached.
			w.insert(in.Offset, in.Offset, w.forceTick)
			fallthrough
		default:
			w.Raw(f.Body[in.Offset-f.Offset : end-f.Offset]...)
		}
		if in.Op == wasm.Loop {
			w.insert(loops[0].backEdge, end, func() { w.chargeLoop(loops[0].size) })
			loops = loops[1:]
		}
		w.operands.step(in)
	}
}

func (w *rewriter) i32(n uint32)                    { w.Const(wasm.I32, uint64(n)) }
func (w *rewriter) local(op wasm.Opcode, n uint32)  { w.Op(op, w.locals+n) }
func (w *rewriter) global(op wasm.Opcode, n uint32) { w.Op(op, w.globals+n) }
