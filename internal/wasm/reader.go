package wasm

import (
	"encoding/binary"
	"fmt"
	"math"
	"unicode/utf8"
)

// Reader reads the encodings of the binary format. After the first fault it
// gives zeros and has no more to read, so a caller may check Err once.
type Reader struct {
	data []byte
	at   int
	base uint32
	err  error
}

// NewReader reads data, whose first byte has the given offset.
func NewReader(data []byte, offset uint32) *Reader { return &Reader{data: data, base: offset} }

// Err is the first fault.
func (r *Reader) Err() error { return r.err }

// More reports whether bytes are left.
func (r *Reader) More() bool { return r.at < len(r.data) }

// Offset is the place of the next byte.
func (r *Reader) Offset() uint32 { return r.base + uint32(r.at) }

// Fail records a fault at the present offset.
func (r *Reader) Fail(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("%s at offset %#x", fmt.Sprintf(format, args...), r.Offset())
	}
	r.at = len(r.data)
}

// Bytes reads n bytes without copying them.
func (r *Reader) Bytes(n uint32) []byte {
	if uint64(n) > uint64(len(r.data)-r.at) {
		r.Fail("unexpected end")
		return nil
	}
	start := r.at
	r.at += int(n)
	return r.data[start:r.at:r.at]
}

// Rest reads all that is left.
func (r *Reader) Rest() []byte { return r.Bytes(uint32(len(r.data) - r.at)) }

// Byte reads one byte.
func (r *Reader) Byte() byte {
	if !r.More() {
		r.Fail("unexpected end")
		return 0
	}
	r.at++
	return r.data[r.at-1]
}

// U64 reads an unsigned LEB128 number.
func (r *Reader) U64() uint64 {
	value, size := binary.Uvarint(r.data[r.at:])
	if size == 0 {
		r.Fail("unexpected end")
		return 0
	} else if size < 0 {
		r.Fail("number too large")
		return 0
	}
	r.at += size
	return value
}

// U32 reads an unsigned LEB128 number of at most 32 bits.
func (r *Reader) U32() uint32 {
	value := r.U64()
	if value > math.MaxUint32 {
		r.Fail("number too large")
		return 0
	}
	return uint32(value)
}

// S64 reads a signed LEB128 number.
func (r *Reader) S64() int64 {
	var value int64
	for shift := 0; shift < 64; shift += 7 {
		b := r.Byte()
		value |= int64(b&0x7f) << shift
		if b&0x80 == 0 {
			unused := max(64-shift-7, 0)
			return value << unused >> unused
		}
	}
	r.Fail("number too large")
	return 0
}

// Count reads the length of a list. Each entry takes a byte or more, so a false
// length cannot make the caller allocate much.
func (r *Reader) Count() int {
	n := r.U32()
	if uint64(n) > uint64(len(r.data)-r.at) {
		r.Fail("a list of %d entries is longer than its section", n)
		return 0
	}
	return int(n)
}

// Name reads a UTF-8 string.
func (r *Reader) Name() string {
	name := r.Bytes(r.U32())
	if !utf8.Valid(name) {
		r.Fail("a name is not UTF-8")
		return ""
	}
	return string(name)
}

// Type reads a value type.
func (r *Reader) Type() Type {
	t := Type(r.Byte())
	if _, known := typeNames[t]; !known || t == Void {
		r.Fail("unknown value type %#x", uint8(t))
		return I32
	}
	return t
}

// sized reads a length, and gives a reader of that many bytes.
func (r *Reader) sized() *Reader {
	size := r.U32()
	offset := r.Offset()
	return NewReader(r.Bytes(size), offset)
}

// finish takes over the fault of a reader from sized, which must be used up.
func (r *Reader) finish(part *Reader) {
	if part.More() {
		part.Fail("unexpected bytes")
	}
	if part.err != nil && r.err == nil {
		r.err, r.at = part.err, len(r.data)
	}
}

func list[T any](r *Reader, read func() T) []T {
	var items []T
	for n := r.Count(); n > 0 && r.err == nil; n-- {
		items = append(items, read())
	}
	return items
}
