package tensors

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/simtbox/simtbox"
)

// The sizes are those of testdata/copies.asc.
const memoryBytes, numbers = 4096, 48

var copies = built("copies.asc", "blocks<uint8_t>", "blocks<half>", "blocks<float>", "blocks<int64_t>",
	"shapes<uint8_t>", "shapes<half>", "shapes<float>", "shapes<int64_t>", "in_c<uint8_t>", "in_c<half>", "in_c<float>",
	"masked<half>", "masked<float>", "masked<int64_t>")

var elementSizes = map[string]int{"uint8_t": 1, "half": 2, "float": 4, "int64_t": 8}

type direction int

const (
	outward direction = iota + 1
	inward
	withinUB
)

// trial chooses the numbers of one copy, and makes the same copy byte by byte.
type trial struct {
	*rand.Rand
	size     int
	n        [numbers]int
	gm, ub   []byte
	to, from []byte
}

func (c *trial) upTo(most int) int { return c.IntN(most + 1) }

func roundUp(bytes int) int { return (bytes + 31) / 32 * 32 }

// place chooses where the two sides start. Global memory is aligned to `unit`.
func (c *trial) place(way direction, unit int) {
	c.n[1], c.n[2] = unit*c.upTo(5), 32*c.upTo(2)
	switch way {
	case inward:
		c.to, c.from = c.ub[c.n[2]:], c.gm[c.n[1]:]
	case outward:
		c.to, c.from = c.gm[c.n[1]:], c.ub[c.n[2]:]
	case withinUB:
		c.n[1] = 2048 + 32*c.upTo(2)
		c.to, c.from = c.ub[c.n[2]:], c.ub[c.n[1]:]
	}
}

// looped sometimes sets a loop mode, which may be for the other direction or be reset again.
func (c *trial) looped(way direction, once func(to, from []byte)) {
	inner, outer := 1, 1
	if c.IntN(2) == 0 {
		copy(c.n[40:], []int{1 + c.upTo(1), 1 + c.upTo(1), 1 + c.upTo(1), 32 * c.upTo(9), 768, 32 * c.upTo(9), 1600, c.upTo(3) / 3})
		if direction(c.n[40]) == way && c.n[47] == 0 {
			inner, outer = c.n[41], c.n[42]
		}
	}
	for j := range outer {
		for i := range inner {
			once(c.to[i*c.n[44]+j*c.n[46]:], c.from[i*c.n[43]+j*c.n[45]:])
		}
	}
}

func (c *trial) rows(way direction, count, length, toStride, fromStride int) {
	c.looped(way, func(to, from []byte) {
		for row := range count {
			copy(to[row*toStride:], from[row*fromStride:][:length])
		}
	})
}

// value chooses the bits of an element as number i, and gives its bytes.
func (c *trial) value(i int) []byte {
	element := make([]byte, c.size)
	for b := range element {
		element[b] = byte(c.Uint32())
		c.n[i] |= int(element[b]) << (8 * b)
	}
	return element
}

func repeat(to, element []byte) {
	for i := range to {
		to[i] = element[i%len(element)]
	}
}

// padded copies rows inward, with `left` and `right` bytes about each. Without a filler, a row's first element serves.
func (c *trial) padded(count, length, left, right, toStride, fromStride int, packed bool, filler []byte) {
	c.looped(inward, func(to, from []byte) {
		if length == 0 {
			return
		}
		for row := range count {
			source, element, span := from[row*fromStride:][:length], filler, roundUp(left+length+right)
			if element == nil {
				element = source[:c.size]
			}
			if packed {
				span = roundUp(count * length)
			}
			if !packed || row == 0 {
				repeat(to[row*toStride:][:span], element)
			}
			copy(to[row*toStride+left:], source)
		}
	})
}

type form func(*trial)

func byCount(way direction, multiple int) form {
	return func(c *trial) {
		c.place(way, c.size)
		c.n[3] = c.upTo(200 / c.size)
		c.rows(way, 1, c.n[3]*c.size/multiple*multiple, 0, 0)
	}
}

func byBlocks(way direction) form {
	return func(c *trial) {
		c.place(way, c.size)
		count, length, fromGap, toGap := c.upTo(4), c.upTo(3), c.upTo(2), c.upTo(2)
		copy(c.n[3:], []int{count, length, fromGap, toGap})
		c.rows(way, count, 32*length, 32*(length+toGap), 32*(length+fromGap))
	}
}

