package allclose

import (
	"fmt"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/internal/data/dtypes"
	"github.com/simtbox/simtbox/internal/data/formats"
)

// array reads a type and its numbers, such as "int8 1 2".
func array(t *testing.T, text string) formats.Array {
	fields := strings.Fields(text)
	a := formats.Array{Type: dtypes.DType(fields[0])}
	for _, number := range fields[1:] {
		var err error
		if a.Data, err = a.Type.AppendNumber(a.Data, number); err != nil {
			t.Fatal(err)
		}
	}
	return a
}

func flat(got, wanted formats.Array, tolerance Tolerance) *Expected {
	return &Expected{Name: "z", Shape: []int{got.Len()}, Size: got.Type.Size(), Members: []Member{{Type: got.Type}}, Wanted: wanted, Tolerance: tolerance}
}

func TestCompare(t *testing.T) {
	exact, long := Tolerance{new(0.0), new(0.0)}, strings.Repeat(" 1", 1500)
	for _, test := range []struct {
		got, wanted string
		tolerance   Tolerance
		want        string
	}{
		{"float32", "float64", Tolerance{}, ""},
		{"float32 1.00001 0.0000009 -0.0", "float64 1 0 0", Tolerance{}, ""},
		{"float32 1 1.00002 3 0.00001", "float32 1 1 5 0", Tolerance{}, "3 from z[1], by 2 at z[2]"},
		{"float32 0.1 0.5", "float64 0.1 0.5", exact, "1 from z[0], by 1.49012e-09 at z[0]"},
		{"float32 nan inf -inf", "float16 nan inf -inf", exact, ""},
		{"float32 nan 1 2", "float32 1 nan 3", Tolerance{}, "3 from z[0], by 1 at z[2], 1 NaN"},
		{"float32 nan", "float32 inf", Tolerance{}, "1 from z[0], by NaN at z[0], 1 NaN"},
		{"float32 1 inf inf", "float64 inf -inf 1e300", Tolerance{Rtol: new(10.0)}, "3 from z[0], by Infinity at z[0]"},
		{"float16 0.3333 1.004", "float64 0.33333333 1", Tolerance{}, "1 from z[1], by 0.00390625 at z[1]"},
		{"bfloat16 3.14 104", "float32 3.14159 100", Tolerance{}, "1 from z[1], by 4 at z[1]"},
		// The relative part goes by what was expected.
		{"float32 1 2", "float32 2 1", Tolerance{Rtol: new(0.5)}, "1 from z[1], by 1 at z[1]"},
		{"int32 1000000 -1", "int64 1000001 -1", Tolerance{}, "1 from z[0], by 1 at z[0]"},
		{"int8 5 -128", "uint8 6 128", Tolerance{Atol: new(1.0)}, "1 from z[1], by 256 at z[1]"},
		{"int64 9007199254740993 9223372036854775807", "uint64 9007199254740992 9223372036854775807", Tolerance{}, "1 from z[0], by 1 at z[0]"},
		{"uint64 18446744073709551615 1", "float64 18446744073709551616 inf", Tolerance{}, "2 from z[0], by Infinity at z[1]"},
		{"int32 2 3", "float32 2 3.5", Tolerance{}, "1 from z[1], by 0.5 at z[1]"},
		{"bool 1 0", "int64 1", Tolerance{}, "1 from z[1], by 1 at z[1]"},
		{"int16" + long + " 3", "int16" + long + " 1", Tolerance{}, "1 from z[1500], by 2 at z[1500]"},
	} {
		buffer, got := array(t, test.got), ""
		if d := flat(buffer, array(t, test.wanted), test.tolerance).Compare(buffer.Data); d != nil {
			if got = fmt.Sprintf("%d from %s, by %s at %s", d.Differing, d.First.Name, d.LargestError, d.Largest.Name); d.NaNs > 0 {
				got += fmt.Sprintf(", %d NaN", d.NaNs)
			}
		}
		if got != test.want {
			t.Errorf("%.60s against %.60s: got %q, want %q", test.got, test.wanted, got, test.want)
		}
	}
}
