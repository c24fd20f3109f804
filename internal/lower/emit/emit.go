// Package emit writes a block's code as a WebAssembly module, in the forms that wazero
// compiles best.
package emit

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// emitter writes a function's body. Each value gets a local, from which wazero
// makes SSA form again.
type emitter struct {
	*ssa.Unit
	code wasm.Writer
	// orders has each block's values as they are to be written, by index.
	orders   [][]*ir.Value
	farthest map[*ir.Value]*ir.Value
	// locals has one more than each value's local, by ID.
	locals []uint32
	types  []wasm.LocalRun
	// fields has what each global stands for.
	fields []field
	// labels are the open constructs, innermost last, and depths finds them.
	labels []label
	depths map[label]int
	// leaps has those that begin at each block.
	leaps map[*ir.Block][]leap
	// traps lists the offsets in code from which a site's instructions stand.
	traps []trapRow
}

// label is the start of a loop, or the end of a construct that a block follows.
type label struct {
	block *ir.Block
	loop  bool
}

// trapRow says that the instructions from an offset on belong to a site.
type trapRow struct{ offset, site int }

const runParams = 1

// emitBody writes the function, and gives its rows for the line table and the fields that need
// globals.
func emitBody(u *ssa.Unit) (body wasm.Writer, traps []trapRow, fields []field) {
	e := &emitter{Unit: u, locals: make([]uint32, u.Code.NumValues), depths: map[label]int{}, leaps: map[*ir.Block][]leap{}}
	scheduler := newScheduler(u.Code)
	for _, b := range u.Code.Blocks {
		e.orders = append(e.orders, scheduler.order(b))
	}
	e.farthest = farthestAccesses(u.Code, e.orders, u.Config.Base != 0)
	e.loadFields()
	follows, exits := e.placeLabels(), findExits(u.Code)
	for i, b := range u.Code.Blocks {
		if len(e.labels) > 0 && e.labels[len(e.labels)-1] == (label{block: b}) {
			e.close()
		}
		e.openAll(follows[label{block: b}])
		if b.IsHeader() {
			e.bypass(b.Loop, exits[b.Loop])
			e.open(wasm.Loop, label{b, true})
			e.openAll(follows[label{b, true}])
		}
		e.leapFrom(b)
		e.values(b)
		e.end(b, u.Code.Blocks[min(i+1, len(u.Code.Blocks)-1)])
		for loop := b.Loop; loop != nil && loop.Last == b; loop = loop.Parent {
			e.close()
		}
	}
	e.code.Op(wasm.End)
	body.Locals(e.types)
	for i := range e.traps {
		e.traps[i].offset += len(body)
	}
	body.Raw(e.code...)
	return body, e.traps, e.fields
}

// condition compares afresh, since wazero fuses only a comparison that has no other use.
func (e *emitter) condition(v *ir.Value, at *ir.Block, negate bool) {
	if !ssa.IsIntCompare(v.Op) || !v.Block.Loop.Contains(at) {
		e.get(v)
		if negate {
			e.code.Op(wasm.I32Eqz)
		}
		return
	}
	e.get(v.Args[0])
	e.get(v.Args[1])
	if negate {
		e.code.Op(ssa.Sized(ssa.Negated[ssa.Generic(v.Op)], v.Args[0].Type))
	} else {
		e.code.Op(v.Op)
	}
}

// local gives each value a local of its own. Reusing them would only give wazero phis to
// remove.
func (e *emitter) local(v *ir.Value) uint32 {
	if v.Op == ir.Param {
		return uint32(v.Aux)
	}
	if e.locals[v.ID] == 0 {
		e.types = append(e.types, wasm.LocalRun{Count: 1, Type: v.Type})
		e.locals[v.ID] = uint32(len(e.types))
	}
	return runParams + e.locals[v.ID] - 1
}

