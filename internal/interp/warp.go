package interp

import (
	"math"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
)

// Warp is 32 threads of a block, or fewer at its end, that run in lockstep.
type Warp struct {
	Block *Block
	Index int
	// Active are the lanes on the present path, and Live those that have not returned.
	Active, Live Mask
	// Uncached are the lanes whose accesses now skip the data cache.
	Uncached Mask

	execution *Execution
	hooks     *Hooks
	state     warpState
	frame     *frame
	globals   []Register
	// turnEnds is a value of the machine's clock.
	turnEnds uint64
	idle     idleness
	polled   polled
	// invalidated tells that scalar code has invalidated its cache, which makes its next load a poll.
	invalidated bool
	// departures and exitedAt tell what became of lanes that miss a barrier.
	departures []departure
	exitedAt   *Site
}

type warpState uint8

const (
	yielded warpState = iota
	running
	atBarrier
	exited
	faulted
)

// departure is the latest branch at which some lanes left the others, or the way to a barrier.
type departure struct {
	lanes  Mask
	pos    ir.Pos
	caller *Site
}

// Thread is the linear index of a lane's thread in its block.
func (w *Warp) Thread(lane int) int { return w.Index*WarpSize + lane }

// StackBase is the lowest address of a lane's stack.
func (w *Warp) StackBase(lane int) machine.Address { return w.Block.stackOf(w.Thread(lane)) }

// Depth counts the calls under way, and is 0 in the kernel itself.
func (w *Warp) Depth() int { return w.frame.depth }

// OutermostCall gives the lanes that made the kernel's call that the warp is in.
func (w *Warp) OutermostCall() Mask {
	f := w.frame
	for f.caller != nil {
		f = f.caller
	}
	return f.calling
}

// Func is the function that the warp is in.
func (w *Warp) Func() *ir.Func { return w.frame.function.source }

// lanes are those that have a thread.
func (w *Warp) lanes() Mask {
	return math.MaxUint32 >> max(w.Thread(WarpSize)-w.execution.Threads, 0)
}

func (w *Warp) reset() {
	w.Live, w.Active, w.Uncached, w.state = w.lanes(), w.lanes(), 0, yielded
	w.idle, w.polled, w.invalidated, w.departures, w.globals = idleness{}, polled{}, false, w.departures[:0], nil
}

// run goes on until the warp ends, waits, or has had its turn.
func (w *Warp) run() {
	w.state, w.turnEnds = running, w.execution.machine.clock+warpQuantum
	if w.frame == nil {
		w.enterKernel()
	}
	for w.state == running {
		if f := w.frame; w.runInstructions(f) {
			w.leave(f)
		}
	}
}

// runInstructions reports whether it has come to the end of the frame's basic block.
func (w *Warp) runInstructions(f *frame) bool {
	code, registers, stepping := f.block.code, f.registers, w.Block.Stepping && w.hooks.Step != nil
	if f.next == 0 {
		w.begin(f)
	}
	for next := f.next; next < len(code); next++ {
		in := &code[next]
		if stepping && in.value != nil {
			f.current = in
			w.hooks.Step(w, in.value)
		}
		result, a, b := registers[in.result], registers[in.a], registers[in.b]
		if in.op != opNumeric {
			if in.op == opProbe && in.screen.passes(b, registers[in.c], w.Active) {
				continue
			}
			f.current, f.next = in, next+1
			w.execute(f, in, result, a, b)
			if w.state != running || w.frame != f {
				return false
			}
			continue
		}
		noNaN := w.compute(&in.operation, result, a, b)
		var object *Object
		if result.Undefined = 0; in.derives == derivesSum && b.object == nil && a.object != mixed {
			object = a.object
		}
		if result.object != object {
			result.object = object
		}
		if object == nil && in.derives != derivesNothing && (a.object != nil || b.object != nil) {
			in.derives.derive(result, a, b, w.Active)
		}
		if (a.Undefined|b.Undefined)&w.Active != 0 {
			f.current = in
			w.spreadTaint(in.value, result, a, b)
		}
		if in.watchesNaN && !noNaN {
			f.current = in
			w.watchForNaN(in.value, result, a, b)
		}
	}
	return true
}

func (w *Warp) begin(f *frame) {
	b := f.block
	if len(f.undefinedChoices) > 0 {
		f.taintDecidedValues()
	}
	w.execution.machine.clock += uint64(b.cost)
	if w.hooks.Enter != nil && b.source != nil {
		f.current = &b.end
		if len(b.code) > 0 {
			f.current = &b.code[0]
		}
		w.hooks.Enter(w, b.source, b.cost)
	}
}