func paddedIn(compact, signedGap bool) form {
	return func(c *trial) {
		c.place(inward, 1)
		count, length, fromGap, toGap := c.upTo(4), c.size*c.upTo(64/c.size), c.upTo(40), c.upTo(1)
		if signedGap && c.IntN(4) == 0 {
			fromGap = -length
		}
		copy(c.n[3:], []int{count, length, fromGap, toGap, c.upTo(2), c.upTo(1) * c.upTo(32/c.size), c.upTo(1) * c.upTo(32/c.size)})
		filler := [][]byte{nil, c.value(10), c.value(11)}[c.n[7]]
		if c.size == 8 && c.n[7] == 1 {
			c.n[10], filler = 0, []byte{0}
		}
		if compact {
			c.padded(count, length, 0, 0, length, length+fromGap, true, filler)
			return
		}
		left, right := c.n[8]*c.size, c.n[9]*c.size
		c.padded(count, length, left, right, roundUp(left+length+right)+32*toGap, length+fromGap, false, filler)
	}
}

func paddedOut(compact bool) form {
	return func(c *trial) {
		c.place(outward, 1)
		count, length, fromGap, toGap := c.upTo(4), c.size*c.upTo(100/c.size), c.upTo(2), c.upTo(40)
		copy(c.n[3:], []int{count, length, fromGap, toGap})
		fromStride := roundUp(length) + 32*fromGap
		if compact {
			fromStride = length
		}
		c.rows(outward, count, length, length+toGap, fromStride)
	}
}

func filled(c *trial) {
	c.place(outward, c.size)
	c.n[3] = c.upTo(300)
	repeat(c.to[:c.n[3]*c.size], c.value(10))
}

// byDimensions lays the destination's dimensions out in a random order, with gaps. `even` is the borders of a configuration.
func byDimensions(rank int, nearest bool, even ...int) form {
	return func(c *trial) {
		c.place(inward, c.size)
		filler := c.value(3)
		counts, before, spans, toStrides, fromStrides := make([]int, rank), make([]int, rank), make([]int, rank), make([]int, rank), make([]int, rank)
		room, dense := 1, 1
		for _, d := range c.Perm(rank) {
			counts[d], before[d], toStrides[d] = 1+c.upTo(3), c.upTo(1)*c.upTo(2), room+c.upTo(3)/3
			after := c.upTo(1) * c.upTo(2)
			if (before[d]+counts[d]+after)*toStrides[d]*c.size > 3500 {
				counts[d], before[d], after = 1, 0, 0
			}
			fromStrides[d] = []int{dense, dense, 0, c.upTo(7)}[c.IntN(4)]
			copy(c.n[4+5*d:], []int{counts[d], fromStrides[d], toStrides[d], before[d], after})
			if even != nil {
				before[d], after = even[0], even[1]
			}
			spans[d] = before[d] + counts[d] + after
			room, dense = spans[d]*toStrides[d], dense*counts[d]
		}
		var visit func(d, to, from int, outside bool)
		visit = func(d, to, from int, outside bool) {
			switch {
			case d < rank:
				for i := range spans[d] {
					inside := min(max(i-before[d], 0), counts[d]-1)
					visit(d+1, to+i*toStrides[d], from+inside*fromStrides[d], outside || inside != i-before[d])
				}
			case outside && !nearest:
				copy(c.to[to*c.size:], filler)
			default:
				copy(c.to[to*c.size:], c.from[from*c.size:][:c.size])
			}
		}
		visit(0, 0, 0, false)
	}
}

// slice chooses one side's slices, and lists where its pieces start. In the UB all that lies in a row is in whole blocks.
func (c *trial) slice(first int, counts []int, inUB bool) []int {
	starts, unit, grain := []int{0}, c.size, 1
	if inUB {
		grain = 32 / c.size
	}
	for d, count := range counts {
		start, gap, piece := c.upTo(1)*grain, c.upTo(1)*grain, 1
		if d == 0 {
			piece = 32 / c.size
		}
		end := start + count*piece + (count-1)*gap
		copy(c.n[first+10*d:], []int{start, end - 1, gap, 1, end + c.upTo(1)*grain})
		var next []int
		for i := range count {
			for _, inner := range starts {
				next = append(next, inner+(start+i*(piece+gap))*unit)
			}
		}
		starts, unit, grain = next, unit*c.n[first+10*d+4], 1
	}
	return starts
}

