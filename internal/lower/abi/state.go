package abi

import (
	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/machine"
)

// Each core has StateSize bytes of the engine's area, which no kernel can reach.
// These are offsets into them. The core's driver sets the exported fields.
const (
	// StateGrid has the three extents of the grid.
	StateGrid      = 0
	StateDynShared = 12
	// StateShared and StateStacks say how far the shared window and the threads'
	// stacks are from the device's base. Each has ScratchMargin bytes to spare on both sides.
	StateShared = 16
	StateStacks = 20
	// StateBlock has the index of the block that runs, or is the next to.
	StateBlock = 24
	// StateBlocksLeft counts that block and those that follow it.
	StateBlocksLeft = 36
	// StateFuel is the work that is left until a Refuel call.
	StateFuel = 40
	// StateWarned starts as 0, and is set once barrier divergence has been reported.
	StateWarned = 44
	// StateArgs has 8 bytes for each argument. The upper half of a 32-bit one is
	// its distance from the device's base, which saves an addition per access.
	StateArgs = 1 << 12

	// StateWarps has 4 bytes for each warp: where it goes on.
	StateWarps = 256
	// StateLanes is room for a few vectors' worth of operands of one lane-by-lane operation.
	StateLanes = 512
	// Scalar code lists its calls of the pipes, and the host takes them over at the next call
	// into Go. StateListed counts the list's bytes, and StateCalls is its start. Each of up to
	// MaxListed entries has 8 bytes for the site's index, and then for each operand.
	StateListed = 2 << 10
	StateCalls  = StateListed + 8
	CallSize    = 8 + 8*8
	MaxListed   = (StateArgs - StateCalls) / CallSize
	// StateBusy is 0 if the host has left the pipes empty, and keeps no journal.
	StateBusy = StateListed + 4
	// StateArrays is where the per-thread arrays start.
	StateArrays = 1 << 14
	// StateRowLanes, which follows them, is StateLanes for the operands of a row, of which there are up to MaxRowInputs.
	StateRowLanes = 48 << 10
	MaxRowInputs  = 64
	// FrameStart is where each group's frame of saved values lies, one after another.
	FrameStart = 1 << 16

	StateSize = 4 << 20
	// ScalarState is where, in that, the scalar code of a hybrid kernel has a state of its own.
	ScalarState = StateSize - 512<<10
)

// ScratchMargin keeps a vector access with one valid lane within the core's own memory.
// The middle of the one below the stacks takes the scattered stores of inactive lanes.
const ScratchMargin = MaxSpan + 4096

// MaxCores is the number of states that the engine's area has room for. Its top
// stays unused, because a kernel's access may have a slightly lower static offset.
const MaxCores = (machine.EngineSize - machine.GuardSize) / StateSize

// ArrayMargin is the spare bytes on both sides of a per-thread array.
const ArrayMargin = 4 * hostabi.WarpSize

// MaxSpan is how far apart the lanes of one access may be if they share a base.
// With maxDisplacement, maxFolded and maxLookahead it stays within machine.GuardSize.
const (
	MaxSpan         = 32 << 10
	MaxDisplacement = 4 << 10
)
