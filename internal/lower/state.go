package lower

import "github.com/simtbox/simtbox/internal/machine"

// Each core has StateSize bytes of the engine's area, which no kernel can reach.
// These are offsets into them. The core's driver sets the fields up to StateWarned.
const (
	// StateArgs has 8 bytes for each argument.
	StateArgs = 1 << 12
	// StateGrid has the three extents of the grid.
	StateGrid = 0
	// StateBlock has the index of the block that runs, or is the next to.
	StateBlock     = 12
	StateDynShared = 24
	// StateShared and StateStacks are the device addresses of the shared window
	// and of the threads' stacks, each with ScratchMargin bytes to spare on both sides.
	StateShared = 28
	StateStacks = 32
	// StateFuel is the work that is left until the next Refuel call.
	StateFuel = 36
	// StateWarned starts as 0, and is set once barrier divergence has been reported.
	StateWarned = 40

	// stateWarps has 4 bytes for each warp: where it goes on.
	stateWarps = 256
	// stateLanes is room for a few vectors' worth of operands of one lane-by-lane operation.
	stateLanes = 512
	// stateArrays is where the per-thread arrays start.
	stateArrays = 1 << 14
	// frameStart is where each group's frame of saved values lies, one after another.
	frameStart = 1 << 20

	StateSize = 4 << 20
)

// ScratchMargin keeps a vector access with one valid lane within the core's own memory.
const ScratchMargin = 4096

// MaxCores is the number of states that the engine's area has room for. Its top
// stays unused, because a kernel's access may have a slightly lower static offset.
const MaxCores = (machine.EngineSize - machine.GuardSize) / StateSize
