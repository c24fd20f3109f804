package ir

import (
	"fmt"
	"math"
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/wasm"
)

// lifter validates one function's body and turns it into SSA form.
type lifter struct {
	*loader
	f      *Func
	code   *wasm.Reader
	pos    Pos
	locals []Type
	vars   *Variables
	// block is where values go. In dead code it is one that nothing reaches.
	block  *Block
	stack  []*Value
	frames []frame
	// stackPointers are the values that the function gives __stack_pointer.
	stackPointers []*Value
}

// stackPointerVariable is below the locals; the results of blocks are below it.
const stackPointerVariable = -1

func (ld *loader) lift(f *Func, source *wasm.Func) error {
	l := &lifter{loader: ld, f: f, code: source.Instructions(), pos: Pos(source.Offset), vars: NewVariables(f)}
	l.enter(source)
	for len(l.frames) > 0 && l.code.Err() == nil {
		in := l.code.Instruction()
		l.pos = Pos(in.Offset)
		l.instruction(in)
		if f.NumValues+f.NumBlocks > ld.budget {
			return errTooLarge
		}
	}
	if l.code.More() {
		l.code.Fail("instructions after the end")
	}
	if err := l.code.Err(); err != nil {
		return fmt.Errorf("function %q: %w", f.Name, err)
	}
	f.Analyze()
	if !l.vars.Finish(ld.budget) {
		return errTooLarge
	}
	ld.budget -= f.NumValues + f.NumBlocks
	// Passes visit a block once for each loop around it.
	for _, loop := range f.Loops {
		ld.budget -= loop.Last.Index - loop.Header.Index
		if ld.budget < 0 {
			return errTooLarge
		}
	}
	f.sinkLoopTails()
	f.measureFrame(l.stackPointers)
	return checkCombineOps(f)
}

func (l *lifter) enter(source *wasm.Func) {
	l.start(l.newBlock())
	l.locals = slices.Clone(l.f.Params[:len(l.f.Params)-1])
	for i, t := range l.f.Params {
		param, variable := l.emit(Param, t), i
		param.Aux = uint64(i)
		if i == len(l.locals) {
			variable = stackPointerVariable
		}
		l.vars.Write(l.block, variable, param)
	}
	for _, run := range source.Locals {
		if !isNumber(run.Type) {
			l.code.Fail("locals of type %s are not supported", run.Type)
		}
		l.locals = append(l.locals, slices.Repeat([]Type{run.Type}, int(run.Count))...)
	}
	// Declaring many locals takes few bytes, so it has to count as work.
	l.budget -= int32(len(l.locals) / 64)
	l.open(wasm.Block, l.f.Result)
}

func isNumber(t Type) bool { return t >= wasm.F64 && t <= wasm.I32 }

func (l *lifter) emit(op Op, t Type, args ...*Value) *Value {
	return l.f.Append(l.block, op, t, l.pos, args...)
}

func (l *lifter) constant(t Type, bits uint64) *Value {
	if t.Size() == 4 {
		bits = uint64(uint32(bits))
	}
	return l.f.AppendConst(l.block, t, l.pos, bits)
}

func (l *lifter) push(v *Value) {
	if v.Type != wasm.Void {
		l.stack = append(l.stack, v)
	}
}

// pop takes an operand of the given type; Void accepts any.
func (l *lifter) pop(want Type) *Value {
	if top := &l.frames[len(l.frames)-1]; len(l.stack) == top.height {
		if !top.dead {
			l.code.Fail("an operand is missing")
		}
		return l.constant(want, 0)
	}
	v := l.stack[len(l.stack)-1]
	l.stack = l.stack[:len(l.stack)-1]
	if want != wasm.Void && v.Type != want {
		l.code.Fail("an operand is %s, not %s", v.Type, want)
	}
	return v
}

func (l *lifter) popAll(types []Type) []*Value {
	args := make([]*Value, len(types))
	for i, t := range slices.Backward(types) {
		args[i] = l.pop(t)
	}
	return args
}

