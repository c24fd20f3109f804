package vectors_test

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
)

var sizes = []*kind{i8, f16, f32, u64}

// moving is a trial that gives the first elements of D.
func moving(k *kind, code string, count int, element func(m buffer, i int) uint64) trial {
	return trial{code: typed(k, "%s", code), want: func(m buffer) { m.d.fill(k, count, func(i int) uint64 { return element(m, i) }) }}
}

func TestFills(t *testing.T) {
	var trials []trial
	for _, k := range append(numbers, e4m3, e5m2, hif8) {
		trials = append(trials, moving(k, "Duplicate(D($), $(3), 77)", 77, func(buffer, int) uint64 { return k.of(3) }))
	}
	for _, k := range sizes {
		trials = append(trials, moving(k, "Duplicate(D($), A($)[3], 77)", 77, func(m buffer, _ int) uint64 { return m.a.get(k, 3) }),
			trial{code: typed(k, "Brcb(D($), A($), 3, {2, 17})"), want: func(m buffer) {
				for i := range 3 * k.lanes() {
					m.d.set(k, strides{2, 17}.index(k, i/k.lanes(), i%k.lanes()), m.a.get(k, i*k.bits/256))
				}
			}})
	}
	for _, k := range withSigns {
		trials = append(trials, moving(k, "CreateVecIndex(D($), $(-100), 201)", 201, func(_ buffer, i int) uint64 { return k.of(float64(i - 100)) }),
			moving(k, "ArithProgression<$>(D($), -7, 3, 41)", 41, func(_ buffer, i int) uint64 { return k.of(float64(3*i - 7)) }))
	}
	for i, picked := range ownMasks {
		k := floats[i%2]
		repeated := func(call string, element func(m buffer, repeat, lane int) uint64) {
			trials = append(trials, trial{code: typed(k, picked.before+call, picked.argument, picked.repeats), want: func(m buffer) {
				picked.each(k.lanes(), func(repeat, lane int) { m.d.set(k, strides{2, 18}.index(k, repeat, lane), element(m, repeat, lane)) })
			}})
		}
		repeated("Duplicate(D($), $(5), %s, %d, 2, 18)", func(buffer, int, int) uint64 { return k.of(5) })
		repeated("auto d = D($); CreateVecIndex(d, $(5), %s, %d, 2, 18)", func(_ buffer, repeat, lane int) uint64 { return k.of(float64(5 + repeat*k.lanes() + lane)) })
	}
	for _, k := range []*kind{f16, bf16, f32} {
		least := k.top & -k.top
		for i, limit := range []uint64{k.top - 1, k.top - 1 | k.sign(), least, k.top, k.top | k.sign(), k.top | least/2, k.top | least/4, 1} {
			name := []string{"Max", "Lowest", "Min", "Infinity", "NegativeInfinity", "QuietNaN", "SignalingNaN", "DeNormMin"}[i]
			trials = append(trials, moving(k, "NumericLimits<$>::"+name+"(D($), 9)", 9, func(buffer, int) uint64 { return limit }))
		}
	}
	try(t, append(trials,
		moving(i16, "constexpr $ least = NumericLimits<$>::Min(); Duplicate(D($), least, 3)", 3, func(buffer, int) uint64 { return 0x8000 }),
		moving(u32, "Duplicate(D(complex32), complex32(1, -2), 5)", 5, func(buffer, int) uint64 { return 0xc000_3c00 }),
		moving(u8, "Duplicate(D(bool), true, 5)", 5, func(buffer, int) uint64 { return 1 }),
		moving(i4, "Duplicate(D($), $(-3), 10)", 10, func(buffer, int) uint64 { return 13 }),
	))
}

func TestGathersAndScatters(t *testing.T) {
	var trials []trial
	offsets := func(tr trial, unit int) {
		tr.prepare = func(m buffer, random *rand.Rand) {
			order := random.Perm(min(4096/unit, 512))
			m.c.fill(u32, len(order), func(i int) uint64 { return uint64(order[i] * unit) })
		}
		trials = append(trials, tr)
	}
	for i, k := range sizes {
		size := k.bits / 8
		at := func(m buffer, i int) int { return (40 + int(m.c.get(u32, i))) / size }
		offsets(moving(k, "Gather(D($), A($), C(uint32_t), 40, 301)", 301, func(m buffer, i int) uint64 { return m.a.get(k, at(m, i)) }), size)
		offsets(trial{code: typed(k, "Scatter(D($), A($), C(uint32_t), 40, 301)"), want: func(m buffer) {
			for i := range 301 {
				m.d.set(k, at(m, i), m.a.get(k, i))
			}
		}}, size)
		offsets(trial{code: typed(k, "Gatherb(D($), A($), C(uint32_t), 3, {2, 17})"), want: func(m buffer) {
			for block := range 24 {
				copy(m.d[32*(block/8*17+block%8*2):][:32], m.a[m.c.get(u32, block):])
			}
		}}, 32)
		if k == i8 {
			continue
		}
		picked, step := ownMasks[i-1], strides{1, 10}
		offsets(trial{code: typed(k, "%sGather(D($), A($), C(uint32_t), 40, %s, %d, 10)", picked.before, picked.argument, picked.repeats), want: func(m buffer) {
			picked.each(k.lanes(), func(repeat, lane int) {
				m.d.set(k, step.index(k, repeat, lane), m.a.get(k, at(m, repeat*k.lanes()+lane)))
			})
		}}, size)
		offsets(trial{code: typed(k, "%sScatter(D($), A($), C(uint32_t), 40, %s, %d, 10)", picked.before, picked.argument, picked.repeats), want: func(m buffer) {
			picked.each(k.lanes(), func(repeat, lane int) {
				m.d.set(k, at(m, repeat*k.lanes()+lane), m.a.get(k, step.index(k, repeat, lane)))
			})
		}}, size)
	}
	try(t, trials)
}

