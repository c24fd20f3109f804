package hostabi

import (
	"encoding/binary"
	"math"
	"strings"
	"testing"
)

func encode(values ...any) []byte {
	var encoded []byte
	for _, value := range values {
		var a PrintArgument
		switch v := value.(type) {
		case int32:
			a = PrintArgument{PrintSigned, 4, uint64(v)}
		case int:
			a = PrintArgument{PrintSigned, 8, uint64(v)}
		case uint32:
			a = PrintArgument{PrintUnsigned, 4, uint64(v)}
		case uint64:
			a = PrintArgument{PrintUnsigned, 8, v}
		case float64:
			a = PrintArgument{PrintFloat, 4, math.Float64bits(v)}
		case uintptr:
			a = PrintArgument{PrintPointer, 4, uint64(v)}
		}
		encoded, _ = binary.Append(encoded, binary.LittleEndian, a)
	}
	return encoded
}

func anyString(uint64) string { return "text" }

// The expected texts are those of glibc's printf.
func TestPrinterFormatsAsC(t *testing.T) {
	for _, test := range []struct {
		format    string
		arguments []byte
		want      string
		warning   string
	}{
		{"%d %i %u %x 100%%", encode(int32(-12), uint32(1<<32-1), int32(-1), uint32(48879)), "-12 -1 4294967295 beef 100%", ""},
		{"%ld %lld %lu %llx", encode(-1<<40, math.MinInt64, uint64(1<<64-1), -1), "-1099511627776 -9223372036854775808 18446744073709551615 ffffffffffffffff", ""},
		{"%f %F %f %f", encode(9.25, math.Inf(1), math.NaN(), math.Copysign(0, -1)), "9.250000 INF nan -0.000000", ""},
		{"%s %p", encode(uintptr(1), uintptr(0x80001000)), "text 0x80001000", ""},
		{"%5d|%-5d|%05d|%+d|% d|%.3d|%.0d|", encode(1, 2, -3, 4, 5, 6, 0), "    1|2    |-0003|+4| 5|006||", `"%5d"`},
		{"%#x %#o %X %hhd %hu %c", encode(255, 8, 255, int32(200), int32(-1), int32('A')), "0xff 010 FF -56 65535 A", `"%#x"`},
		{"%.2f %08.3f %e %G %g %g %g %.0f %05f", encode(1.005, -2.5, 1234.5, 1e-10, 100000.0, 1e6, 0.0001, 2.5, math.Inf(1)),
			"1.00 -002.500 1.234500e+03 1E-10 100000 1e+06 0.0001 2   inf", `"%.2f"`},
		{"%*d|%*d|%.*s|%6s|%a", encode(3, 1, -3, 2, 2, uintptr(1), uintptr(1), 3.0), "  1|2  |te|  text|0x1.8p+1", `"%*d"`},
		{"%d and %d", encode(1), "1 and %d", "no argument"},
		{"%f", encode(3), "3.000000", "another type"},
		{"%5000d", encode(1), strings.Repeat(" ", maxField-1) + "1", "cut to 4096"},
		{"%y 5%", nil, "%y 5%", "no format"},
	} {
		p := Printer{Arguments: test.arguments, String: anyString}
		if got := string(p.Append(nil, test.format)); got != test.want {
			t.Errorf("%q gives %q, want %q", test.format, got, test.want)
		}
		if !strings.Contains(p.Warning, test.warning) || test.warning == "" && p.Warning != "" {
			t.Errorf("%q warns %q, want %q", test.format, p.Warning, test.warning)
		}
	}
}

func FuzzPrinter(f *testing.F) {
	f.Add("%-+#099999999999999999999.*llf %s%", encode(1<<30, 1e300, uintptr(0)))
	f.Fuzz(func(t *testing.T, format string, arguments []byte) {
		p := Printer{Arguments: arguments, String: anyString}
		if got := p.Append(nil, format); len(got) > len(format)*maxField {
			t.Errorf("%q gives %d bytes", format, len(got))
		}
	})
}
