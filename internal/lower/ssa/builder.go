package ssa

import (
	"encoding/binary"
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/wasm"
)

// Function is code under construction. Its entry block holds the constants,
// each once, and does nothing else.
type Function struct {
	*ir.Func
	constants map[valueKey]*ir.Value
	// Vectors has the 16 bytes of each v128.const and i8x16.shuffle, by Aux.
	Vectors     []vector
	vectorIndex map[vector]uint64
	// Cold marks the blocks that rarely run.
	Cold map[*ir.Block]bool
	// Given has the ranges of the values that come from the launch, as far as they are known.
	Given map[Source]Range
	// Checks has what each OpCheck tests, by Aux.
	Checks []Check
	// Rows has the round of each OpRow, by Aux.
	Rows []*Function
	// Twins has the accesses that stand for those of other lines.
	Twins abi.Twins
	// Hybrid is set for scalar code and vector functions, and Classes are those of the arguments.
	Hybrid  bool
	Classes abi.Classes
}

type vector [16]byte

// valueKey identifies a pure value, so that an equal one can stand for it. No pure operation
// has more than three operands.
type valueKey struct {
	// Go hashes fields in one go if no padding lies between them.
	aux  uint64
	args [3]*ir.Value
	op   ir.Op
	t    ir.Type
}

// NewFunction gives a function that has only its entry block.
func NewFunction(name string) *Function {
	f := &Function{
		Func: &ir.Func{Name: name}, Twins: abi.Twins{},
		constants: map[valueKey]*ir.Value{}, vectorIndex: map[vector]uint64{}, Cold: map[*ir.Block]bool{}, Given: map[Source]Range{},
	}
	f.Blocks = []*ir.Block{f.NewBlock(ir.Jump, 0)}
	return f
}

// intern gives the one value of a constant, so that constants can be compared as pointers.
func (f *Function) intern(op ir.Op, t ir.Type, aux uint64) *ir.Value {
	key := valueKey{op: op, t: t, aux: aux}
	v := f.constants[key]
	if v == nil {
		v = f.Append(f.Blocks[0], op, t, 0)
		v.Aux, f.constants[key] = aux, v
	}
	return v
}

// Constant gives the number with these bits, or for v128 a vector of them.
func (f *Function) Constant(t ir.Type, bits uint64) *ir.Value {
	if t == wasm.V128 {
		return f.VectorOf(wasm.I64, int64(bits), int64(bits))
	}
	return f.intern(ir.Const, t, bits&t.AllOnes())
}

// I32 gives a 32-bit constant.
func (f *Function) I32(n int) *ir.Value { return f.Constant(wasm.I32, uint64(n)) }

// indexOf keeps 16 bytes beside the code, since Aux has room for only 8.
func (f *Function) indexOf(bytes vector) uint64 {
	index, known := f.vectorIndex[bytes]
	if !known {
		index = uint64(len(f.Vectors))
		f.Vectors, f.vectorIndex[bytes] = append(f.Vectors, bytes), index
	}
	return index
}

// VectorOf gives the vector whose lanes of type t repeat the given ones.
func (f *Function) VectorOf(t ir.Type, lanes ...int64) *ir.Value {
	var bytes []byte
	for i := 0; len(bytes) < len(vector{}); i++ {
		bytes = binary.LittleEndian.AppendUint64(bytes, uint64(lanes[i%len(lanes)]))[:len(bytes)+int(t.Size())]
	}
	return f.intern(wasm.V128Const, wasm.V128, f.indexOf(vector(bytes)))
}

// Builder appends values to a block, simplified and shared where it can.
type Builder struct {
	*Function
	Block *ir.Block
	Pos   ir.Pos
	known map[valueKey]*ir.Value
	// analyzed says that dominators are up to date, so blocks can share values.
	analyzed bool
}

// NewBuilder starts to add code. Analyzed must be false if the caller changes edges, which
// makes dominators stale.
func (f *Function) NewBuilder(analyzed bool) *Builder {
	return &Builder{Function: f, known: map[valueKey]*ir.Value{}, analyzed: analyzed}
}

// Reserve makes room in a new builder for some values, which saves growing its table.
func (b *Builder) Reserve(values int) { b.known = make(map[valueKey]*ir.Value, values) }

