package values

import (
	"math"
	"strconv"
	"testing"

	"github.com/x448/float16"

	"github.com/simtbox/simtbox/hostabi"
)

func TestFormat(t *testing.T) {
	for _, c := range []struct {
		dtype string
		bits  uint64
		want  string
	}{
		{"int8", 0x1ff, "-1"}, {"uint16", 0xfffff, "65535"}, {"int64", 1 << 63, "-9223372036854775808"},
		{"bool", 0x100, "false"}, {"pointer", 0x80000100, "0x80000100"},
		{"pointer", 0x1280000100, "0x1280000100"}, {"pointer32", 0x1280000100, "0x80000100"},
		{"float32", uint64(math.Float32bits(0.1)), "0.1"}, {"float32", uint64(math.Float32bits(16777216)), "16777216"},
		{"float32", 0x80000000, "-0"}, {"float32", 0x7fc00000, "NaN"}, {"float64", math.Float64bits(1e-30), "1e-30"},
		{"float16", 0x2e66, "0.1"}, {"float16", 0x7bff, "65504"}, {"bfloat16", 0x3dcd, "0.1"},
	} {
		scalar, ok := ParseDType(c.dtype)
		if got := scalar.Format(c.bits); !ok || got != c.want {
			t.Errorf("%s %#x is %s, want %s", c.dtype, c.bits, got, c.want)
		}
	}
}

func TestEveryHalfReadsBack(t *testing.T) {
	for bits := range uint16(0x7c01) {
		text := Scalar{hostabi.KindFloat, 2}.Format(uint64(bits))
		if value, err := strconv.ParseFloat(text, 32); err != nil || float16.Fromfloat32(float32(value)).Bits() != bits {
			t.Fatalf("%#x is printed as %s", bits, text)
		}
	}
}

func TestMembersAreFlatAndBounded(t *testing.T) {
	d := &hostabi.Description{Types: []hostabi.Type{
		{Kind: hostabi.KindFloat, Size: 4},
		{Kind: hostabi.KindArray, Size: 8, Element: 1, Count: 2},
		{Kind: hostabi.KindStruct, Size: 12, Fields: []hostabi.Field{{Name: "w", Type: 1}, {Name: "at", Type: 2, Offset: 4}}},
		{Kind: hostabi.KindArray, Size: 12 << 20, Element: 3, Count: 1 << 20},
	}}
	members := Members(d, d.Type(4))
	if m := members[5]; len(members) != maxMembers || m.Path != "[1].at[1]" || m.Offset != 20 {
		t.Errorf("%d members, and the sixth is %+v", len(members), m)
	}
}
