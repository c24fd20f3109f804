package arguments

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"testing"
)

// FuzzAttached wants two buffers to get their own bytes, and to share none.
func FuzzAttached(f *testing.F) {
	f.Add([]byte("abcdefgh"), uint64(0), uint64(4), uint64(4), uint64(4))
	f.Add([]byte("abcdefgh"), uint64(2), uint64(6), uint64(0), uint64(3))
	f.Add([]byte("abcdefgh"), uint64(1), uint64(1<<64-1), uint64(9), uint64(0))
	f.Fuzz(func(t *testing.T, data []byte, offset0, size0, offset1, size1 uint64) {
		attached := &Attached{Bytes: bytes.Clone(data)}
		var buffers []*Buffer
		var wanted [][]byte
		for _, stretch := range [][2]uint64{{offset0, size0}, {offset1, size1}} {
			offset, size := stretch[0], stretch[1]
			args, err := attached.ParseJSON([]json.RawMessage{fmt.Appendf(nil, `{"offset":%d,"bytes":%d}`, offset, size)})
			if fits := offset+size >= offset && offset+size <= uint64(len(data)); fits != (err == nil) {
				t.Fatalf("%d bytes at %d of %d gave %v", size, offset, len(data), err)
			} else if fits {
				array, _ := args[0].(Source).read(element{})
				buffers, wanted = append(buffers, &Buffer{Array: *array}), append(wanted, data[offset:offset+size])
			}
		}
		pieces, size := Attach(buffers)
		answer := slices.Concat(pieces...)
		for i, buffer := range buffers {
			at := *buffer.attachedAt
			if !bytes.Equal(buffer.Data, wanted[i]) || !bytes.HasPrefix(answer[at:], wanted[i]) || at%AttachedAlignment != 0 || len(answer) != size {
				t.Errorf("buffer %d is %q, at %d of %q", i, buffer.Data, at, answer)
			}
			clear(buffer.Data)
		}
	})
}
