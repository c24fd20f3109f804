package profile

import (
	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// The terms of the estimated cost that are not named after a counter.
const (
	launchTerm = "launch"
	blocksTerm = "blocks"
)

// Term is a part of the estimated cost.
type Term struct {
	// Name is its key in a launch's CostTerms.
	Name  string
	Label say.Phrase
}

// Terms lists them in the order in which they are shown.
func Terms() []Term {
	return []Term{
		{launchTerm, "starting the launch"},
		{blocksTerm, "starting its blocks"},
		{l2Waits.String(), "waiting for loads from L2"},
		{l2Lines.String(), "moving lines through L2"},
		{globalLines.String(), "touching lines of global memory"},
		{ubufPasses.String(), "passes over shared memory"},
		{localAccesses.String(), "accesses to the stack"},
		{instructions.String(), "issuing instructions"},
		{divisions.String(), "integer divisions"},
		{barriers.String(), "waiting at barriers"},
		{ubufAtomicPasses.String(), "atomics in shared memory"},
		{atomicQueue.String(), "the queue of global atomics"},
	}
}

// fewWarps is the most that leave much of a load's wait in the open.
const fewWarps = 8

// Remark says what in a launch's shape makes the term dearer than its counter suggests, if anything.
func (t Term) Remark(shape report.Shape) say.Text {
	switch warps := warpsOf(shape); {
	case t.Name == l2Waits.String() && warps <= fewWarps:
		return say.F("a block has only %s to overlap the waits", say.Count(warps, "warp"))
	case t.Name == instructions.String() && warps < schedulers:
		return say.F("a block has warps for only %d of a core's %d schedulers", warps, schedulers)
	}
	return say.Text{}
}

func warpsOf(shape report.Shape) uint64 {
	if shape.Hybrid {
		// Each vector function has a block of its own, and most have this one.
		return machine.DefaultThreadBound / hostabi.WarpSize
	}
	return (machine.Dim3(shape.Block).Count() + hostabi.WarpSize - 1) / hostabi.WarpSize
}

// adviseOnWaits speaks up where more warps would take away much of the cost.
func adviseOnWaits(shape report.Shape, terms report.Counters, total uint64) say.Text {
	if warps, waits := warpsOf(shape), terms[l2Waits.String()]; warps <= fewWarps && 2*waits > total {
		return say.F("a core holds one block at a time, and with %s it is mostly idle while loads wait; let blocks of 512 threads or more share the work", say.Count(warps, "warp"))
	}
	return say.Text{}
}
