// Package abi is the contract between a block module and the core that drives it: its
// import and export, the sites at which it stops, and the layout of the core's state.
package abi

import (
	"maps"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
)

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

// Program is a lowered kernel.
type Program struct {
	Binary []byte
	// Sites are the places where the code calls the host or can trap. The
	// module's line table gives, for a trap, one more than the site's index.
	Sites []Site
	// StackBytes is the memory that a block needs for its threads' stacks.
	StackBytes uint64
	// RecordsEnd is how far from the stacks' start the records of recursive calls reach. They need not start as zeros.
	RecordsEnd uint64
	// Waits is set if a block may wait for another.
	Waits bool
	// Roams is set if the kernel may use a pointer that lies outside the window, which this code cannot follow.
	Roams bool
	// Rivals are other widths of group whose code may be faster, and can take over at any block.
	Rivals []int
	// Classes are what the code assumes of the arguments.
	Classes Classes
	// Places has what each Place stands for.
	Places []InlinedPos
	// Twins has the places whose instructions have been merged.
	Twins Twins

	placeIndex map[InlinedPos]ir.Pos
	siteIndex  map[Site]int
}

// Site is a place in the kernel, and what happens there.
type Site struct {
	Kind SiteKind
	// Op is the instruction of a Trap, and Import the function of an Import.
	Op     ir.Op
	Import hostabi.Import
	// Pos is a Place.
	Pos ir.Pos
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
	// Listed only asks the host to take over the calls at StateCalls, as it does at any site of scalar code.
	Listed
	// Idle tells that for the last a turns, each warp that can run has gone round a loop that only spins.
	Idle
	// StackFull and TooDeep are the two ways in which a thread's stack overflows.
	StackFull
	TooDeep
)

// IdleTurns is the number of turns between two Idle calls. A spin settles within two rounds of
// a change to memory or to its lanes, so one that lasts this long without the former never ends.
const IdleTurns = 4 * hostabi.WarpSize

// Stack gives the site's place and those of the calls around it, innermost first.
func (p *Program) Stack(site Site) (stack []ir.Pos) {
	for pos := site.Pos; pos != 0; pos = p.Places[pos-1].Caller {
		stack = append(stack, p.Places[pos-1].Pos)
	}
	return stack
}

// Twins has for a Place those in other arms of a branch that its instruction stands for too.
type Twins map[ir.Pos]map[ir.Pos]bool

// Merge notes that one instruction has given way to another.
func (t Twins) Merge(kept, gone ir.Pos) {
	if t[kept] == nil {
		t[kept] = map[ir.Pos]bool{}
	}
	t[kept][gone] = true
	maps.Copy(t[kept], t[gone])
}

// InlinedPos is one inlined copy of an instruction.
type InlinedPos struct{ Pos, Caller ir.Pos }

// SiteFile is the file name in the module's line table, whose lines are sites.
const SiteFile = "site"

// NewProgram gives a program that has no code yet.
func NewProgram(classes Classes) *Program {
	return &Program{Classes: classes, placeIndex: map[InlinedPos]ir.Pos{}, siteIndex: map[Site]int{}}
}

// Place gives a Pos of its own to each inlined copy of an instruction. The
// caller is the Place of the call around it, or 0 in the kernel itself.
func (p *Program) Place(pos, caller ir.Pos) ir.Pos {
	at := InlinedPos{pos, caller}
	if p.placeIndex[at] == 0 {
		p.Places = append(p.Places, at)
		p.placeIndex[at] = ir.Pos(len(p.Places))
	}
	return p.placeIndex[at]
}

// SiteIndex finds a site in Sites, or adds it.
func (p *Program) SiteIndex(s Site) int {
	index, known := p.siteIndex[s]
	if !known {
		index = len(p.Sites)
		p.Sites, p.siteIndex[s] = append(p.Sites, s), index
	}
	return index
}

// Finish sets the code, and frees what only its making needed.
func (p *Program) Finish(binary []byte) { p.Binary, p.placeIndex, p.siteIndex = binary, nil, nil }
