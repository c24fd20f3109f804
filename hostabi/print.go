package hostabi

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/simtbox/simtbox/internal/say"
)

// PrintKind is the C++ type of an argument of the print import.
type PrintKind uint32

// The kinds of argument. A float of any size travels as a double.
const (
	PrintSigned PrintKind = iota
	PrintUnsigned
	PrintFloat
	PrintPointer
)

// PrintArgumentSize is the number of bytes of an encoded PrintArgument.
const PrintArgumentSize = 16

// maxField bounds a width or a precision, so that one call prints little.
const maxField = 4096

// PrintArgument is one value given to printf. It carries its own type, so a
// format means the same whatever the size of long is.
type PrintArgument struct {
	Kind PrintKind
	Size uint32
	Bits uint64
}

// Printer formats one call of the print import as C's printf does.
type Printer struct {
	// Arguments are the encoded arguments that are not yet used.
	Arguments []byte
	// String reads the C string at a device address.
	String func(address uint64) string
	// Warning is set to the first thing that the device leaves unspecified.
	Warning string
	// ChineseWarning is the same in Chinese.
	ChineseWarning string
}

// conversion is one %-specification.
type conversion struct {
	flags, length    string
	width, precision int // negative if not given
	verb             byte
}

// Append appends the formatted text to out.
func (p *Printer) Append(out []byte, format string) []byte {
	for {
		start := strings.IndexByte(format, '%')
		if start < 0 {
			return append(out, format...)
		}
		out = append(out, format[:start]...)
		c, rest := p.parse(format[start+1:])
		out = p.convert(out, c, format[start:len(format)-len(rest)])
		format = rest
	}
}

func (p *Printer) parse(text string) (conversion, string) {
	c := conversion{precision: -1}
	c.flags, text = span(text, "-+ #0")
	var negative bool
	c.width, negative, text = p.number(text)
	if negative {
		c.flags += "-"
	}
	if rest, ok := strings.CutPrefix(text, "."); ok {
		c.precision, negative, text = p.number(rest)
		c.precision = max(c.precision, 0)
		if negative {
			c.precision = -1
		}
	}
	c.length, text = span(text, "hlLzjt")
	if text != "" {
		c.verb, text = text[0], text[1:]
	}
	return c, text
}

func span(text, letters string) (head, rest string) {
	rest = strings.TrimLeft(text, letters)
	return text[:len(text)-len(rest)], rest
}

// number reads the magnitude of a width or a precision, or -1 if there is none.
func (p *Printer) number(text string) (n int, negative bool, rest string) {
	if rest, ok := strings.CutPrefix(text, "*"); ok {
		argument, _ := p.next()
		n := int64(int32(argument.Bits))
		return p.boundField(int(max(n, -n))), n < 0, rest
	}
	digits, rest := span(text, "0123456789")
	if digits == "" {
		return -1, false, rest
	}
	n, _ = strconv.Atoi(digits) // too many digits give the largest int
	return p.boundField(n), false, rest
}

func (p *Printer) boundField(n int) int {
	if n > maxField {
		p.warn("printf's width or precision is cut to %s", strconv.Itoa(maxField))
	}
	return min(n, maxField)
}

func (p *Printer) next() (PrintArgument, bool) {
	if len(p.Arguments) < PrintArgumentSize {
		return PrintArgument{}, false
	}
	le, encoded := binary.LittleEndian, p.Arguments
	p.Arguments = encoded[PrintArgumentSize:]
	return PrintArgument{PrintKind(le.Uint32(encoded)), le.Uint32(encoded[4:]), le.Uint64(encoded[8:])}, true
}

func (p *Printer) warn(format say.Phrase, written string) {
	if p.Warning == "" {
		text := say.F(format, written)
		p.Warning, p.ChineseWarning = text.Message, text.Chinese
	}
}

func (p *Printer) convert(out []byte, c conversion, written string) []byte {
	if c.verb == '%' {
		return append(out, '%')
	}
	if !strings.ContainsRune("diuxXocspfFeEgGaA", rune(c.verb)) {
		p.warn("printf has no format %q", written)
		return append(out, written...)
	}
	argument, ok := p.next()
	switch {
	case !ok:
		p.warn("printf has no argument for %q", written)
		return append(out, written...)
	case c.wantsFloat() != (argument.Kind == PrintFloat):
		p.warn("printf's argument for %q has another type", written)
	case !c.specified():
		p.warn("the device does not specify printf's %q, only %%d %%i %%u %%x (also with l or ll), %%f, %%s and %%p", written)
	}
	return c.pad(out, p.field(c, argument))
}

