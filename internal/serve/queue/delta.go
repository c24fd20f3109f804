package queue

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
)

// A kernel only reads most of its input, which therefore comes back in the result. So the input is
// stored as a delta: its size, a byte for each grain that is 1 if the result has it, and the other grains.
const deltaGrain = 64 << 10

var errDamagedDelta = errors.New("the stored input of the launch is damaged")

// deltaOf describes data to somebody who has base.
func deltaOf(data, base []byte) []byte {
	marks, pieces := binary.AppendUvarint(nil, uint64(len(data))), [][]byte{nil}
	for grain := range slices.Chunk(data, deltaGrain) {
		if bytes.HasPrefix(base, grain) {
			marks = append(marks, 1)
		} else {
			marks, pieces = append(marks, 0), append(pieces, grain)
		}
		base = base[min(len(grain), len(base)):]
	}
	pieces[0] = marks
	return bytes.Join(pieces, nil)
}

// applyDelta is the inverse of deltaOf.
func applyDelta(delta, base []byte) ([]byte, error) {
	size, start := binary.Uvarint(delta)
	if start <= 0 || size > uint64(len(delta)+len(base)) {
		return nil, errDamagedDelta
	}
	end := start + int((size+deltaGrain-1)/deltaGrain)
	if end > len(delta) {
		return nil, errDamagedDelta
	}
	data, others := make([]byte, size), bytes.NewBuffer(delta[end:])
	for i, mark := range delta[start:end] {
		grain := data[i*deltaGrain : min((i+1)*deltaGrain, len(data))]
		from := base[min(i*deltaGrain, len(base)):]
		if mark == 0 {
			from = others.Next(len(grain))
		}
		if copy(grain, from) < len(grain) {
			return nil, errDamagedDelta
		}
	}
	return data, nil
}
