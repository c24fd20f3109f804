package cores

import (
	"cmp"
	"encoding/binary"
	"time"
	"unsafe"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/pipes"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

const (
	// bytesPerPause is how much a core copies in about the time that its fuel lasts.
	bytesPerPause = 8 << 20
	// bytesPerSearch is charged for a call that may have to look through the queues.
	bytesPerSearch = 4 << 10
)

// hybrid is what a core has under way for a hybrid kernel. Its work is done
// within the calls of scalar code, and at that code's end.
type hybrid struct {
	*core
	pipes  pipes.Core[abi.Site]
	index  machine.Dim3
	copied uint64
	start  start
	stack  func(abi.Site) []ir.Pos
	dispatcher
	idleness
}

// declineHybrid leaves to the interpreter what needs a proof that a function only spins.
func declineHybrid(launch *machine.Launch) error {
	for _, function := range launch.Kernel.VectorFunctions {
		if function.Spins && launch.Kernel.Calls(hostabi.AwaitMemory) {
			return say.Errorf("%w: a tensor's accessor may wait for a vector function that spins", ErrDeclined)
		}
	}
	return nil
}

func (c *core) prepareHybrid() *hybrid {
	if c.hybrid == nil {
		c.hybrid = &hybrid{core: c, stack: func(site abi.Site) []ir.Pos { return c.scalar.calls(site) }}
	}
	c.hybrid.prepareDispatches()
	c.hybrid.idleness = idleness{}
	return c.hybrid
}

// runBlock is runBlocks, which a hybrid kernel asks for one at a time.
func (h *hybrid) runBlock(linear, _ uint64) *stop {
	h.index, h.start = h.run.Grid.At(linear), start{awaited: linear < machine.ResidentBlocks}
	defer h.getUnderWay()
	h.pipes.Start(h.run.Launch, h.scalar.shared)
	h.pipes.Record(linear, h.stack)
	h.scalar.set(abi.StateListed, 0)
	h.setBusy()
	// The calls that are still listed came before any fault.
	ending := h.scalar.runFrom(h.index, 1)
	if outcome := cmp.Or(h.takeCalls(), ending); outcome != nil {
		return outcome
	}
	h.pipes.Drain(abi.Site{})
	if outcome := h.advance(); outcome != nil {
		return outcome
	}
	if h.run.Kernel.Calls(hostabi.SyncAll) {
		h.run.meeting.Leave(h.index)
	}
	return nil
}

// setBusy tells scalar code whether it may leave out its calls of await_memory.
func (h *hybrid) setBusy() {
	busy := h.pipes.Queued()
	if h.pipes.Recording() {
		busy++
	}
	h.scalar.set(abi.StateBusy, uint32(busy))
}

// takeCalls does those that scalar code has listed.
func (h *hybrid) takeCalls() (outcome *stop) {
	state := h.scalar.state
	list := state[abi.StateCalls:][:binary.LittleEndian.Uint32(state[abi.StateListed:])]
	h.scalar.set(abi.StateListed, 0)
	for ; len(list) > 0 && outcome == nil; list = list[abi.CallSize:] {
		entry := (*struct {
			site     uint64
			operands pipes.Operands
		})(unsafe.Pointer(&list[0]))
		outcome = h.issue(int(entry.site), &entry.operands)
	}
	return outcome
}

func (h *hybrid) issue(index int, operands *pipes.Operands) *stop {
	site := &h.scalar.code.Sites[index]
	if !h.pipes.Empty() {
		h.copied += bytesPerSearch
	}
	if fault := h.pipes.Issue(site.Import, operands, *site); fault != nil {
		return &stop{finding: new(pipes.Refused(h.run.Launch, site.Import, operands, *fault, h.scalar.calls(*site), h.index))}
	}
	if h.pipes.Empty() {
		return nil
	}
	if site.Import == hostabi.VFCall {
		if crowding := h.pipes.Crowding(operands[0]); !crowding.IsZero() {
			h.run.warn(warning{h.scalar.code, index}, func() report.Finding { return h.scalar.finding(report.Portability, *site, -1, crowding) })
		}
	}
	if outcome := h.advance(); outcome != nil || site.Import != hostabi.SyncAll {
		return outcome
	}
	return h.meet(*site)
}

// serve precedes whatever else scalar code calls into Go for.
func (h *hybrid) serve(site abi.Site) {
	if outcome := h.takeCalls(); outcome != nil {
		h.scalar.unwind(outcome)
	}
	h.setBusy()
	if h.copied >= bytesPerPause {
		h.copied = 0
		h.scalar.pause(site)
	}
}

// advance does the work that can be done, until scalar code may go on.
func (h *hybrid) advance() (outcome *stop) {
	for waited := false; outcome == nil; {
		switch work := h.pipes.Next(); {
		case work != nil && work.Import == hostabi.VFCall:
			h.worked = true
			outcome = h.dispatch(work)
		case work != nil:
			h.worked = true
			outcome = h.transfer(work)
		case !h.pipes.Blocked():
			return nil
		case h.suspended != nil:
			// The chip has no accessor that waits, so such a wait proves nothing.
			h.look(&h.scalarWatch, waited && !h.pipes.AwaitsFunction())
			waited, outcome = true, h.resume()
		default:
			outcome = &stop{finding: h.stuck()}
		}
	}
	return outcome
}

func (h *hybrid) stuck() *report.Finding {
	work, message := h.pipes.Stuck(h.index)
	finding := h.run.Finding(report.Deadlock, message, h.scalar.calls(work.Origin), h.index, -1)
	finding.Pipe = work.Pipe.String()
	return &finding
}

func (h *hybrid) transfer(work *pipes.Work[abi.Site]) *stop {
	// A long queue of large copies must not outlast the time limit.
	if h.copied >= bytesPerPause && h.run.ctx.Err() != nil {
		return h.timedOut(work.Origin)
	}
	if work.Merge.Combines() {
		h.lineUp()
	}
	work.Move(h.run.Memory)
	h.copied += work.Cost()
	h.pipes.Done(work.Pipe)
	return nil
}

func (h *hybrid) timedOut(site abi.Site) *stop {
	return &stop{finding: new(h.run.Finding(report.Timeout, h.run.StillRunning(), h.scalar.calls(site), h.index, -1))}
}

// alternate lets scalar code and a vector function that may be waiting for it take turns.
func (h *hybrid) alternate(paused *runner, site abi.Site) {
	h.notePause()
	switch {
	case paused == h.threads && site.Kind == abi.Wait:
		if !h.yield(struct{}{}) {
			paused.unwind(overtaken)
		}
	case paused == h.scalar && h.suspended != nil:
		outcome := h.resume()
		if outcome == nil {
			outcome = h.advance()
		}
		if outcome != nil {
			paused.unwind(outcome)
		}
	}
}

// meet waits for the other blocks, which get the processor meanwhile.
func (h *hybrid) meet(site abi.Site) *stop {
	r := h.run
	h.getUnderWay()
	round, _ := r.meeting.Arrive(r.Grid.Count())
	r.noteStall(h.number, stall{round: round})
	r.pool.tokens <- h.token
	for !round.IsOver() && !r.stopped.Load() && r.ctx.Err() == nil {
		// Other launches may hold all the cores for a while.
		var retry <-chan time.Time
		if !r.addCore() {
			retry = time.After(time.Millisecond)
		}
		select {
		case <-round.Over:
		case <-r.over:
		case <-r.ctx.Done():
		case <-retry:
		}
	}
	h.token = <-r.pool.tokens
	switch {
	case r.stopped.Load():
		return overtaken
	case !round.IsOver():
		return h.timedOut(site)
	case round.Fault != nil:
		return &stop{finding: new(h.scalar.faultFinding(*round.Fault, site, -1))}
	}
	return nil
}
