package cores

import (
	"context"
	"encoding/binary"
	"math"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
	"github.com/simtbox/simtbox/internal/wasm"
)

// fuel is the work between two calls into Go: well under a millisecond. Running
// WebAssembly cannot be preempted, so the garbage collector waits that long.
const fuel = 1 << 20

// core runs one block at a time.
type core struct {
	number int
	run    *run
	token  int
	// threads runs a pure kernel or a vector function, and scalar the rest of a hybrid kernel.
	threads, scalar *runner
	// hybrid is made when it is first needed.
	hybrid *hybrid
}

// runner calls block modules with one state.
type runner struct {
	*core
	// ctx leads the module's import back to the runner.
	ctx     context.Context
	state   []byte
	stateAt uint64
	// launch is the run's, or a dispatch of it.
	launch *machine.Launch
	code   *loaded
	shared machine.Address
	// waits counts the Wait calls of the present blocks.
	waits int
	// outcome is set before a call into Go unwinds the kernel.
	outcome *stop
	stack   [1]uint64
}

func (c *core) newRunner(memory *machine.Memory, offset int) *runner {
	at := c.number*abi.StateSize + offset
	r := &runner{core: c, state: memory.Mapping[at:][:abi.StateSize-offset], stateAt: uint64(at)}
	r.ctx = context.WithValue(context.Background(), runnerKey{}, r)
	return r
}

func (c *runner) set(offset int, values ...uint32) {
	for i, value := range values {
		binary.LittleEndian.PutUint32(c.state[offset+4*i:], value)
	}
}

func (c *runner) block() (index machine.Dim3) {
	for axis := range index {
		index[axis] = binary.LittleEndian.Uint32(c.state[abi.StateBlock+4*axis:])
	}
	return index
}

// prepare borrows the core's shared window and stacks, and fills in its state.
func (c *runner) prepare() (release func(), err error) {
	r := c.run
	const stacksAt = 2*abi.ScratchMargin + machine.SharedWindowSize
	address, release, err := r.Device.Scratch(uint32(min(stacksAt+max(r.code.StackBytes, r.code.RecordsEnd)+abi.ScratchMargin, math.MaxInt32)))
	if err != nil {
		return nil, err
	}
	c.launch, c.code = r.Launch, r.code
	c.settle(address+abi.ScratchMargin, address+stacksAt)
	c.setArguments()
	return release, nil
}

// settle fills in the part of the state that lasts for a launch.
func (c *runner) settle(shared, stacks machine.Address) {
	r := c.run
	c.shared = shared
	c.set(abi.StateGrid, r.Grid[:]...)
	c.set(abi.StateDynShared, uint32(r.DynShared))
	c.set(abi.StateShared, uint32(shared.Sub(r.Memory.Base)))
	c.set(abi.StateStacks, uint32(stacks.Sub(r.Memory.Base)))
	c.set(abi.StateFuel, fuel)
	c.set(abi.StateWarned, 0)
}

func (c *runner) setArguments() {
	l := c.launch
	for i, bits := range l.Args {
		bits = c.code.Classes.Argument(i, l.Kernel.Func.Params[i], bits, l.Memory.Base)
		binary.LittleEndian.PutUint64(c.state[abi.StateArgs+8*i:], bits)
	}
}

// runBlocks gives nil if all the blocks have finished.
func (c *runner) runBlocks(from, count uint64) *stop { return c.runFrom(c.run.Grid.At(from), count) }

func (c *runner) runFrom(first machine.Dim3, count uint64) *stop {
	function, err := c.run.pool.function(c.code, c.core)
	if err != nil {
		return &stop{err: err}
	}
	c.set(abi.StateBlock, first[:]...)
	c.set(abi.StateBlocksLeft, uint32(count))
	c.waits, c.outcome, c.stack = 0, nil, [1]uint64{c.stateAt}
	err = function.CallWithStack(c.ctx, c.stack[:])
	if err == nil || c.outcome != nil {
		return c.outcome
	}
	return c.trapped(err)
}

