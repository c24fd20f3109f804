package registers

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

// load is a distribution. Element i of the register comes from the element that source gives, or is 0 if that is negative.
type load struct {
	dist, c string
	types   []element
	source  func(t element, i int) int
}

var bySize = of(u8, f16, f32)

func spaced(by int) func(element, int) int {
	return func(_ element, i int) int {
		if i%by != 0 {
			return -1
		}
		return i / by
	}
}

var loads = []load{
	{"NORM", "asc_loadalign", of(i8, bf16, f32, i64, u64x2, c32.inTwo()), spaced(1)},
	{"BLK", "asc_loadalign_brc_datablock", bySize, func(t element, i int) int { return i % (32 / t.size) }},
	{"BRC_B%d", "asc_loadalign_brc_elem", bySize, func(element, int) int { return 0 }},
	{"US_B%d", "asc_loadalign_upsample", bySize[:2], func(_ element, i int) int { return i / 2 }},
	{"DS_B%d", "asc_loadalign_downsample", bySize[:2], func(_ element, i int) int { return 2 * i }},
	{"UNPACK_B%d", "asc_loadalign_unpack", bySize, spaced(2)},
	{"UNPACK4_B%d", "asc_loadalign_unpack4", bySize[:1], spaced(4)},
	{"E2B_B%d", "asc_loadalign_brc_elem2datablock", bySize[1:], func(t element, i int) int { return i * t.size / 32 }},
}

func distribution(name string, t element) string {
	if name == "NORM" || name == "BLK" {
		return "DIST_" + name
	}
	return "DIST_" + fmt.Sprintf(name, 8*t.size)
}

// trial loads twice, from 32 bytes on and from 96.
func (l load) trial(t element, form int) trial {
	dist := "LoadDist::" + distribution(l.dist, t)
	code := []string{
		"LoadAlign<T, PostLiteral::POST_MODE_UPDATE, " + dist + ">(x, pa, 2 * step); DataCopy<T, " + dist + ">(y, pa);",
		"LoadAlign<T, " + dist + ">(x, pa); LoadAlign<T, " + dist + ">(y, pa, CreateAddrReg<T>(3, step, 1, -step));",
		l.c + "_postupdate(x, pa, step); " + l.c + "(y, pa, step);",
	}[form]
	return trial{t: t, code: "V x, y; constexpr int step = 32 / sizeof(T); pa += step; " + code + " keep(out, x); keep(out, y, V::REG_NUM);", want: func(in *input, out *output) {
		for i := range 2 * t.lanes() {
			from := l.source(t, i%t.lanes())
			out.set(t, 0, i, unless(from < 0, t.at(in.all[32+i/t.lanes()*64:], max(from, 0))))
		}
	}}
}

// store is a distribution that writes the low `1/shrink` of each enabled element, or with 0 only the first element.
type store struct {
	dist, c string
	types   []element
	shrink  int
}

var stores = []store{
	{"NORM", "asc_storealign", of(i8, bf16, f32, i64, u64x2, c32.inTwo()), 1},
	{"NORM_B%d", "asc_storealign", bySize, 1},
	{"PACK_B%d", "asc_storealign_pack", of(u16, f32, i64, i64x2), 2},
	{"PACK4_B%d", "asc_storealign_pack_quarter", of(i32, f32), 4},
	{"FIRST_ELEMENT_B%d", "asc_storealign_1st", bySize, 0},
}

// trial stores a at the start, and b over it from 64 bytes on.
func (s store) trial(t element, form int) trial {
	dist, masks := "StoreDist::"+distribution(s.dist, t), [2]string{", m", ", k"}
	if s.shrink == 0 {
		masks = [2]string{}
	}
	code := []string{
		"StoreAlign<T, PostLiteral::POST_MODE_UPDATE, " + dist + ">(po, a, 2 * step, m); DataCopy<T, " + dist + ">(po, b, k);",
		"StoreAlign<T, " + dist + ">(po, a, m); StoreAlign<T, " + dist + ">(po, b, CreateAddrReg<T>(1, step, 0, 5, 2, step, 1, -step), k);",
		s.c + "_postupdate(po, a, step" + masks[0] + "); " + s.c + "(po, b, step" + masks[1] + ");",
	}[form]
	return trial{t: t, code: "constexpr int step = 32 / sizeof(T); " + code, want: func(in *input, out *output) {
		stored := element{size: t.size / max(s.shrink, 1)}
		for turn, m := range []mask{in.m, in.k} {
			for i := range t.lanes() {
				if s.shrink == 0 && i == 0 || s.shrink > 0 && m.enables(t, i) {
					stored.put(out.bytes[64*turn:], i, t.at(in.all[512*turn:], i))
				}
			}
		}
	}}
}

