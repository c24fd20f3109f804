package library_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/simtbox/simtbox"
)

var inputCount = flag.Int("inputs", 1<<17, "the number of inputs for each function, a multiple of 256")

// reference computes what a function should give: the bits of an integer, or
// floats that are not yet rounded.
type reference func(args []value) value

// subject is a function whose values are tested.
type subject struct {
	signature
	// body defines the function, unless the library does.
	body string
	want reference
	// ulps bounds the error. With 0 the result must be the correctly rounded one.
	ulps float64
}

var valueGroups = []string{
	"float-math", "int-math", "convert", "half-convert", "half-arith", "half-compare", "half-math",
	"bf16-convert", "bf16-arith", "bf16-compare", "bf16-math",
}

func TestValues(t *testing.T) {
	rows := supportedRows(t, func(r row) string { return r.group })
	for _, group := range valueGroups {
		t.Run(group, func(t *testing.T) {
			var subjects []subject
			for _, r := range rows[group] {
				found := subjectsFor(r)
				if len(found) == 0 || found[0].want == nil {
					t.Fatalf("%s has no reference", r.signature)
				}
				subjects = append(subjects, found...)
			}
			testSubjects(t, subjects)
		})
	}
	t.Run("operators", func(t *testing.T) { testSubjects(t, operatorSubjects()) })
	t.Run("casts", func(t *testing.T) { testSubjects(t, castSubjects()) })
}

func subjectsFor(r row) []subject {
	s := subject{signature: parseSignature(r.signature)}
	switch kind := r.group[strings.Index(r.group, "-")+1:]; {
	case r.group == "float-math":
		return floatSubjects(s, r.accuracy)
	case r.group == "int-math":
		s.want = integerReferences[s.name]
	case kind == "convert":
		s.want = conversionReference(s.signature, r.meaning)
	case kind == "compare":
		s.want = comparisonReference(s.signature, r.meaning)
	default:
		if s.want = narrowReference(s.signature); strings.HasPrefix(r.accuracy, "1 ulp") && kind == "math" {
			s.ulps = 1
		}
	}
	return []subject{s}
}

func testSubjects(t *testing.T, subjects []subject) {
	t.Parallel()
	source := "#include \"simt_api/asc_fp8.h\"\n"
	for i, s := range subjects {
		source += s.kernel(fmt.Sprint("k", i))
	}
	module := build(t, single(source))
	for i, s := range subjects {
		t.Run(s.name, func(t *testing.T) { s.test(t, module, fmt.Sprint("k", i)) })
	}
}

// kernel applies the function to a table of 8-byte cells, which has a column
// for the result and one for each parameter.
func (s subject) kernel(name string) string {
	var loads string
	var names []string
	for c, p := range s.params {
		loads += fmt.Sprintf("%s %s = *(%[1]s*)(cell + %[3]d * count); ", p.typ, p.name, c+1)
		names = append(names, p.name)
	}
	body := s.body
	if body == "" {
		body = "return " + s.name + "(" + strings.Join(names, ", ") + ");"
	}
	return fmt.Sprintf("__global__ void %s(uint64_t* cells, int count) { uint64_t* cell = cells + blockIdx.x * blockDim.x + threadIdx.x; "+
		"%s *(%s*)cell = [&]() -> %[3]s { %s }(); }\n", name, loads, s.result, body)
}

func evaluate(t *testing.T, module *simtbox.Module, kernel string, columns [][]uint64, count int, options simtbox.Options) []uint64 {
	t.Helper()
	const threads = 256
	cells := make([]uint64, count, count*(1+len(columns)))
	for _, column := range columns {
		cells = append(cells, column[:count]...)
	}
	mustBeOK(t, launch(t, module, kernel, count/threads, threads, options, cells, count))
	return cells[:count]
}

func (s subject) test(t *testing.T, module *simtbox.Module, kernel string) {
	result, params := typeNamed(s.result), make([]cType, len(s.params))
	for c, p := range s.params {
		params[c] = typeNamed(p.typ)
	}
	columns := inputsFor(params, *inputCount, rand.New(rand.NewPCG(1, 2)))
	compiled := evaluate(t, module, kernel, columns, *inputCount, plain)
	interpreted := evaluate(t, module, kernel, columns, min(*inputCount, 1<<12), seeded)

	args, worst, failures := make([]value, len(params)), 0.0, 0
	for i, bits := range compiled {
		for c, typ := range params {
			args[c] = typ.decode(columns[c][i])
		}
		got, want := result.decode(bits), s.want(args)
		want.typ = result
		off := distance(got, want, s.ulps == 0)
		if worst = max(worst, off); off > s.ulps {
			t.Errorf("%s%v = %v, want %v (%.3g ULP off)", s.name, args, got, want, off)
			failures++
		} else if i < len(interpreted) && distance(result.decode(interpreted[i]), got, true) != 0 {
			t.Errorf("%s%v = %v, but %v in a seeded run", s.name, args, got, result.decode(interpreted[i]))
			failures++
		}
		if failures == 3 {
			t.FailNow()
		}
	}
	if s.ulps > 0 {
		t.Logf("largest error of %s %s: %.2f ULP", s.result, s.name, worst)
	}
}

// distance is the error in ULP. If exact, it is 0 for the correctly rounded value.
func distance(got, want value, exact bool) float64 {
	switch typ := got.typ; {
	case typ.pair:
		return max(typ.format.distance(got.x, want.x, exact), typ.format.distance(got.y, want.y, exact))
	case typ.format != nil:
		return typ.format.distance(got.x, want.x, exact)
	case (got.bits^want.bits)&typ.mask() != 0:
		return math.Inf(1)
	}
	return 0
}

// NaNs, infinities and the signs of zeros must be just right.
func (f *format) distance(got, want float64, exact bool) float64 {
	rounded := f.round(want, nearestEven)
	same := math.Float64bits(got) == math.Float64bits(rounded) || math.IsNaN(got) && math.IsNaN(rounded)
	special := want == 0 || slices.ContainsFunc([]float64{got, rounded}, func(x float64) bool { return math.IsNaN(x - x) })
	switch {
	case same && (exact || special):
		return 0
	case special || math.Signbit(got) != math.Signbit(want):
		return math.Inf(1)
	}
	return math.Abs(got-want) / f.ulp(want)
}

func (v value) String() string {
	switch {
	case v.typ.pair:
		return fmt.Sprintf("(%v, %v)", v.x, v.y)
	case v.typ.format != nil:
		return fmt.Sprint(v.x)
	}
	return fmt.Sprintf("%#x", v.bits&v.typ.mask())
}

// perElement makes a reference of a function of floats, which pairs apply twice.
func perElement(f func(x []float64) float64) reference {
	return func(args []value) value {
		x := make([]float64, 2*len(args))
		for i, arg := range args {
			x[i], x[len(args)+i] = arg.x, arg.y
		}
		if !args[0].typ.pair {
			return value{x: f(x[:len(args)])}
		}
		return value{x: f(x[:len(args)]), y: f(x[len(args):])}
	}
}

func unary(f func(float64) float64) reference {
	return perElement(func(x []float64) float64 { return f(x[0]) })
}

func binary(f func(x, y float64) float64) reference {
	return perElement(func(x []float64) float64 { return f(x[0], x[1]) })
}

func truth(holds bool) value {
	if holds {
		return value{bits: 1, x: 1}
	}
	return value{}
}

// defined is a subject that the test itself defines.
func defined(declaration, body string, want reference) subject {
	return subject{signature: parseSignature(declaration), body: body, want: want}
}
