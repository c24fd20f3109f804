package opt

import (
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

const stackWord = 4

// PlaceStack keeps the thread's stack in variables if every access to it is at
// a constant offset, and otherwise gives it its address.
func PlaceStack(u *ssa.Unit) {
	if canPromote(u.Code, int64(u.Kernel.StackSize)) {
		promoteStack(u.Code)
		return
	}
	u.Program.StackBytes = uint64(u.Kernel.StackSize) * uint64(u.PaddedThreads)
	b := binder{u, u.Code.NewBuilder(true)}
	b.Rebuild(func(v *ir.Value) *ir.Value {
		if v.Op != ssa.OpStackTop {
			return b.Place(v)
		}
		return b.Add(b.pointerSetting(abi.StateStacks), b.toPointer(b.With(wasm.I32Mul, b.With(wasm.I32Add, b.thread(), 1), int64(u.Kernel.StackSize))))
	})
}

func stackOffset(address *ir.Value) (offset int64, onStack bool) {
	base, offset := ssa.SplitConstant(address)
	return offset, base.Op == ssa.OpStackTop
}

// canPromote reports whether the stack's address is used only for plain, aligned accesses at
// constant offsets inside it. One outside must stay an access, so that it can fault.
func canPromote(f *ssa.Function, stackSize int64) bool {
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
				size := int64(ssa.AccessSize(user))
				ok = ok && (ssa.IsLoad(user) || ssa.IsStore(user)) && offset%min(size, stackWord) == 0 && -stackSize <= offset && offset+size <= 0
			}
		})
	}
	return ok
}

// promoteStack makes a variable of each word of the stack.
func promoteStack(f *ssa.Function) {
	p := promoter{Builder: f.NewBuilder(false), variables: ir.NewVariables(f.Func), floats: map[int64]bool{}, split: map[int64]bool{}}
	for v := range f.All {
		if ssa.IsLoad(v) || ssa.IsStore(v) {
			p.survey(v)
		}
	}
	for _, block := range f.Blocks[1:] {
		values := block.Values
		p.Block, block.Values = block, nil
		for _, v := range values {
			p.promote(v)
		}
	}
	ssa.ResolveVariables(f, p.variables)
}

// promoter turns the accesses to the stack into reads and writes of variables, which are named
// by their offsets.
type promoter struct {
	*ssa.Builder
	variables *ir.Variables
	// floats marks the words that are read as floats, and so are best kept as such.
	floats map[int64]bool
	// split marks the aligned pairs of words of which some access touches only a part.
	// Each other pair is one variable, so that a pointer comes back as it was stored.
	split map[int64]bool
}

const stackPair = 2 * stackWord

// survey notes how an access would like its words kept.
func (p promoter) survey(access *ir.Value) {
	offset, onStack := stackOffset(access.Args[0])
	if !onStack {
		return
	}
	p.floats[offset] = p.floats[offset] || access.Type == wasm.F32
	if size := int64(ssa.AccessSize(access)); size < stackPair || offset%stackPair != 0 {
		p.split[offset&-stackPair], p.split[(offset+size-1)&-stackPair] = true, true
	}
}

func (p promoter) promote(v *ir.Value) {
	if !ssa.IsLoad(v) && !ssa.IsStore(v) {
		p.Put(v)
		return
	}
	switch offset, onStack := stackOffset(v.Args[0]); {
	case !onStack:
		p.Put(v)
	case ssa.IsStore(v):
		p.Pos = v.Pos
		p.store(offset, int64(ssa.AccessSize(v)), p.Reinterpret(v.Args[1], integerLike(v.Args[1].Type)))
	default:
		p.Pos = v.Pos
		v.Become(p.Reinterpret(p.load(offset, int64(ssa.AccessSize(v)), v.Op.Info().Signed), v.Type))
	}
}

func integerLike(t ir.Type) ir.Type {
	if t.Size() == 8 {
		return wasm.I64
	}
	return wasm.I32
}

func (p promoter) wordType(offset int64) ir.Type {
	if p.floats[offset] {
		return wasm.F32
	}
	return wasm.I32
}

// load puts a value together from words, or takes it out of one.
func (p promoter) load(offset, size int64, signed bool) *ir.Value {
	word := offset &^ (stackWord - 1)
	if !p.split[offset&-stackPair] {
		return p.variables.Read(p.Block, int(offset), wasm.I64, p.Pos)
	}
	if size > stackWord {
		half := func(at int64) *ir.Value { return p.Op(wasm.I64ExtendI32U, p.load(at, stackWord, false)) }
		return p.Op(wasm.I64Or, half(offset), p.With(wasm.I32Shl, half(offset+stackWord), 32))
	}
	bits := p.Reinterpret(p.variables.Read(p.Block, int(word), p.wordType(word), p.Pos), wasm.I32)
	bits = p.With(wasm.I32Shl, bits, 8*(stackWord-size-(offset-word)))
	if signed {
		return p.With(wasm.I32ShrS, bits, 8*(stackWord-size))
	}
	return p.With(wasm.I32ShrU, bits, 8*(stackWord-size))
}

// store keeps the rest of a word that it writes only a part of.
func (p promoter) store(offset, size int64, bits *ir.Value) {
	word := offset &^ (stackWord - 1)
	if !p.split[offset&-stackPair] {
		p.variables.Write(p.Block, int(offset), bits)
		return
	}
	if size > stackWord {
		p.store(offset, stackWord, p.Op(wasm.I32WrapI64, bits))
		p.store(offset+stackWord, stackWord, p.Op(wasm.I32WrapI64, p.With(wasm.I32ShrU, bits, 32)))
		return
	}
	if size < stackWord {
		shift := 8 * (offset - word)
		field := int64(1<<(8*size)-1) << shift
		kept := p.With(wasm.I32And, p.load(word, stackWord, false), ^field)
		bits = p.Op(wasm.I32Or, kept, p.With(wasm.I32And, p.With(wasm.I32Shl, bits, shift), field))
	}
	p.variables.Write(p.Block, int(word), p.Reinterpret(bits, p.wordType(word)))
}
