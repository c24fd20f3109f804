package registers

import (
	"fmt"
	"strings"
	"testing"
)

// masks is a trial of statements that each leave a mask in `made`.
type masks struct {
	code string
	bits []func(in *input, bit int) bool
}

func (ms *masks) add(statement string, bit func(in *input, bit int) bool) {
	ms.code += fmt.Sprintf("%s; keep(out, made, %d); ", statement, len(ms.bits))
	ms.bits = append(ms.bits, bit)
}

func (ms *masks) trial(t element) trial {
	return trial{t: t, code: "MaskReg made, other; " + ms.code, want: func(in *input, out *output) {
		for place, isSet := range ms.bits {
			copy(out.bytes[32*place:], maskWhere(256, func(bit int) bool { return isSet(in, bit) }))
		}
	}}
}

func patterns(t element, inC bool) trial {
	var ms masks
	elements := func(enabled func(in *input, i int) bool) func(*input, int) bool {
		return func(in *input, bit int) bool { return bit%t.stride() == 0 && enabled(in, bit/t.stride()) }
	}
	for _, name := range strings.Fields("ALL ALLF VL1 VL2 VL3 VL4 VL8 VL16 VL32 VL64 VL128 H Q M3 M4") {
		length, period := map[string]int{"ALL": 256, "H": t.lanes() / 2, "Q": t.lanes() / 4, "M3": 256, "M4": 256}[name], 1
		_, _ = fmt.Sscanf(name, "VL%d", &length)
		_, _ = fmt.Sscanf(name, "M%d", &period)
		call := "CreateMask<T, MaskPattern::" + name + ", " + t.trait() + ">()"
		if inC {
			call = fmt.Sprintf("asc_create_mask_b%d(PAT_%s)", 8*t.size, name)
		}
		ms.add("made = "+call, elements(func(_ *input, i int) bool { return i < length && i%period == 0 }))
	}
	update := "made = UpdateMask<T, " + t.trait() + ">(left)"
	if inC {
		update = fmt.Sprintf("made = asc_update_mask_b%d(left)", 8*t.size)
	}
	ms.code += fmt.Sprintf("uint32_t left = %d + n; ", t.lanes())
	for step := range 3 {
		ms.add(update, elements(func(in *input, i int) bool { return (step-1)*t.lanes()+i < in.n }))
	}
	return ms.trial(t)
}

// logic takes the names of And, Or, Xor, Not, Move, Select, and the low and the high Pack and UnPack.
func logic(names string) trial {
	var ms masks
	name := strings.Fields(names)
	ms.add(name[0]+"(made, k, j, m)", func(in *input, i int) bool { return in.m.bit(i) && in.k.bit(i) && in.j.bit(i) })
	ms.add(name[1]+"(made, k, j, m)", func(in *input, i int) bool { return in.m.bit(i) && (in.k.bit(i) || in.j.bit(i)) })
	ms.add(name[2]+"(made, k, j, m)", func(in *input, i int) bool { return in.m.bit(i) && in.k.bit(i) != in.j.bit(i) })
	ms.add(name[3]+"(made, k, m)", func(in *input, i int) bool { return in.m.bit(i) && !in.k.bit(i) })
	ms.add(name[4]+"(made, k, m)", func(in *input, i int) bool { return in.m.bit(i) && in.k.bit(i) })
	ms.add(name[4]+"(made, j)", func(in *input, i int) bool { return in.j.bit(i) })
	ms.add(name[5]+"(made, k, j, m)", func(in *input, i int) bool { return in.m.bit(i) && in.k.bit(i) || !in.m.bit(i) && in.j.bit(i) })
	for half := range 2 {
		ms.add(name[6+half]+"(made, k)", func(in *input, i int) bool { return i/128 == half && in.k.bit(i%128*2) })
		ms.add(name[8+half]+"(made, k)", func(in *input, i int) bool { return i%2 == 0 && in.k.bit(128*half+i/2) })
	}
	return ms.trial(u8)
}

func maskInterleavings(t element, interleave, deinterleave string) trial {
	var ms masks
	group := func(in *input, which, index, bit int) bool {
		return []mask{in.k, in.j}[which].bit(index*t.size + bit%t.size)
	}
	for half, results := range []string{"(made, other, k, j)", "(other, made, k, j)"} {
		ms.add(interleave+results, func(in *input, bit int) bool { return group(in, bit/t.size%2, (half*t.lanes()+bit/t.size)/2, bit) })
		ms.add(deinterleave+results, func(in *input, bit int) bool { return group(in, bit/128, bit%128/t.size*2+half, bit) })
	}
	return ms.trial(t)
}

func masksFromBits(t element) trial {
	var ms masks
	for i, call := range []string{"MaskGenWithRegTensor<T, 0>(made, a)", "MaskGenWithRegTensor<T, 8 * sizeof(T) - 1>(made, a)", "asc_copy(made, a, 9)"} {
		part := []int{0, 8*t.size - 1, 9}[i]
		ms.add(call, func(in *input, bit int) bool { return mask(in.a).bit(part*t.lanes() + bit/t.size) })
	}
	return ms.trial(t)
}