// Op computes a WebAssembly operation. A 32-bit integer one adapts to 64-bit operands.
func (b *Builder) Op(op ir.Op, args ...*ir.Value) *ir.Value { return b.OpAux(op, 0, args...) }

// OpAux is Op for an operation with an immediate, such as a lane's number or a static offset.
func (b *Builder) OpAux(op ir.Op, aux uint64, args ...*ir.Value) *ir.Value {
	op = Sized(op, args[0].Type)
	return b.Value(op, ResultType(op, args), aux, args...)
}

// With applies an integer operation to x and a constant.
func (b *Builder) With(op ir.Op, x *ir.Value, n int64) *ir.Value {
	return b.Op(op, x, b.Constant(x.Type, uint64(n)))
}

// Add gives the sum of two integers of either size.
func (b *Builder) Add(x, y *ir.Value) *ir.Value { return b.Op(wasm.I32Add, x, y) }

// Choose gives a select, with the condition first as in the source.
func (b *Builder) Choose(condition, ifTrue, ifFalse *ir.Value) *ir.Value {
	return b.Op(wasm.Select, ifTrue, ifFalse, condition)
}

// Value computes any operation, where the type of the result does not follow from it.
func (b *Builder) Value(op ir.Op, t ir.Type, aux uint64, args ...*ir.Value) *ir.Value {
	return b.Place(&ir.Value{ID: -1, Op: op, Type: t, Aux: aux, Args: slices.Clone(args), Pos: b.Pos})
}

// Place puts v at the end of the block, unless another value can stand for it.
func (b *Builder) Place(v *ir.Value) *ir.Value {
	if v.Op == ir.Const {
		return b.Constant(v.Type, v.Aux)
	}
	if !IsPure(v) && !ir.MayTrap(v.Op) && !isSetting(v) {
		return b.Put(v)
	}
	key := valueKey{op: v.Op, t: v.Type, aux: v.Aux}
	copy(key.args[:], v.Args)
	if old := b.known[key]; old != nil && (old.Block == b.Block || b.analyzed && old.Block.Dominates(b.Block) && !isSetting(v)) {
		return old
	}
	result := b.fold(v)
	if result == nil {
		result = b.Put(v)
	}
	b.known[key] = result
	return result
}

// Put appends v as it is, unfolded and unshared.
func (b *Builder) Put(v *ir.Value) *ir.Value {
	if v.ID < 0 {
		v.ID = b.NumValues
		b.NumValues++
	}
	v.Block = b.Block
	b.Block.Values = append(b.Block.Values, v)
	return v
}

// Rebuild passes each value of the function through rewrite, with its operands
// up to date. Rewrite gives the value that stands for it, or nil if it has no result.
func (b *Builder) Rebuild(rewrite func(*ir.Value) *ir.Value) {
	for _, block := range b.Blocks[1:] {
		b.RebuildBlock(block, rewrite)
	}
	b.RemoveCopies()
}

// RebuildBlock is Rebuild for one block. It leaves the copies for the caller to remove.
func (b *Builder) RebuildBlock(block *ir.Block, rewrite func(*ir.Value) *ir.Value) {
	for _, phi := range block.Phis {
		phi.CollapsePhi()
	}
	values := block.Values
	b.Block, block.Values = block, make([]*ir.Value, 0, len(values))
	for _, v := range values {
		if v.Op == ir.Copy {
			continue
		}
		for i, arg := range v.Args {
			v.Args[i] = arg.Resolve()
		}
		b.Pos = v.Pos
		if result := rewrite(v); result != v && result != nil {
			v.Become(result)
		}
	}
	if block.Control != nil {
		block.Control = block.Control.Resolve()
	}
}

// EmptyBlock makes a block that has no place yet. It traps until it is given another end.
func (b *Builder) EmptyBlock() *ir.Block { return b.NewBlock(ir.Trap, b.Pos) }

// Start goes on in a block, which it puts last.
func (b *Builder) Start(block *ir.Block) {
	b.Block, b.Blocks = block, append(b.Blocks, block)
}

// Jump ends the present block.
func (b *Builder) Jump(to *ir.Block) {
	b.Block.Kind, b.Block.Pos = ir.Jump, b.Pos
	b.Block.Link(to)
}

