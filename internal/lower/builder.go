package lower

import (
	"encoding/binary"
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// function is code under construction. Its entry block holds the constants,
// each once, and does nothing else.
type function struct {
	*ir.Func
	constants map[valueKey]*ir.Value
	// vectors has the 16 bytes of each v128.const and i8x16.shuffle, by Aux.
	vectors     []vector
	vectorIndex map[vector]uint64
	// cold marks the blocks that rarely run.
	cold map[*ir.Block]bool
	// lastThread and lastBlock bound opThread and opBlockIndex.
	lastThread, lastBlock uint64
}

type vector [16]byte

type valueKey struct {
	op   ir.Op
	t    ir.Type
	aux  uint64
	args [3]*ir.Value
}

func newFunction(name string) *function {
	f := &function{
		Func:      &ir.Func{Name: name},
		constants: map[valueKey]*ir.Value{}, vectorIndex: map[vector]uint64{}, cold: map[*ir.Block]bool{},
	}
	f.Blocks = []*ir.Block{f.NewBlock(ir.Jump, 0)}
	return f
}

func (f *function) intern(op ir.Op, t ir.Type, aux uint64) *ir.Value {
	key := valueKey{op: op, t: t, aux: aux}
	v := f.constants[key]
	if v == nil {
		v = f.Append(f.Blocks[0], op, t, 0)
		v.Aux, f.constants[key] = aux, v
	}
	return v
}

// constant gives the number with these bits, or for v128 a vector of them.
func (f *function) constant(t ir.Type, bits uint64) *ir.Value {
	if t == v128 {
		return f.vectorOf(i64, int64(bits), int64(bits))
	}
	return f.intern(ir.Const, t, bits&t.AllOnes())
}

func (f *function) i32(n int) *ir.Value { return f.constant(i32, uint64(n)) }

func (f *function) indexOf(bytes vector) uint64 {
	index, known := f.vectorIndex[bytes]
	if !known {
		index = uint64(len(f.vectors))
		f.vectors, f.vectorIndex[bytes] = append(f.vectors, bytes), index
	}
	return index
}

// vectorOf gives the vector whose lanes of type t repeat the given ones.
func (f *function) vectorOf(t ir.Type, lanes ...int64) *ir.Value {
	var bytes []byte
	for i := 0; len(bytes) < len(vector{}); i++ {
		bytes = binary.LittleEndian.AppendUint64(bytes, uint64(lanes[i%len(lanes)]))[:len(bytes)+int(t.Size())]
	}
	return f.intern(wasm.V128Const, v128, f.indexOf(vector(bytes)))
}

// builder appends values to a block, simplified and shared where it can.
type builder struct {
	*function
	block *ir.Block
	pos   ir.Pos
	known map[valueKey]*ir.Value
	// analyzed says that dominators are up to date, so blocks can share values.
	analyzed bool
}

func (f *function) builder(analyzed bool) *builder {
	return &builder{function: f, known: map[valueKey]*ir.Value{}, analyzed: analyzed}
}

// op computes a WebAssembly operation. A 32-bit integer one adapts to 64-bit operands.
func (b *builder) op(op ir.Op, args ...*ir.Value) *ir.Value { return b.opAux(op, 0, args...) }

func (b *builder) opAux(op ir.Op, aux uint64, args ...*ir.Value) *ir.Value {
	op = sized(op, args[0].Type)
	return b.value(op, resultType(op, args), aux, args...)
}

// with applies an integer operation to x and a constant.
func (b *builder) with(op ir.Op, x *ir.Value, n int64) *ir.Value {
	return b.op(op, x, b.constant(x.Type, uint64(n)))
}

func (b *builder) add(x, y *ir.Value) *ir.Value { return b.op(wasm.I32Add, x, y) }

func (b *builder) choose(condition, ifTrue, ifFalse *ir.Value) *ir.Value {
	return b.op(wasm.Select, ifTrue, ifFalse, condition)
}

func (b *builder) value(op ir.Op, t ir.Type, aux uint64, args ...*ir.Value) *ir.Value {
	return b.place(&ir.Value{ID: -1, Op: op, Type: t, Aux: aux, Args: slices.Clone(args), Pos: b.pos})
}

// place puts v at the end of the block, unless another value can stand for it.
func (b *builder) place(v *ir.Value) *ir.Value {
	if v.Op == ir.Const {
		return b.constant(v.Type, v.Aux)
	}
	if !isPure(v) && !ir.MayTrap(v.Op) && !isSetting(v) {
		return b.append(v)
	}
	key := valueKey{op: v.Op, t: v.Type, aux: v.Aux}
	copy(key.args[:], v.Args)
	if old := b.known[key]; old != nil && (old.Block == b.block || b.analyzed && old.Block.Dominates(b.block) && !isSetting(v)) {
		return old
	}
	result := b.fold(v)
	if result == nil {
		result = b.append(v)
	}
	b.known[key] = result
	return result
}

func (b *builder) append(v *ir.Value) *ir.Value {
	if v.ID < 0 {
		v.ID = b.NumValues
		b.NumValues++
	}
	v.Block = b.block
	b.block.Values = append(b.block.Values, v)
	return v
}

// rebuild passes each value of the function through rewrite, with its operands
// up to date. Rewrite gives the value that stands for it, or nil if it has no result.
func (b *builder) rebuild(rewrite func(*ir.Value) *ir.Value) {
	for _, block := range b.Blocks[1:] {
		b.rebuildBlock(block, rewrite)
	}
	b.RemoveCopies()
}

func (b *builder) rebuildBlock(block *ir.Block, rewrite func(*ir.Value) *ir.Value) {
	for _, phi := range block.Phis {
		phi.CollapsePhi()
	}
	values := block.Values
	b.block, block.Values = block, make([]*ir.Value, 0, len(values))
	for _, v := range values {
		if v.Op == ir.Copy {
			continue
		}
		for i, arg := range v.Args {
			v.Args[i] = arg.Resolve()
		}
		b.pos = v.Pos
		if result := rewrite(v); result != v && result != nil {
			v.Become(result)
		}
	}
	if block.Control != nil {
		block.Control = block.Control.Resolve()
	}
}

func (b *builder) newBlock() *ir.Block { return b.NewBlock(ir.Trap, b.pos) }

// start goes on in a block, which it puts last.
func (b *builder) start(block *ir.Block) {
	b.block, b.Blocks = block, append(b.Blocks, block)
}

func (b *builder) jump(to *ir.Block) {
	b.block.Kind, b.block.Pos = ir.Jump, b.pos
	b.block.Link(to)
}

func (b *builder) branch(condition *ir.Value, ifTrue, ifFalse *ir.Block) {
	b.block.Kind, b.block.Control, b.block.Pos = ir.If, condition, b.pos
	b.block.Link(ifTrue)
	b.block.Link(ifFalse)
}

// either builds both arms of a branch, and joins what they give.
func (b *builder) either(condition *ir.Value, usually, rarely func() []*ir.Value) []*ir.Value {
	if isConstOf(condition, 0) {
		return rarely()
	} else if condition.Op == ir.Const {
		return usually()
	}
	first, second, join := b.newBlock(), b.newBlock(), b.newBlock()
	b.branch(condition, first, second)
	b.start(first)
	ifTrue := usually()
	b.jump(join)
	coldFrom := len(b.Blocks)
	b.start(second)
	ifFalse := rarely()
	b.jump(join)
	b.markCold(coldFrom)
	b.start(join)
	joined := make([]*ir.Value, len(ifTrue))
	for i, v := range ifTrue {
		joined[i] = b.Append(join, ir.Phi, v.Type, b.pos, v, ifFalse[i])
	}
	return joined
}

// markCold marks the blocks from an index on.
func (f *function) markCold(first int) {
	for _, block := range f.Blocks[first:] {
		f.cold[block] = true
	}
}

func nothing() []*ir.Value { return nil }

func only(do func()) func() []*ir.Value {
	return func() []*ir.Value { do(); return nil }
}

// when builds code that runs if the condition is not zero.
func (b *builder) when(condition *ir.Value, do func()) { b.either(condition, only(do), nothing) }

// rarely is when for a condition that seldom holds.
func (b *builder) rarely(condition *ir.Value, do func()) {
	b.either(b.with(wasm.I32Eq, condition, 0), nothing, only(do))
}

// repeat builds a loop that runs at least once. The body gives the next value
// of its variable, and whether to go round again. The last value is the result.
func (b *builder) repeat(first *ir.Value, body func(*ir.Value) (next, again *ir.Value)) *ir.Value {
	header, after := b.newBlock(), b.newBlock()
	b.jump(header)
	b.start(header)
	phi := b.Append(header, ir.Phi, first.Type, b.pos, first)
	next, again := body(phi)
	phi.Args = append(phi.Args, next)
	b.branch(again, header, after)
	b.start(after)
	return next
}

// count builds a loop from first in steps up to end, which it must meet exactly.
func (b *builder) count(first, end *ir.Value, step int, body func(*ir.Value)) {
	if first.Op == ir.Const && isConstOf(end, first.Aux+uint64(step)) {
		body(first)
		return
	}
	b.repeat(first, func(i *ir.Value) (next, again *ir.Value) {
		body(i)
		next = b.with(wasm.I32Add, i, int64(step))
		return next, b.op(wasm.I32Ne, next, end)
	})
}

// reinterpret gives the value of type t that has v's bits.
func (b *builder) reinterpret(v *ir.Value, t ir.Type) *ir.Value {
	if v.Type == t {
		return v
	}
	return b.op(wasm.I32ReinterpretF32+ir.Op(slices.Index([]ir.Type{i32, i64, f32, f64}, t)), v)
}

func (b *builder) loadState(t ir.Type, base *ir.Value, offset int) *ir.Value {
	return b.value(opStateLoad, t, uint64(offset), base)
}

func (b *builder) storeState(base *ir.Value, offset int, v *ir.Value) {
	b.value(opStateStore, void, uint64(offset), base, v)
}
