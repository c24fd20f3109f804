package pipes

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/toolchain"
)

var files = flag.Uint64("files", 1, "the number of files of random kernels")

const kernelsInFile, callsInKernel = 40, 14

// span is some words of the Unified Buffer or of global memory.
type span struct {
	global, writes bool
	start, end     int
}

// step is a call or an access of scalar code, as the manual defines it.
type step struct {
	line  int
	pipe  machine.Pipe
	spans []span
	// follows has the steps that have ended when this one starts.
	follows map[*step]bool
}

// model writes a random kernel, and works out its order as a graph.
type model struct {
	random *rand.Rand
	lines  *[]string
	steps  []*step
	// gates has for each pipe the steps that all its later work follows.
	gates    [machine.Pipes][]*step
	settings map[[2]machine.Pipe]*step
	section  *step
}

func (m *model) add(pipe machine.Pipe, text string, after []*step, spans ...span) *step {
	*m.lines = append(*m.lines, text)
	s := &step{line: len(*m.lines), pipe: pipe, spans: spans, follows: map[*step]bool{}}
	for _, earlier := range slices.Concat(after, m.gates[pipe], m.gates[machine.Scalar]) {
		s.follows[earlier] = true
		maps.Copy(s.follows, earlier.follows)
	}
	if m.steps = append(m.steps, s); pipe <= machine.Vector {
		m.gates[pipe] = append(m.gates[pipe], s)
	}
	return s
}

func (m *model) workOf(pipe machine.Pipe) []*step {
	return slices.DeleteFunc(slices.Clone(m.steps), func(s *step) bool { return s.pipe != pipe })
}

func (m *model) work(pipe machine.Pipe) {
	count := 8 * (1 + m.random.IntN(3))
	place := func(global, writes bool) span {
		start := 8 * m.random.IntN(24)
		return span{global, writes, start, start + count}
	}
	switch to, from := place(pipe == machine.CopyOut, true), place(pipe == machine.CopyIn, false); pipe {
	case machine.CopyIn:
		m.add(pipe, fmt.Sprintf("DataCopy(ub[%d], target[%d], %d);", to.start, from.start, count), nil, to, from)
	case machine.CopyOut:
		m.add(pipe, fmt.Sprintf("DataCopy(target[%d], ub[%d], %d);", to.start, from.start, count), nil, to, from)
	case machine.Vector:
		if count -= m.random.IntN(8); m.random.IntN(2) == 0 {
			m.add(pipe, fmt.Sprintf("Duplicate(ub[%d], 1, %d);", to.start, count), nil, span{false, true, to.start, to.start + count})
		} else {
			m.add(pipe, fmt.Sprintf("Adds(ub[256], ub[%d], 1, %d);", from.start, count), nil, span{false, false, from.start, from.start + count})
		}
	default:
		at, global, writes := m.random.IntN(200), m.random.IntN(2) == 0, m.random.IntN(2) == 0
		word := fmt.Sprintf("%s[%d]", map[bool]string{false: "raw", true: "y"}[global], at)
		m.add(pipe, map[bool]string{false: "x[0] = " + word + ";", true: word + " = 2;"}[writes], nil, span{global, writes, at, at + 1})
	}
}

