package interp

import (
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// worker runs blocks of waves on a machine of its own. They work on the device's buffers in
// place. Their shared memory and stacks have the addresses of the first core's, but are the worker's own.
type worker struct {
	number  int
	machine *Machine
	// jobs has its view of each launch that is in waves, once it has run a block of that.
	jobs map[*crew]*Execution
	// memory is left from an earlier job.
	memory []byte

	// The rest is of the present wave.
	wave *wave
	footprint
	shares []share
	// ran has its blocks, of which the first kept count already.
	ran      []ranBlock
	kept     int
	updates  []update
	panicked error
}

type ranBlock struct {
	linear, cost            uint64
	start, end              int64
	firstUpdate, pastUpdate int
}

// update is a lane's atomic update of a buffer whose result is not used. It waits
// until its block is kept, since floats must be added in the schedule's order.
type update struct {
	address machine.Address
	operand uint64
	size    uint32
	combine func(old, operand uint64) uint64
}

const updateBytes = 32

func (m *Machine) worker(number int) *worker {
	for len(m.workers) <= number {
		own := New(Config{Seed: m.config.Seed})
		own.sites = m.sites
		m.workers = append(m.workers, &worker{number: len(m.workers), machine: own, jobs: map[*crew]*Execution{}, footprint: newFootprint()})
	}
	return m.workers[number]
}

// Worker numbers the worker whose view of a launch this is. One number is never on two goroutines at once.
func (e *Execution) Worker() int { return e.worker.number }

// GiveUp undoes the wave that a worker is in. Its blocks then run again, in series.
func (e *Execution) GiveUp() { e.worker.wave.failed.Store(true) }

// Weigh tells that a tool has kept so many more bytes for a worker's present block.
func (e *Execution) Weigh(bytes int) { e.worker.bytes += uint64(bytes) }

// confined is the device as a worker sees it: whatever would leave a trace ends the wave.
type confined struct {
	machine.Services
	job  *Execution
	seat machine.Address
}

func (c *confined) Scratch(uint32) (machine.Address, func(), error) {
	if seat := c.seat; seat != 0 {
		c.seat = 0
		return seat, func() {}, nil
	}
	return 0, nil, errors.ErrUnsupported
}

func (c *confined) Print(_, _ machine.Address, _ uint32) say.Text {
	c.job.GiveUp()
	return say.Text{}
}

func (c *confined) Report(report.Finding) { c.job.GiveUp() }

// join makes the worker's view of a launch.
func (w *worker) join(c *crew) *Execution {
	whole, launch := c.execution, *c.execution.Launch
	start, size := c.seat.seatMemory()
	memory := w.memory
	if w.memory = nil; uint64(cap(memory)) < size {
		memory = make([]byte, size)
	}
	device := &confined{Services: launch.Device, seat: start}
	launch.Device, launch.Memory = device, launch.Memory.WithOwn(machine.Region{Base: start, Bytes: memory[:size]})
	e := w.machine.prepare(&launch, machine.NoObserver{})
	device.job, e.worker, e.version = e, w, 1
	for _, fork := range whole.forks {
		e.hooks.join(fork(e))
	}
	e.running, _ = e.newBlock(0) // it gets the seat
	w.jobs[c] = e
	return e
}

func (w *worker) leave(c *crew) {
	if e := w.jobs[c]; e != nil {
		if e.hooks.Dismissed != nil {
			e.hooks.Dismissed()
		}
		w.memory = e.Memory.Own.Bytes
		e.Close()
		delete(w.jobs, c)
	}
}

// work runs blocks until the wave has none left. Only while it holds some may it touch the worker.
func (w *worker) work(c *crew, v *wave) {
	for first, count := v.take(); count > 0; first, count = v.take() {
		w.runShare(c, v, share{w, first, count})
		if v.unsettled.Add(-int64(count)) == 0 {
			close(v.over)
		}
	}
}

func (w *worker) runShare(c *crew, v *wave, s share) {
	defer func() {
		if cause := recover(); cause != nil {
			w.panicked = fmt.Errorf("%v\n%s", cause, debug.Stack())
			v.failed.Store(true)
		}
	}()
	w.wave, w.claims = v, &c.claims
	if last := len(w.shares) - 1; last >= 0 && w.shares[last].first+w.shares[last].count == s.first {
		w.shares[last].count += s.count
	} else {
		w.shares = append(w.shares, s)
	}
	e := w.jobs[c]
	if e == nil {
		e = w.join(c)
	}
	e.ctx, w.bytes = c.execution.ctx, 0
	for place := s.first; place < s.first+s.count && !v.failed.Load(); place++ {
		w.runBlock(e, place)
	}
	if v.bytes.Add(w.bytes) > mostBytes {
		e.GiveUp()
	}
}

func (w *worker) runBlock(e *Execution, place uint64) {
	b, clock, firstUpdate := e.running, w.machine.clock, len(w.updates)
	clear(w.machine.pointers)
	if b.core != nil {
		// A register's load may pass its buffer's end, and must not find what an earlier block has left.
		b.zero(b.Shared, machine.SharedWindowSize)
	}
	b.start(e.order.at(place), place)
	for {
		ran, ended := b.turn()
		if ended {
			break
		}
		if e.fault != nil || w.wave.failed.Load() || w.bytes+w.wave.bytes.Load() > mostBytes || b.makesWay(ran) || e.ctx.Err() != nil {
			e.GiveUp()
			return
		}
	}
	if e.hooks.BlockEnded != nil {
		e.hooks.BlockEnded(b)
	}
	if !w.endBlock() {
		e.GiveUp()
	}
	w.ran = append(w.ran, ranBlock{b.Linear, w.machine.clock - clock, b.startedAt, machine.Now(), firstUpdate, len(w.updates)})
}

func (w *worker) clear() {
	w.shares, w.ran, w.kept, w.updates = w.shares[:0], w.ran[:0], 0, w.updates[:0]
	w.footprint.clear()
}

// performInWave is perform for a worker. It reports whether the access is one that a wave can have.
func (w *Warp) performInWave(a *Access, form *accessForm) bool {
	e := w.execution
	if own := e.Memory.Own; a.Within(own.Base, uint64(len(own.Bytes))) {
		w.move(a, form, own, a.Mask)
		return w.staysInOwnMemory(a)
	}
	if a.Data != nil && a.Data.object != nil {
		return false // only the launch's own machine can remember a pointer
	}
	for _, part := range a.Parts {
		if !a.staysInBuffer(part) {
			return false
		}
		if e.worker.note(a, part, e.Memory); !a.IsBlindUpdate() {
			w.move(a, form, e.Memory.RegionOf(part.Object.Start), part.Mask)
		}
	}
	if a.IsBlindUpdate() {
		for lane := range a.Mask.Lanes() {
			e.worker.updates = append(e.worker.updates, update{a.Address(lane), a.Data.At(lane), form.size, form.combine})
		}
		a.Result.fill(0)
		e.Weigh(updateBytes * a.Mask.Count())
		e.version++
	}
	return true
}

// IsBlindUpdate reports whether the access is an update whose result is not used.
// In a wave, one of a buffer takes effect only when its block is kept.
func (a *Access) IsBlindUpdate() bool { return a.Kind == Update && !a.Observed }

func (a *Access) staysInBuffer(part Part) bool {
	o := part.Object
	return o != nil && o.Space == Global && (a.Within(o.Start, o.Size) || a.Outside(part.Mask, Stepping(uint64(o.Start), 0), o.Size) == 0)
}

// staysInOwnMemory reports whether an access keeps to what is zeroed for each block. The rest has what earlier ones have left.
func (w *Warp) staysInOwnMemory(a *Access) bool {
	b, scalar := w.Block, w.Block.Scalar()
	switch {
	case b.core == nil && a.Within(b.Shared, uint64(w.execution.SharedBytes())):
		return true
	case b.core != nil && a.Within(b.Shared, machine.SharedWindowSize):
		tolerant := a.Kind == Load && a.Parts[0].Object != nil && a.Parts[0].Object.Tolerant
		return tolerant || a.Within(b.Shared, uint64(b.Usage())) || a.Lowest.Sub(b.Shared) >= machine.CoreStateOffset
	case b != scalar && a.Within(scalar.Stacks.Add(uint64(scalar.Execution.Kernel.StackSize-scalar.StackUsed)), uint64(scalar.StackUsed)):
		return true
	}
	return a.Outside(a.Mask, w.stackBases(w.execution.Kernel.StackSize-b.StackUsed), uint64(b.StackUsed)) == 0
}