func TestRearrangements(t *testing.T) {
	var trials []trial
	for _, k := range sizes {
		deinterleave := func(m buffer, all []uint64) {
			for i, code := range all {
				[]area{m.d, m.c}[i%2].set(k, i/2, code)
			}
		}
		trials = append(trials,
			trial{code: typed(k, "Interleave(D($), C($), A($), B($), 202)"), want: func(m buffer) {
				for i := range 404 {
					[]area{m.d, m.c}[i/202].set(k, i%202, []area{m.a, m.b}[i%2].get(k, i/2))
				}
			}},
			trial{code: typed(k, "DeInterleave(D($), C($), A($), B($), 202)"), want: func(m buffer) { deinterleave(m, append(m.a.list(k, 202), m.b.list(k, 202)...)) }},
			trial{code: typed(k, "DeInterleave(D($), C($), A($), 202)"), want: func(m buffer) { deinterleave(m, m.a.list(k, 202)) }},
			moving(k, "Transpose(D($), A($), C(uint8_t), {2, 5, 4, 8, TransposeType::TRANSPOSE_NCHW2NHWC})", 320,
				func(m buffer, i int) uint64 { return m.a.get(k, i/160*160+i%5*32+i%160/5) }),
			moving(k, "Transpose(D($), A($), C(uint8_t), {2, 5, 4, 8, TransposeType::TRANSPOSE_NHWC2NCHW})", 320,
				func(m buffer, i int) uint64 { return m.a.get(k, i/160*160+i%32*5+i%160/32) }))
	}
	for _, code := range []string{"Transpose(A(half), A(half))", "Transpose(A(int16_t), A(int16_t), C(uint8_t), {})"} {
		trials = append(trials, trial{code: code, want: func(m buffer) {
			old := slices.Clone(m.a)
			m.a.fill(u16, 256, func(i int) uint64 { return old.get(u16, i%16*16+i/16) })
		}})
	}
	// Source block i is the 4i-th of A, and destination block i the i-th of D.
	blocks := func(k *kind, code string, repeats []int, toHalf, fromHalf int) {
		trials = append(trials, trial{code: typed(k, "%s", code), want: func(m buffer) {
			columns := min(256/k.bits, 16)
			for _, repeat := range repeats {
				for i := range 16 * columns {
					row, column := i%16, i/16
					m.d[512*repeat+32*(i/columns)+16*toHalf:].set(k, i%columns, m.a[32*(repeat+4*row)+16*fromHalf:].get(k, column))
				}
			}
		}})
	}
	const addresses = "uint64_t to[16], from[16]; for (int i = 0; i < 16; ++i) to[i] = D(char)[32 * i].GetPhyAddr(), from[i] = A(char)[128 * i].GetPhyAddr(); "
	blocks(f16, addresses+"TransDataTo5HD<$>(to, from, {true, true, 3, 16, 1})", []int{0, 1, 2}, 0, 0)
	blocks(u8, addresses+"TransDataTo5HD<$>(to, from, {true, false, 2, 16, 1})", []int{0, 1}, 1, 0)
	blocks(i8, addresses+"TransDataTo5HD<$>(to, from, {false, true, 1, 16, 1})", []int{1}, 0, 1)
	blocks(f32, "LocalTensor<$> to[16], from[16]; for (int i = 0; i < 16; ++i) to[i] = D($)[8 * i], from[i] = A($)[32 * i]; TransDataTo5HD(to, from, {false, false, 2, 16, 1})",
		[]int{0, 1}, 0, 0)
	blocks(i32, addresses+"LocalTensor<uint64_t> list(TPosition::VECCALC, 32768, 32); for (int i = 0; i < 16; ++i) list(i) = to[i], list(16 + i) = from[i]; "+
		"TransDataTo5HD<$>(list, list[16], {})", []int{0}, 0, 0)
	try(t, trials)
}

func philox(rounds int, key [2]uint32, low, high uint64) [4]uint32 {
	words := [4]uint32{uint32(low), uint32(low >> 32), uint32(high), uint32(high >> 32)}
	for range rounds {
		high0, low0 := bits.Mul32(words[0], 0xd2511f53)
		high1, low1 := bits.Mul32(words[2], 0xcd9e8d57)
		words = [4]uint32{high1 ^ words[1] ^ key[0], low1, high0 ^ words[3] ^ key[1], low0}
		key = [2]uint32{key[0] + 0x9e3779b9, key[1] + 0xbb67ae85}
	}
	return words
}

func TestPhilox(t *testing.T) {
	if known := [4]uint32{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}; philox(10, [2]uint32{}, 0, 0) != known {
		t.Fatal("the reference does not give the algorithm's published answer")
	}
	const seeds = "{11, 0xfffffff0}, {0xfffffffa, 0xffffffff, 5, 6}"
	word := func(rounds, position int) uint64 {
		low, carry := bits.Add64(math.MaxUint64-5, uint64(position/4), 0)
		return uint64(philox(rounds, [2]uint32{11, 0xfffffff0}, low, 6<<32+5+carry)[position%4])
	}
	try(t, []trial{
		moving(u32, "PhiloxRandom(D($), "+seeds+", 303)", 303, func(_ buffer, i int) uint64 { return word(7, i) }),
		moving(f32, "PhiloxRandom<10>(D($), "+seeds+", 50)", 50, func(_ buffer, i int) uint64 { return f32.of(float64(word(10, i)%(1<<23)) / (1 << 23)) }),
		moving(i32, "PhiloxRandom<10>(D($), "+seeds+", {20, 5, 12})", 60, func(_ buffer, i int) uint64 { return word(10, i/12*20+i%12) }),
	})
}