func (m *model) call() {
	pipe, other := machine.Pipe(m.random.IntN(4)), machine.Pipe(m.random.IntN(4))
	pair, gate := [2]machine.Pipe{other, pipe}, func(s *step) { m.gates[s.pipe] = append(m.gates[s.pipe], s) }
	switch choice := m.random.IntN(20); {
	case choice < 8 && pipe != other:
		if m.settings[pair] == nil {
			m.settings[pair] = m.add(other, fmt.Sprintf("SetFlag<HardEvent::%v_%v>(0);", other, pipe), m.workOf(other))
		}
		if choice < 6 {
			gate(m.add(pipe, fmt.Sprintf("WaitFlag<HardEvent::%v_%v>(0);", other, pipe), []*step{m.settings[pair]}))
			delete(m.settings, pair)
		}
	case choice == 8:
		m.add(machine.Scalar, "PipeBarrier<PIPE_ALL>();", m.steps)
	case choice == 9 && pipe != machine.Scalar:
		gate(m.add(pipe, fmt.Sprintf("PipeBarrier<PIPE_%v>();", pipe), m.workOf(pipe)))
	case choice < 13 && (m.section == nil || m.section.pipe != pipe):
		gate(m.add(pipe, fmt.Sprintf("Mutex::Lock<PIPE_%v>(3);", pipe), slices.DeleteFunc([]*step{m.section}, func(s *step) bool { return s == nil })))
		m.work(pipe)
		m.section = m.add(pipe, fmt.Sprintf("Mutex::Unlock<PIPE_%v>(3);", pipe), m.workOf(pipe))
	default:
		m.work(pipe)
	}
}

// races gives each later line with the earlier ones that it races with.
func (m *model) races(into map[int][]int) {
	for i, later := range m.steps {
		for _, earlier := range m.steps[:i] {
			conflicts := slices.ContainsFunc(later.spans, func(a span) bool {
				return slices.ContainsFunc(earlier.spans, func(b span) bool {
					return a.global == b.global && (a.writes || b.writes) && a.start < b.end && b.start < a.end
				})
			})
			if conflicts && !later.follows[earlier] {
				into[later.line] = append(into[later.line], earlier.line)
			}
		}
	}
}

func TestRacesAreThoseOfTheDefinition(t *testing.T) {
	t.Parallel()
	for file := range *files {
		random, races := rand.New(rand.NewPCG(file, 0)), map[int][]int{}
		lines, main := []string{`#include "words.h"`, "using namespace AscendC;"}, "int main() {"
		racy := map[string]bool{}
		for i := range kernelsInFile {
			name, m := fmt.Sprint("k", i), &model{random: random, lines: &lines, settings: map[[2]machine.Pipe]*step{}}
			lines = append(lines, "__global__ __vector__ void "+name+"(__gm__ int32_t* x, __gm__ int32_t* y) { TENSORS; LocalTensor<int32_t> ub(TPosition::VECCALC, 0, 512);",
				"auto* raw = (__ubuf__ int32_t*)ub.GetPhyAddr(); Duplicate(ub, 0, 512); PipeBarrier<PIPE_ALL>();")
			for range callsInKernel {
				m.call()
			}
			before := len(races)
			if m.races(races); len(races) > before {
				racy[name] = true
			}
			lines, main = append(lines, "}"), main+"expect("+name+", 1, [](int) { return 0; });"
		}
		if len(racy) < kernelsInFile/4 || len(racy) == kernelsInFile {
			t.Fatalf("%d of the kernels have a race", len(racy))
		}
		program := compile(t, toolchain.WholeProgram, strings.Join(append(lines, main+"}"), "\n"))
		for _, seed := range seeds {
			found, kernels := map[int]bool{}, map[string]bool{}
			for _, f := range run(t, program, session.ModeCheck, seed).Findings {
				if f.Kind != report.Race {
					continue
				}
				if found[f.Line], kernels[f.Kernel] = true, true; !slices.Contains(races[f.Line], f.Notes[0].Line) {
					t.Errorf("file %d, seed %d: a false race: %s\n%s", file, seed, f.Message, strings.Join(lines[f.Notes[0].Line-1:f.Line], "\n"))
				}
			}
			// Of a pipe's accesses to a byte only the latest is kept, so what else is named depends on what has run first.
			if seed == 0 && len(found) != len(races) || !maps.Equal(kernels, racy) {
				t.Errorf("file %d, seed %d: races at the lines %v, and not %v", file, seed, slices.Sorted(maps.Keys(found)), slices.Sorted(maps.Keys(races)))
			}
		}
	}
}
