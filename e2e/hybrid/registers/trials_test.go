// Package registers tests register code against a model in Go, which works on plain arrays of bytes.
package registers

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/simtbox/simtbox"
	"github.com/simtbox/simtbox/e2e/e2etest"
)

// trial is the body of a SIMD function, and what it should write. The code may use the names in `prepared`.
type trial struct {
	t    element
	code string
	// alter, if set, changes the random input.
	alter func(in *input, r *rand.Rand)
	want  func(in *input, out *output)
}

// usesOnlyEnabled leaves unwritten, in the later rounds, the elements of a and b that m drops.
func (tr trial) usesOnlyEnabled() trial {
	alter := tr.alter
	tr.alter = func(in *input, r *rand.Rand) {
		if alter != nil {
			alter(in, r)
		}
		for i := range tr.t.lanes() {
			if in.round >= 4 && !in.m.enables(tr.t, i) {
				tr.t.put(in.unwritten, i, math.MaxUint64)
				tr.t.put(in.unwritten[512:], i, unless(i == 0, math.MaxUint64))
			}
		}
	}
	return tr
}

// prepared has the declaration of each name that a trial's code may use, in an order that suits them.
var prepared = []struct{ name, declaration string }{
	{"pa", "__ubuf__ T* pa = (__ubuf__ T*)in;"},
	{"po", "__ubuf__ T* po = (__ubuf__ T*)out;"},
	{"a", "V a; LoadAlign(a, (__ubuf__ T*)in);"},
	{"b", "V b; LoadAlign(b, (__ubuf__ T*)(in + 512));"},
	{"d", "V d; LoadAlign(d, (__ubuf__ T*)(in + 1024));"},
	{"s", "const T s = *(__ubuf__ T*)(in + 512);"},
	{"m", "MaskReg m; LoadAlign(m, in + 1536);"},
	{"k", "MaskReg k; LoadAlign(k, in + 1568);"},
	{"j", "MaskReg j; LoadAlign(j, in + 1600);"},
}

// The sizes are those of testdata/trials.h.
const (
	inputBytes, outputBytes, guardBytes = 1664, 1088, 32
	guard                               = 0xa5
	rounds                              = 8
)

// control is a setting of the control register.
type control int

const (
	initial control = iota
	integersWrap
	castsChoose
	floatsSaturate
)

// input is what one block gives a trial. n is a ragged count of at most a register's elements.
type input struct {
	all, a, b, d []byte
	m, k, j      mask
	n, round     int
	// unwritten is not zero for each byte that never reaches the Unified Buffer.
	unwritten []byte
	control   control
}

// mask has a bit for each byte of a register.
type mask []byte

func (m mask) bit(i int) bool { return m[i/8]>>(i%8)&1 != 0 }

func (m mask) enables(t element, i int) bool { return m.bit(i * t.stride()) }

func maskWhere(bits int, isSet func(bit int) bool) mask {
	m := make(mask, bits/8)
	for i := range bits {
		if isSet(i) {
			m[i/8] |= 1 << (i % 8)
		}
	}
	return m
}

// maskFor enables those elements for which isSet holds, by their lowest bit alone.
func maskFor(t element, isSet func(i int) bool) mask {
	return maskWhere(256, func(bit int) bool { return bit%t.stride() == 0 && isSet(bit/t.stride()) })
}

func newInput(tr trial, round int) *input {
	r, all := rand.New(rand.NewPCG(uint64(round), uint64(len(tr.code)))), make([]byte, inputBytes)
	in := &input{all: all, a: all[:512], b: all[512:1024], d: all[1024:1536], m: all[1536:1568], k: all[1568:1600], j: all[1600:1632]}
	in.round, in.unwritten = round, make([]byte, inputBytes)
	for i := range 1536 / tr.t.size {
		tr.t.put(all, i, tr.t.sample(r, round != 0 && round != 4))
	}
	for i := 1536; i < 1632; i++ {
		all[i] = byte(r.Uint32())
	}
	in.n, in.control = []int{tr.t.lanes(), 1, 0, r.IntN(tr.t.lanes())}[min(round, 3)], control(round%4)
	switch round {
	case 0, 1, 3:
		copy(in.m, bytes.Repeat([]byte{0xff}, 32))
	case 5:
		copy(in.m, maskFor(tr.t, func(i int) bool { return i < in.n }))
	case 6:
		clear(in.m)
	}
	if tr.alter != nil {
		tr.alter(in, r)
	}
	binary.LittleEndian.PutUint32(all[1632:], uint32(in.n))
	return in
}

// output is what a trial should leave. Bytes that it does not set must keep the guard.
type output struct {
	bytes  []byte
	floats []floatAt
}

// floatAt is a result for which any NaN is as good as another, and which may be some steps off.
type floatAt struct {
	t            element
	index, steps int
}

// set gives element i, counted from a multiple of 256 bytes.
func (o *output) set(t element, register, i int, code uint64) {
	t.put(o.bytes[256*register:], i, code)
}

