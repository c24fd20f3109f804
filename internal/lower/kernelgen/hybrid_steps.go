package kernelgen

import (
	"fmt"
	"slices"
)

// place is an array that a step may name.
type place struct {
	name  string
	words func(m model) []uint32
}

// Each has partWords, and a step never has the same one on both sides.
var (
	lowerBuffer = place{"ub", func(m model) []uint32 { return m.ub }}
	upperBuffer = place{fmt.Sprintf("(ub + %d)", partWords), func(m model) []uint32 { return m.ub[partWords:] }}
	input       = place{"in", func(m model) []uint32 { return m.in }}
	ownOutput   = place{"own", func(m model) []uint32 { return m.own }}
	sums        = place{"sums", func(m model) []uint32 { return m.sums }}
)

func (g *hybridGenerator) halves() (one, other place) {
	if g.chance(50) {
		return lowerBuffer, upperBuffer
	}
	return upperBuffer, lowerBuffer
}

// rows lays out rows that do not overlap within a place, upwards or downwards.
func (g *hybridGenerator) rows(length, count, unit int) (start, stride int) {
	const room = 4 * partWords
	stride = length + unit*g.IntN((room/count-length)/unit+1)
	start = unit * g.IntN((room-length-stride*(count-1))/unit+1)
	if g.chance(25) {
		return start + stride*(count-1), -stride
	}
	return start, stride
}

func byteOf(words []uint32, at int) uint32 { return words[at/4] >> (at % 4 * 8) & 0xff }

func setByte(words []uint32, at int, value uint32) {
	words[at/4] ^= (byteOf(words, at) ^ value&0xff) << (at % 4 * 8)
}

func (g *hybridGenerator) copyStep(pipe int) step {
	to, from := g.halves()
	adds, unit := pipe == outPipe && g.chance(30), pick(g.generator, 1, 2, 4, 32)
	switch {
	case adds:
		to, unit = sums, 4
	case pipe == outPipe:
		to = ownOutput
	case pipe == inPipe:
		from = pick(g.generator, input, ownOutput)
	}
	count := pick(g.generator, 1, 1, 2, 5, 17)
	length := unit * (1 + g.IntN(4*partWords/count/unit))
	toStart, toStride := g.rows(length, count, unit)
	fromStart, fromStride := g.rows(length, count, unit)
	if g.chance(10) {
		fromStride = 0
	}
	target := fmt.Sprintf("%s, (char*)%s + %d", pipeNames[pipe], to.name, toStart)
	shape := fmt.Sprintf("{%d, %d, %d, %d}", length, count, toStride, fromStride)
	text := fmt.Sprintf("queue_copy(%s, (char*)%s + %d, %s", target, from.name, fromStart, shape)
	one := func(m model, toByte, fromByte, _ int) { setByte(to.words(m), toByte, byteOf(from.words(m), fromByte)) }
	if pattern := g.Uint64(); adds {
		text += ", __simtbox::merge::add, __simtbox::merged_type::int32"
		one = func(m model, toByte, fromByte, _ int) {
			m.sums[toByte/4] += byteOf(from.words(m), fromByte) << (toByte % 4 * 8)
		}
	} else if g.chance(15) {
		text = fmt.Sprintf("queue_fill(%s, %#xull, %s", target, pattern, shape)
		one = func(m model, toByte, _, i int) { setByte(to.words(m), toByte, uint32(pattern>>(i%8*8))) }
	}
	return step{pipe, text + ");", func(m model) {
		for row := range count {
			for i := range length {
				one(m, toStart+row*toStride+i, fromStart+row*fromStride+i, i)
			}
		}
	}}
}

func (g *hybridGenerator) functionStep() step {
	to, from := g.halves()
	if g.chance(30) {
		to = ownOutput
	} else if g.chance(30) {
		from = pick(g.generator, input, ownOutput)
	}
	shape := pick(g.generator, [3]int{1, 1, 1}, [3]int{32, 1, 1}, [3]int{33, 1, 1}, [3]int{256, 1, 1}, [3]int{8, 6, 1}, [3]int{3, 5, 2})
	threads, count := shape[0]*shape[1]*shape[2], pick(g.generator, 64, 256, g.IntN(300))
	toStart, fromStart := g.IntN(partWords-300)&-pick(g.generator, 1, 8), g.IntN(partWords-300)&-pick(g.generator, 1, 8)
	call := func(function, rest string, args ...any) string {
		return fmt.Sprintf("asc_vf_call<%s>(dim3(%d, %d, %d), %s + %d%s);", function, shape[0], shape[1], shape[2], to.name, toStart, fmt.Sprintf(rest, args...))
	}
	switch factor := g.IntN(200) - 100; g.IntN(4) {
	case 0:
		return step{vectorPipe, call("reverse", ""), func(m model) { slices.Reverse(to.words(m)[toStart:][:threads]) }}
	case 1:
		count %= 70
		return step{vectorPipe, call("add_up", ", Span{%d, uint64_t(%s + %d), %d}", uint8(factor), from.name, fromStart, count), func(m model) {
			for _, term := range from.words(m)[fromStart:][:count] {
				to.words(m)[toStart] += term * uint32(uint8(factor))
			}
		}}
	default:
		return step{vectorPipe, call("mix", ", %s + %d, %du, int16_t(%d)", from.name, fromStart, count, factor), func(m model) {
			for i, term := range from.words(m)[fromStart:][:count] {
				element := &to.words(m)[toStart+i]
				*element = *element*uint32(factor) + term + m.block
			}
		}}
	}
}

func (g *hybridGenerator) scalarStep() step {
	to, from := g.halves()
	to = pick(g.generator, to, ownOutput)
	toStart, fromStart, count := g.IntN(partWords-50), g.IntN(partWords-50), g.IntN(50)
	text := fmt.Sprintf("for (word i = 0; i < %d; ++i) await_memory(ub + i, 4, true), %s[%d + i] ^= %s[%d + i] + block_idx;", count, to.name, toStart, from.name, fromStart)
	return step{scalarPipe, text, func(m model) {
		for i, term := range from.words(m)[fromStart:][:count] {
			to.words(m)[toStart+i] ^= term + m.block
		}
	}}
}
