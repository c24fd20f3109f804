// Package hostabi is the contract between a kernel module and the device that
// runs it: the functions that the module may import, what they compute, and the
// custom section in which the module describes itself.
package hostabi

// ImportModule is the WebAssembly module name of every kernel import.
const ImportModule = "simt"

// WarpSize is the number of threads that run in lockstep.
const WarpSize = 32

// Import identifies one function that a kernel module may import.
type Import uint8

// The kernel imports. Shared memory and stacks lie below 4 GiB, so those that
// give such an address give an i32 in 64-bit modules too.
const (
	ThreadIdx Import = iota
	BlockIdx
	BlockDim
	GridDim
	LaneID
	SharedBase
	SharedSize
	SharedWindow
	StackBase
	StackSize
	Barrier
	Fence
	GroupSync
	ActiveMask
	Ballot
	Shuffle
	ShuffleUp
	ShuffleDown
	ShuffleXor
	Reduce
	Atomic
	Atomic64
	CacheHint
	CacheInvalidate
	CacheInvalidateAll
	Clock
	Print
	AssertFail
	Warn
	SumToFloat
	HalfToFloat
	FloatToHalf
	MarkLocal
	MarkAccess
	MarkVariable
	MarkTensor
	MarkLanes
	Undefined
	Probe32
	Probe64
	MarkTolerant
	CoreState
	UBSize
	Fail
	VFCall
	Copy
	Fill
	SetFlag
	WaitFlag
	PipeBarrier
	Lock
	Unlock
	AwaitMemory
	SyncAll
	UBBuffer
)

// IsScalar reports whether only the scalar code of a hybrid kernel may call the import.
func (i Import) IsScalar() bool { return i >= VFCall }

// ImportInfo is one row of the import table.
type ImportInfo struct {
	Name string
	// Params and Result have one letter per value: i for i32, l for i64, f for f32,
	// d for f64, and p for an address or a size, which is as wide as the module's pointers.
	Params, Result string
	// Operands names the parameters, and Meaning says what the call does.
	Operands, Meaning string
}

