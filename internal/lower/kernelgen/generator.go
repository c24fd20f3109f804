package kernelgen

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// generator is the state of one kernel while it is written.
type generator struct {
	*rand.Rand
	features
	kernel          *Kernel
	threads, blocks int
	types           []*scalar
	functions       []string
	// results is the place in the output of one word for each thread.
	results int
	// budget is the number of statements that may still be started.
	budget int
	names  int
	text   strings.Builder
	indent int
}

type features struct{ barriers, warps, atomics, volatiles, calls, locals, jumps, far bool }

// scope is what a statement may use and do. Nested statements get a copy.
type scope struct {
	variables []variable
	counters  []counter
	arrays    []array
	// together says that all threads of the block are here, or none.
	together bool
	// mayLeaveLoop says that break and continue cannot part threads before a barrier.
	mayLeaveLoop bool
	// inUniformLoop allows them only as long as the threads are together.
	inUniformLoop bool
	mayLeaveAlone bool
	inKernel      bool
	// runs is how often a thread may pass here, and depth how deeply it is nested.
	runs, depth int
}

type variable struct {
	name string
	of   *scalar
	// uniform values are the same in all threads that are together.
	uniform, mutable bool
}

// counter is an int expression from 0 up to, but not including, limit.
type counter struct {
	text    string
	limit   int
	uniform bool
}

func (s scope) copy() scope {
	s.variables, s.counters, s.arrays = slices.Clone(s.variables), slices.Clone(s.counters), slices.Clone(s.arrays)
	return s
}

func (s scope) nested() scope {
	s.depth++
	return s.copy()
}

func (s scope) arraysWhere(keep func(array) bool) []array { return filter(s.arrays, keep) }

func filter[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

// option is one way to go on, which is taken in proportion to its weight if it is possible.
type option[T any] struct {
	weight   int
	possible bool
	value    T
}

func choose[T any](g *generator, options []option[T]) T {
	total := 0
	var chosen T
	for _, o := range options {
		if o.possible {
			total += o.weight
			if g.IntN(total) < o.weight {
				chosen = o.value
			}
		}
	}
	return chosen
}

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

// reserve gives the place of size more bytes of the output.
func (g *generator) reserve(size int) int {
	place := int(g.kernel.OutputSize)
	g.kernel.OutputSize += uint32(size+15) &^ 15
	return place
}

func (g *generator) line(format string, args ...any) {
	g.text.WriteString(strings.Repeat("    ", g.indent) + fmt.Sprintf(format, args...) + "\n")
}

func (g *generator) open(format string, args ...any) {
	g.line(strings.TrimLeft(format+" {", " "), args...)
	g.indent++
}

func (g *generator) close() {
	g.indent--
	g.line("}")
}
