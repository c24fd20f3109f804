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

// These keep lowering and wazero within 1 GiB. wazero takes about 13 KB for each basic block.
const (
	maxLoweredValues = 3 * ssa.MaxValues
	maxLoweredBlocks = 40_000
)

// lowering is a kernel on its way through the passes.
type lowering struct {
	*ssa.Unit
	// flow is what the plan hands to weaving.
	flow *plan.Flow
}

type pass struct {
	name string
	// optional passes only make the code faster.
	optional bool
	run      func(*lowering)
}

func onCode(run func(*ssa.Function)) func(*lowering) { return func(c *lowering) { run(c.Code) } }

func onUnit(run func(*ssa.Unit)) func(*lowering) { return func(c *lowering) { run(c.Unit) } }

func (c *lowering) plan() {
	if ssa.SizeOf(c.Code.Blocks) > ssa.MaxValues {
		c.Decline("it has more than %d operations", ssa.MaxValues)
		return
	}
	c.flow, c.Program.Twins = plan.Segments(c.Unit), c.Code.Twins
}

func (c *lowering) emit() {
	if len(c.Code.Blocks) > maxLoweredBlocks {
		c.Decline("its code for a block has more than %d basic blocks", maxLoweredBlocks)
		return
	}
	emit.Module(c.Unit)
}

// passes run in this order. Most leave copies, dead values and empty blocks to a simplify that follows.
var passes = []pass{
	{"inline", false, onUnit(opt.Inline)},
	{"bind", false, onUnit(opt.Bind)},
	{"constants", true, onUnit(opt.PlaceConstants)},
	{"simplify", true, onCode(opt.Simplify)},
	{"halves", false, onCode(opt.ExpandHalves)},
	{"hoist", true, onCode(opt.Hoist)},
	{"shortcuts", true, onCode(opt.TakeShortcuts)},
	{"bits", true, onCode(opt.CountBits)},
	{"windows", true, onCode(opt.CountWindows)},
	{"unroll", true, onCode(opt.UnrollLoops)},
	{"interleave", true, onUnit(opt.InterleaveStack)},
	{"stack", false, onUnit(opt.PlaceStack)},
	{"constants", true, onUnit(opt.PlaceConstants)},
	{"simplify", true, onCode(opt.Simplify)},
	{"loads", true, onCode(opt.ShareLoads)},
	{"simplify", true, onCode(opt.Simplify)},
	{"flatten", true, onCode(opt.FlattenBranches)},
	{"hoist", true, onCode(opt.Hoist)},
	{"simplify", true, onCode(opt.Simplify)},
	{"shrink", true, onCode(opt.ShrinkIntegers)},
	{"simplify", true, onCode(opt.Simplify)},
	{"shrink", true, onCode(opt.ShrinkIntegers)},
	{"coordinates", true, onCode(opt.JoinCoordinates)},
	{"hoist", true, onCode(opt.Hoist)},
	{"simplify", true, onCode(opt.Simplify)},
	{"walks", true, onCode(opt.UnrollWalks)},
	{"simplify", true, onCode(opt.Simplify)},
	{"members", true, onUnit(opt.BoundMembers)},
	{"spread", false, onUnit(opt.SpreadOffsets)},
	{"shared", true, onUnit(opt.FindSharedWrites)},
	{"reach", false, onUnit(opt.FindReach)},
	{"narrow", false, onUnit(opt.NarrowAddresses)},
	{"simplify", true, onCode(opt.Simplify)},
	{"carries", true, onCode(opt.CarryStores)},
	{"rounds", true, onCode(opt.SplitWholeRounds)},
	{"simplify", true, onCode(opt.Simplify)},
	{"rows", true, onCode(opt.TurnRows)},
	{"leftovers", true, onCode(opt.UnrollLeftRows)},
	{"simplify", true, onCode(opt.Simplify)},
	{"versions", true, onUnit(opt.VersionRuns)},
	{"plan", false, (*lowering).plan},
	{"weave", false, func(c *lowering) { weave.Kernel(c.Unit, c.flow) }},
	{"simplify", true, onCode(opt.Simplify)},
	{"remainders", false, onCode(opt.ExpandRemainders)},
	{"offsets", true, onUnit(opt.FoldOffsets)},
	{"hoist", true, onCode(opt.HoistInnermost)},
	{"simplify", true, onCode(opt.Simplify)},
	{"splats", true, onCode(opt.SeparateSplats)},
	{"emit", false, (*lowering).emit},
}

