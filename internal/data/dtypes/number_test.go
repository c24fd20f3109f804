package dtypes

import (
	"math"
	"testing"

	"github.com/simtbox/simtbox/internal/data/bfloat16"
)

func TestNarrowFloatsRoundOnce(t *testing.T) {
	for _, c := range []struct {
		dtype DType
		text  string
		bits  uint64
	}{
		{Float16, "1.00048828125", 0x3c00},      // a tie goes to even
		{Float16, "1.000488281250001", 0x3c01},  // float32 would make it a tie
		{Bfloat16, "1.00390625", 0x3f80},        // a tie
		{Bfloat16, "1.003906250000001", 0x3f81}, // just above it
		{Float16, "65504", 0x7bff},
		{Float16, "6e-8", 0x0001},
	} {
		if bits, err := c.dtype.parseFloat(c.text); err != nil || bits != c.bits {
			t.Errorf("%s as %s: got %#x (%v), want %#x", c.text, c.dtype, bits, err, c.bits)
		}
	}
}

func TestEveryNarrowFloatSurvivesText(t *testing.T) {
	for _, dtype := range []DType{Float16, Bfloat16} {
		for bits := range uint64(1 << 16) {
			back, err := dtype.parseFloat(dtype.Format(bits))
			bothNaN := math.IsNaN(dtype.FloatValue(bits)) && math.IsNaN(dtype.FloatValue(back))
			if err != nil || back != bits && !bothNaN {
				t.Fatalf("%s %#x came back as %#x (%v)", dtype, bits, back, err)
			}
		}
	}
}

func TestBfloatNaNStaysNaN(t *testing.T) {
	if bits := bfloat16.FromFloat32(math.Float32frombits(0x7f800001)); !math.IsNaN(Bfloat16.FloatValue(uint64(bits))) {
		t.Errorf("a NaN whose payload is cut off became %#x", bits)
	}
}

func FuzzNumber(f *testing.F) {
	for i, text := range []string{"true", "-128", "0x7fff", "4.2e1", "18446744073709551615", "-nan", "1e-7", "0x1p-3"} {
		f.Add(uint8(2*i), text)
	}
	f.Fuzz(func(t *testing.T, which uint8, text string) {
		dtype := All()[int(which)%len(table)]
		data, err := dtype.AppendNumber(nil, text)
		if err != nil {
			return
		}
		written := dtype.Format(Bits(data))
		if again, err := dtype.AppendNumber(nil, written); err != nil || dtype.Format(Bits(again)) != written {
			t.Errorf("%q as %s is written as %s, which does not read back (%v)", text, dtype, written, err)
		}
	})
}
