package wasm

import "encoding/binary"

const funcTypeForm = 0x60

// Writer appends the encodings of the binary format to itself.
type Writer []byte

// Raw appends bytes as they are.
func (w *Writer) Raw(data ...byte) { *w = append(*w, data...) }

// U appends an unsigned LEB128 number.
func (w *Writer) U(n uint64) { *w = binary.AppendUvarint(*w, n) }

// S appends a signed LEB128 number.
func (w *Writer) S(n int64) {
	for ; n < -64 || n > 63; n >>= 7 {
		w.Raw(byte(n) | 0x80)
	}
	w.Raw(byte(n) & 0x7f)
}

// Sized appends a length and then the bytes.
func (w *Writer) Sized(data []byte) {
	w.U(uint64(len(data)))
	w.Raw(data...)
}

// Name appends a string.
func (w *Writer) Name(name string) { w.Sized([]byte(name)) }

// Op appends an opcode and any immediates that are unsigned numbers.
func (w *Writer) Op(op Opcode, immediates ...uint32) {
	if op > 0xff {
		w.Raw(byte(op>>8) - 1 + firstPrefix)
		w.U(uint64(op & 0xff))
	} else {
		w.Raw(byte(op))
	}
	for _, n := range immediates {
		w.U(uint64(n))
	}
}

// Open appends a Block, Loop or If without a result.
func (w *Writer) Open(op Opcode) { w.Raw(byte(op), emptyBlockType) }

// Const appends the constant of a number type that has the given bits.
func (w *Writer) Const(t Type, bits uint64) {
	switch t {
	case I32:
		w.Op(I32Const)
		w.S(int64(int32(bits)))
	case I64:
		w.Op(I64Const)
		w.S(int64(bits))
	case F32:
		w.Op(F32Const)
		*w = binary.LittleEndian.AppendUint32(*w, uint32(bits))
	default:
		w.Op(F64Const)
		*w = binary.LittleEndian.AppendUint64(*w, bits)
	}
}

// FuncType appends a signature.
func (w *Writer) FuncType(t FuncType) {
	w.Raw(funcTypeForm)
	for _, types := range [][]Type{t.Params, t.Results} {
		w.U(uint64(len(types)))
		for _, value := range types {
			w.Raw(byte(value))
		}
	}
}

// Locals appends the declarations that start a function's body.
func (w *Writer) Locals(runs []LocalRun) {
	w.U(uint64(len(runs)))
	for _, run := range runs {
		w.U(uint64(run.Count))
		w.Raw(byte(run.Type))
	}
}

// Section appends a whole section.
func (w *Writer) Section(section Section) {
	var name Writer
	if section.ID == CustomSection {
		name.Name(section.Name)
	}
	w.Raw(byte(section.ID))
	w.U(uint64(len(name) + len(section.Content)))
	w.Raw(name...)
	w.Raw(section.Content...)
}
