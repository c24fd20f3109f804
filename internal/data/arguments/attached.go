package arguments

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/simtbox/simtbox/internal/data/dtypes"
	"github.com/simtbox/simtbox/internal/data/formats"
)

// AttachedAlignment divides each offset that Attach gives, so that a reader can use the bytes in place.
const AttachedAlignment = 8

// Attached is the bytes that come after some JSON, whose buffers name stretches of them.
// A launch's results replace those stretches.
type Attached struct {
	Bytes []byte
	// used is where the farthest stretch so far ends.
	used uint64
}

// stretch reads a buffer that has "offset" and "bytes".
func (a *Attached) stretch(field string, dtype dtypes.DType, rawOffset, rawSize json.RawMessage) (Source, error) {
	offset, err := jsonCount(field+".offset", rawOffset)
	if err != nil {
		return Source{}, err
	}
	size, err := jsonCount(field+".bytes", rawSize)
	if err != nil {
		return Source{}, err
	}
	if all := uint64(len(a.Bytes)); offset > all || size > all-offset {
		return Source{}, &Error{field, fmt.Sprintf("it names %d bytes at offset %d, but %d bytes follow the JSON", size, offset, all)}
	}
	data, mayOverlap := a.Bytes[offset:offset+size:offset+size], offset < a.used
	a.used = max(a.used, offset+size)
	return Source{Type: dtype, Raw: true, read: func(e element) (*formats.Array, error) {
		if mayOverlap {
			return formats.Raw(bytes.Clone(data), e.Type)
		}
		return formats.Raw(data, e.Type)
	}}, nil
}

// Attach makes the JSON of buffers name stretches of the bytes that it gives, in pieces. Those that came as
// bytes go first, so that they mostly keep their offsets, and what is unchanged can be stored once.
func Attach(buffers []*Buffer) (pieces [][]byte, size int) {
	for _, raw := range []bool{true, false} {
		for _, buffer := range buffers {
			if gap := -size & (AttachedAlignment - 1); buffer.Raw == raw {
				buffer.attachedAt = new(size + gap)
				pieces, size = append(pieces, make([]byte, gap), buffer.Data), size+gap+len(buffer.Data)
			}
		}
	}
	return pieces, size
}
