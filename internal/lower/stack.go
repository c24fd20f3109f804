package lower

import (
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

const stackWord = 4

// placeStack keeps the thread's stack in variables if every access to it is at
// a constant offset, and otherwise gives it its address.
func placeStack(c *compiler) {
	if canPromote(c.f, int64(c.kernel.StackSize)) {
		promoteStack(c.f)
		return
	}
	c.program.StackBytes = uint64(c.kernel.StackSize) * uint64(c.paddedThreads)
	b := binder{c, c.f.builder(true)}
	b.rebuild(func(v *ir.Value) *ir.Value {
		if v.Op != opStackTop {
			return b.place(v)
		}
		return b.add(b.pointerSetting(StateStacks), b.with(wasm.I32Mul, b.with(wasm.I32Add, b.thread(), 1), int64(c.kernel.StackSize)))
	})
}

func stackOffset(address *ir.Value) (offset int64, onStack bool) {
	base, offset := splitConstant(address)
	return offset, base.Op == opStackTop
}

func canPromote(f *function, stackSize int64) bool {
	ok := true
	for _, b := range f.Blocks {
		b.EachUse(func(user *ir.Value, use **ir.Value) {
			offset, onStack := stackOffset(*use)
			if !onStack {
				return
			}
			if user == nil || use != &user.Args[0] {
				ok = false
			} else if _, derived := stackOffset(user); !derived {
				size := int64(accessSize(user))
				ok = ok && (isLoad(user) || isStore(user)) && offset%min(size, stackWord) == 0 && -stackSize <= offset && offset+size <= 0
			}
		})
	}
	return ok
}

// promoteStack makes a variable of each word of the stack.
func promoteStack(f *function) {
	p := promoter{builder: f.builder(false), variables: ir.NewVariables(f.Func), floats: map[int64]bool{}}
	for v := range f.All {
		if isLoad(v) && v.Type == f32 {
			if offset, onStack := stackOffset(v.Args[0]); onStack {
				p.floats[offset] = true
			}
		}
	}
	for _, block := range f.Blocks[1:] {
		values := block.Values
		p.block, block.Values = block, nil
		for _, v := range values {
			p.promote(v)
		}
	}
	finish(f, p.variables)
}

type promoter struct {
	*builder
	variables *ir.Variables
	// floats marks the words that are read as floats, and so are best kept as such.
	floats map[int64]bool
}

func (p promoter) promote(v *ir.Value) {
	if !isLoad(v) && !isStore(v) {
		p.append(v)
		return
	}
	switch offset, onStack := stackOffset(v.Args[0]); {
	case !onStack:
		p.append(v)
	case isStore(v):
		p.pos = v.Pos
		p.store(offset, int64(accessSize(v)), p.reinterpret(v.Args[1], integerLike(v.Args[1].Type)))
	default:
		p.pos = v.Pos
		v.Become(p.reinterpret(p.load(offset, int64(accessSize(v)), v.Op.Info().Signed), v.Type))
	}
}

func integerLike(t ir.Type) ir.Type {
	if t.Size() == 8 {
		return i64
	}
	return i32
}

func (p promoter) wordType(offset int64) ir.Type {
	if p.floats[offset] {
		return f32
	}
	return i32
}

func (p promoter) load(offset, size int64, signed bool) *ir.Value {
	word := offset &^ (stackWord - 1)
	if size > stackWord {
		half := func(at int64) *ir.Value { return p.op(wasm.I64ExtendI32U, p.load(at, stackWord, false)) }
		return p.op(wasm.I64Or, half(offset), p.with(wasm.I32Shl, half(offset+stackWord), 32))
	}
	bits := p.reinterpret(p.variables.Read(p.block, int(word), p.wordType(word), p.pos), i32)
	bits = p.with(wasm.I32Shl, bits, 8*(stackWord-size-(offset-word)))
	if signed {
		return p.with(wasm.I32ShrS, bits, 8*(stackWord-size))
	}
	return p.with(wasm.I32ShrU, bits, 8*(stackWord-size))
}

func (p promoter) store(offset, size int64, bits *ir.Value) {
	word := offset &^ (stackWord - 1)
	if size > stackWord {
		p.store(offset, stackWord, p.op(wasm.I32WrapI64, bits))
		p.store(offset+stackWord, stackWord, p.op(wasm.I32WrapI64, p.with(wasm.I32ShrU, bits, 32)))
		return
	}
	if size < stackWord {
		shift := 8 * (offset - word)
		field := int64(1<<(8*size)-1) << shift
		kept := p.with(wasm.I32And, p.load(word, stackWord, false), ^field)
		bits = p.op(wasm.I32Or, kept, p.with(wasm.I32And, p.with(wasm.I32Shl, bits, shift), field))
	}
	p.variables.Write(p.block, int(word), p.reinterpret(bits, p.wordType(word)))
}
