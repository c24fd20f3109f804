package vectors_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/simtbox/simtbox"
)

func TestMisuseIsAFindingAtItsLine(t *testing.T) {
	t.Parallel()
	cases := []struct{ code, kind, words string }{
		{"Add(D(float)[1], A(float), B(float), 8)", "misaligned", "32 bytes"},
		{"Add(D(float), A(float), B(float)[4], 64, 1, {})", "misaligned", "32 bytes"},
		{"Duplicate(D(half)[8], half(1), 8)", "misaligned", "32 bytes"},
		{"Gather(D(float), A(float), C(uint32_t)[1], 0, 8)", "misaligned", "32 bytes"},
		{"Duplicate(C(uint32_t), 4u, 8); Gatherb(D(float), A(float), C(uint32_t), 1, {})", "misaligned", "Gatherb"},
		{"ReduceSum(D(float), A(float)[1], C(float), 8)", "misaligned", "32 bytes"},
		{"WholeReduceMax(D(float)[1], A(float), 64, 1, 1, 1, 8)", "misaligned", "destination"},
		{"GetCmpMask(D(float)[1])", "misaligned", "16 bytes"},
		{"Add(D(float), A(float), B(float), -1)", "out-of-bounds", "negative"},
		{"Duplicate(D(float)[8], 1.0f, 63488)", "out-of-bounds", "fills bytes beyond"},
		{"Abs(A(float)[8], A(float), 64)", "api-misuse", "overlaps a source in part"},
		{"Interleave(D(float), C(float), A(float), B(float), 7)", "api-misuse", "even"},
		{"DeInterleave(A(float), C(float), A(float), 64)", "api-misuse", "overlap"},
		{"Sort32(A(float), A(float), B(uint32_t), 1)", "api-misuse", "overlap"},
		{"MrgSort(D(float), MrgSortSrcList<float>(), MrgSort4Info())", "api-misuse", "validBit"},
		{"TopK<float>(D(float), C(int32_t), A(float), {}, {}, 40, {}, {1, 32, 32})", "api-misuse", "k <= n"},
		{"Cast(D(half), A(int32_t), RoundMode::CAST_NONE, 8)", "api-misuse", "SetDeqScale"},
		{"Cast(D(int4b_t), A(half), RoundMode::CAST_RINT, 7)", "api-misuse", "even"},
		{"Select(D(float), C(uint8_t), A(float), B(float), SELMODE::VSEL_TENSOR_SCALAR_MODE, 8)", "api-misuse", "scalar"},
		{"SetMaskCount(); Abs<float, false>(D(float), A(float), MASK_PLACEHOLDER, 1, {})", "api-misuse", "counter mode"},
		{"uint64_t kept; GatherMask(D(float), A(float), 0, false, 0, {}, kept)", "api-misuse", "1 to 7"},
		{"ShiftRight(D(int32_t), A(int32_t), 1, 64, 1, {}, true)", "api-misuse", "roundEn"},
		{"SetDeqScale(C(uint64_t), VdeqInfo())", "unsupported", "CastDequant"},
		{"SetCtrlSpr<53, 53>(1)", "unsupported", "bit 53"},
		{"float value, index; GetReduceMaxMinCount(value, index)", "unsupported", "950"},
	}
	var groups [][]string
	for _, c := range cases {
		groups = append(groups, []string{c.code})
	}
	module, lines := build(t, groups)
	for i, c := range cases {
		for _, options := range modes {
			found := launch(t, module, i, make([]byte, 4*areaSize), options).Findings
			if len(found) != 1 || string(found[0].Kind) != c.kind || !strings.Contains(found[0].Message, c.words) || !strings.Contains(lines[found[0].Line], c.code) {
				t.Errorf("%s, in mode %q: want %s with %q at its line, got %+v", c.code, options.Mode, c.kind, c.words, found)
			}
		}
	}
}

func TestRefusalsNameTheirCause(t *testing.T) {
	t.Parallel()
	refusals := map[string]string{
		"Add(D(int8_t), A(int8_t), B(int8_t), 64, 1, {})":   "only the form that takes a count",
		"Adds(D(float), 1.0f, 2.0f, 8)":                     "must be a tensor",
		"Adds(D(float), A(half), 2.0f, 8)":                  "one element type",
		"Exp(D(int32_t), A(int32_t), 8)":                    "floating-point",
		"CastDequant(D(int8_t), A(int16_t), 8)":             "only from int32_t to half",
		"Transpose(D(int4b_t), A(int4b_t), C(uint8_t), {})": "transpose 4-bit",
		"Duplicate(D(int4b_t), A(int4b_t), 8)":              "only from a scalar",
		"PhiloxRandom<8>(D(float), {}, {}, 8)":              "7 or 10",
	}
	text := preamble + "KERNEL(k) default:\n"
	for code := range refusals {
		text += code + ";\n"
	}
	_, err := simtbox.Build(t.Context(), simtbox.Source{Files: map[string]string{"refused.asc": text + "END\n"}})
	if _, ok := errors.AsType[*simtbox.CompileError](err); !ok {
		t.Fatal("want a compile error, got", err)
	}
	for code, words := range refusals {
		if !strings.Contains(err.Error(), words) {
			t.Errorf("%s: no error says %q in\n%v", code, words, err)
		}
	}
}
