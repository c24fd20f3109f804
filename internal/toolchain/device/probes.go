package device

import (
	"slices"
	"strconv"
	"strings"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/toolchain/llvmir"
)

// addProbes comes before inlining, after which LLVM folds what it knows to be undefined into anything.
func (e *body) addProbes(pinned map[string]bool) {
	e.probeArithmetic()
	e.probeSubscripts()
	e.probeLifetimes(pinned)
	e.probeRestrictedPointers()
	e.probeMathFunctions()
}

func (b *Build) probeIndex(probe hostabi.Probe) int {
	index, known := b.probes[probe]
	if !known {
		index = len(b.description.Probes)
		b.probes[probe], b.description.Probes = index, append(b.description.Probes, probe)
	}
	return index
}

// probeImports is by the type of the operands.
var probeImports = map[string]hostabi.Import{"i32": hostabi.Probe32, "i64": hostabi.Probe64}

func (c cursor) probe(probe hostabi.Probe, integer, a, b string) {
	c.call(probeImports[integer], c.probeIndex(probe), a, b)
}

func isProbe(in llvmir.Instruction) bool {
	return strings.HasPrefix(in.Callee, "@simtbox."+hostabi.Probe32.String())
}

var arithmeticProbes = map[string]hostabi.ProbeKind{
	"add": hostabi.ProbeAdd, "sub": hostabi.ProbeSubtract, "mul": hostabi.ProbeMultiply,
	"shl": hostabi.ProbeShift, "lshr": hostabi.ProbeShift, "ashr": hostabi.ProbeShift,
}

func (e *body) probeArithmetic() {
	for i, in := range e.code {
		kind := arithmeticProbes[in.Op]
		if kind == "" || kind != hostabi.ProbeShift && !strings.Contains(in.Text, " nsw ") {
			continue
		}
		integer, a := typed(in.Operand(0))
		if probeImports[integer] == 0 {
			continue
		}
		c := e.before(i, in.Location())
		c.probe(hostabi.Probe{Kind: kind}, integer, a, in.Operand(1))
		// WebAssembly takes the count modulo the width. LLVM would delete all that follows from one that it knows to be larger.
		if kind == hostabi.ProbeShift {
			operands := in.Operand(0) + ", "
			e.code[i].Text = strings.Replace(in.Text, operands+in.Operand(1), operands+c.value("and %s %s, %d", integer, in.Operand(1), scalarBits[integer]-1), 1)
		}
	}
}

// nanMakers are parts of the names of the library's functions that give a NaN for some numbers.
// What the others and the operators make, the checker sees at the instruction.
var nanMakers = strings.Fields("log rsqrt pow sin cos tan fmod remainder remquo gamma inv y0 y1 yn")

// probeMathFunctions shows what goes into them and comes out, since they choose a NaN and do not compute it.
func (e *body) probeMathFunctions() {
	for i, in := range e.code {
		callee := e.graph.byName[in.Callee]
		if callee == nil || in.Result == "" || isUsers(e.subprogram(callee)) {
			continue
		}
		head, _, _ := llvmir.Cut(in.Text, " @")
		scalar := llvmir.Value(head)
		probe, isFloat := floatProbe(scalar, in.Callee)
		if !isFloat {
			continue
		}
		if probe.Name = functionName(callee); !slices.ContainsFunc(nanMakers, func(part string) bool { return strings.Contains(probe.Name, part) }) {
			continue
		}
		show := func(c cursor, kind hostabi.ProbeKind, value string) {
			probe.Kind = kind
			switch scalar {
			case "double":
				c.probe(probe, "i64", c.toBits(scalar, value), "0")
			case "float":
				c.probe(probe, "i32", c.value("bitcast float %s to i32", value), "0")
			default:
				c.probe(probe, "i32", c.value("zext i16 %s to i32", value), "0")
			}
		}
		for _, argument := range in.Operands {
			if llvmir.Type(argument) == scalar {
				show(e.before(i, in.Location()), hostabi.ProbeOperand, llvmir.Value(argument))
			}
		}
		show(e.before(i+1, in.Location()), hostabi.ProbeResult, in.Result)
	}
}

// floatProbe gives the format of a function's result. Only its symbol tells the two of 16 bits apart.
func floatProbe(scalar, symbol string) (_ hostabi.Probe, isFloat bool) {
	switch {
	case scalar == "float", scalar == "double", scalar == "i16" && strings.Contains(symbol, "4half"):
		return hostabi.Probe{Float: hostabi.KindFloat, Size: uint32(scalarBits[scalar] / 8)}, true
	case scalar == "i16" && strings.Contains(symbol, "10bfloat16_t"):
		return hostabi.Probe{Float: hostabi.KindBfloat, Size: 2}, true
	}
	return hostabi.Probe{}, false
}

// dropNeedlessProbes spares llc and the checker those that cannot find anything.
func (e *body) dropNeedlessProbes() {
	for i, in := range e.code {
		if !isProbe(in) {
			continue
		}
		index, err := strconv.Atoi(llvmir.Value(in.Operand(0)))
		if err != nil || index >= len(e.description.Probes) {
			continue
		}
		integer, a := typed(in.Operand(1))
		_, b := typed(in.Operand(2))
		if e.isHarmless(e.description.Probes[index], integer, a, b, i) {
			e.remove(i)
		}
	}
}

func (e *body) isHarmless(probe hostabi.Probe, integer, a, b string, at int) bool {
	x, y := e.rangeOf(integer, a, at), e.rangeOf(integer, b, at)
	switch probe.Kind {
	case hostabi.ProbeAdd:
		return x.plus(y).within(anyOf(integer))
	case hostabi.ProbeSubtract:
		return x.minus(y).within(anyOf(integer))
	case hostabi.ProbeMultiply:
		return x.times(y).within(anyOf(integer))
	case hostabi.ProbeShift:
		return y.within(interval{0, float64(scalarBits[integer] - 1)})
	case hostabi.ProbeRow, hostabi.ProbeMember:
		return x.within(interval{0, float64(probe.Size - 1)})
	}
	return false
}