// get writes constants where they are used, where they take no register.
func (e *emitter) get(v *ir.Value) {
	switch v.Op {
	case ir.Const:
		e.code.Const(v.Type, v.Aux)
	case wasm.V128Const:
		e.code.Op(v.Op)
		e.code.Raw(e.Code.Vectors[v.Aux][:]...)
	default:
		e.code.Op(wasm.LocalGet, e.local(v))
	}
}

// getVector loads a constant once for a run of neighbours that use it.
func (e *emitter) getVector(constant *ir.Value, order []*ir.Value, at int) {
	const reach = 6
	if slices.ContainsFunc(order[max(at-reach, 0):at], func(v *ir.Value) bool { return slices.Contains(v.Args, constant) }) {
		e.code.Op(wasm.LocalGet, e.local(constant))
		return
	}
	e.get(constant)
	e.code.Op(wasm.LocalTee, e.local(constant))
}

func (e *emitter) values(b *ir.Block) {
	order := e.orders[b.Index]
	for at, v := range order {
		if ssa.IsConst(v) || v.Op == ir.Param {
			continue
		} else if f, ok := fieldOf(v); ok {
			e.accessField(v, f)
			continue
		} else if v.Op == ssa.OpFaultIf {
			e.faultIf(v)
			continue
		}
		if far := e.farthest[v]; far != nil {
			e.probe(v, far)
		}
		for i, arg := range v.Args {
			if v.Op == wasm.Select && i == 2 {
				e.condition(arg, b, false)
			} else if arg.Op == wasm.V128Const {
				e.getVector(arg, order, at)
			} else {
				e.get(arg)
			}
		}
		e.instruction(v)
		if v.Type != wasm.Void {
			e.code.Op(wasm.LocalSet, e.local(v))
		}
	}
}

// markTrap makes the next instruction's trap name v's place in the kernel.
func (e *emitter) markTrap(v *ir.Value) {
	if isStateAccess(v) {
		return
	}
	site := e.Program.SiteIndex(abi.Site{Kind: abi.Trap, Op: v.Op, Pos: v.Pos})
	if len(e.traps) == 0 || e.traps[len(e.traps)-1].site != site {
		e.traps = append(e.traps, trapRow{len(e.code), site})
	}
}

// instruction writes an operation whose operands are on the stack. Only atomics promise an
// alignment, because WebAssembly demands it.
func (e *emitter) instruction(v *ir.Value) {
	if ssa.IsAccess(v) || ir.MayTrap(v.Op) {
		e.markTrap(v)
	}
	switch op := v.Op; {
	case op == ssa.OpStateLoad && v.Type == wasm.V128:
		e.code.Op(wasm.V128Load, 0, uint32(v.Aux))
	case op == ssa.OpStateLoad:
		e.code.Op(ssa.PlainLoad(v.Type, uint8(v.Type.Size()), false), 0, uint32(v.Aux))
	case op == ssa.OpStateStore && v.Args[1].Type == wasm.V128:
		e.code.Op(wasm.V128Store, 0, uint32(v.Aux))
	case op == ssa.OpStateStore:
		e.code.Op(ssa.PlainStore(v.Args[1].Type, uint8(v.Args[1].Type.Size())), 0, uint32(v.Aux))
	case op == ssa.OpHost:
		e.code.Op(wasm.Call, 0)
	case op == wasm.AtomicFence:
		e.code.Op(op, 0)
	case ssa.IsAtomic(v):
		e.code.Op(op, uint32(slices.Index([]uint64{1, 2, 4, 8}, ssa.AccessSize(v))), uint32(v.Aux))
	case ssa.IsAccess(v):
		e.code.Op(op, 0, uint32(v.Aux))
	case op == wasm.I8x16Shuffle:
		e.code.Op(op)
		e.code.Raw(e.Code.Vectors[v.Aux][:]...)
	case op >= wasm.I32x4ExtractLane && op <= wasm.F64x2ReplaceLane:
		e.code.Op(op, uint32(v.Aux))
	default:
		e.code.Op(op)
	}
}
