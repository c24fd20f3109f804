package ir

import (
	"slices"

	"github.com/simtbox/simtbox/internal/wasm"
)

// maxLoopDepth bounds the work of passes that visit each loop's blocks.
const maxLoopDepth = 200

// frame is an open block, loop or if.
type frame struct {
	op     Op
	result Type
	// target is where a branch to the frame goes, and otherwise is the else
	// arm of an if that has not come to it yet.
	target, otherwise *Block
	height, loops     int
	// dead is set after a branch, where the operand stack may hold anything.
	dead bool
}

// variable carries the frame's result to its end.
func (fr *frame) variable() int { return stackPointerVariable - 1 - int(fr.target.ID) }

// label is the type that a branch to the frame takes.
func (fr *frame) label() Type {
	if fr.op == wasm.Loop {
		return wasm.Void
	}
	return fr.result
}

func (l *lifter) newBlock() *Block { return l.f.NewBlock(Trap, l.pos) }

func (l *lifter) start(b *Block) {
	l.block = b
	l.f.Blocks = append(l.f.Blocks, b)
}

func (l *lifter) reached() bool { return len(l.block.Preds) > 0 || l.block == l.f.Blocks[0] }

// finish ends the present block. Dead code gets no edges.
func (l *lifter) finish(kind BlockKind, control *Value, succs ...*Block) {
	if !l.reached() {
		return
	}
	l.block.Kind, l.block.Control, l.block.Pos = kind, control, l.pos
	for _, next := range succs {
		l.block.Link(next)
	}
}

func (l *lifter) startDeadCode() {
	top := &l.frames[len(l.frames)-1]
	top.dead, l.stack = true, l.stack[:top.height]
	l.start(l.newBlock())
}

func (l *lifter) open(op Op, result Type) {
	fr := frame{op: op, result: result, target: l.newBlock(), height: len(l.stack)}
	if len(l.frames) > 0 {
		fr.loops = l.frames[len(l.frames)-1].loops
	}
	switch op {
	case wasm.Loop:
		fr.loops++
		if fr.loops > maxLoopDepth {
			l.code.Fail("loops are nested more than %d deep", maxLoopDepth)
		}
		l.finish(Jump, nil, fr.target)
		l.start(fr.target)
	case wasm.If:
		then := l.newBlock()
		fr.otherwise = l.newBlock()
		l.finish(If, l.pop(wasm.I32), then, fr.otherwise)
		l.start(then)
		fr.height = len(l.stack)
	}
	l.frames = append(l.frames, fr)
}

func (l *lifter) blockResult(in wasm.Instruction) Type {
	if in.Typed && l.has(in.Index, len(l.Binary.Types), "type") {
		signature := l.Binary.Types[in.Index]
		result, err := resultOf(signature)
		if err != nil || len(signature.Params) > 0 {
			l.code.Fail("blocks of type %s are not supported", signature)
		}
		return result
	}
	if in.Result != wasm.Void && !isNumber(in.Result) {
		l.code.Fail("blocks of type %s are not supported", in.Result)
	}
	return in.Result
}

func (l *lifter) control(in wasm.Instruction) {
	switch in.Op {
	case wasm.Unreachable:
		l.finish(Trap, nil)
		l.startDeadCode()
	case wasm.Block, wasm.Loop, wasm.If:
		l.open(in.Op, l.blockResult(in))
	case wasm.Else:
		l.startElse()
	case wasm.End:
		l.end()
	case wasm.Br, wasm.Return:
		if in.Op == wasm.Return {
			in.Index = uint32(len(l.frames) - 1)
		}
		l.finish(Jump, nil, l.branchTo(in.Index))
		l.startDeadCode()
	case wasm.BrIf:
		condition, next := l.pop(wasm.I32), l.newBlock()
		l.finish(If, condition, l.branchTo(in.Index), next)
		l.start(next)
	case wasm.BrTable:
		l.branchTable(in)
		l.startDeadCode()
	}
}

// branchTo hands a label its result, which stays on the stack, and gives its block.
func (l *lifter) branchTo(label uint32) *Block {
	if !l.has(label, len(l.frames), "label") {
		label = 0
	}
	fr := &l.frames[len(l.frames)-1-int(label)]
	if fr.label() != wasm.Void {
		v := l.pop(fr.result)
		l.write(fr.variable(), v)
		l.push(v)
	}
	return fr.target
}

// leaveArm checks the stack at an else or an end, and gives the result.
func (l *lifter) leaveArm(top *frame) *Value {
	var result *Value
	if top.result != wasm.Void {
		result = l.pop(top.result)
	}
	if len(l.stack) != top.height {
		l.code.Fail("values are left on the stack")
	}
	if top.op != wasm.Loop {
		if result != nil {
			l.write(top.variable(), result)
		}
		l.finish(Jump, nil, top.target)
	}
	return result
}

func (l *lifter) startElse() {
	top := &l.frames[len(l.frames)-1]
	if top.otherwise == nil {
		l.code.Fail("else without if")
		return
	}
	l.leaveArm(top)
	l.start(top.otherwise)
	top.otherwise, top.dead = nil, false
}

func (l *lifter) end() {
	top := &l.frames[len(l.frames)-1]
	if top.otherwise != nil {
		l.startElse()
	}
	result := l.leaveArm(top)
	if top.op != wasm.Loop {
		l.start(top.target)
		if result != nil {
			result = l.read(top.variable(), top.result)
		}
	}
	l.frames = l.frames[:len(l.frames)-1]
	if len(l.frames) == 0 {
		l.finish(Return, result)
	} else if result != nil {
		l.push(result)
	}
}

// tableRun is the indices of a br_table from first on that share a target.
type tableRun struct {
	first  int
	target *Block
}

func (l *lifter) branchTable(in wasm.Instruction) {
	index := l.pop(wasm.I32)
	var runs []tableRun
	for i, label := range append(slices.Clip(in.Labels), in.Index) {
		if target := l.branchTo(label); i == 0 || target != runs[len(runs)-1].target {
			runs = append(runs, tableRun{i, target})
		}
	}
	// One instruction could otherwise make millions of blocks before they are counted.
	if len(runs) > maxTableSize {
		l.code.Fail("a br_table has more than %d cases", maxTableSize)
		return
	}
	l.search(index, runs)
}

// search branches to the run that holds the index, by halving.
func (l *lifter) search(index *Value, runs []tableRun) {
	if len(runs) == 1 {
		l.finish(Jump, nil, runs[0].target)
		return
	}
	half, low, high := len(runs)/2, l.newBlock(), l.newBlock()
	l.finish(If, l.emit(wasm.I32LtU, wasm.I32, index, l.constant(wasm.I32, uint64(runs[half].first))), low, high)
	l.start(low)
	l.search(index, runs[:half])
	l.start(high)
	l.search(index, runs[half:])
}
