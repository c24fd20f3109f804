package search

import (
	"cmp"
	"hash/maphash"
	"slices"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
)

// maxCopies bounds the list. Later copies are all folded into its last.
const maxCopies = 1 << 16

var hashSeed = maphash.MakeSeed()

// copies is a tool and an observer that hashes what the host takes from the device.
type copies struct {
	machine.NoObserver
	memory *machine.Memory
	list   []hostCopy
}

type hostCopy struct {
	stream   machine.StreamID
	sequence uint64
	name     string
	where    report.Location
	hash     uint64
}

// Watch implements interp.Tool.
func (c *copies) Watch(e *interp.Execution) interp.Hooks {
	c.memory = e.Memory
	return interp.Hooks{}
}

// hash gives 0 before the first launch, when memory holds only what the host put there.
func (c *copies) hash(address machine.Address, size uint64) uint64 {
	if c.memory == nil {
		return 0
	}
	data, _ := c.memory.Slice(address, size)
	return maphash.Bytes(hashSeed, data)
}

// Transferring implements machine.Observer.
func (c *copies) Transferring(task *machine.Task, t machine.Transfer) {
	if !t.FromDevice || t.ToDevice {
		return
	}
	last := len(c.list) - 1
	if last < 0 || len(c.list) < maxCopies && (c.list[last].stream != task.Stream || c.list[last].sequence != task.Sequence) {
		c.list, last = append(c.list, hostCopy{stream: task.Stream, sequence: task.Sequence, name: task.Name, where: task.Where}), last+1
	}
	c.list[last].hash += c.hash(t.From, t.Size)
}

// sorted gives an order that does not depend on the seed.
func (c *copies) sorted() []hostCopy {
	slices.SortFunc(c.list, func(a, b hostCopy) int {
		return cmp.Or(cmp.Compare(a.stream, b.stream), cmp.Compare(a.sequence, b.sequence))
	})
	return c.list
}
