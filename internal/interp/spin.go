package interp

import (
	"hash/maphash"
	"slices"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// A warp is idle when it has gone round a loop that polls memory, and neither
// memory nor anything that steers the loop has changed. It would do the same
// for ever, so a launch in which all are idle is a proven deadlock.

// repollCost makes a warp that polls one address again and again yield soon,
// even if it counts its tries and so is never idle.
const repollCost = 1 << 10

// round is the state in which a warp last went round a loop.
type round struct {
	polls, barriers, version uint64
	// state is a hash of the lanes and of what steers them, or 0.
	state uint64
	// stacks is a hash of the lanes' stacks, or 0. It is taken only when nothing else has changed.
	stacks uint64
}

// idleness is what a warp was last found idle in.
type idleness struct {
	version uint64
	// synchronises tells that the loop has a barrier.
	synchronises bool
}

// poll notes a read by which the warp could notice another's progress.
func (w *Warp) poll(a *Access) {
	w.Block.polls++
	w.invalidated = false
	if scalar := w.Block.Scalar(); scalar != w.Block {
		scalar.polls++
	}
	if !a.Within(w.Block.Shared, machine.SharedWindowSize) {
		w.Block.Scalar().pollsOthers = true
	}
	if address := a.Address(a.Mask.First()); w.polled.address == address {
		w.execution.machine.clock += repollCost
	} else {
		w.polled.address = address
	}
	w.polled.site, w.polled.object, w.polled.size = w.Site(), a.Addresses.objectAt(a.Mask.First()), a.Size
	w.polled.lane = a.Mask.First()
}

// polled is the warp's latest poll.
type polled struct {
	site    *Site
	object  *Object
	address machine.Address
	size    uint32
	lane    int
}

// goRound starts a loop's next iteration, and reports whether the warp is idle.
func (w *Warp) goRound(f *frame, loop *loop) bool {
	last, b := &f.rounds[loop.index], w.Block
	if last.polls == b.polls {
		// A loop that counts nothing and changes nothing waits on plain loads. That is a race, which shows once others run.
		if version := w.execution.version; len(loop.steering) == 0 && b.StackUsed == 0 {
			b.Scalar().pollsOthers, last.version = b.Scalar().pollsOthers || last.version == version, version
		}
		last.state = 0
		return false
	}
	now := round{polls: b.polls, barriers: b.barriers, version: w.execution.version, state: uint64(w.Active)}
	for _, register := range loop.steering {
		for lane := range w.Active.Lanes() {
			now.state = Mix(now.state + f.registers[register].At(lane) + 1)
		}
	}
	idle := now.state == last.state && now.version == last.version
	if idle && b.StackUsed > 0 {
		now.stacks = w.hashStacks()
		idle = now.stacks == last.stacks
	}
	if idle {
		if !w.isIdle() {
			w.execution.idled++
		}
		w.idle = idleness{now.version, now.barriers != last.barriers}
	}
	*last = now
	return idle
}

func (w *Warp) hashStacks() (hash uint64) {
	e, used := w.execution, w.Block.StackUsed
	for lane := range w.Active.Lanes() {
		stack, _ := e.Memory.Slice(w.StackBase(lane).Add(uint64(e.Kernel.StackSize-used)), uint64(used))
		hash = Mix(hash + maphash.Bytes(stackSeed, stack))
	}
	return hash | 1
}

// stackSeed differs between runs, which is harmless: hashes are only compared.
var stackSeed = maphash.MakeSeed()

func (w *Warp) isIdle() bool { return w.state != exited && w.idle.version == w.execution.version }

// stalled reports whether the block can only repeat itself until memory changes.
func (b *Block) stalled() bool {
	if b.IsScalar() {
		return b.core.stalled()
	}
	var someIdle, barrierHeldUp, someWait bool
	for _, w := range b.Warps {
		switch {
		case w.isIdle():
			someIdle, barrierHeldUp = true, barrierHeldUp || !w.idle.synchronises
		case w.state == atBarrier:
			someWait = true
		case w.state != exited:
			return false
		}
	}
	return someIdle && (barrierHeldUp || !someWait)
}

// Deadlock ends a launch that is Stalled, when nothing else can end that.
func (e *Execution) Deadlock() *report.Finding {
	if w, finding := e.explainStall(); finding != nil {
		e.fail(w, *finding)
	} else {
		w := e.suspended[0].Warps[0]
		w.raise(machine.Fault{Kind: report.Deadlock, Action: say.Phrase("waits for ever")}, w.Active)
	}
	return e.fault
}

// Stall gives the finding of Deadlock, and lets the launch go on. It is nil if no block polls.
func (e *Execution) Stall() *report.Finding {
	_, finding := e.explainStall()
	return finding
}

func (e *Execution) explainStall() (*Warp, *report.Finding) {
	var b *Block
	for _, resident := range e.suspended {
		if spinning := resident.spinning(); spinning != nil && spinning.spinner() != nil && (b == nil || spinning.Order < b.Order) {
			b = spinning
		}
	}
	if b == nil {
		return nil, nil
	}
	// What scalar code spins on may be held up in a pipe.
	if b.IsScalar() && b.core.pipes.Next() == nil && !b.core.pipes.Empty() {
		return nil, new(b.core.stuck())
	}
	w := b.spinner()
	what := say.F("memory")
	if object := w.polled.object; object != nil && object != anyObject {
		what = object.Element(object.Offset(w, w.polled.lane, w.polled.address), w.polled.size)
	}
	var others threadGroups
	for _, other := range b.Warps {
		switch {
		case other.state == atBarrier && !other.isIdle():
			others.add(other, other.Active, other.Site(), "waited at this barrier")
		case other.isIdle() && other.polled.site != w.polled.site && other.polled.site != nil:
			others.add(other, other.Active, other.polled.site, "waited here")
		}
	}
	why := say.F("no thread is left that could")
	switch held := w.Live &^ w.Active; {
	case held != 0 && w.heldLanesHaveWork():
		why = say.F("the other lanes of its warp cannot run until it leaves this loop, because a warp runs in lockstep")
		others.addHeld(w)
	case e.undealt() > 0:
		why = machine.NoneCanStart(e.seats(), e.undealt())
	}
	message := say.F("%s waits for ever for %s to change: %s", w.Who(w.polled.lane), what, why)
	finding := b.Execution.Finding(report.Deadlock, message, w.polled.site.Stack(), b.Index, w.Thread(w.polled.lane))
	finding.Notes = others.notes(b.Execution)
	return w, &finding
}

// spinner picks an idle warp that polls, if possible one that holds up its own lanes.
func (b *Block) spinner() (chosen *Warp) {
	for _, w := range b.Warps {
		if w.polled.site != nil && (chosen == nil || !chosen.isIdle() || w.isIdle() && w.heldLanesHaveWork() && !chosen.heldLanesHaveWork()) {
			chosen = w
		}
	}
	return chosen
}

// heldLanesHaveWork reports whether the lanes that wait for the active ones could still write memory.
func (w *Warp) heldLanesHaveWork() bool {
	for f := w.frame; f != nil; f = f.caller {
		if slices.ContainsFunc(f.parked, func(p parked) bool { return p.at.reachesSignal || f.caller != nil }) {
			return true
		}
	}
	return false
}

func (all *threadGroups) addHeld(w *Warp) {
	for f := w.frame; f != nil; f = f.caller {
		for _, p := range f.parked {
			all.add(w, p.lanes, w.execution.site(p.at.firstPos(), f.callSite(w.execution)), "could not go on from here")
		}
	}
}
