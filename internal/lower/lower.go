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
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/lower/emit"
	"github.com/simtbox/simtbox/internal/lower/opt"
	"github.com/simtbox/simtbox/internal/lower/plan"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/lower/weave"
)

// ErrDeclined is wrapped by the error for a valid kernel that only the interpreter can run.
var ErrDeclined = ssa.ErrDeclined

// Config is what the code is specialised for.
type Config = ssa.Config

const maxLoweredValues = 4 * ssa.MaxValues

// lowering is a kernel on its way through the passes.
type lowering struct {
	*ssa.Unit
	// flow is what the plan hands to weaving.
	flow *plan.Flow
}

type pass struct {
	name     string
	optional bool
	run      func(*lowering)
}

func onCode(run func(*ssa.Function)) func(*lowering) { return func(c *lowering) { run(c.Code) } }

func onUnit(run func(*ssa.Unit)) func(*lowering) { return func(c *lowering) { run(c.Unit) } }

var passes = []pass{
	{"inline", false, onUnit(opt.Inline)},
	{"bind", false, onUnit(opt.Bind)},
	{"simplify", true, onCode(opt.Simplify)},
	{"hoist", true, onCode(opt.Hoist)},
	{"shortcuts", true, onCode(opt.TakeShortcuts)},
	{"unroll", true, onCode(opt.UnrollLoops)},
	{"interleave", true, onUnit(opt.InterleaveStack)},
	{"stack", false, onUnit(opt.PlaceStack)},
	{"simplify", true, onCode(opt.Simplify)},
	{"loads", true, onCode(opt.ShareLoads)},
	{"simplify", true, onCode(opt.Simplify)},
	{"flatten", true, onCode(opt.FlattenBranches)},
	{"hoist", true, onCode(opt.Hoist)},
	{"simplify", true, onCode(opt.Simplify)},
	{"walks", true, onCode(opt.UnrollWalks)},
	{"simplify", true, onCode(opt.Simplify)},
	{"spread", false, onUnit(opt.SpreadOffsets)},
	{"narrow", false, onUnit(opt.NarrowAddresses)},
	{"simplify", true, onCode(opt.Simplify)},
	{"plan", false, func(c *lowering) { c.flow = plan.Segments(c.Unit) }},
	{"weave", false, func(c *lowering) { weave.Kernel(c.Unit, c.flow) }},
	{"simplify", true, onCode(opt.Simplify)},
	{"remainders", false, onCode(opt.ExpandRemainders)},
	{"offsets", true, onUnit(opt.FoldOffsets)},
	{"hoist", true, onCode(opt.HoistInnermost)},
	{"simplify", true, onCode(opt.Simplify)},
	{"splats", true, onCode(opt.SeparateSplats)},
	{"emit", false, onUnit(emit.Module)},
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
func Lower(module *ir.Module, kernel *ir.Kernel, config ssa.Config) (*abi.Program, error) {
	c := &lowering{Unit: ssa.NewUnit(module, kernel, &config)}
	for _, p := range passes {
		if p.optional && slices.Contains(config.Skip, p.name) {
			continue
		}
		if p.run(c); c.Code.NumValues > maxLoweredValues {
			c.Decline("it has more than %d operations after the pass %s", maxLoweredValues, p.name)
		}
		if c.Err != nil {
			return nil, c.Err
		}
		if config.Dump != nil {
			fmt.Fprintf(config.Dump, "=== after %s\n%s\n", p.name, c.Code.Format(ssa.OpName))
		}
		if config.Verify {
			if err := c.Code.Verify(); err != nil {
				return nil, fmt.Errorf("BUG: after the pass %s of %s: %w", p.name, kernel.Name, err)
			}
		}
	}
	return c.Program, nil
}