func maskLoads() trial {
	var ms masks
	from := func(offset, repeat, step int) func(*input, int) bool {
		return func(in *input, bit int) bool { return mask(in.a[offset:]).bit(bit / repeat * step) }
	}
	ms.add("LoadAlign<T, MaskDist::DIST_US>(made, pa + 4)", from(16, 2, 1))
	ms.add("DataCopy<T, MaskDist::DIST_DS>(made, pa, CreateAddrReg<T>(2, 8))", from(64, 1, 2))
	ms.add("asc_loadalign(made, pa, 96)", from(96, 1, 1))
	ms.add("LoadAlign<T, PostLiteral::POST_MODE_UPDATE>(made, pa, 32)", from(0, 1, 1))
	ms.add("asc_loadalign_upsample_postupdate(made, pa, 64)", from(32, 2, 1))
	ms.add("asc_loadalign_downsample(made, pa)", from(96, 1, 2))
	return ms.trial(u32)
}

// maskStores has code that writes every step-th bit of k at each offset.
func maskStores(t element, code string, offsetsAndSteps ...int) trial {
	return trial{t: t, code: code, want: func(in *input, out *output) {
		for i := 0; i < len(offsetsAndSteps); i += 2 {
			step := offsetsAndSteps[i+1]
			copy(out.bytes[offsetsAndSteps[i]:], maskWhere(256/step, func(bit int) bool { return in.k.bit(bit * step) }))
		}
	}}
}

// replacedMasks stores under masks that were full, and then were made anew in each way that changes one in place.
func replacedMasks() trial {
	var code strings.Builder
	for place, change := range []string{"LoadAlign(made, in + 1536)", "Pack(made, m)", "UnPack(made, m)", "Interleave<uint8_t>(made, k, m, m)"} {
		fmt.Fprintf(&code, "{ uint32_t left = 256; MaskReg made = UpdateMask<T>(left); %s; StoreAlign(po + 256 * %d, a, made); } ", change, place)
	}
	return trial{t: u8, code: code.String(), want: func(in *input, out *output) {
		for i := range 256 {
			for place, enabled := range []bool{in.m.bit(i), i < 128 && in.m.bit(2*i), i%2 == 0 && in.m.bit(i/2), in.m.bit(i / 2)} {
				if enabled {
					out.set(u8, place, i, u8.at(in.a, i))
				}
			}
		}
	}}
}

// A full mask for wide elements enables only some narrow ones.
func maskOfWiderElements() trial {
	return trial{t: u16, code: "uint32_t left = n; StoreAlign(po, a, UpdateMask<float>(left));", want: func(in *input, out *output) {
		for i := range min(in.n, 64) {
			out.set(u16, 0, 2*i, u16.at(in.a, 2*i))
		}
	}}
}

func TestMasks(t *testing.T) {
	runTrials(t, []trial{
		replacedMasks(), maskOfWiderElements(),
		patterns(u8, false), patterns(f16, false), patterns(f32, false), patterns(i64, false), patterns(i64x2, false), patterns(c32.inTwo(), false),
		patterns(u8, true), patterns(u16, true), patterns(u32, true),
		logic("And Or Xor Not Move Select Pack Pack<HighLowPart::HIGHEST> UnPack UnPack<HighLowPart::HIGHEST>"),
		logic("MaskAnd MaskOr MaskXor MaskNot MaskMov MaskSel MaskPack MaskPack<HighLowPart::HIGHEST> MaskUnPack MaskUnPack<HighLowPart::HIGHEST>"),
		logic("asc_and asc_or asc_xor asc_not asc_copy asc_select asc_pack asc_pack_v2 asc_unpack_lower asc_unpack_upper"),
		maskInterleavings(u8, "Interleave<T>", "asc_deintlv_b8"), maskInterleavings(u16, "asc_intlv_b16", "MaskDeInterleave<T>"),
		maskInterleavings(u32, "MaskInterleave<T>", "DeInterleave<T>"),
		masksFromBits(u16), masksFromBits(u32), maskLoads(),
		maskStores(u32, `StoreAlign<T, MaskDist::DIST_PACK>(po + 4, k); DataCopy(po, k, CreateAddrReg<T>(1, 16));
			StoreAlign<T, PostLiteral::POST_MODE_UPDATE, MaskDist::DIST_PACK>(po, k, 128); asc_storealign_postupdate(po, k, 64); asc_storealign_pack(po, k, 16);`,
			16, 2, 64, 1, 0, 2, 128, 1, 208, 2),
		maskStores(u16, "UnalignReg held; StoreUnAlign(po, k, held); asc_storeunalign_postupdate(po, held, k); StoreUnAlignPost(po, held, 0);", 0, 2, 16, 2),
		maskStores(u32, "UnalignReg held; po += 2; DataCopyUnAlign(po, k, held); StoreUnAlign(po, k, held); DataCopyUnAlignPost(po, held, 0);", 8, 4, 16, 4),
	})
}
