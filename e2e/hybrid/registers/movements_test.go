package registers

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

// joined reduces some elements of a by a tree, with those that the mask drops counting as neutral.
func joined(in *input, from, to element, how string, first, count int) (code uint64, place int) {
	least, greatest := to.extremes()
	switch {
	case count == 1 && !in.m.enables(from, first):
		return map[string]uint64{"MAX": least, "MIN": greatest}[how], first
	case count == 1:
		return uint64(from.whole(from.at(in.a, first))) & to.ones(), first
	}
	a, here := joined(in, from, to, how, first, count/2)
	b, there := joined(in, from, to, how, first+count/2, count/2)
	x, y := to.real(a), to.real(b)
	switch {
	case how == "SUM" && to.kind == floating:
		return to.code(in.limit(to, x+y)), 0
	case how == "SUM":
		return (a + b) & to.ones(), 0
	case to.kind == floating:
		if best := map[string]float64{"MAX": max(x, y), "MIN": min(x, y)}[how]; math.IsNaN(x) || to.code(best) == a {
			return a, here
		}
	case uint64(extreme(how == "MAX")(to, int64(a), int64(b), 0)) == a || a == b:
		return a, here
	}
	return b, there
}

// reduction gives the results of runs of elements, one after another.
func reduction(from element, how, call string, run int) trial {
	to := from
	if how == "SUM" && from.size == 2 && from.kind != floating {
		to = map[kind]element{signed: i32, unsigned: u32}[from.kind]
	}
	return trial{t: from, code: to.register() + " result; " + call + "(result, a, m); keep(out, result);", want: func(in *input, out *output) {
		out.fill(to, 0, func(int) uint64 { return 0 })
		for i := range from.lanes() / run {
			code, place := joined(in, from, to, how, i*run, run)
			out.set(to, 0, i, code)
			if to.kind == floating {
				out.setFloat(to, i, to.real(code), 0)
			}
			if run == from.lanes() {
				out.set(to, 0, 1, uint64(place))
			}
		}
	}}.usesOnlyEnabled()
}

func TestReductions(t *testing.T) {
	var trials []trial
	var spell speller
	for _, e := range append(floats[:2:2], integers[2:]...) {
		for _, name := range []string{"Sum", "Max", "Min"} {
			how, c := strings.ToUpper(name), "asc_reduce_"+strings.ToLower(name)
			whole, blocks := "Reduce<ReduceType::"+how+">", "ReduceDataBlock<ReduceType::"+how+">"
			if e.kind == unsigned {
				whole, blocks = "Reduce"+name, "Reduce"+name+"WithDataBlock"
			}
			trials = append(trials, reduction(e, how, spell.either(e, whole, c), e.lanes()))
			if e.size < 8 {
				trials = append(trials, reduction(e, how, spell.either(e, blocks, c+"_datablock"), 32/e.size))
				spell.calls++
			}
		}
	}
	runTrials(t, append(trials, reduction(f16, "SUM", "PairReduceElem", 2), reduction(f32, "SUM", "asc_pair_reduce_sum", 2)))
}

func interleavings(t element, spell *speller) []trial {
	source := func(in *input, which, i int) uint64 { return t.at([][]byte{in.a, in.b}[which], i) }
	const kept = "(a, b, a, b); keep(out, a); keep(out, b, V::REG_NUM);"
	defer func() { spell.calls++ }()
	return []trial{
		{t: t, code: spell.either(t, "Interleave", "asc_intlv") + kept, want: func(in *input, out *output) {
			for i := range 2 * t.lanes() {
				out.set(t, 0, i, source(in, i%2, i/2))
			}
		}},
		{t: t, code: spell.either(t, "DeInterleave", "asc_deintlv") + kept, want: func(in *input, out *output) {
			for i := range 2 * t.lanes() {
				out.set(t, 0, i%2*t.lanes()+i/2, source(in, i/t.lanes(), i%t.lanes()))
			}
		}},
	}
}

func packings(narrow, wide element, spell *speller) (trials []trial) {
	for half, part := range []string{"LOWEST", "HIGHEST"}[:narrow.lanes()/wide.lanes()] {
		pack := spell.either(wide, "Pack<"+narrow.name+", T, HighLowPart::"+part+">", "asc_pack_to_"+[]string{"low", "high"}[half])
		unpack := spell.either(wide, "UnPack<"+wide.name+", T, HighLowPart::"+part+">", "asc_unpack_"+[]string{"lower", "upper"}[half])
		spell.calls++
		trials = append(trials,
			trial{t: wide, code: narrow.register() + " result; " + pack + "(result, a); keep(out, result);", want: func(in *input, out *output) {
				out.fill(narrow, 0, func(i int) uint64 { return unless(i/wide.lanes() != half, wide.at(in.a, i%wide.lanes())) })
			}},
			trial{t: narrow, code: wide.register() + " result; " + unpack + "(result, a); keep(out, result);", want: func(in *input, out *output) {
				out.fill(wide, 0, func(i int) uint64 { return uint64(narrow.whole(narrow.at(in.a, half*wide.lanes()+i))) })
			}})
	}
	return trials
}

