package wasmrt

import "cmp"

// MemoryLimit gives the bytes that a device has when it is asked for so many, or with 0 for the default.
func MemoryLimit(asked uint64) uint64 { return min(cmp.Or(asked, WindowMemory), WindowMemory) }
