package pipes

import (
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// Operands are those of an import, zero-extended.
type Operands = [8]uint64

func fault(kind report.Kind, format say.Phrase, args ...any) *machine.Fault {
	return &machine.Fault{Kind: kind, Action: say.F(format, args...)}
}

// Issue takes a call of scalar code. A fault ends the launch. For sync_all it
// only empties the pipes, and for ub_buffer it only makes the bytes usable.
func (c *Core[T]) Issue(imported hostabi.Import, operands *Operands, origin T) *machine.Fault {
	fault := c.take(imported, operands, origin)
	if c.log != nil && c.latest != nil {
		c.enter(imported, c.latest)
	}
	c.announce()
	return fault
}

func (c *Core[T]) announce() {
	if c.hurried = false; c.latest != nil && c.Watch != nil {
		c.Watch(Issued, c.latest)
	}
	c.latest = nil
}

// skipsQueue reports whether a call that orders work finds none. Most do, and the queue would take longer than all the rest.
func (c *Core[T]) skipsQueue() bool { return c.queued == 0 && c.Watch == nil && c.log == nil }

func (c *Core[T]) take(imported hostabi.Import, operands *Operands, origin T) *machine.Fault {
	switch imported {
	case hostabi.VFCall:
		return c.call(operands, origin)
	case hostabi.Copy, hostabi.Fill:
		return c.transfer(imported, operands, origin)
	case hostabi.SetFlag, hostabi.WaitFlag:
		return c.signal(imported, operands[0], operands[1], operands[2], origin)
	case hostabi.Lock, hostabi.Unlock:
		return c.section(imported, operands[0], operands[1], origin)
	case hostabi.PipeBarrier:
		if operands[0] > uint64(machine.Pipes) {
			return fault(report.APIMisuse, "puts a barrier on pipe %d, which does not exist", operands[0])
		}
		if !c.skipsQueue() {
			c.push(imported, machine.Pipe(operands[0])%machine.Pipes, origin)
		}
	case hostabi.AwaitMemory:
		if !c.skipsQueue() {
			work := c.push(imported, machine.Scalar, origin)
			work.To, work.Length, work.Writes = machine.Address(operands[0]), operands[1], operands[2] != 0
		}
	case hostabi.UBBuffer:
		static := uint64(c.launch.Kernel.StaticShared)
		end := static + operands[0] + operands[1]
		if end > machine.UsableBuffer {
			return fault(report.OutOfBounds, "takes a buffer of %d bytes that ends at byte %d of the Unified Buffer, which has %d (248 KB)",
				operands[1], end, machine.UsableBuffer)
		}
		c.use(uint32(end))
	default:
		c.push(hostabi.PipeBarrier, machine.Scalar, origin)
	}
	return nil
}

// Crowding words a warning, if a function of vf_call needs a data cache and the block's buffers leave no room for it.
func (c *Core[T]) Crowding(index uint64) say.Text {
	if c.used <= machine.MaxShared || !machine.RunsThreads(c.launch.Kernel.VectorFunctions[index]) {
		return say.Text{}
	}
	return say.F("this SIMT function runs while %d bytes of the Unified Buffer are taken, but its data cache leaves only %d (216 KB)", c.used, machine.MaxShared)
}

// Refused is the finding for a fault of Issue. That of a copy names the copy's pipe.
func Refused(launch *machine.Launch, imported hostabi.Import, operands *Operands, fault machine.Fault, stack []ir.Pos, block machine.Dim3) report.Finding {
	finding := launch.FaultFinding(fault, stack, block, -1)
	if (imported == hostabi.Copy || imported == hostabi.Fill) && operands[0] < uint64(machine.Pipes) {
		finding.Pipe = machine.Pipe(operands[0]).String()
	}
	return finding
}

// Drain makes scalar code wait until all pipes are empty, as it does at a kernel's end.
func (c *Core[T]) Drain(origin T) {
	c.push(hostabi.PipeBarrier, machine.Scalar, origin)
	c.announce()
}

// StopAwaiting lets scalar code go on, if AwaitsFunction and the function in turn waits for scalar code.
func (c *Core[T]) StopAwaiting() { c.Done(machine.Scalar) }

func (c *Core[T]) push(imported hostabi.Import, pipe machine.Pipe, origin T) *Work[T] {
	c.queued++
	c.issued++
	work := c.queues[pipe].push()
	work.Import, work.Pipe, work.Origin, work.Order, work.Packed = imported, pipe, origin, c.issued, nil
	c.latest = work
	return work
}

func (c *Core[T]) signal(imported hostabi.Import, source, target, id uint64, origin T) *machine.Fault {
	if max(source, target) >= uint64(machine.Pipes) || id >= hostabi.Flags {
		return fault(report.APIMisuse, "uses flag %d from pipe %d to pipe %d, which does not exist", int32(id), source, target)
	}
	pipe := source
	if imported == hostabi.WaitFlag {
		pipe = target
	}
	flag := Flag{machine.Pipe(source), machine.Pipe(target), uint8(id)}
	if !c.skipsQueue() || !c.passFlag(imported, flag) {
		c.push(imported, machine.Pipe(pipe), origin).Flag = flag
	}
	return nil
}

func (c *Core[T]) section(imported hostabi.Import, pipe, id uint64, origin T) *machine.Fault {
	if pipe >= uint64(machine.Pipes) || id >= hostabi.Mutexes {
		return fault(report.APIMisuse, "uses mutex %d on pipe %d, which does not exist", int32(id), pipe)
	}
	m := &c.mutexes[id]
	if imported == hostabi.Unlock && m.unlocks == m.locks {
		return fault(report.APIMisuse, "unlocks mutex %d, which is not locked", id)
	}
	work := c.push(imported, machine.Pipe(pipe), origin)
	work.Mutex, work.ticket = uint8(id), m.locks
	if imported == hostabi.Lock {
		m.locks++
	} else {
		m.unlocks++
	}
	return nil
}

func (c *Core[T]) call(operands *Operands, origin T) *machine.Fault {
	function := c.launch.Kernel.VectorFunctions[operands[0]]
	block := machine.Dim3{uint32(operands[1]), uint32(operands[2]), uint32(operands[3])}
	if refusal := machine.BlockRefusal(function, block); !refusal.IsZero() {
		return fault(report.InvalidLaunch, "calls %s with %s", function.Name, refusal)
	}
	packed, ok := c.launch.Memory.Slice(machine.Address(operands[4]), function.PackedSize())
	if !ok {
		return &machine.OutsideMemory
	}
	if c.queues[machine.Vector].length == 0 {
		c.packed = append(c.packed[:0], packed...)
		packed = c.packed
	} else {
		packed = slices.Clone(packed)
	}
	work := c.push(hostabi.VFCall, machine.Vector, origin)
	work.Function, work.Index, work.Block, work.Packed = function, operands[0], block, packed
	c.packing += len(packed)
	return nil
}
