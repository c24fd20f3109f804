package tensors

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"
	"testing"

	"github.com/simtbox/simtbox"
)

var (
	queues = built("queues.asc")
	blocks = built("blocks.asc", "ring<0>", "ring<1>", "ring<2>", "ring<3>", "ring<4>", "ring<5>", "ring<6>",
		"merge_copies<int8_t>", "merge_copies<int16_t>", "merge_copies<int32_t>", "merge_copies<half>", "merge_copies<bfloat16_t>", "merge_copies<float>",
		"merge_scalars<int32_t>", "merge_scalars<uint32_t>", "merge_scalars<float>", "merge_scalars<int64_t>", "merge_scalars<uint64_t>")
)

func TestTilesPassThroughThePipesInOrder(t *testing.T) {
	const blocks, share = 2, 7 * 64
	x, want := make([]int32, blocks*share), make([]int32, blocks*share)
	for i := range x {
		x[i] = int32(i*i - 500)
		want[i] = 3*x[i] + 1
	}
	try := func(kernel string, held ...any) {
		t.Run(fmt.Sprint(kernel, held), func(t *testing.T) {
			inEachMode(t, 1, func(t *testing.T, options simtbox.Options) {
				y := make([]int32, len(x))
				launch(t, queues(t), kernel, blocks, options, append([]any{x, y}, held...)...)
				expect(t, "y", y, want)
			})
		})
	}
	const pipeS, pipeV, pipeMTE2, pipeMTE3 = 0, 1, 4, 5
	for kernel := range strings.FieldsSeq("rotating ahead in_place flags queue_sync mutexes c_flags c_locks") {
		for _, held := range []int{pipeS, pipeV, pipeMTE2, pipeMTE3} {
			try(kernel, held)
		}
	}
	// Scalar code waits for the pipes in these, so none can be held.
	try("barriers", pipeS)
	try("c_waits", pipeS)
	for kernel := range strings.FieldsSeq("reset two_pipes by_scalars pools spilled raw_addresses") {
		try(kernel)
	}
}

// The sizes are those of testdata/blocks.asc.
const row, rounds = 8, 3

func TestBlocksWaitForEachOther(t *testing.T) {
	const launched = 5
	for _, c := range []struct{ form, count int }{{0, 5}, {1, 5}, {2, 5}, {2, 3}, {3, 5}, {4, 5}, {5, 5}, {6, 4}} {
		start := make([]int32, (rounds+1)*c.count*row)
		for i := range c.count * row {
			start[i] = int32(i)
		}
		want := slices.Clone(start)
		for i := c.count * row; i < len(want); i++ {
			round, block := i/row/c.count-1, i/row%c.count
			want[i] = 2*want[(round*c.count+(block+1)%c.count)*row+i%row] + int32(block)
		}
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			inEachMode(t, 3, func(t *testing.T, options simtbox.Options) {
				got := slices.Clone(start)
				launch(t, blocks(t), fmt.Sprintf("ring<%d>", c.form), launched, options, got, make([]int32, 2*launched*row), c.count)
				expect(t, "the rows", got, want)
			})
		})
	}
}

func TestBlocksTakeTurns(t *testing.T) {
	const launched = 4
	var last int32
	for turn := range int32(rounds * launched) {
		last = 2*last + turn%launched
	}
	inEachMode(t, 3, func(t *testing.T, options simtbox.Options) {
		got := make([]int32, row)
		launch(t, blocks(t), "in_turn", launched, options, got, slices.Repeat([]int32{77}, launched*row))
		expect(t, "the row", got, slices.Repeat([]int32{last}, row))
	})
}

// encoded gives whole numbers as elements of a type. An integer wraps, and a float must hold them exactly.
func encoded(element string, values []int) []byte {
	var all []byte
	for _, value := range values {
		code, size := uint64(value), map[string]int{"int8_t": 1, "int16_t": 2, "half": 2, "bfloat16_t": 2, "int64_t": 8, "uint64_t": 8}[element]
		single := uint64(math.Float32bits(float32(value)))
		switch magnitude := uint64(max(value, -value)); {
		case element == "float":
			code = single
		case element == "bfloat16_t":
			code = single >> 16
		case element == "half" && value != 0:
			exponent := bits.Len64(magnitude) - 1
			code = single>>31<<15 | uint64(exponent+15)<<10 | magnitude<<10>>exponent&0x3ff
		}
		if size == 0 {
			size = 4
		}
		all = append(all, binary.LittleEndian.AppendUint64(nil, code)[:size]...)
	}
	return all
}

func TestAtomicCopies(t *testing.T) {
	const launched, count = 4, 37
	// The sums of the integers wrap.
	for element, scale := range map[string]int{"int8_t": 4, "int16_t": 1 << 10, "int32_t": 1 << 26, "half": 1, "bfloat16_t": 1, "float": 1 << 20} {
		values, want := make([]int, launched*count), slices.Repeat([]int{3 * scale}, 3*count)
		for i := range values {
			values[i] = (i*i%63 - 31) * scale
			k := i % count
			want[k], want[count+k], want[2*count+k] = want[k]+values[i], max(want[count+k], values[i]), min(want[2*count+k], values[i])
		}
		want = append(append(want, values...), 3*scale)
		t.Run(element, func(t *testing.T) {
			inEachMode(t, 2, func(t *testing.T, options simtbox.Options) {
				got := bytes.Repeat(encoded(element, []int{3 * scale}), len(want))
				launch(t, blocks(t), "merge_copies<"+element+">", launched, options, encoded(element, values), got)
				expect(t, "the bytes", got, encoded(element, want))
			})
		})
	}
}

func TestScalarAtomics(t *testing.T) {
	for _, element := range []string{"int32_t", "uint32_t", "float", "int64_t", "uint64_t"} {
		want := []int{125, 40, 10, 25, 25, 25, 25}
		if element[0] == 'u' {
			copy(want[3:], []int{25 + 25 + 3*7, 7, 25 + 25 + 3*2, 2})
		}
		t.Run(element, func(t *testing.T) {
			inEachMode(t, 1, func(t *testing.T, options simtbox.Options) {
				got := bytes.Repeat(encoded(element, []int{25}), len(want))
				launch(t, blocks(t), "merge_scalars<"+element+">", 4, options, got)
				expect(t, "the bytes", got, encoded(element, want))
			})
		})
	}
}