func pairs(t element, spell *speller) []trial {
	split := spell.either(t, "LoadAlign<T, PostLiteral::POST_MODE_UPDATE, LoadDist::"+distribution("DINTLV_B%d", t)+">(x, y, pa, 32); LoadAlign<T, LoadDist::"+
		distribution("DINTLV_B%d", t)+">(x, y, pa, CreateAddrReg<T>(1, 32));", "asc_loadalign_deintlv_postupdate(x, y, pa, 32); asc_loadalign_deintlv(x, y, pa, 32);")
	join := spell.either(t, "StoreAlign<T, StoreDist::"+distribution("INTLV_B%d", t)+">(po, a, b, CreateAddrReg<T>(1, 32), m);", "asc_storealign_intlv(po, a, b, 32);")
	spell.calls++
	return []trial{
		{t: t, code: "V x, y; " + split + " keep(out, x); keep(out, y, 1);", want: func(in *input, out *output) {
			for half := range 2 {
				out.fill(t, half, func(i int) uint64 { return t.at(in.all, 64+2*i+half) })
			}
		}},
		{t: t, code: join, want: func(in *input, out *output) {
			for i := range 2 * t.lanes() {
				out.set(t, 0, 32+i, t.at(in.all[i%2*512:], i/2))
			}
		}},
	}
}

func strided(t element, spell *speller) []trial {
	const blocks, update = "<T, DataCopyMode::DATA_BLOCK_COPY", ", PostLiteral::POST_MODE_UPDATE>"
	perBlock := 32 / t.size
	sparse := func(in *input, r *rand.Rand) {
		for block := range 8 {
			if r.IntN(3) == 0 {
				clear(in.m[4*block:][:4])
			}
		}
	}
	read := spell.either(t, "LoadAlign"+blocks+update+"(x, pa, 1, 2, m); LoadAlign"+blocks+">(x, pa, n % 4, m);",
		"asc_loadalign_postupdate(x, pa, 1, 1, m); asc_loadalign(x, pa, n % 4, 1, m);")
	write := spell.either(t, "StoreAlign"+blocks+update+"(po, a, 1, 2, CreateMask<T, MaskPattern::ALLF>()); DataCopy"+blocks+">(po, a, 1 + n % 4, m);",
		"asc_storealign_postupdate(po, a, 1, 1, asc_create_mask_b8(PAT_ALLF)); asc_storealign(po, a, 1 + n % 4, 1, m);")
	spell.calls++
	offsets := func(in *input, r *rand.Rand) {
		for block := range 8 {
			u32.put(in.d, block, 32*r.Uint64N(32))
		}
	}
	return []trial{
		{t, "V x; " + read + " keep(out, x);", sparse, func(in *input, out *output) {
			out.fill(t, 0, func(i int) uint64 {
				wanted := false
				for other := range perBlock {
					wanted = wanted || in.m.enables(t, i/perBlock*perBlock+other)
				}
				return unless(!wanted, t.at(in.all[64+i/perBlock*32*(in.n%4):], i%perBlock))
			})
		}},
		{t, write, sparse, func(in *input, out *output) {
			for i := range t.lanes() {
				if in.m.enables(t, i) {
					t.put(out.bytes[64+i/perBlock*32*(1+in.n%4):], i%perBlock, t.at(in.a, i))
				}
			}
		}},
		{t, "V x; " + spell.either(t, "GatherB", "asc_gather_datablock") + "(x, pa, loaded<RegTensor<uint32_t>>(in + 1024), m); keep(out, x);", offsets,
			func(in *input, out *output) {
				out.fill(t, 0, func(i int) uint64 {
					return unless(!in.m.enables(u32, i/perBlock), t.at(in.all[u32.at(in.d, i/perBlock):], i%perBlock))
				})
			}},
	}
}

// unaligned copies n elements twice, from the third element on to the second.
func unaligned(t element, code string) trial {
	return trial{t: t, code: "V x; UnalignRegForLoad ahead; UnalignRegForStore held; pa += 3; po += 1; " + code, want: func(in *input, out *output) {
		copy(out.bytes[t.size:], in.all[3*t.size:][:2*in.n*t.size])
	}}
}

var unalignedCopies = []string{
	`LoadUnAlignPre(ahead, pa); for (uint16_t i = 0; i < 2; ++i) { LoadUnAlign(x, ahead, pa, n); StoreUnAlign(po, x, held, n); } StoreUnAlignPost(po, held, 0);`,
	`DataCopyUnAlignPre(ahead, pa); DataCopyUnAlign(x, ahead, pa); DataCopyUnAlign(po, x, held, n); DataCopyUnAlignPost(po, held, 0);
	AddrReg second = CreateAddrReg<T>(1, n); LoadUnAlignPre(ahead, pa, second); LoadUnAlign(x, ahead, pa, second, 0); Store(po, x, n);`,
	`asc_loadunalign_pre(ahead, pa); asc_loadunalign_postupdate(x, ahead, pa, n); asc_storeunalign_postupdate(po, held, x, n);
	asc_storeunalign_post_postupdate(po, held, 0); asc_loadunalign(x, ahead, pa); asc_storeunalign(po, held, x, n); asc_storeunalign_post(po, held, 0);`,
	`Load(x, pa); asc_store(po, x, n); asc_load(x, pa + n); Store(po + n, x, n);`,
}

