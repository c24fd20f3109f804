package report

var summaries = map[Kind]string{
	CompileError:      "The program does not compile",
	InvalidLaunch:     "A launch breaks a limit of the device",
	Assert:            "An assertion failed",
	Trap:              "An operation trapped, such as a division by zero",
	StackOverflow:     "A stack overflowed",
	Timeout:           "The time limit ended the run",
	Limit:             "A limit on memory or output was reached",
	OutOfBounds:       "An access lies outside its object",
	UseAfterFree:      "Memory is used or freed after its life has ended",
	HostPointer:       "The device uses a host pointer",
	DevicePointer:     "The host uses a device pointer",
	Misaligned:        "An access is not aligned to its type",
	Uninitialized:     "A value is used before it is set",
	Race:              "Two accesses conflict, and nothing orders them",
	WarpMisuse:        "A warp function has a bad operand",
	Deadlock:          "Threads wait for ever",
	BarrierDivergence: "Only part of a block reaches a barrier",
	APIMisuse:         "An ACL call is misused",
	Leak:              "Device memory is never freed",
	StaleRead:         "A load may see an old value in the core's cache",
	Portability:       "The program may behave differently on the chip",
	Budget:            "A counter of the profile is over its budget",
	SeedDependent:     "The program's results depend on the schedule",
	Undefined:         "C++ leaves the result of an operation undefined",
	NaN:               "A NaN is made from numbers, and reaches global memory",
	Mismatch:          "A buffer differs from its expected output",
	Unsupported:       "A kernel needs what simtbox does not simulate",
}

// Summary says in one sentence what the kind means, or nothing for an unknown kind.
func (k Kind) Summary() string { return summaries[k] }
