// Package lower compiles a kernel, which is code for one thread, into a
// WebAssembly module that runs whole blocks of one shape.
//
// The first passes inline and simplify the thread's code. The plan then cuts it
// into segments, at barriers and wherever a warp must be in lockstep, and weaving
// turns each segment into a loop over groups of up to 16 lanes, with SIMD and
// masks. The last passes clean up the result, since wazero optimises nothing.
package lower

import (
	"fmt"
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
)

const maxLoweredValues = 4 * maxValues

// lowering is a kernel on its way through the passes.
type lowering struct {
	*compiler
	// flow is what the plan hands to weaving.
	flow *flow
}

type pass struct {
	name     string
	optional bool
	run      func(*lowering)
}

func onCode(run func(*function)) func(*lowering) { return func(c *lowering) { run(c.f) } }

func onUnit(run func(*compiler)) func(*lowering) { return func(c *lowering) { run(c.compiler) } }

var passes = []pass{
	{"inline", false, onUnit(inlineKernel)},
	{"bind", false, onUnit(bindImports)},
	{"simplify", true, onCode(simplify)},
	{"hoist", true, onCode(hoist)},
	{"shortcuts", true, onCode(takeShortcuts)},
	{"unroll", true, onCode(unrollLoops)},
	{"interleave", true, onUnit(interleaveStack)},
	{"stack", false, onUnit(placeStack)},
	{"simplify", true, onCode(simplify)},
	{"loads", true, onCode(shareLoads)},
	{"simplify", true, onCode(simplify)},
	{"flatten", true, onCode(flattenBranches)},
	{"hoist", true, onCode(hoist)},
	{"simplify", true, onCode(simplify)},
	{"walks", true, onCode(unrollWalks)},
	{"simplify", true, onCode(simplify)},
	{"plan", false, func(c *lowering) { c.flow = planSegments(c.compiler) }},
	{"weave", false, func(c *lowering) { weaveKernel(c.compiler, c.flow) }},
	{"simplify", true, onCode(simplify)},
	{"remainders", false, onCode(expandRemainders)},
	{"offsets", true, onUnit(foldOffsets)},
	{"hoist", true, onCode(hoistInnermost)},
	{"simplify", true, onCode(simplify)},
	{"splats", true, onCode(separateSplats)},
	{"emit", false, onUnit(emitModule)},
}

// OptionalPasses lists what Config.Skip may name.
func OptionalPasses() (names []string) {
	for _, p := range passes {
		if p.optional && !slices.Contains(names, p.name) {
			names = append(names, p.name)
		}
	}
	return names
}

// Lower compiles one kernel of a module.
func Lower(module *ir.Module, kernel *ir.Kernel, config Config) (*Program, error) {
	c := &lowering{compiler: newUnit(module, kernel, &config)}
	for _, p := range passes {
		if p.optional && slices.Contains(config.Skip, p.name) {
			continue
		}
		if p.run(c); c.f.NumValues > maxLoweredValues {
			c.decline("it has more than %d operations after the pass %s", maxLoweredValues, p.name)
		}
		if c.err != nil {
			return nil, c.err
		}
		if config.Dump != nil {
			fmt.Fprintf(config.Dump, "=== after %s\n%s\n", p.name, c.f.Format(opName))
		}
		if config.Verify {
			if err := c.f.Verify(); err != nil {
				return nil, fmt.Errorf("BUG: after the pass %s of %s: %w", p.name, kernel.Name, err)
			}
		}
	}
	return c.program, nil
}