func (o *output) setFloat(t element, i int, x float64, steps int) {
	t.put(o.bytes, i, t.code(x))
	o.floats = append(o.floats, floatAt{t, i, steps})
}

// fill sets a whole register.
func (o *output) fill(t element, register int, code func(i int) uint64) {
	for i := range t.lanes() {
		o.set(t, register, i, code(i))
	}
}

// excuse copies from got each float that is close enough.
func (o *output) excuse(got []byte) {
	for _, f := range o.floats {
		have, want := f.t.at(got, f.index), f.t.at(o.bytes, f.index)
		x, y := f.t.real(have), f.t.real(want)
		if math.IsNaN(x) && math.IsNaN(y) || f.steps > 0 && (x == y || max(have, want)-min(have, want) <= uint64(f.steps) && !math.IsNaN(x+y)) {
			f.t.put(o.bytes, f.index, have)
		}
	}
}

var word = regexp.MustCompile(`\w+`)

func sourceOf(t *testing.T, trials []trial) string {
	t.Helper()
	var functions, calls strings.Builder
	for i, tr := range trials {
		fmt.Fprintf(&functions, "__simd_vf__ inline void trial%d(__ubuf__ uint8_t* in, __ubuf__ uint8_t* out, uint32_t n) { using T = %s; using V = %s; ", i, tr.t.name, tr.t.register())
		words := word.FindAllString(tr.code, -1)
		for _, p := range prepared {
			if slices.Contains(words, p.name) {
				functions.WriteString(p.declaration + " ")
			}
		}
		fmt.Fprintf(&functions, "%s }\n", strings.ReplaceAll(tr.code, "\n", " "))
		fmt.Fprintf(&calls, "case %d: asc_vf_call<trial%[1]d>(in, out, n); break;\n", i)
	}
	return "#include \"trials.h\"\n" + functions.String() +
		"__aicore__ void start(uint32_t trial, __ubuf__ uint8_t* in, __ubuf__ uint8_t* out, uint32_t n) {\nswitch (trial) {\n" + calls.String() + "}\n}\n"
}

// runTrials builds them as one module, and runs each round of each in a block of its own: compiled, and under the checker.
func runTrials(t *testing.T, trials []trial) {
	t.Helper()
	t.Parallel()
	module, err := simtbox.Build(t.Context(), simtbox.Source{Files: map[string]string{
		"trials.asc": sourceOf(t, trials), "trials.h": e2etest.Read(t, "testdata", "trials.h"),
	}})
	if err != nil {
		t.Fatal(err)
	}
	var inputs, unwritten []byte
	var wanted []*output
	for _, tr := range trials {
		for round := range rounds {
			in, out := newInput(tr, round), &output{bytes: bytes.Repeat([]byte{guard}, outputBytes-guardBytes)}
			tr.want(in, out)
			inputs, unwritten, wanted = append(inputs, in.all...), append(unwritten, in.unwritten...), append(wanted, out)
		}
	}
	seed := uint64(1)
	for _, options := range []simtbox.Options{{}, {Mode: simtbox.ModeCheck, Seed: &seed}} {
		outputs := bytes.Repeat([]byte{guard}, len(wanted)*outputBytes)
		r, err := module.Launch(t.Context(), simtbox.Launch{Kernel: "try_all", Grid: simtbox.Dim3{X: uint32(len(wanted))}, Args: []any{inputs, unwritten, outputs, rounds}}, options)
		if err != nil {
			t.Fatal(err)
		}
		for _, finding := range r.Findings {
			if index := finding.Line - 2; finding.File == "trials.asc" && index < len(trials) {
				t.Errorf("%s: %s: %s", trials[index].t.register(), trials[index].code, finding.Message)
			} else {
				t.Errorf("%+v", finding)
			}
		}
		if r.Status != simtbox.StatusOK {
			t.Fatalf("mode %q: status %v", options.Mode, r.Status)
		}
		for i, tr := range trials {
			for round := range rounds {
				if problem := difference(outputs[(i*rounds+round)*outputBytes:][:outputBytes], wanted[i*rounds+round]); problem != "" {
					t.Errorf("mode %q, round %d: %s: %s\n%s", options.Mode, round, tr.t.register(), tr.code, problem)
					break
				}
			}
		}
	}
}

func difference(got []byte, want *output) string {
	excused := output{slices.Clone(want.bytes), want.floats}
	excused.excuse(got[guardBytes:])
	all := append(bytes.Repeat([]byte{guard}, guardBytes), excused.bytes...)
	for i := range all {
		if from := i &^ 7; got[i] != all[i] {
			return fmt.Sprintf("from byte %d: got % x, want % x", from-guardBytes, got[from:from+8], all[from:from+8])
		}
	}
	return ""
}

// speller gives the C++ and the C form of an operation in turn, so that both meet most types at half the cost.
type speller struct{ calls int }

func (s *speller) either(t element, cpp, c string) string {
	if s.calls++; s.calls%2 == 0 && c != "" && t.inC() {
		return c
	}
	return cpp
}

func unless(condition bool, code uint64) uint64 {
	if condition {
		return 0
	}
	return code
}