func (l *lifter) has(index uint32, count int, what string) bool {
	if uint64(index) >= uint64(count) {
		l.code.Fail("there is no %s %d", what, index)
		return false
	}
	return true
}

func (l *lifter) instruction(in wasm.Instruction) {
	info := in.Op.Info()
	switch {
	case info.Class == wasm.Numeric:
		l.push(l.emit(in.Op, info.Result, l.popAll(info.Params)...))
	case info.Class >= wasm.Load:
		l.checkAccess(in)
		args := append([]*Value{nil}, l.popAll(info.Params[1:])...)
		args[0] = l.popAddress(in)
		v := l.emit(in.Op, info.Result, args...)
		v.Align = 1 << in.Align
		l.push(v)
	case in.Op <= wasm.Return:
		l.control(in)
	default:
		l.other(in)
	}
}

func (l *lifter) checkAccess(in wasm.Instruction) {
	switch info := in.Op.Info(); {
	case len(l.Binary.Memories) == 0:
		l.code.Fail("%s needs a memory, but the module has none", in.Op)
	case 1<<in.Align > info.Size || info.Class >= wasm.AtomicLoad && 1<<in.Align != info.Size:
		l.code.Fail("%s cannot have the alignment %d", in.Op, 1<<in.Align)
	case l.Pointer == wasm.I32 && in.Bits > math.MaxUint32:
		l.code.Fail("the offset of %s has more than 32 bits", in.Op)
	}
}

func (l *lifter) other(in wasm.Instruction) {
	switch in.Op {
	case wasm.Call, wasm.CallIndirect:
		l.call(in)
	case wasm.Drop:
		l.pop(wasm.Void)
	case wasm.Select, wasm.SelectTyped:
		condition, ifFalse := l.pop(wasm.I32), l.pop(wasm.Void)
		ifTrue := l.pop(ifFalse.Type)
		l.push(l.emit(wasm.Select, ifTrue.Type, ifTrue, ifFalse, condition))
	case wasm.LocalGet, wasm.LocalSet, wasm.LocalTee:
		l.local(in)
	case wasm.GlobalGet, wasm.GlobalSet:
		l.global(in)
	case wasm.I32Const, wasm.I64Const, wasm.F32Const, wasm.F64Const:
		l.push(l.immediate(wasm.I32-Type(in.Op-wasm.I32Const), in))
	case wasm.MemorySize:
		l.push(l.constant(l.Pointer, l.memoryPages))
	case wasm.MemoryGrow:
		l.pop(l.Pointer)
		l.push(l.constant(l.Pointer, ^uint64(0)))
	case wasm.MemoryCopy:
		size, from, to := l.pop(l.Pointer), l.pop(l.Pointer), l.pop(l.Pointer)
		l.emit(in.Op, wasm.Void, to, from, size)
	case wasm.MemoryFill:
		size, value, to := l.pop(l.Pointer), l.pop(wasm.I32), l.pop(l.Pointer)
		l.emit(in.Op, wasm.Void, to, value, size)
	case wasm.AtomicFence:
		l.emit(Intrinsic, wasm.Void, l.constant(wasm.I32, 1)).Aux = uint64(hostabi.Fence)
	default:
		l.code.Fail("%s is not supported in a kernel", in.Op)
	}
}

// immediate is an instruction's constant or static offset.
func (l *lifter) immediate(t Type, in wasm.Instruction) *Value {
	object, relocated := l.references[in.BitsOffset]
	if !relocated || t != wasm.I32 && t != wasm.I64 {
		return l.constant(t, in.Bits)
	}
	address := l.emit(Address, wasm.I32)
	address.Aux = uint64(object)
	if t == wasm.I64 {
		address = l.emit(wasm.I64ExtendI32U, t, address)
	}
	if addend := in.Bits - uint64(l.Description.Objects[object].Address); addend != 0 {
		return l.add(address, l.constant(t, addend))
	}
	return address
}

func (l *lifter) add(a, b *Value) *Value {
	if a.Type == wasm.I64 {
		return l.emit(wasm.I64Add, a.Type, a, b)
	}
	return l.emit(wasm.I32Add, a.Type, a, b)
}

