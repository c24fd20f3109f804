package wasm

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
)

// Instruction is one instruction with its immediates.
type Instruction struct {
	Op Opcode
	// Offset is the place of the opcode, and BitsOffset that of Bits.
	Offset, BitsOffset uint32
	// Bits is a constant, zero-extended, or an access's static offset.
	Bits uint64
	// Index is a local, global, function, type or label; for BrTable, the
	// default label. Index2 is the second of two.
	Index, Index2 uint32
	Labels        []uint32
	// Align is the logarithm of an access's alignment.
	Align uint8
	// Result is the type of a block, unless it is Typed with the signature Index.
	Result Type
	Typed  bool
}

const emptyBlockType = 0x40

// Instruction reads the next instruction.
func (r *Reader) Instruction() Instruction {
	in := Instruction{Offset: r.Offset()}
	in.Op = r.opcode()
	in.BitsOffset = r.Offset()
	switch in.Op.Info().immediate {
	case blockType:
		r.blockType(&in)
	case oneIndex:
		in.Index = r.U32()
	case twoIndices:
		in.Index, in.Index2 = r.U32(), r.U32()
	case branchTable:
		in.Labels, in.Index = list(r, r.U32), r.U32()
	case typeList:
		list(r, r.Type)
	case signedConstant:
		n := r.S64()
		in.Bits = uint64(n)
		if in.Op == I32Const {
			in.Bits = uint64(uint32(n))
			if n != int64(int32(n)) {
				r.Fail("number too large")
			}
		}
	case fourBytes:
		in.Bits = littleEndian(r.Bytes(4))
	case eightBytes:
		in.Bits = littleEndian(r.Bytes(8))
	case memoryOperand:
		align := r.U32()
		if align > 3 {
			r.Fail("bad alignment, or a second memory")
		}
		in.Align, in.BitsOffset = uint8(align&3), r.Offset()
		in.Bits = r.U64()
	}
	return in
}

func littleEndian(data []byte) uint64 {
	var padded [8]byte
	copy(padded[:], data)
	return binary.LittleEndian.Uint64(padded[:])
}

func (r *Reader) opcode() Opcode {
	first := r.Byte()
	op := Opcode(first)
	if first >= firstPrefix {
		op = (op-firstPrefix+1)<<8 | Opcode(min(r.U32(), 0xff))
	}
	if op.Info().Name != "" {
		return op
	}
	switch first {
	case 0xfd:
		r.Fail("SIMD instructions are not supported")
	case 0x06, 0x07, 0x08, 0x09, 0x0a, 0x18, 0x19, 0x1f:
		r.Fail("exception handling is not supported")
	case 0x12, 0x13:
		r.Fail("tail calls are not supported")
	default:
		r.Fail("unknown instruction %#x", first)
	}
	return Nop
}

func (r *Reader) blockType(in *Instruction) {
	switch code := r.S64(); {
	case code > math.MaxUint32 || code < -emptyBlockType:
		r.Fail("bad block type")
	case code >= 0:
		in.Typed, in.Index = true, uint32(code)
	case code != -emptyBlockType:
		in.Result = Type(code & 0x7f)
	}
}

// String gives the instruction in the text format.
func (in Instruction) String() string {
	name := in.Op.String()
	switch in.Op.Info().immediate {
	case blockType:
		if in.Typed {
			return fmt.Sprintf("%s (type %d)", name, in.Index)
		} else if in.Result != Void {
			return fmt.Sprintf("%s (result %s)", name, in.Result)
		}
	case oneIndex, twoIndices:
		return fmt.Sprintf("%s %d", name, in.Index)
	case branchTable:
		return fmt.Sprintf("%s %s %d", name, strings.Trim(fmt.Sprint(in.Labels), "[]"), in.Index)
	case signedConstant:
		if in.Op == I32Const {
			return fmt.Sprintf("%s %d", name, int32(in.Bits))
		}
		return fmt.Sprintf("%s %d", name, int64(in.Bits))
	case fourBytes:
		return fmt.Sprintf("%s %v", name, math.Float32frombits(uint32(in.Bits)))
	case eightBytes:
		return fmt.Sprintf("%s %v", name, math.Float64frombits(in.Bits))
	case memoryOperand:
		if in.Bits != 0 {
			return fmt.Sprintf("%s offset=%d", name, in.Bits)
		}
	}
	return name
}