// unwind ends the kernel from within a call into Go.
func (c *runner) unwind(outcome *stop) {
	c.outcome = outcome
	panic(errUnwound)
}

// calls gives the stack of a site, which in a vector function goes on into scalar code.
func (c *runner) calls(site abi.Site) []ir.Pos {
	stack := c.code.Stack(site)
	if c.launch.Of != nil {
		stack = append(stack, c.scalar.calls(c.hybrid.issuedAt)...)
	}
	return stack
}

func (c *runner) finding(kind report.Kind, site abi.Site, thread int, message say.Text) report.Finding {
	return c.launch.Finding(kind, message, c.calls(site), c.block(), thread)
}

func (c *runner) fail(finding report.Finding) { c.unwind(&stop{finding: &finding}) }

func (c *runner) faultFinding(fault machine.Fault, site abi.Site, thread int) report.Finding {
	return c.launch.FaultFinding(fault, c.calls(site), c.block(), thread)
}

// serve is the module's one import.
func (c *runner) serve(index, thread int, operands []uint64) uint64 {
	r, a := c.run, machine.Address(uint32(operands[0]))
	site := c.code.Sites[index]
	if c == c.scalar {
		c.hybrid.serve(site)
	}
	switch {
	case site.Kind == abi.Listed:
	case site.Kind == abi.Idle:
		c.hybrid.getUnderWay()
		c.hybrid.spun(c, site, uint32(a))
	case site.Kind == abi.Refuel || site.Kind == abi.Wait:
		c.pause(site)
		if r.Kernel.Hybrid {
			c.hybrid.alternate(c, site)
		}
		return fuel
	case site.Kind == abi.DivergentBarrier:
		r.warn(warning{c.code, index}, func() report.Finding {
			return c.finding(report.BarrierDivergence, site, -1, say.F("%s; simtbox check says where the others went", c.launch.DivergentBarrier(int(a), c.block())))
		})
	case site.Op == wasm.Unreachable && site.Kind == abi.Trap:
		c.fail(c.faultFinding(machine.Unreachable, site, thread))
	case site.Kind == abi.StackFull:
		c.fail(c.faultFinding(c.launch.FullStack(), site, thread))
	case site.Kind == abi.TooDeep:
		c.fail(c.faultFinding(machine.CallsTooDeep, site, thread))
	case site.Import == hostabi.AssertFail:
		c.fail(c.faultFinding(r.FailedAssertion(a), site, thread))
	case site.Import == hostabi.Fail:
		c.fail(c.finding(machine.FailureKind(uint32(a)), site, thread, r.LibraryText(machine.Address(uint32(operands[1])))))
	case site.Import == hostabi.Warn:
		r.warn(warning{c.code, index}, func() report.Finding { return c.finding(report.Portability, site, thread, r.LibraryText(a)) })
	case site.Import == hostabi.Print:
		if problem := r.Device.Print(a, machine.Address(uint32(operands[1])), uint32(operands[2])); !problem.IsZero() {
			r.warn(warning{c.code, index}, func() report.Finding { return c.finding(report.Portability, site, thread, problem) })
		}
		c.stopIfAsked(site)
	case site.Import == hostabi.Clock:
		return uint64(machine.Now())
	}
	return 0
}

func (c *runner) stopIfAsked(site abi.Site) {
	if c.run.stopped.Load() {
		c.unwind(overtaken)
	}
	if c.run.ctx.Err() != nil {
		c.fail(c.finding(report.Timeout, site, -1, c.run.StillRunning()))
	}
}

// pause lets the cores that want a processor have a turn, and starts one more
// block if this one seems to be waiting for it.
func (c *runner) pause(site abi.Site) {
	c.stopIfAsked(site)
	if site.Kind == abi.Wait {
		c.waits++
		if c.waits > 1 {
			c.run.addCore()
		}
	}
	c.passToken()
}

func (c *core) passToken() {
	c.run.pool.tokens <- c.token
	c.token = <-c.run.pool.tokens
}
