package pipes

import (
	"encoding/binary"
	"sync/atomic"
	"unsafe"

	"github.com/simtbox/simtbox/internal/machine"
)

// Move does a transfer that Next has given, with nobody watching.
func (t *Transfer) Move(memory *machine.Memory) {
	target, source := memory.RegionOf(t.To), memory.RegionOf(t.From)
	for i := range t.Rows {
		to, from := t.Row(i)
		switch row := target.Bytes[to.Sub(target.Base):][:t.Length]; {
		case t.Fills:
			fill(row, t.Pattern)
		case t.Merge.Combines():
			t.Merge.into(target.Bytes, to.Sub(target.Base), source.Bytes[from.Sub(source.Base):][:t.Length])
		default:
			copy(row, source.Bytes[from.Sub(source.Base):])
		}
	}
}

func fill(row []byte, pattern uint64) {
	var first [8]byte
	binary.LittleEndian.PutUint64(first[:], pattern)
	for done := copy(row, first[:]); done < len(row); {
		done += copy(row[done:], row[:done])
	}
}

// into combines elements into memory, each within the aligned word that holds it.
func (m Merge) into(memory []byte, offset uint64, elements []byte) {
	size := uint64(m.Size())
	for ones := uint32(1<<(8*size) - 1); len(elements) > 0; offset, elements = offset+size, elements[size:] {
		word, shift, value := (*uint32)(unsafe.Pointer(&memory[offset&^3])), offset%4*8, machine.Extend(elements[:size], false)
		for {
			before := atomic.LoadUint32(word)
			merged := uint32(m.Apply(uint64(before>>shift&ones), value)) & ones
			if atomic.CompareAndSwapUint32(word, before, before&^(ones<<shift)|merged<<shift) {
				break
			}
		}
	}
}