var imports = [...]ImportInfo{
	ThreadIdx:          {"thread_idx", "i", "i", "axis", "threadIdx; axis 0, 1, 2 is x, y, z, and any other counts as z"},
	BlockIdx:           {"block_idx", "i", "i", "axis", "blockIdx"},
	BlockDim:           {"block_dim", "i", "i", "axis", "blockDim"},
	GridDim:            {"grid_dim", "i", "i", "axis", "gridDim"},
	LaneID:             {"lane_id", "", "i", "", "The thread's place in its warp"},
	SharedBase:         {"shared_base", "", "i", "", "The address of the block's dynamic shared memory"},
	SharedSize:         {"shared_size", "", "i", "", "Its size in bytes"},
	SharedWindow:       {"shared_window", "", "i", "", "The address of the 256 KiB that hold all of the block's shared memory"},
	StackBase:          {"stack_base", "", "i", "", "The lowest address of the thread's stack"},
	StackSize:          {"stack_size", "", "i", "", "Its size in bytes"},
	Barrier:            {"barrier", "", "", "", "Waits for the whole block"},
	Fence:              {"fence", "i", "", "scope", "Orders the thread's accesses for the block (0) or the device (1)"},
	GroupSync:          {"group_sync", "i", "", "lanes", "Orders accesses among the given lanes of the warp"},
	ActiveMask:         {"active_mask", "", "i", "", "A bit for each lane that makes this call"},
	Ballot:             {"ballot", "i", "i", "predicate", "A bit for each active lane whose predicate is not zero"},
	Shuffle:            {"shuffle", "iii", "i", "value, lane, width", "The value of a lane of this segment; 0 if that lane is inactive"},
	ShuffleUp:          {"shuffle_up", "iii", "i", "value, distance, width", "The value of a lower lane of this segment, or the lane's own"},
	ShuffleDown:        {"shuffle_down", "iii", "i", "value, distance, width", "The value of a higher lane of this segment, or the lane's own"},
	ShuffleXor:         {"shuffle_xor", "iii", "i", "value, mask, width", "The value of lane ^ mask, or the lane's own past the segment's end"},
	Reduce:             {"reduce", "ii", "i", "value, op", "Combines the active lanes' values, neighbours first; op is a constant"},
	Atomic:             {"atomic", "pii", "i", "address, value, op", "Combines a 16- or 32-bit value into memory and gives the old one; op is a constant"},
	Atomic64:           {"atomic64", "pli", "l", "address, value, op", "The same for the integer operations on 64 bits"},
	CacheHint:          {"cache_hint", "i", "", "hint", "The thread's accesses skip the data cache (1) or use it again (0)"},
	CacheInvalidate:    {"cache_invalidate", "p", "", "address", "Drops one line from the core's data cache"},
	CacheInvalidateAll: {"cache_invalidate_all", "", "", "", "Drops every line"},
	Clock:              {"clock", "", "l", "", "A cycle count that never goes back"},
	Print:              {"print", "ppi", "", "format, arguments, count", "printf; each argument is 16 bytes: u32 kind, u32 size, u64 bits"},
	AssertFail:         {"assert_fail", "p", "", "text", "Ends the launch with an assert finding that quotes the C string"},
	Warn:               {"warn", "p", "", "text", "Adds a portability warning with the C string as its message"},
	SumToFloat:         {"sum_to_float", "dd", "f", "x, y", "The sum, rounded only once"},
	HalfToFloat:        {"half_to_float", "i", "f", "bits", "The value of the half in the low 16 bits"},
	FloatToHalf:        {"float_to_half", "f", "i", "x", "The bits of the nearest half; 0x7fff for any NaN"},
	MarkLocal:          {"mark_local", "ppi", "p", "address, size, variable", "Gives the address back, known from now on as a stack object; variable is -1 if it has no name"},
	MarkAccess:         {"mark_access", "pii", "", "address, size, alignment", "The accesses to this range that follow are one access in the source"},
	MarkTensor:         {"mark_tensor", "ipi", "", "event, address, value", "Tells the tools of a TensorEvent"},
	MarkLanes:          {"mark_lanes", "ii", "", "used, lanes", "A vector operation has this many lanes, and uses the sum of the threads' used"},
	MarkVariable:       {"mark_variable", "ili", "", "variable, bits, offset", "A source variable, or its part at the byte offset in the low 24 bits, now has this value. The top 8 bits have the part's size, or 0"},
	Undefined:          {"undefined", "", "l", "", "Zero, which the checker treats as uninitialised"},
	Probe32:            {"probe", "iii", "", "probe, a, b", "Shows the checker two values; probe is a constant index into the description's probes"},
	Probe64:            {"probe64", "ill", "", "probe, a, b", "The same for 64 bits"},
	MarkTolerant:       {"mark_tolerant", "p", "p", "address", "Gives the address back; a load through it may leave its object, and then gives uninitialised bytes"},
	CoreState:          {"core_state", "", "i", "", "The address of 1024 bytes that are zero when a block starts, and that the tools ignore"},
	UBSize:             {"ub_size", "", "i", "", "The bytes of the Unified Buffer that a hybrid kernel may use: 216 KB if it can start SIMT functions, or else 248"},
	Fail:               {"fail", "ip", "", "kind, text", "Ends the launch with a finding whose message is the C string"},
	VFCall:             {"vf_call", "piiip", "", "function, x, y, z, arguments", "Queues a vector function for a block of threads; function is a constant"},
	Copy:               {"copy", "ippiilli", "", "pipe, to, from, length, rows, to_stride, from_stride, merge", "Queues a copy of rows of bytes"},
	Fill:               {"fill", "ipliil", "", "pipe, to, pattern, length, rows, stride", "Queues a fill of each row with the pattern's 8 bytes"},
	SetFlag:            {"set_flag", "iii", "", "from, to, id", "Sets a flag once the earlier work of from is done"},
	WaitFlag:           {"wait_flag", "iii", "", "from, to, id", "Holds back the later work of to until it can take one setting of the flag"},
	PipeBarrier:        {"pipe_barrier", "i", "", "pipe", "Orders the pipe's work; with 4, scalar code waits until all pipes are empty"},
	Lock:               {"lock", "ii", "", "pipe, id", "Holds back the pipe's later work until the earlier sections of this mutex have ended"},
	Unlock:             {"unlock", "ii", "", "pipe, id", "Ends a section once the pipe's earlier work is done"},
	AwaitMemory:        {"await_memory", "pii", "", "address, size, writes", "Waits for the queued work that may conflict with an access"},
	SyncAll:            {"sync_all", "", "", "", "Empties the pipes, and waits for all blocks"},
	UBBuffer:           {"ub_buffer", "ii", "i", "offset, size", "The address of a buffer at an offset from shared_base, whatever size the launch gave"},
}

// Imports lists the table; the index of a row is its Import.
func Imports() []ImportInfo { return append([]ImportInfo(nil), imports[:]...) }

// Info returns the import's row of the table.
func (i Import) Info() ImportInfo { return imports[i] }

func (i Import) String() string { return imports[i].Name }

// LookupImport finds an import by its name in ImportModule.
func LookupImport(name string) (Import, bool) {
	for i, info := range imports {
		if info.Name == name {
			return Import(i), true
		}
	}
	return 0, false
}
