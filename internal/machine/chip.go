package machine

// The simulated chip.
const (
	// Cores is the number of its vector cores. Each holds one block at a time,
	// so ResidentBlocks can wait for each other.
	Cores          = 64
	ResidentBlocks = Cores
	// DefaultMaxBlocks is the largest grid, unless a run lifts that.
	DefaultMaxBlocks = 65535
	// MaxThreads is the largest block, for a kernel that declares that bound.
	// Any other has DefaultThreadBound.
	MaxThreads         = 2048
	DefaultThreadBound = 1024
	// DefaultStack is a thread's stack on the chip. Here it gets what it needs.
	DefaultStack = 1152
	// DefaultDivergenceStack is a warp's, for the paths that wait while another runs.
	DefaultDivergenceStack = 1024

	// SharedWindowSize is the address range of one block's shared memory.
	SharedWindowSize = 256 << 10
	// UsableBuffer is what shared memory and the data cache divide between them.
	UsableBuffer = 248 << 10
	// MaxShared is a block's static and dynamic shared memory together.
	MaxShared = 216 << 10
	// MaxCache is the most that a core's data cache holds, in lines of LineSize.
	MaxCache = 128 << 10
	LineSize = 128
)