func (in *input) enabled(t element, m mask, from []byte) (codes []uint64) {
	for i := range t.lanes() {
		if m.enables(t, i) {
			codes = append(codes, t.at(from, i))
		}
	}
	return codes
}

func countings(t element, spell *speller) []trial {
	appended := spell.either(t,
		`UnalignRegForStore held; Reg::ClearSpr<SpecialPurposeReg::AR>();
		Squeeze<T, Reg::GatherMaskMode::STORE_REG>(d, a, m); StoreUnAlign(po + 1, d, held);
		Squeeze<T, Reg::GatherMaskMode::STORE_REG>(d, b, k); DataCopyUnAlign<T, PostLiteral::POST_MODE_UPDATE>(po + 1, d, held); StoreUnAlignPost(po + 1, held);`,
		`vector_store_unalign held; asc_clear_ar_spr();
		asc_squeeze_with_status(d, a, m); asc_storeunalign_postupdate(po + 1, held, d);
		asc_squeeze_v2(d, b, k); asc_storeunalign_postupdate(po + 1, held, d); asc_storeunalign_post(po + 1, held);`)
	return []trial{
		{t: t, code: appended, want: func(in *input, out *output) {
			for i, code := range append(in.enabled(t, in.m, in.a), in.enabled(t, in.k, in.b)...) {
				out.set(t, 0, 1+i, code)
			}
		}},
		trial{t: t, code: spell.either(t, "Squeeze(a, a, m); Unsqueeze(d, m);", "asc_squeeze(a, a, m); asc_unsqueeze(d, m);") + " keep(out, a); keep(out, d, 1);",
			want: func(in *input, out *output) {
				kept, rank := append(in.enabled(t, in.m, in.a), make([]uint64, t.lanes())...), uint64(0)
				for i := range t.lanes() {
					out.set(t, 0, i, kept[i])
					out.set(t, 1, i, rank)
					rank += unless(!in.m.enables(t, i), 1)
				}
			}}.usesOnlyEnabled(),
		{t: t, code: spell.either(t, "Gather", "asc_gather") + "(a, a, b); keep(out, a);", want: func(in *input, out *output) {
			out.fill(t, 0, func(i int) uint64 { return t.at(in.a, int(t.at(in.b, i))%t.lanes()) })
		}},
	}
}

func histogram(call string, bin int, accumulates bool) trial {
	return trial{t: u8, code: "auto bins = loaded<RegTensor<uint16_t>>(in + 1024); " + call + "(bins, a, m); keep(out, bins);", want: func(in *input, out *output) {
		values := in.enabled(u8, in.m, in.a)
		out.fill(u16, 0, func(i int) uint64 {
			count := u16.at(in.d, i)
			for _, value := range values {
				if own := uint64(128*bin + i); value == own || accumulates && value < own {
					count++
				}
			}
			return count
		})
	}}.usesOnlyEnabled()
}

func TestRearranging(t *testing.T) {
	var trials []trial
	var spell speller
	for _, e := range of(u8, f16, i32, i64x2, c32.inTwo()) {
		trials = append(trials, interleavings(e, &spell)...)
	}
	for _, pair := range [][2]element{{u8, u16}, {i8, i16}, {u16, u32}, {i16, i32}, {u32, u64}, {i32, i64}, {u32, u64x2}, {i32, i64x2}} {
		trials = append(trials, packings(pair[0], pair[1], &spell)...)
	}
	for _, e := range of(u8, u16, u32) {
		trials = append(trials, countings(e, &spell)...)
	}
	for bin := range 2 {
		for i, name := range []string{"frequency", "cumulative"} {
			cpp := fmt.Sprintf("Histograms<uint8_t, uint16_t, HistogramsBinType::BIN%d, HistogramsType::%s>", bin, []string{"FREQUENCY", "ACCUMULATE"}[i])
			trials = append(trials, histogram(cpp, bin, i == 1), histogram(fmt.Sprintf("asc_%s_histogram_bin%d", name, bin), bin, i == 1))
		}
	}
	// Programs reach the halves of 64-bit elements, and other types' bits, by casting references.
	trials = append(trials, trial{t: u64x2, code: "keep(out, (RegTensor<uint32_t>&)a.reg[0]); keep(out, (RegTensor<half>&)a.reg[1], 1);", want: func(in *input, out *output) {
		for half := range 2 {
			out.fill(u32, half, func(i int) uint64 { return u32.at(in.a, 2*i+half) })
		}
	}})
	runTrials(t, trials)
}