func (w *Warp) execute(f *frame, in *instruction, result, a, b *Register) {
	switch in.op {
	case opAccess:
		w.access(in.access, in.value, result, a, b, f.registers[in.c])
	case opImport:
		w.callImport(in, result, [...]*Register{a, b, f.registers[in.c]})
	case opProbe:
		w.probe(in.value, a, b, f.registers[in.c])
	case opSelect:
		w.choose(in.value, result, a, b, f.registers[in.c])
	case opTrapping:
		w.divide(in, result, a, b)
	case opKeep:
		f.assign(result, a, w.Active)
	case opAddress:
		object := w.execution.static(int(in.value.Aux))
		result.fill(uint64(object.Address(w, 0)))
		result.object, result.Undefined = object, 0
	case opCall:
		w.call(f, in)
	case opCopyRange, opFillRange:
		w.moveRange(in, a, b, f.registers[in.c])
	case opGlobalGet:
		result.copyFrom(w.global(in.value.Aux), w.Active)
	case opGlobalSet:
		w.global(in.value.Aux).merge(a, w.Active)
		w.execution.version++
	}
}

func (w *Warp) global(index uint64) *Register {
	if w.globals == nil {
		w.globals = make([]Register, len(w.execution.Module.Globals))
		for i, bits := range w.execution.Module.Globals {
			w.globals[i].fill(bits)
		}
	}
	return &w.globals[index]
}

// leave passes the active lanes on from the end of a basic block.
func (w *Warp) leave(f *frame) {
	b := f.block
	f.current = &b.end
	if b.source == nil {
		f.block, f.next = b.loop.header, 0
		w.execution.machine.clock++
		if w.goRound(f, b.loop) || w.execution.machine.clock >= w.turnEnds {
			w.state = yielded
		}
		return
	}
	switch b.source.Kind {
	case ir.Jump:
		if w.goesOnAlone(f, &b.edges[0]) {
			return
		}
	case ir.If:
		if w.branch(f, b) {
			return
		}
	case ir.Return:
		w.giveResult(f, f.registers[b.end.a])
	case ir.Trap:
		w.raise(machine.Unreachable, Lane(w.Active.First()))
		return
	}
	if last := len(f.parked) - 1; last >= 0 {
		f.block, f.next, w.Active, f.parked = f.parked[last].at, 0, f.parked[last].lanes, f.parked[:last]
	} else {
		w.finishCall(f)
	}
}

// branch reports whether the active lanes have gone on alone. Otherwise they wait at its successors.
func (w *Warp) branch(f *frame, b *basicBlock) bool {
	condition := f.registers[b.end.a]
	if condition.Undefined != 0 {
		w.decide(f, b, condition)
	}
	taken := condition.nonzero(w.Active)
	if w.hooks.Branch != nil {
		w.hooks.Branch(w, b.source, taken)
	}
	for i, lanes := range [...]Mask{taken, w.Active &^ taken} {
		if lanes == 0 {
			continue
		}
		edge := &b.edges[i]
		if lanes != w.Active && b.reachesBarrier || !edge.to.reachesBarrier && b.edges[1-i].to.reachesBarrier {
			w.part(departure{lanes, b.conditionAt, f.callSite(w.execution)})
		}
		if lanes == w.Active {
			return w.goesOnAlone(f, edge)
		}
		w.follow(f, edge, lanes)
	}
	return false
}

func (w *Warp) part(latest departure) {
	kept := w.departures[:0]
	for _, p := range w.departures {
		p.lanes &^= latest.lanes
		if p.lanes != 0 {
			kept = append(kept, p)
		}
	}
	w.departures = append(kept, latest)
}

// goesOnAlone takes all active lanes along an edge. It reports whether the block at its end is the next to run, and by them alone.
func (w *Warp) goesOnAlone(f *frame, edge *edge) bool {
	if last := len(f.parked) - 1; last >= 0 && f.parked[last].at.rank <= edge.to.rank {
		w.follow(f, edge, w.Active)
		return false
	}
	w.cross(f, edge, w.Active, true)
	f.block, f.next = edge.to, 0
	return true
}

// follow takes lanes along an edge, to wait at its end.
func (w *Warp) follow(f *frame, edge *edge, lanes Mask) {
	first := f.park(edge.to, lanes)
	// Lanes that have not come to a latch yet need their loop's phis.
	w.cross(f, edge, lanes, first && edge.to.source != nil)
}

// cross sets the phis at the end of an edge. If the lanes are alone, no others in the phis' loop need them, so patterns survive.
func (w *Warp) cross(f *frame, edge *edge, lanes Mask, alone bool) {
	for _, m := range edge.moves {
		if to, from := f.registers[m.to], f.registers[m.from]; alone && !m.outlives {
			to.copyFrom(from, lanes)
		} else {
			f.assign(to, from, lanes)
		}
	}
	if to := edge.to; to.loop != nil && to.source != nil {
		f.rounds[to.loop.index] = round{polls: w.Block.polls}
	}
}