// indexed gathers to a register of `wide`, and scatters from one of t. Indices that the mask drops lead far outside.
func indexed(t, wide, index element, spell *speller) []trial {
	indices := func(in *input, r *rand.Rand) {
		for i, place := range r.Perm(1024 / t.size)[:wide.lanes()] {
			index.put(in.d, i, uint64(place)|unless(in.m.enables(wide, i), index.ones()))
		}
	}
	withIndices := "loaded<" + index.register() + ">(in + 1024), m);"
	gather := spell.either(t, "Gather", []string{"asc_gather", "DataCopyGather"}[t.size/8])
	scatter := spell.either(t, "Scatter", []string{"asc_scatter", "DataCopyScatter"}[t.size/8])
	spell.calls++
	return []trial{
		{t, wide.register() + " x; " + gather + "(x, pa, " + withIndices + " keep(out, x);", indices, func(in *input, out *output) {
			out.fill(wide, 0, func(i int) uint64 {
				if !in.m.enables(wide, i) {
					return 0
				}
				return t.at(in.all, int(index.at(in.d, i)))
			})
		}},
		{t, scatter + "(po, a, " + withIndices, indices, func(in *input, out *output) {
			for i := range wide.lanes() {
				if in.m.enables(wide, i) {
					out.set(t, 0, int(index.at(in.d, i)), wide.at(in.a, i))
				}
			}
		}},
	}
}

func TestLoadsAndStores(t *testing.T) {
	var trials []trial
	var spell speller
	form := func(e element) int { return len(trials) % map[bool]int{true: 3, false: 2}[e.inC()] }
	for _, l := range loads {
		for _, e := range l.types {
			trials = append(trials, l.trial(e, form(e)))
		}
		trials = append(trials, l.trial(l.types[0], 2))
	}
	for _, s := range stores {
		for _, e := range s.types {
			trials = append(trials, s.trial(e, form(e)))
		}
		trials = append(trials, s.trial(s.types[0], 2))
	}
	for _, e := range bySize {
		trials = append(append(trials, pairs(e, &spell)...), strided(e, &spell)...)
	}
	for i, e := range of(u8, i8, u8, i8, f16, bf16, i16, u16, f32, i32, u32, f32, i64, u64, i64, u64, i64x2) {
		trials = append(trials, unaligned(e, unalignedCopies[i%len(unalignedCopies)]))
	}
	for _, types := range [][3]element{{i8, i16, u16}, {f16, f16, u16}, {f32, f32, u32}, {u32, u32, u32}, {i64, i64, u32}, {u64, u64, u64}, {i64, i64, u64x2}, {i64x2, i64x2, u32}, {u64x2, u64x2, u64x2}} {
		trials = append(trials, indexed(types[0], types[1], types[2], &spell)...)
	}
	runTrials(t, trials)
}

// Each of these is wrong if some of a warp's threads run ahead of the others, or if each of them acts on a scalar.
func TestProgramOrder(t *testing.T) {
	runTrials(t, []trial{
		{t: u32, code: "Store(po, a); for (uint16_t i = 0; i < 5; ++i) { Load(d, po + 9 * i); Store(po + 9 * i + 9, d); }", want: func(in *input, out *output) {
			copy(out.bytes, in.a[:256])
			for i := range 5 {
				copy(out.bytes[36*i+36:], out.bytes[36*i:][:256])
			}
		}},
		{t: u32, code: "Store(po + 8, a); LoadAlign(d, po + 16); StoreAlign(po + 8, b, CreateMask<T>()); Store(po + 128, d, 56);", want: func(in *input, out *output) {
			copy(out.bytes[32:], in.b[:256])
			copy(out.bytes[512:], in.a[32:256])
		}},
		{t: u32, code: `Store(po, a); for (uint16_t i = 0; i < 3; ++i) { po[63] += po[40] + i; LoadAlign<T, LoadDist::DIST_BRC_B32>(d, po + 63); Store(po + 33, d, 8); }
			struct Pair { uint32_t first, second; }; ((__ubuf__ Pair*)po)[0] = ((__ubuf__ Pair*)po)[31];`,
			want: func(in *input, out *output) {
				copy(out.bytes, in.a[:256])
				for i := range uint64(3) {
					sum := u32.at(out.bytes, 63) + u32.at(out.bytes, 40) + i
					for _, place := range []int{63, 33, 34, 35, 36, 37, 38, 39, 40} {
						out.set(u32, 0, place, sum)
					}
				}
				copy(out.bytes, out.bytes[248:256])
			}},
		{t: f16, code: `for (uint16_t row = 0; row < 2; row++) { for (uint16_t i = 0; i < 2; ++i) { if (n > 999) { break; }
			addr_reg offset = asc_update_addr_reg_b16(128); asc_loadalign(d, pa + 16 * row, offset); asc_storealign(po + 256 * row, d, offset, asc_create_mask_b16(PAT_ALL)); } }`,
			want: func(in *input, out *output) {
				copy(out.bytes, in.a)
				copy(out.bytes[512:], in.all[32:][:512])
			}},
	})
}