func bySlices(way direction) form {
	return func(c *trial) {
		c.place(way, c.size)
		counts := []int{1 + c.upTo(1), 1 + c.upTo(1), 1 + c.upTo(1)}[:1+c.upTo(2)]
		c.n[3] = len(counts)
		targets := c.slice(4, counts, way == inward)
		slices.Reverse(counts)
		for i, source := range c.slice(9, counts, way == outward) {
			copy(c.to[targets[i]:], c.from[source:][:32])
		}
	}
}

func toNZ(c *trial) {
	c.place(inward, c.size)
	perBlock := 32 / c.size
	matrices, rows, columns, rowStep := c.upTo(2), 1+c.upTo(3), 1+c.upTo(3*perBlock-1), 1+c.upTo(1)
	fromRow, stripStep := columns+c.upTo(3), rows*rowStep+c.upTo(2)
	fromMatrix, toMatrix := rows*fromRow+c.upTo(3), 3*stripStep*perBlock
	copy(c.n[3:], []int{matrices, rows, columns, fromMatrix, fromRow, stripStep, rowStep, toMatrix})
	for m := range matrices {
		for row := range rows {
			for column := range roundUp(columns*c.size) / c.size {
				element := c.to[(m*toMatrix+(column/perBlock*stripStep+row*rowStep)*perBlock+column%perBlock)*c.size:][:c.size]
				clear(element)
				if column < columns {
					copy(element, c.from[(m*fromMatrix+row*fromRow+column)*c.size:])
				}
			}
		}
	}
}

func fromNZ(c *trial) {
	c.place(outward, c.size)
	matrices, rows, columns := c.upTo(2), 1+c.upTo(3), 16*(1+c.upTo(1))
	stripStep, toRow := rows+c.upTo(2), columns+c.upTo(3)
	toMatrix := rows*toRow + c.upTo(3)
	copy(c.n[3:], []int{matrices, rows, columns, 1, stripStep, toRow, toMatrix})
	for m := range matrices {
		for row := range rows {
			for column := range columns {
				source := 256*m + 16*(column/16*stripStep+row) + column%16
				copy(c.to[(m*toMatrix+row*toRow+column)*c.size:], c.from[source*c.size:][:c.size])
			}
		}
	}
}

// byRepeats has a mask of bits, or else a count of at most `longest` bytes for each repeat.
func byRepeats(longest int) form {
	return func(c *trial) {
		c.place(withinUB, c.size)
		repeats, toBlock, fromBlock, fromRepeat, count := c.upTo(3), 1+c.upTo(1), c.upTo(2), c.upTo(16), 1+c.upTo(max(longest/c.size-1, 0))
		toRepeat, bits := 10*toBlock+c.upTo(1), []uint64{c.Uint64() | 1, c.Uint64()}
		copy(c.n[3:], []int{repeats, toBlock, fromBlock, toRepeat, fromRepeat, int(bits[0]), int(bits[1]), count})
		for repeat := range repeats {
			for lane := range max(256, longest) / c.size {
				if longest == 0 && bits[lane/64]>>(lane%64)&1 == 1 || longest != 0 && lane < count {
					block, within := lane*c.size/32, lane*c.size%32
					copy(c.to[32*(repeat*toRepeat+block*toBlock)+within:], c.from[32*(repeat*fromRepeat+block*fromBlock)+within:][:c.size])
				}
			}
		}
	}
}

func bySize(way direction) form {
	return func(c *trial) {
		c.place(way, c.size)
		c.n[3] = 32 * c.upTo(6)
		c.rows(way, 1, c.n[3], 0, 0)
	}
}

// stridedIn is the C API's long form. The untyped one pads with a row's first byte.
func stridedIn(typed bool) form {
	return func(c *trial) {
		c.place(inward, 1)
		count, length, left, right := 1+c.upTo(3), c.size*(1+c.upTo(60/c.size)), 0, 0
		filler := c.value(10)
		if typed {
			c.n[7], c.n[8], c.n[9] = c.upTo(1), c.upTo(1)*c.upTo(32/c.size), c.upTo(1)*c.upTo(32/c.size)
			left, right = c.n[8]*c.size, c.n[9]*c.size
		} else {
			c.size = 1
		}
		if c.n[7] == 0 {
			filler = nil
		}
		toStride, fromStride := roundUp(left+length+right)+32*c.upTo(1), c.upTo(100)
		packed := left+right == 0 && c.IntN(2) == 0
		if packed {
			toStride = length
		}
		copy(c.n[3:], []int{count, length, fromStride, toStride})
		c.padded(count, length, left, right, toStride, fromStride, packed, filler)
	}
}

