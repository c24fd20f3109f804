package library_test

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strings"
)

// toInteger rounds and clamps, and gives 0 for NaN.
func toInteger(to cType, integral func(float64) float64) reference {
	lowest, highest := uint64(0), to.mask()
	if to.signed {
		highest >>= 1
		lowest = ^highest
	}
	return func(a []value) value {
		switch x := integral(a[0].x); {
		case math.IsNaN(x):
			return value{}
		case x >= float64(highest):
			return value{bits: highest}
		case x <= float64(int64(lowest)):
			return value{bits: lowest}
		case x < 0:
			return value{bits: uint64(int64(x))}
		default:
			return value{bits: uint64(x)}
		}
	}
}

func convert(to, from cType, mode rounding) reference {
	switch {
	case to.format == nil:
		return toInteger(to, mode.integral)
	case from.format == nil:
		return func(a []value) value {
			x, _ := new(big.Float).SetPrec(uint(to.format.mantissaBits + 1)).SetMode(mode.big).SetInt(a[0].integer()).Float64()
			return value{x: to.format.round(x, mode)}
		}
	case to == from:
		return unary(mode.integral)
	}
	return unary(func(x float64) float64 { return to.format.round(x, mode) })
}

// rearrangements are the conversions that move elements, by their meaning in the table.
var rearrangements = map[string]func(x, y value) (float64, float64){
	".x":                                    func(x, _ value) (float64, float64) { return x.x, x.x },
	".y":                                    func(x, _ value) (float64, float64) { return x.y, x.y },
	"swap the elements":                     func(x, _ value) (float64, float64) { return x.y, x.x },
	"(x.y, y.y)":                            func(x, y value) (float64, float64) { return x.y, y.y },
	"(x.x, y.x)":                            func(x, y value) (float64, float64) { return x.x, y.x },
	"(x, y)":                                func(x, y value) (float64, float64) { return x.x, y.x },
	"nearest-even; x to .x, y to .y":        func(x, y value) (float64, float64) { return x.x, y.x },
	"nearest-even, copied to both elements": func(x, _ value) (float64, float64) { return x.x, x.x },
	"bfloat16 copied to both elements":      func(x, _ value) (float64, float64) { return x.x, x.x },
}

// A _sat conversion gives what the plain one does.
func conversionReference(s signature, meaning string) reference {
	to, from := typeNamed(s.result), typeNamed(s.params[0].typ)
	if meaning == "same bits, other type" {
		return func(a []value) value { return to.decode(a[0].bits) }
	}
	for start, rearrange := range rearrangements {
		if strings.HasPrefix(meaning, start) {
			return func(a []value) (v value) {
				v.x, v.y = rearrange(a[0], a[len(a)-1])
				return v
			}
		}
	}
	name := strings.TrimSuffix(s.name, "_sat")
	mode, named := roundings[name[strings.LastIndex(name, "_")+1:]]
	if !named {
		mode = nearestEven
	}
	if strings.Contains(name, "ll2bfloat16") {
		first := mode
		if !from.signed {
			first = nearestEven
		}
		toFloat := convert(typeNamed("float"), from, first)
		return func(a []value) value { return value{x: to.format.round(toFloat(a).x, mode)} }
	}
	return convert(to, from, mode)
}

var relations = map[string]func(x, y float64) bool{
	"==": func(x, y float64) bool { return x == y }, "!=": func(x, y float64) bool { return x != y },
	"<": func(x, y float64) bool { return x < y }, "<=": func(x, y float64) bool { return x <= y },
	">": func(x, y float64) bool { return x > y }, ">=": func(x, y float64) bool { return x >= y },
}

var comparisonMeaning = regexp.MustCompile(`^([=!<>]+); (true|false) if NaN`)

func comparisonReference(s signature, meaning string) reference {
	parts := comparisonMeaning.FindStringSubmatch(meaning)
	if parts == nil {
		return narrowReference(s)
	}
	relation, unordered := relations[parts[1]], parts[2] == "true"
	each := binary(func(x, y float64) float64 {
		if math.IsNaN(x) || math.IsNaN(y) {
			return truth(unordered).x
		}
		return truth(relation(x, y)).x
	})
	return func(a []value) value {
		v := each(a)
		if v.bits = 0xffff*uint64(v.x) | 0xffff0000*uint64(v.y); s.result == "bool" {
			return truth(v.x == 1 && (v.y == 1 || !a[0].typ.pair))
		}
		return v
	}
}

var arithmetic = map[string]func(x, y float64) float64{
	"+": func(x, y float64) float64 { return x + y }, "-": func(x, y float64) float64 { return x - y },
	"*": func(x, y float64) float64 { return x * y }, "/": divide,
}

var (
	maxOrNaN = binary(func(x, y float64) float64 { return max(x, y) })
	minOrNaN = binary(func(x, y float64) float64 { return min(x, y) })
)

// narrowReferences are by name, without the x2 of pairs unless it changes the meaning.
var narrowReferences = map[string]reference{
	"__hadd": binary(arithmetic["+"]), "__hsub": binary(arithmetic["-"]), "__hmul": binary(arithmetic["*"]), "__hdiv": binary(divide),
	"__hneg": unary(func(x float64) float64 { return -x }), "__habs": unary(math.Abs), "__hfma": perElement(fma),
	"__hmax": exactReferences["fmaxf"], "__hmin": exactReferences["fminf"],
	"__hmaxx2": maxOrNaN, "__hmax_nan": maxOrNaN, "__hminx2": minOrNaN, "__hmin_nan": minOrNaN,
	"__hisnan": exactReferences["isnan"], "__hisinf": exactReferences["isinf"],
	"__isnan": unary(func(x float64) float64 { return truth(math.IsNaN(x)).x }),
	"rcpf":    unary(func(x float64) float64 { return 1 / x }),
	"__hfma_relu": perElement(func(x []float64) float64 {
		if fma(x) < 0 {
			return 0
		}
		return fma(x)
	}),
	"__hcmadd": func(a []value) value {
		x, y, z := a[0], a[1], a[2]
		step := func(terms ...float64) float64 { return x.typ.format.round(fma(terms), nearestEven) }
		return value{x: step(-x.y, y.y, step(x.x, y.x, z.x)), y: step(x.y, y.x, step(x.x, y.y, z.y))}
	},
}