// order says why the passes stand as they do: one must run before the last run of the other.
var order = []struct{ first, then, why string }{
	{"inline", "bind", "binding replaces the imports of one function"},
	{"bind", "hoist", "an import cannot move, but the arithmetic that it becomes can"},
	{"bind", "unroll", "the block's shape gives many loops their count"},
	{"constants", "unroll", "the arguments give many loops their count"},
	{"stack", "constants", "a struct argument may be read through a copy on the stack"},
	{"halves", "unroll", "a conversion is charged to the budget at its real size"},
	{"simplify", "shortcuts", "a shortcut needs the phi and the branch alone in their block"},
	{"shortcuts", "unroll", "trips are counted at an exit that tests the counter alone"},
	{"shortcuts", "windows", "a window is found at an exit that tests its counter alone"},
	{"bits", "unroll", "it leaves a loop that ends at once, which unrolling removes"},
	{"shrink", "coordinates", "a signed division by a power of two is a shift only once its correction is gone"},
	{"windows", "unroll", "trips are counted from a constant"},
	{"hoist", "unroll", "what leaves a loop is neither copied nor charged to the budget"},
	{"unroll", "interleave", "a stack whose indices have all become constants is better kept in variables"},
	{"interleave", "stack", "placing the stack replaces the pointer from which interleaving starts"},
	{"stack", "loads", "a pointer that is stored on a promoted stack has not escaped"},
	{"loads", "flatten", "an arm that has lost its loads can become a select"},
	{"flatten", "hoist", "the selects and joined conditions may be invariant"},
	{"flatten", "walks", "a round is measured and copied in its final form"},
	{"interleave", "spread", "it writes out the offsets that interleaving has left"},
	{"walks", "spread", "a clamped offset has no step, and the rounds of a walk share one clamp"},
	{"spread", "narrow", "the check of a stack access must see how far its offset really leads"},
	{"stack", "narrow", "an offset of 2^32 must not be promoted as the word at 0"},
	{"loads", "narrow", "addresses that are 2^32 apart must not share a load"},
	{"walks", "narrow", "the rounds of a walk share one check"},
	{"stack", "members", "a struct argument may be read through a copy on the stack"},
	{"members", "narrow", "a pointer whose range is known is left out of a check"},
	{"flatten", "shrink", "a clamp bounds its result only as a select"},
	{"shrink", "shrink", "a signed division by a power of two shows its remainder's range once its correction is gone"},
	{"shrink", "hoist", "the low halves of invariants are taken where they are used"},
	{"shrink", "walks", "a 32-bit counter is copied more cheaply"},
	{"narrow", "rounds", "the checks need the ranges that a loop's own test gives"},
	{"rounds", "versions", "a whole round is worth a second version of its own"},
	{"shared", "narrow", "a range of addresses must not wrap around"},
	{"narrow", "carries", "a step is exact only modulo 2^32, and a load that goes must leave its check"},
	{"carries", "rows", "a loop that hands on a value is not worth a test for overlap"},
	{"narrow", "rows", "a step is exact only modulo 2^32"},
	{"rows", "leftovers", "a loop whose rounds have been repeated has no consecutive ones to turn"},
	{"rows", "versions", "a round of a row has runs of its own, and a versioned loop has more than one exit"},
	{"narrow", "versions", "the checks need the ranges that a second version hides"},
	{"members", "reach", "a pointer whose class is known is not a far one"},
	{"reach", "narrow", "it follows whole addresses"},
	{"narrow", "plan", "lanes are consecutive only in 32 bits, where an index needs no extension"},
	{"plan", "weave", "weaving follows the plan's segments and shapes, so nothing may change the code between them"},
	{"weave", "remainders", "weaving divides vectors itself, and only scalar remainders are at risk"},
	{"weave", "offsets", "only the block's accesses have static offsets"},
	{"offsets", "hoist", "a base without its constant may be invariant"},
	{"offsets", "splats", "a load that becomes a vector keeps its static offset, and gets no other"},
	{"remainders", "emit", "wazero must never see a remainder"},
	{"splats", "emit", "it shapes the code for wazero"},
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
		p.run(c)
		if c.Code.NumValues > maxLoweredValues {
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