func stridedOut(c *trial) {
	c.place(outward, 1)
	count, length := 1+c.upTo(3), 1+c.upTo(100)
	copy(c.n[3:], []int{count, length, []int{length, 32 * c.upTo(4)}[c.IntN(2)], length + c.upTo(40)})
	c.rows(outward, count, length, c.n[6], c.n[5])
}

// tryForms runs each form several times in one launch, a block for each.
func tryForms(t *testing.T, kernel string, size, rounds int, forms []form) {
	t.Helper()
	random, blocks := rand.New(rand.NewPCG(uint64(size), 1)), rounds*len(forms)
	start := make([]byte, 2*blocks*memoryBytes)
	for i := range start {
		start[i] = byte(random.Uint32())
	}
	part := func(all []byte, index int) []byte { return all[index*memoryBytes:][:memoryBytes:memoryBytes] }
	want := slices.Clone(start)
	var given []int64
	for block := range blocks {
		c := trial{Rand: random, size: size, gm: part(want, block), ub: part(want, blocks+block)}
		c.n[0] = block % len(forms)
		forms[c.n[0]](&c)
		for _, number := range c.n {
			given = append(given, int64(number))
		}
	}
	inEachMode(t, 1, func(t *testing.T, options simtbox.Options) {
		got := slices.Clone(start)
		// Counts are rounded down on purpose, and the image of the UB has the padding that the chip leaves undefined.
		for _, f := range attempt(t, copies(t), kernel, blocks, options, given, got[:len(got)/2], got[len(got)/2:]).Findings {
			if f.Severity != "warning" || f.Function != "~Trial" && !strings.Contains(f.Message, "leaves out the last") {
				t.Fatalf("%+v", f)
			}
		}
		for block := 0; block < blocks && !t.Failed(); block++ {
			what := fmt.Sprint(" after ", given[block*numbers:][:numbers])
			expect(t, "global memory"+what, part(got, block), part(want, block))
			expect(t, "the UB"+what, part(got, blocks+block), part(want, blocks+block))
		}
	})
}

func TestCopies(t *testing.T) {
	// The forms are in the order of their kernel's cases.
	kernels := map[string][]form{
		"blocks": {
			byCount(inward, 32), byCount(outward, 32), byCount(withinUB, 32), byCount(withinUB, 1),
			byBlocks(inward), byBlocks(outward), byBlocks(withinUB),
			paddedIn(false, true), paddedIn(true, true), paddedIn(false, false), paddedOut(false), paddedOut(true), paddedOut(false),
			filled, filled, filled,
		},
		"shapes": {byDimensions(5, false), byDimensions(3, true), byDimensions(1, false, 2, 1), bySlices(inward), bySlices(outward), toNZ, fromNZ},
		"masked": {byRepeats(256), byRepeats(0), byRepeats(0), byRepeats(300)},
		"in_c": {
			bySize(inward), bySize(inward), bySize(outward), bySize(outward), bySize(withinUB), byBlocks(withinUB),
			stridedIn(true), stridedIn(false), stridedOut, stridedOut, byDimensions(5, false), byDimensions(5, true),
		},
	}
	for kernel, forms := range kernels {
		for element, size := range elementSizes {
			if kernel == "in_c" && size == 8 || kernel == "masked" && size == 1 {
				continue // these forms take no such elements
			}
			name := kernel + "<" + element + ">"
			t.Run(name, func(t *testing.T) { tryForms(t, name, size, 12, forms) })
		}
	}
}

func TestEveryElementTypeIsCopied(t *testing.T) {
	var forms []form
	for _, bits := range []int{4, 4, 4, 8, 8, 8, 8, 8, 8, 16, 16, 16, 32, 32, 32, 64, 64, 64} {
		forms = append(forms, func(c *trial) {
			clear(c.ub[:32])
			copy(c.ub, c.gm[:8])
			copy(c.gm[8*bits:], c.ub[:8*bits])
		})
	}
	tryForms(t, "types", 1, 1, forms)
}