func narrowReference(s signature) reference {
	floatName := strings.TrimPrefix(s.name[1:], "2") + "f"
	for _, want := range []reference{
		narrowReferences[s.name], narrowReferences[strings.Replace(s.name, "x2", "", 1)],
		narrowReferences[floatName], exactReferences[floatName], approximateReferences[floatName],
	} {
		if want != nil {
			return want
		}
	}
	return nil
}

func operatorSubjects() (subjects []subject) {
	add := func(result, left, op, right, body string, want reference) {
		s := defined(fmt.Sprintf("%s f(%s x, %s y)", result, left, right), body, want)
		s.name = left + " " + op + " " + right
		subjects = append(subjects, s)
	}
	for _, name := range []string{"half", "bfloat16_t", "half2", "bfloat16x2_t", "float8_e4m3_t", "float8_e5m2_t"} {
		for _, op := range []string{"+", "-", "*", "/"} {
			add(name, name, op, name, "return x "+op+" y;", binary(arithmetic[op]))
		}
	}
	for _, name := range []string{"half", "bfloat16_t"} {
		f := typeNamed(name).format
		for _, op := range []string{"==", "!=", "<", "<=", ">", ">="} {
			add("bool", name, op, name, "return x "+op+" y;", func(a []value) value { return truth(relations[op](a[0].x, a[1].x)) })
		}
		// An integer takes the narrow type, and the narrow type takes a float's.
		add("float", name, "*", "int", "return x * y;", binary(func(x, y float64) float64 {
			return f.round(x*f.round(y, nearestEven), nearestEven)
		}))
		add("float", name, "*", "float", "return x * y;", binary(arithmetic["*"]))
		add(name, name, "+=", "float", "return x += y;", binary(func(x, y float64) float64 { return float64(float32(x + y)) }))
	}
	return subjects
}

// Casts to integers truncate and clamp, and those to floats round to nearest even.
func castSubjects() (subjects []subject) {
	add := func(to, from string) {
		mode := nearestEven
		if typeNamed(to).format == nil {
			mode = roundings["rz"]
		}
		s := defined(fmt.Sprintf("%s f(%s x)", to, from), "return static_cast<"+to+">(x);", convert(typeNamed(to), typeNamed(from), mode))
		s.name = from + " to " + to
		subjects = append(subjects, s)
	}
	for _, integer := range []string{"signed char", "unsigned char", "short", "unsigned short", "int", "unsigned", "long", "unsigned long"} {
		for _, float := range []string{"float", "half", "bfloat16_t"} {
			add(integer, float)
			add(float, integer)
		}
	}
	floats := []string{"float", "half", "bfloat16_t", "float8_e4m3_t", "float8_e5m2_t"}
	for _, to := range floats {
		for _, from := range floats {
			if to != from {
				add(to, from)
			}
		}
	}
	return append(subjects,
		defined("float from_hifloat8(unsigned char x)", "return __builtin_bit_cast(hifloat8_t, x);", func(a []value) value {
			return value{x: hifloat8Values[a[0].bits]}
		}),
		defined("unsigned char to_hifloat8(float x)", "return __builtin_bit_cast(unsigned char, hifloat8_t(x));", nearestHifloat8))
}

// hifloat8Values spells out every code: a prefix, then the exponent's sign and
// its bits below the leading one, then the mantissa.
var hifloat8Values = func() (values [256]float64) {
	for _, class := range []struct{ prefix, exponentBits, mantissaBits int }{{0b11, 4, 1}, {0b10, 3, 2}, {0b01, 2, 3}, {0b001, 1, 3}, {0b0001, 0, 3}} {
		exponents, mantissas := 1<<class.exponentBits, 1<<class.mantissaBits
		for i := range exponents * mantissas {
			exponent := i/mantissas + exponents/2
			if exponent >= exponents {
				exponent = -(i / mantissas)
			}
			values[class.prefix*exponents*mantissas+i] = math.Ldexp(1+float64(i%mantissas)/float64(mantissas), exponent)
		}
	}
	for m := 1; m < 8; m++ {
		values[m] = math.Ldexp(1, m-23)
	}
	values[0x6f] = math.Inf(1)
	for code := range 0x80 {
		values[0x80|code] = -values[code]
	}
	values[0x80] = math.NaN()
	return values
}()

// Ties go away from zero, and infinity stands where 49152 would.
func nearestHifloat8(a []value) value {
	if math.IsNaN(a[0].x) {
		return value{bits: 0x80}
	}
	const beyond = 49152
	size, best := min(math.Abs(a[0].x), beyond), 0
	for code, candidate := range hifloat8Values[:0x80] {
		off, least := math.Abs(min(candidate, beyond)-size), math.Abs(min(hifloat8Values[best], beyond)-size)
		if off < least || off == least && candidate > hifloat8Values[best] {
			best = code
		}
	}
	if best != 0 && a[0].x < 0 {
		best |= 0x80
	}
	return value{bits: uint64(best)}
}