// Split ends the present block, and goes on in a new one.
func (b *Builder) Split() {
	next := b.EmptyBlock()
	b.Cold[next] = b.Cold[b.Block]
	b.Jump(next)
	b.Start(next)
}

// Branch ends the present block, with ifTrue as its first successor.
func (b *Builder) Branch(condition *ir.Value, ifTrue, ifFalse *ir.Block) {
	b.Block.Kind, b.Block.Control, b.Block.Pos = ir.If, condition, b.Pos
	b.Block.Link(ifTrue)
	b.Block.Link(ifFalse)
}

// Either builds both arms of a branch, and joins what they give.
func (b *Builder) Either(condition *ir.Value, usually, rarely func() []*ir.Value) []*ir.Value {
	if IsConstOf(condition, 0) {
		return rarely()
	} else if condition.Op == ir.Const {
		return usually()
	}
	first, second, join := b.EmptyBlock(), b.EmptyBlock(), b.EmptyBlock()
	b.Branch(condition, first, second)
	b.Start(first)
	ifTrue := usually()
	b.Jump(join)
	coldFrom := len(b.Blocks)
	b.Start(second)
	ifFalse := rarely()
	b.Jump(join)
	b.MarkCold(coldFrom)
	b.Start(join)
	joined := make([]*ir.Value, len(ifTrue))
	for i, v := range ifTrue {
		joined[i] = b.Append(join, ir.Phi, v.Type, b.Pos, v, ifFalse[i])
	}
	return joined
}

// MarkCold marks the blocks from an index on.
func (f *Function) MarkCold(first int) {
	for _, block := range f.Blocks[first:] {
		f.Cold[block] = true
	}
}

// Nothing is an arm for Either that does nothing.
func Nothing() []*ir.Value { return nil }

// NoResult makes an arm for Either of code that gives no values.
func NoResult(do func()) func() []*ir.Value {
	return func() []*ir.Value { do(); return nil }
}

// When builds code that runs if the condition is not zero.
func (b *Builder) When(condition *ir.Value, do func()) { b.Either(condition, NoResult(do), Nothing) }

// Rarely is when for a condition that seldom holds.
func (b *Builder) Rarely(condition *ir.Value, do func()) {
	b.Either(b.With(wasm.I32Eq, condition, 0), Nothing, NoResult(do))
}

// DoWhile builds a loop that runs at least once. The body gives the next value
// of its variable, and whether to go round again. The last value is the result.
func (b *Builder) DoWhile(first *ir.Value, body func(*ir.Value) (next, again *ir.Value)) *ir.Value {
	header, after := b.EmptyBlock(), b.EmptyBlock()
	b.Jump(header)
	b.Start(header)
	phi := b.Append(header, ir.Phi, first.Type, b.Pos, first)
	next, again := body(phi)
	phi.Args = append(phi.Args, next)
	b.Branch(again, header, after)
	b.Start(after)
	return next
}

// CountedLoop builds a loop from first in steps up to end, which it must meet exactly.
func (b *Builder) CountedLoop(first, end *ir.Value, step int, body func(*ir.Value)) {
	if first.Op == ir.Const && IsConstOf(end, first.Aux+uint64(step)) {
		body(first)
		return
	}
	b.DoWhile(first, func(i *ir.Value) (next, again *ir.Value) {
		body(i)
		next = b.With(wasm.I32Add, i, int64(step))
		return next, b.Op(wasm.I32Ne, next, end)
	})
}

// Reinterpret gives the value of type t that has v's bits.
func (b *Builder) Reinterpret(v *ir.Value, t ir.Type) *ir.Value {
	if v.Type == t {
		return v
	}
	return b.Op(wasm.I32ReinterpretF32+ir.Op(slices.Index([]ir.Type{wasm.I32, wasm.I64, wasm.F32, wasm.F64}, t)), v)
}

// LoadState reads the core's state, which no kernel can change, so the read is not a device
// access.
func (b *Builder) LoadState(t ir.Type, base *ir.Value, offset int) *ir.Value {
	return b.Value(OpStateLoad, t, uint64(offset), base)
}

// StoreState writes the core's state.
func (b *Builder) StoreState(base *ir.Value, offset int, v *ir.Value) {
	b.Value(OpStateStore, wasm.Void, uint64(offset), base, v)
}
