// Package lower compiles a kernel, which is code for one thread, into a
// WebAssembly module that runs whole blocks of one shape.
//
// The first passes inline and simplify the thread's code. The plan then cuts it
// into segments, at barriers and wherever a warp must be in lockstep, and weaving
// turns each segment into a loop over groups of up to 16 lanes, with SIMD and
// masks. The last passes clean up the result, since wazero optimises nothing.
package lower

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
)

// ErrDeclined is wrapped by the error for a valid kernel that only the interpreter can run.
var ErrDeclined = errors.New("the kernel cannot be compiled")

// The module's only export is run(state i32), which runs the blocks that the state
// names. Its only import is
//
//	call(state, site, thread, a, b, c i32) -> i64
//
// whose meaning is that of Program.Sites[site]. The thread is -1 if it is not known.
const (
	ExportRun    = "run"
	ImportModule = "core"
	ImportCall   = "call"
	CallParams   = 6
)

// Config is what the code is specialised for.
type Config struct {
	Block machine.Dim3
	// LastBlock is at least as large as any block's index on any axis.
	LastBlock uint32
	// Base and Pages describe the machine.Memory.
	Base, Pages uint32
	// Addresses are the machine.Module's.
	Addresses []uint32

	// Width, if set, is the number of lanes in a group: 1, 4, 8 or 16.
	Width int
	// Skip names optional passes that are not to run.
	Skip []string
	// Verify checks the code after each pass.
	Verify bool
	// Dump, if set, gets a listing after each pass.
	Dump io.Writer
}

// Threads is the size of a block.
func (c *Config) Threads() int { return int(c.Block.Count()) }

// Program is a lowered kernel.
type Program struct {
	Binary []byte
	// Sites are the places where the code calls the host or can trap. The
	// module's line table gives, for a trap, one more than the site's index.
	Sites []Site
	// StackBytes is the memory that a block needs for its threads' stacks.
	StackBytes uint64
	// Waits is set if a block may wait for another.
	Waits bool

	places places
}

// Site is a place in the kernel, and what happens there.
type Site struct {
	Kind SiteKind
	// Op is the instruction of a Trap, and Import the function of an Import.
	Op     ir.Op
	Import hostabi.Import
	pos    ir.Pos
}

// SiteKind says why the code stops at a Site.
type SiteKind uint8

// The kinds of site.
const (
	// Trap is an instruction that traps by itself, or an unreachable one that calls.
	Trap SiteKind = iota
	// Import asks the host to do an import with the operands a, b and c.
	Import
	// Refuel asks for more fuel, and Wait does so in a loop that may be waiting.
	Refuel
	Wait
	// DivergentBarrier tells that only a threads came to a barrier.
	DivergentBarrier
)

// Stack gives the site's place and those of the calls around it, innermost first.
func (p *Program) Stack(site Site) (stack []ir.Pos) {
	for pos := site.pos; pos != 0; pos = p.places.list[pos-1].caller {
		stack = append(stack, p.places.list[pos-1].pos)
	}
	return stack
}

// places gives a Pos of its own to each inlined copy of an instruction.
type places struct {
	list  []place
	index map[place]ir.Pos
}

type place struct{ pos, caller ir.Pos }

func (p *places) intern(pos, caller ir.Pos) ir.Pos {
	at := place{pos, caller}
	if p.index[at] == 0 {
		p.list = append(p.list, at)
		p.index[at] = ir.Pos(len(p.list))
	}
	return p.index[at]
}

const maxLoweredValues = 4 * maxValues

// compiler is the state that the passes share.
type compiler struct {
	module  *ir.Module
	kernel  *ir.Kernel
	config  *Config
	program *Program
	places  *places
	f       *function
	flow    *flow
	// paddedThreads rounds the block up to whole groups or warps.
	paddedThreads int
	siteIndex     map[Site]int
	err           error
}

type pass struct {
	name     string
	optional bool
	run      func(*compiler)
}

func onCode(run func(*function)) func(*compiler) { return func(c *compiler) { run(c.f) } }

var passes = []pass{
	{"inline", false, inlineKernel},
	{"bind", false, bindImports},
	{"simplify", true, onCode(simplify)},
	{"hoist", true, onCode(hoist)},
	{"shortcuts", true, onCode(takeShortcuts)},
	{"unroll", true, onCode(unrollLoops)},
	{"interleave", true, interleaveStack},
	{"stack", false, placeStack},
	{"simplify", true, onCode(simplify)},
	{"loads", true, onCode(shareLoads)},
	{"simplify", true, onCode(simplify)},
	{"flatten", true, onCode(flattenBranches)},
	{"hoist", true, onCode(hoist)},
	{"simplify", true, onCode(simplify)},
	{"walks", true, onCode(unrollWalks)},
	{"simplify", true, onCode(simplify)},
	{"plan", false, planSegments},
	{"weave", false, weave},
	{"simplify", true, onCode(simplify)},
	{"remainders", false, onCode(expandRemainders)},
	{"offsets", true, foldOffsets},
	{"hoist", true, onCode(hoistInnermost)},
	{"simplify", true, onCode(simplify)},
	{"splats", true, onCode(separateSplats)},
	{"emit", false, emitModule},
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
	program := &Program{places: places{index: map[place]ir.Pos{}}}
	c := &compiler{
		module: module, kernel: kernel, config: &config, program: program, places: &program.places,
		f: newFunction(kernel.Name), siteIndex: map[Site]int{},
	}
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
	program.places.index = nil
	return program, nil
}

func (c *compiler) decline(format string, args ...any) {
	c.err = cmp.Or(c.err, fmt.Errorf("%w: %s", ErrDeclined, fmt.Sprintf(format, args...)))
}

func (c *compiler) site(s Site) int {
	index, known := c.siteIndex[s]
	if !known {
		index = len(c.program.Sites)
		c.program.Sites, c.siteIndex[s] = append(c.program.Sites, s), index
	}
	return index
}