func (c conversion) wantsFloat() bool { return strings.ContainsRune("fFeEgGaA", rune(c.verb)) }

func (c conversion) specified() bool {
	return c.flags == "" && c.width < 0 && c.precision < 0 && strings.Trim(c.length, "l") == "" &&
		strings.ContainsRune("diuxfFsp", rune(c.verb))
}

func (c conversion) has(flag rune) bool { return strings.ContainsRune(c.flags, flag) }

// field is a converted value. If zeros may pad it, they go after the prefix.
type field struct {
	prefix, body string
	zeros        bool
}

func (p *Printer) field(c conversion, argument PrintArgument) field {
	switch {
	case c.wantsFloat():
		return c.float(argument.float())
	case c.verb == 'c':
		return field{body: string([]byte{byte(argument.Bits)})}
	case c.verb == 's':
		text := p.String(argument.Bits)
		if c.precision >= 0 {
			text = text[:min(len(text), c.precision)]
		}
		return field{body: text}
	case c.verb == 'p':
		return field{"0x", strconv.FormatUint(argument.Bits, 16), true}
	}
	return c.integer(argument)
}

func (c conversion) pad(out []byte, f field) []byte {
	missing := max(c.width-len(f.prefix)-len(f.body), 0)
	switch {
	case c.has('-'):
		f.body += strings.Repeat(" ", missing)
	case c.has('0') && f.zeros:
		f.prefix += strings.Repeat("0", missing)
	default:
		f.prefix = strings.Repeat(" ", missing) + f.prefix
	}
	return append(append(out, f.prefix...), f.body...)
}

func (c conversion) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case c.has('+'):
		return "+"
	case c.has(' '):
		return " "
	}
	return ""
}

func (a PrintArgument) float() float64 {
	switch a.Kind {
	case PrintFloat:
		return math.Float64frombits(a.Bits)
	case PrintSigned:
		return float64(int64(a.Bits))
	}
	return float64(a.Bits)
}

// unusedBits is how many of the argument's 64 bits the conversion ignores.
func (c conversion) unusedBits(argument PrintArgument) int {
	switch {
	case c.length == "hh":
		return 56
	case c.length == "h":
		return 48
	case c.length == "" && argument.Size <= 4:
		return 32
	}
	return 0
}

func (c conversion) integer(argument PrintArgument) field {
	unused := c.unusedBits(argument)
	magnitude := argument.Bits << unused >> unused
	f, base := field{zeros: c.precision < 0}, 10
	switch c.verb {
	case 'd', 'i':
		value := int64(argument.Bits<<unused) >> unused
		f.prefix, magnitude = c.sign(value < 0), uint64(max(value, -value))
	case 'o':
		base = 8
	case 'x', 'X':
		base = 16
		if c.has('#') && magnitude != 0 {
			f.prefix = "0" + string(c.verb)
		}
	}
	if magnitude != 0 || c.precision != 0 {
		f.body = strconv.FormatUint(magnitude, base)
	}
	f.body = strings.Repeat("0", max(c.precision-len(f.body), 0)) + f.body
	if c.verb == 'o' && c.has('#') && !strings.HasPrefix(f.body, "0") {
		f.prefix = "0"
	} else if c.verb == 'X' {
		f.body = strings.ToUpper(f.body)
	}
	return f
}

func (c conversion) float(value float64) field {
	f := field{prefix: c.sign(math.Signbit(value))}
	switch {
	case math.IsNaN(value):
		f.body = "nan"
	case math.IsInf(value, 0):
		f.body = "inf"
	default:
		f.body, f.zeros = c.digits(math.Abs(value)), true
	}
	if c.verb < 'a' {
		f.body = strings.ToUpper(f.body)
	}
	return f
}

func (c conversion) digits(value float64) string {
	const lowerCase = 0x20
	verb, precision, alternate := c.verb|lowerCase, c.precision, ""
	if verb == 'a' {
		// Go writes two digits of exponent where C writes one.
		return strings.NewReplacer("p+0", "p+", "p-0", "p-").Replace(strconv.FormatFloat(value, 'x', precision, 64))
	}
	if precision < 0 {
		precision = 6
	}
	if c.has('#') {
		alternate = "#"
	}
	return fmt.Sprintf("%"+alternate+".*"+string(verb), precision, value)
}
