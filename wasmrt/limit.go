package wasmrt

import (
	"cmp"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// chipMemory is the most global memory that the chip has. The far region holds that, with room for holes.
const chipMemory = 128 << 30

// MemoryLimit gives the bytes that a device has when it is asked for so many.
// With 0 that is the machine's memory, or the process's cgroup's if it is less.
func MemoryLimit(asked uint64) uint64 {
	if asked == 0 {
		asked = machineMemory()
	}
	return min(asked, chipMemory)
}

var machineMemory = sync.OnceValue(func() uint64 {
	installed, _ := memlimit.FromSystem() // 0 if the system does not tell
	size := cmp.Or(installed, WindowMemory)
	if allowed, err := memlimit.FromCgroup(); err == nil {
		size = min(size, allowed)
	}
	return size
})
