package cores

import (
	"context"
	"encoding/binary"
	"math"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/wasm"
)

// fuel is the work between two calls into Go: well under a millisecond. Running
// WebAssembly cannot be preempted, so the garbage collector waits that long.
const fuel = 1 << 20

// core runs one block at a time.
type core struct {
	number int
	// ctx leads the module's import back to the core.
	ctx   context.Context
	state []byte
	run   *run
	token int
	// waits counts the Wait calls of the present blocks.
	waits int
	// outcome is set before a call into Go unwinds the kernel.
	outcome *stop
	stack   [1]uint64
}

func (c *core) set(offset int, values ...uint32) {
	for i, value := range values {
		binary.LittleEndian.PutUint32(c.state[offset+4*i:], value)
	}
}

func (c *core) block() (index machine.Dim3) {
	for axis := range index {
		index[axis] = binary.LittleEndian.Uint32(c.state[abi.StateBlock+4*axis:])
	}
	return index
}

// prepare borrows the core's shared window and stacks, and fills in its state.
func (c *core) prepare() (release func(), err error) {
	r := c.run
	const stacksAt = 2*abi.ScratchMargin + machine.SharedWindowSize
	address, release, err := r.Device.Scratch(uint32(min(stacksAt+r.code.StackBytes+abi.ScratchMargin, math.MaxInt32)))
	if err != nil {
		return nil, err
	}
	scratch := uint32(address.Sub(r.Memory.Base))
	c.set(abi.StateGrid, r.Grid[:]...)
	c.set(abi.StateDynShared, uint32(r.DynShared))
	c.set(abi.StateShared, scratch+abi.ScratchMargin)
	c.set(abi.StateStacks, scratch+stacksAt)
	c.set(abi.StateFuel, fuel)
	c.set(abi.StateWarned, 0)
	for i, bits := range r.Args {
		bits = r.code.Classes.Argument(i, r.Kernel.Func.Params[i], bits, r.Memory.Base)
		binary.LittleEndian.PutUint64(c.state[abi.StateArgs+8*i:], bits)
	}
	return release, nil
}

// runBlocks gives nil if all the blocks have finished.
func (c *core) runBlocks(from, count uint64) *stop {
	function, err := c.run.pool.function(c.run.code, c)
	if err != nil {
		return &stop{err: err}
	}
	first := c.run.Grid.At(from)
	c.set(abi.StateBlock, first[:]...)
	c.set(abi.StateBlocksLeft, uint32(count))
	c.waits, c.outcome, c.stack = 0, nil, [1]uint64{uint64(c.number * abi.StateSize)}
	err = function.CallWithStack(c.ctx, c.stack[:])
	if err == nil || c.outcome != nil {
		return c.outcome
	}
	return c.trapped(err)
}

// unwind ends the kernel from within a call into Go.
func (c *core) unwind(outcome *stop) {
	c.outcome = outcome
	panic(errUnwound)
}

func (c *core) finding(kind report.Kind, site abi.Site, thread int, message string) report.Finding {
	return c.run.Finding(kind, message, c.run.code.Stack(site), c.block(), thread)
}

func (c *core) fail(finding report.Finding) { c.unwind(&stop{finding: &finding}) }

func (c *core) faultFinding(fault machine.Fault, site abi.Site, thread int) report.Finding {
	return c.run.FaultFinding(fault, c.run.code.Stack(site), c.block(), thread)
}

// serve is the module's one import.
func (c *core) serve(index, thread int, operands []uint64) uint64 {
	r, a := c.run, machine.Address(uint32(operands[0]))
	switch site := r.code.Sites[index]; {
	case site.Kind == abi.Refuel || site.Kind == abi.Wait:
		c.pause(site)
		return fuel
	case site.Kind == abi.DivergentBarrier:
		r.warn(index, func() report.Finding {
			return c.finding(report.BarrierDivergence, site, -1, r.DivergentBarrier(int(a), c.block())+"; simtbox check says where the others went")
		})
	case site.Op == wasm.Unreachable && site.Kind == abi.Trap:
		c.fail(c.faultFinding(machine.Unreachable, site, thread))
	case site.Import == hostabi.AssertFail:
		c.fail(c.faultFinding(r.FailedAssertion(a), site, thread))
	case site.Import == hostabi.Warn:
		r.warn(index, func() report.Finding { return c.finding(report.Portability, site, thread, r.Text(a)) })
	case site.Import == hostabi.Print:
		if warning := r.Device.Print(a, machine.Address(uint32(operands[1])), uint32(operands[2])); warning != "" {
			r.warn(index, func() report.Finding { return c.finding(report.Portability, site, thread, warning) })
		}
		c.stopIfAsked(site)
	case site.Import == hostabi.Clock:
		return uint64(machine.Now())
	}
	return 0
}

func (c *core) stopIfAsked(site abi.Site) {
	if c.run.stopped.Load() {
		c.unwind(overtaken)
	}
	if c.run.ctx.Err() != nil {
		c.fail(c.finding(report.Timeout, site, -1, c.run.StillRunning()))
	}
}

// pause lets the cores that want a processor have a turn, and starts one more
// block if this one seems to be waiting for it.
func (c *core) pause(site abi.Site) {
	c.stopIfAsked(site)
	if site.Kind == abi.Wait {
		c.waits++
		if c.waits > 1 {
			c.run.addCore()
		}
	}
	c.run.pool.tokens <- c.token
	c.token = <-c.run.pool.tokens
}
