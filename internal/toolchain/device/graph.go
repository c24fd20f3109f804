package device

import (
	"strings"

	"github.com/simtbox/simtbox/internal/toolchain/llvmir"
)

// functionGraph finds what a function refers to, before anything is inlined.
type functionGraph struct {
	byName     map[string]*llvmir.Function
	references map[*llvmir.Function][]reference
}

// reference is a call of a function, or another use of its address.
type reference struct {
	to *llvmir.Function
	// line is the instruction.
	line string
}

func (b *Build) newFunctionGraph() functionGraph {
	g := functionGraph{map[string]*llvmir.Function{}, map[*llvmir.Function][]reference{}}
	for _, f := range b.module.Functions {
		g.byName[f.Name] = f
	}
	return g
}

func (g functionGraph) from(f *llvmir.Function) []reference {
	references, known := g.references[f]
	if known {
		return references
	}
	for _, line := range f.Body {
		if !strings.Contains(line, "@") {
			continue
		}
		for _, name := range symbolName().FindAllString(line, -1) {
			if to := g.byName[name]; to != nil {
				references = append(references, reference{to, line})
			}
		}
	}
	g.references[f] = references
	return references
}

// find gives the nearest function that f reaches and that is wanted, or nil.
func (g functionGraph) find(f *llvmir.Function, wanted func(*llvmir.Function) bool) *llvmir.Function {
	return g.findOutside(f, func(string) bool { return false }, wanted)
}

// findOutside is find, without looking into the functions whose names are closed.
func (g functionGraph) findOutside(f *llvmir.Function, closed func(name string) bool, wanted func(*llvmir.Function) bool) *llvmir.Function {
	seen := map[*llvmir.Function]bool{f: true}
	for work := []*llvmir.Function{f}; len(work) > 0; work = work[1:] {
		for _, r := range g.from(work[0]) {
			if wanted(r.to) {
				return r.to
			}
			if !seen[r.to] && !closed(r.to.Name) {
				seen[r.to], work = true, append(work, r.to)
			}
		}
	}
	return nil
}