func (l *lifter) popAddress(in wasm.Instruction) *Value {
	address := l.pop(l.Pointer)
	if _, relocated := l.references[in.BitsOffset]; relocated || in.Bits != 0 {
		address = l.add(address, l.immediate(l.Pointer, in))
	}
	return address
}

func (l *lifter) narrow(pointer *Value) *Value {
	if l.Pointer == wasm.I64 {
		return l.emit(Narrow, wasm.I32, pointer)
	}
	return pointer
}

func (l *lifter) local(in wasm.Instruction) {
	if !l.has(in.Index, len(l.locals), "local") {
		return
	}
	t := l.locals[in.Index]
	if in.Op != wasm.LocalGet {
		l.write(int(in.Index), l.pop(t))
	}
	if in.Op != wasm.LocalSet {
		l.push(l.read(int(in.Index), t))
	}
}

func (l *lifter) read(variable int, t Type) *Value {
	if !l.reached() {
		return l.constant(t, 0)
	}
	return l.vars.Read(l.block, variable, t, l.pos)
}

func (l *lifter) write(variable int, v *Value) {
	if l.reached() {
		l.vars.Write(l.block, variable, v)
	}
}

func (l *lifter) global(in wasm.Instruction) {
	if !l.has(in.Index, len(l.Globals), "global") {
		return
	}
	global := l.Binary.Globals[in.Index]
	switch {
	case int(in.Index) == l.stackPointer:
		l.accessStackPointer(in.Op)
	case !global.Mutable && in.Op == wasm.GlobalGet:
		l.push(l.constant(global.Type, l.Globals[in.Index]))
	case !global.Mutable:
		l.code.Fail("global %d is immutable", in.Index)
	case in.Op == wasm.GlobalGet:
		v := l.emit(in.Op, global.Type)
		v.Aux = uint64(in.Index)
		l.push(v)
	default:
		l.emit(in.Op, wasm.Void, l.pop(global.Type)).Aux = uint64(in.Index)
	}
}

func (l *lifter) accessStackPointer(op Op) {
	if op == wasm.GlobalSet {
		v := l.narrow(l.pop(l.Pointer))
		l.write(stackPointerVariable, v)
		if l.reached() {
			l.stackPointers = append(l.stackPointers, v)
		}
		return
	}
	v := l.read(stackPointerVariable, wasm.I32)
	if l.Pointer == wasm.I64 {
		v = l.emit(wasm.I64ExtendI32U, wasm.I64, v)
	}
	l.push(v)
}

func (l *lifter) call(in wasm.Instruction) {
	if in.Op == wasm.CallIndirect {
		l.callIndirect(in)
		return
	}
	if !l.has(in.Index, len(l.Funcs), "function") {
		return
	}
	callee := l.Funcs[in.Index]
	args := l.popAll(callee.Params[:len(callee.Params)-1])
	if imported, ok := l.imports[in.Index]; ok {
		l.push(l.callImport(l.emit, imported, callee.Result, args))
		return
	}
	v := l.emit(Call, callee.Result, args...)
	v.Aux, v.Args = uint64(in.Index), append(v.Args, l.read(stackPointerVariable, wasm.I32))
	l.push(v)
}

func (l *lifter) callIndirect(in wasm.Instruction) {
	if !l.has(in.Index, len(l.Binary.Types), "type") || !l.has(in.Index2, min(len(l.Binary.Tables), 1), "table") {
		return
	}
	signature := l.Binary.Types[in.Index]
	result, err := resultOf(signature)
	if err != nil {
		l.code.Fail("%v", err)
		return
	}
	var index *Value
	if l.Binary.Tables[0].Is64 {
		index = l.emit(Narrow, wasm.I32, l.pop(wasm.I64))
	} else {
		index = l.pop(wasm.I32)
	}
	args := append(l.popAll(signature.Params), l.read(stackPointerVariable, wasm.I32), index)
	v := l.emit(CallIndirect, result, args...)
	v.Aux = uint64(l.signatures[in.Index])
	l.push(v)
}
