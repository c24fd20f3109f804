package interp

import (
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// compiler gives a function's values registers and its blocks instructions.
//
// An instruction may spoil the inactive lanes of its result, since no lane
// needs an earlier one: the exceptions are phis and values that outlive their
// loop, which are merged under a mask. Values that stay within one block share
// registers.
type compiler struct {
	*function
	extras
	probes []hostabi.Probe
	// needed is what gets instructions, and working what would without the extras.
	needed, working    valueSet
	observed, pointers valueSet
	// crosses has the values that leave their block.
	crosses           valueSet
	uses              []int32
	registers         []register
	zero              register
	free, temporaries []register
	blocks            []basicBlock
	latches           map[*ir.Loop]*basicBlock
	waitLoops         map[*ir.Loop]bool
}

func compile(source *ir.Func, with extras, probes []hostabi.Probe, seed uint64) *function {
	n := source.NumValues
	c := &compiler{
		function: &function{source: source, loops: len(source.Loops), outlives: make(valueSet, n)},
		needed:   neededValues(source, with), working: Working(source), extras: with, probes: probes, pointers: pointerValues(source),
		observed: make(valueSet, n), crosses: make(valueSet, n),
		uses: make([]int32, n), registers: make([]register, n),
		blocks: make([]basicBlock, len(source.Blocks)), latches: map[*ir.Loop]*basicBlock{}, waitLoops: map[*ir.Loop]bool{},
	}
	eachUse(source, c.working, func(used *ir.Value, _ *ir.Block) { c.observed[used.ID] = true })
	eachUse(source, c.needed, func(used *ir.Value, in *ir.Block) {
		c.uses[used.ID]++
		c.crosses[used.ID] = c.crosses[used.ID] || in != used.Block
		c.outlives[used.ID] = c.outlives[used.ID] || !used.Block.Loop.Contains(in)
	})
	c.placeLongLived()
	c.makeLoops()
	barriers := reaching(source, func(v *ir.Value) bool { return isBarrier(v) || isCall(v) })
	signalling := reaching(source, signals)
	rank := 0
	rankBlocks(source, seed, func(b *ir.Block) {
		block := c.translate(b)
		block.rank, block.reachesBarrier, block.reachesSignal = rank, barriers[b.Index], signalling[b.Index]
		rank++
	}, func(loop *ir.Loop) {
		latch := c.latches[loop]
		latch.rank, latch.reachesBarrier, latch.reachesSignal = rank, barriers[loop.Header.Index], signalling[loop.Header.Index]
		rank++
	})
	c.entry, c.placed = &c.blocks[0], c.registers
	return c.function
}

// placeLongLived gives registers to all but the values that stay within a block.
func (c *compiler) placeLongLived() {
	byBits := map[uint64]register{}
	constant := func(bits uint64) register {
		if _, known := byBits[bits]; !known {
			byBits[bits] = register(len(c.source.Params) + len(c.constants))
			c.constants = append(c.constants, &Register{})
			c.constants[len(c.constants)-1].fill(bits)
		}
		return byBits[bits]
	}
	c.zero = constant(0)
	for v := range c.source.All {
		if v.Op == ir.Const && c.needed[v.ID] {
			c.registers[v.ID] = constant(v.Aux)
		} else if v.Op == ir.Param {
			c.registers[v.ID] = register(v.Aux)
		}
	}
	for v := range c.source.All {
		if c.needed[v.ID] && v.Op != ir.Const && v.Op != ir.Param && !c.shortLived(v) {
			c.registers[v.ID] = c.newRegister()
		}
	}
}

func (c *compiler) shortLived(v *ir.Value) bool {
	return v.Op != ir.Const && v.Op != ir.Param && v.Op != ir.Phi && !c.crosses[v.ID]
}

func (c *compiler) newRegister() register {
	c.own++
	return register(len(c.source.Params) + len(c.constants) + c.own - 1)
}

func (c *compiler) temporary() register {
	if len(c.free) == 0 {
		c.temporaries = append(c.temporaries, c.newRegister())
		return c.temporaries[len(c.temporaries)-1]
	}
	r := c.free[len(c.free)-1]
	c.free = c.free[:len(c.free)-1]
	return r
}

func (c *compiler) makeLoops() {
	scratch := make(valueSet, c.source.NumValues)
	for i, source := range c.source.Loops {
		l := &loop{index: i, header: &c.blocks[source.Header.Index]}
		for _, phi := range steeringPhis(c.source, source, scratch) {
			l.steering = append(l.steering, c.registers[phi.ID])
		}
		l.header.loop = l
		c.latches[source] = &basicBlock{loop: l, end: instruction{pos: loopPos(c.source, source)}}
		c.waitLoops[source] = len(l.steering) == 0 && onlyReads(c.source, source)
	}
}

// loopPos is a place that stands for a loop: its first test, or else its jump back.
func loopPos(f *ir.Func, loop *ir.Loop) ir.Pos {
	for _, b := range blocksOf(f, loop) {
		if b.Kind == ir.If && b.Loop == loop {
			return conditionPos(b)
		}
	}
	return loop.Last.Pos
}

// conditionPos is where a block's condition is worked out. The jump itself often has no line.
func conditionPos(b *ir.Block) ir.Pos {
	v := b.Control
	for v.Op == wasm.I32Eqz && v.Args[0].Block == b && v.Args[0].Op != ir.Phi && v.Args[0].Op != ir.Param {
		v = v.Args[0]
	}
	if v.Block == b && v.Op != ir.Phi && v.Op != ir.Param && v.Op != ir.Const {
		return v.Pos
	}
	return b.Pos
}

func (c *compiler) translate(source *ir.Block) *basicBlock {
	b := &c.blocks[source.Index]
	b.source, b.cost = source, 1
	c.free = append(c.free[:0], c.temporaries...)
	for _, v := range source.Values {
		if c.needed[v.ID] && v.Op != ir.Const && v.Op != ir.Param {
			c.emit(b, v)
			if c.working[v.ID] {
				b.cost++
			}
		}
	}
	b.end = instruction{a: c.zero, pos: source.Pos}
	if source.Control != nil {
		b.end.a = c.registers[source.Control.ID]
	}
	if source.Kind == ir.If {
		b.conditionAt = conditionPos(source)
	}
	for i, next := range source.Succs {
		b.edges[i] = edge{&c.blocks[next.Index], c.phiMoves(source, next)}
		if next.Index <= source.Index {
			b.edges[i].to = c.latches[next.Loop]
		}
	}
	return b
}

// phiMoves sets the phis of a successor as if all at once.
func (c *compiler) phiMoves(from, to *ir.Block) []move {
	var saves, moves []move
	pred := to.PredIndex(from)
	for _, phi := range to.Phis {
		arg := phi.Args[pred]
		if !c.needed[phi.ID] || arg == phi {
			continue
		}
		source := c.registers[arg.ID]
		if arg.Op == ir.Phi && arg.Block == to {
			saves = append(saves, move{to: c.temporary(), from: source})
			source = saves[len(saves)-1].to
		}
		moves = append(moves, move{c.registers[phi.ID], source, c.outlives[phi.ID]})
	}
	return slices.Concat(saves, moves)
}

func (c *compiler) emit(b *basicBlock, v *ir.Value) {
	in := instruction{value: v, pos: v.Pos, result: c.zero, a: c.zero, b: c.zero, c: c.zero}
	for i, arg := range v.Args {
		if isCall(v) || v.Op == ir.Intrinsic && hostabi.Import(v.Aux).IsScalar() {
			in.arguments = append(in.arguments, c.registers[arg.ID])
		} else {
			*[...]*register{&in.a, &in.b, &in.c}[i] = c.registers[arg.ID]
		}
	}
	c.classify(&in)
	// The result comes first, so that it is none of the operands.
	viaTemporary := c.shortLived(v) || c.outlives[v.ID]
	in.result = c.registers[v.ID]
	if viaTemporary {
		in.result = c.temporary()
	}
	b.code = append(b.code, in)
	if c.outlives[v.ID] {
		b.code = append(b.code, instruction{op: opKeep, result: c.registers[v.ID], a: in.result, pos: v.Pos})
	} else {
		c.registers[v.ID] = in.result
	}
	if viaTemporary && (c.outlives[v.ID] || c.uses[v.ID] == 0) {
		c.free = append(c.free, in.result)
	}
	for _, arg := range v.Args {
		c.uses[arg.ID]--
		if c.uses[arg.ID] == 0 && c.shortLived(arg) {
			c.free = append(c.free, c.registers[arg.ID])
		}
	}
}

func (c *compiler) classify(in *instruction) {
	switch v := in.value; {
	case isAccess(v):
		in.op, in.access = opAccess, formOf(v)
		in.access.observed, in.access.waits = c.observed[v.ID], c.waitLoops[v.Block.Loop]
		in.access.pointer = c.pointers[v.ID] && in.access.size >= 4 && (v.Type == wasm.I32 || v.Type == wasm.I64)
	case isCall(v):
		in.op = opCall
	case v.IsProbe():
		in.op, in.screen = opProbe, screenOf(v, c.probes)
	case v.CanTrap():
		in.op, in.operation, in.derives = opTrapping, operationOf(v), derivationOf(v)
	case v.Op == ir.Narrow || v.Op.Info().Class == wasm.Numeric:
		in.op, in.operation, in.derives = opNumeric, operationOf(v), derivationOf(v)
		in.watchesNaN = c.probing && canMakeNaN(v.Op)
	default:
		in.op = otherOpcodes[v.Op]
	}
}

var otherOpcodes = map[ir.Op]opcode{
	wasm.Select: opSelect, ir.Address: opAddress, ir.Intrinsic: opImport,
	wasm.MemoryCopy: opCopyRange, wasm.MemoryFill: opFillRange,
	wasm.GlobalGet: opGlobalGet, wasm.GlobalSet: opGlobalSet,
}
