package wasm

import (
	"fmt"
	"strings"
)

// Opcode is an instruction's byte, or for one with a prefix its number plus
// 0x100 (prefix 0xFC), 0x200 (0xFD) or 0x300 (0xFE).
type Opcode uint16

// Numeric instructions that WebAssembly lacks. No bytes stand for them: a kernel imports each by name.
const (
	// F32SumF64 adds two doubles and rounds once, to a float. With an exact product it makes a fused multiply-add.
	F32SumF64 Opcode = 0x500 + iota
	// F32FromHalf reads the low 16 bits of its operand, and I32HalfFromF32 rounds to nearest.
	F32FromHalf
	I32HalfFromF32
	// FirstFreeOpcode is above every instruction.
	FirstFreeOpcode
)

const firstPrefix = 0xfc

// Class groups the instructions that are used alike.
type Class uint8

// The classes. Those from Load on access memory at their first operand.
const (
	Other Class = iota
	Numeric
	Load
	Store
	AtomicLoad
	AtomicStore
	AtomicUpdate
	CompareExchange
)

// OpcodeInfo describes an instruction. Params and Result are empty for the
// class Other.
type OpcodeInfo struct {
	Name   string
	Class  Class
	Params []Type
	Result Type
	// Size is the number of bytes that a memory access touches.
	Size uint8
	// Signed tells an instruction from its unsigned twin.
	Signed    bool
	immediate immediate
}

type immediate uint8

const (
	noImmediate immediate = iota
	blockType
	oneIndex
	twoIndices
	branchTable
	typeList
	signedConstant
	fourBytes
	eightBytes
	memoryOperand
)

var unknownOpcode OpcodeInfo

// Info describes the instruction. The name is empty if it cannot be read.
func (op Opcode) Info() *OpcodeInfo {
	if op >= FirstFreeOpcode {
		return &unknownOpcode
	}
	return &opcodes[op]
}

func (op Opcode) String() string {
	if name := op.Info().Name; name != "" {
		return name
	}
	return fmt.Sprintf("op%#x", uint16(op))
}

// UpdateBase gives, for an instruction of class AtomicUpdate, the 32-bit one
// that does the same, such as I32AtomicRMWAdd.
func (op Opcode) UpdateBase() Opcode {
	const widths = I32AtomicRMWSub - I32AtomicRMWAdd
	return op - (op-I32AtomicRMWAdd)%widths
}

func other(name string, imm immediate) OpcodeInfo {
	return OpcodeInfo{Name: name, immediate: imm}
}

func numeric(name string, result Type, params ...Type) OpcodeInfo {
	return OpcodeInfo{Name: name, Class: Numeric, Params: params, Result: result, Signed: strings.HasSuffix(name, "_s")}
}

func access(name string, class Class, value Type, size uint8) OpcodeInfo {
	info := OpcodeInfo{
		Name: name, Class: class, Params: []Type{I32, value}, Result: value,
		Size: size, Signed: strings.HasSuffix(name, "_s"), immediate: memoryOperand,
	}
	switch class {
	case Load, AtomicLoad:
		info.Params = []Type{I32}
	case Store, AtomicStore:
		info.Result = Void
	case CompareExchange:
		info.Params = []Type{I32, value, value}
	}
	return info
}
