package replay

import (
	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
)

const (
	// maxEvents bounds the accesses of a step, for a long copy or a library's loop.
	maxEvents = 64
	// maxValues ends a window early, which keeps a recording to some tens of megabytes.
	maxValues = 1 << 20
)

// recorder is the tool that cuts one block's work into steps. It follows all of
// them, and keeps those of a window.
type recorder struct {
	machine.NoObserver
	launch      int
	blockIndex  machine.Dim3
	from, limit int
	// began is called as each step begins, and may call giveUp or set skips.
	began func(step int, by *actor)
	skips bool
	stop  func()

	launches  int
	execution *interp.Execution
	// block is set while the block in focus is under way, and ran from its start on.
	block *interp.Block
	ran   bool
	// hasJustEnded lets the tools that come after this one still find something at the block's end.
	hasJustEnded bool
	// core is set in a hybrid kernel.
	core *core

	recording Recording
	places    places
	variables variables
	objects   objects
	warps     []warp
	open      openStep
	// lastKept is the latest step, unless that is outside the window. opensWindow is set while the start is noted.
	lastKept    *Step
	opensWindow bool
	// instruction is the one under way, and accessing its access until that is done.
	instruction *ir.Value
	accessing   *interp.Access
	accessor    *interp.Warp
	// accessStart is where that access starts in its warp's touched.
	accessStart int
	// races has the marks that lack their other side.
	races  []race
	values int
	// counters tells the marks of variables that count the rounds of a loop on their line.
	counters map[*ir.Value]bool
	idleness idleness
}

// warp is what is known of a warp between its steps.
type warp struct {
	at              *place
	exited, waiting interp.Mask
	// busy lanes have touched global or shared memory.
	busy interp.Mask
	// latest has each lane's last deed. The lanes in turned have done nothing
	// since a condition, which for those in looped was a loop's.
	latest         [interp.WarpSize]*place
	turned, looped interp.Mask
	// passedBy has the work that conditions have kept lanes from, while they were not busy.
	passedBy []bypass
	// live has the variables that some lane has, and newRound the lanes that have just come to the start of a loop.
	live     []*slot
	newRound interp.Mask
	// steps has the last step on each line.
	steps map[*place]int
	// touched has the accesses of the last step.
	touched []touched
}

// actor is who takes a step.
type actor struct {
	// warp is nil for a piece of a pipe's work, and index is its place in the recorder's lists.
	warp  *interp.Warp
	index int
	mask  interp.Mask
	at    *place
	// pipe is set in a hybrid kernel, and call outside its scalar code.
	pipe string
	call *call
}

// threads gives the shape of the threads that the actor is some of, if the source knows any.
func (a *actor) threads() (shape machine.Dim3, has bool) {
	if a.warp == nil || !a.warp.Block.Execution.HasThreads() {
		return shape, false
	}
	return a.warp.Block.Execution.Block, true
}

func (a *actor) has(thread int) bool {
	return thread >= 0 && thread/interp.WarpSize == a.warp.Index && a.mask.Has(thread%interp.WarpSize)
}

// openStep is the step that further instructions may join.
type openStep struct {
	actor
	header *ir.Block
	// isOver tells that nothing more may join.
	isOver bool
	events int
	// shows tells that it has an access, or sets a variable other than a loop's counter.
	shows bool
	// kept is nil outside the window.
	kept       *Step
	footprints []footprint
}

// Watch implements interp.Tool.
func (r *recorder) Watch(e *interp.Execution) interp.Hooks {
	r.launches, r.hasJustEnded = max(r.launches, e.Index+1), false
	if e.Index != r.launch {
		return interp.Hooks{}
	}
	r.execution, r.idleness = e, newIdleness()
	if !within(r.blockIndex, e.Grid) {
		r.stop()
		return interp.Hooks{}
	}
	return interp.Hooks{
		BlockStarted: r.blockStarted, BlockEnded: r.blockEnded, Enter: r.enter, Step: r.instructionBegins,
		Branch: r.branch, Accessing: r.beforeAccess, Accessed: r.afterAccess, Called: r.called,
		Exited: r.exited, Faulted: r.faulted, Piped: r.piped, DispatchStarted: r.dispatchStarted, DispatchEnded: r.dispatchEnded,
	}
}

func within(index, extent machine.Dim3) bool {
	return index[0] < extent[0] && index[1] < extent[1] && index[2] < extent[2]
}

// LaunchEnded implements machine.Observer.
func (r *recorder) LaunchEnded(_ *machine.Task, launch *machine.Launch, _ *report.Launch) {
	if launch.Index == r.launch {
		r.giveUp()
	}
}

func (r *recorder) blockStarted(b *interp.Block) {
	b.Stepping, r.hasJustEnded = b.Index == r.blockIndex, false
	if !b.Stepping {
		return
	}
	e := r.execution
	r.block, r.ran, r.warps = b, true, make([]warp, len(b.Warps))
	r.places, r.counters = newPlaces(), map[*ir.Value]bool{}
	r.variables = newVariables(e.Module.Description, len(b.Warps))
	r.objects = objects{block: b, steps: &r.recording.Total, byKey: map[objectKey]*object{}}
	r.recording = Recording{
		Version: Version, Launch: e.Index, Kernel: e.Kernel.Name, Grid: e.Grid, BlockDim: e.Block, Block: b.Index,
		Steps: []Step{}, Marks: []Mark{}, Endings: []Ending{},
	}
	if b.IsScalar() {
		r.core = &core{queued: map[uint64]*call{}, steps: map[pipeLine]int{}}
		r.recording.Version, r.recording.Hybrid = HybridVersion, true
	}
}

func (r *recorder) blockEnded(b *interp.Block) {
	if b != r.block {
		return
	}
	if r.core != nil {
		r.endCore(Finished, r.warps[0].at)
	}
	r.hasJustEnded = true
	r.finish()
}

// giveUp ends the recording while the block may have more to do.
func (r *recorder) giveUp() {
	if r.block != nil {
		r.recording.More = true
	}
	r.finish()
}

func (r *recorder) finish() {
	if r.block != nil {
		r.closeStep()
		r.endIdleLanes()
		r.openWindow()
		r.recording.Memory = r.objects.regions()
		r.recording.Objects, r.recording.Variables = r.objects.list(), r.variables.list
		r.recording.VariablesTruncated = r.variables.truncated
		if r.core != nil && r.core.function != nil {
			r.core.function.Stepping = false
		}
		r.block.Stepping, r.block = false, nil
	}
	r.stop()
}

// openWindow notes the state before the next step, unless the window is open already.
func (r *recorder) openWindow() {
	if r.recording.Start != nil {
		return
	}
	r.recording.First, r.opensWindow = r.recording.Total, true
	for i, w := range r.warps {
		state := WarpState{Warp: i, Exited: uint32(w.exited), Waiting: uint32(w.waiting)}
		if r.core != nil && i > 0 {
			if r.core.function == nil {
				break
			}
			state.Warp, state.Call = i-1, r.core.running[machine.Vector].Call
		}
		if state.Sets = r.variablesOf(i); w.at != nil {
			state.File, state.Line = w.at.file, w.at.line
		}
		r.recording.Start = append(r.recording.Start, state)
	}
	if r.opensWindow = false; r.core != nil {
		r.recording.Queued = r.core.listQueued()
	}
	r.objects.snapshot()
}

func (r *recorder) follows(w *interp.Warp) bool { return w.Block.Scalar() == r.block }

// indexOf gives the place in the recorder's lists of a warp that runs the user's code.
func (r *recorder) indexOf(w *interp.Warp) int {
	if w.Block != r.block {
		return 1 + w.Index
	}
	return w.Index
}

// lanesOf gives the active lanes as the source knows them.
func lanesOf(w *interp.Warp) interp.Mask {
	if hasSpans(w) {
		return 1
	}
	return w.Active
}

// siteOf takes the library's code around a user's function, which has the line of its call, for made up.
func (r *recorder) siteOf(w *interp.Warp) site {
	here := *r.places.of(w)
	if w.Block != r.block && here.place == r.core.running[machine.Vector].at {
		here.madeUp = true
	}
	return here
}

// step makes sure that what the warp does now is part of a step, and reports
// whether the warp is still in focus.
func (r *recorder) step(w *interp.Warp) bool {
	if !r.follows(w) {
		return false
	}
	open, e := &r.open, w.Block.Execution
	if isWhole(w) {
		if c := r.core.running[e.Pipe]; open.call != c {
			r.beginWork(c)
		}
		return r.block != nil
	}
	here := r.siteOf(w)
	by := actor{warp: w, index: r.indexOf(w), mask: lanesOf(w), at: here.place}
	if state := &r.warps[by.index]; here.madeUp && state.at != nil {
		by.at = state.at
	}
	joins := by.mask == open.mask || here.library && by.mask&^open.mask == 0
	if open.warp != w || open.at != by.at || !joins || open.isOver {
		if r.core != nil {
			by.pipe, r.core.resumes = e.Pipe.String(), r.core.resumes && by.index > 0
		}
		if e.Of != nil {
			by.call = r.core.running[machine.Vector]
		}
		r.beginStep(by)
	}
	return r.block != nil
}

// closeStep adds what is known only at the end of a step. More may still join it.
func (r *recorder) closeStep() {
	if r.open.kept != nil {
		r.closeSets()
		r.closeSpans()
	}
}

func (r *recorder) beginStep(by actor) {
	r.closeStep()
	recording, at, header := &r.recording, by.at, r.open.header
	number := recording.Total
	if !r.open.isOver {
		header = nil
	}
	r.open = openStep{actor: by, header: header}
	if r.began(number, &r.open.actor); r.block == nil {
		return
	}
	if r.keeps(number) {
		r.openWindow()
		step := Step{Mask: uint32(by.mask), File: at.file, Line: at.line, Function: at.function, Callers: at.callers, Pipe: by.pipe}
		if by.warp != nil {
			step.Warp = by.warp.Index
		}
		if by.call != nil {
			step.Call = by.call.Call
		}
		recording.Steps = append(recording.Steps, step)
		r.open.kept = &recording.Steps[len(recording.Steps)-1]
	}
	recording.Total++
	if r.lastKept = r.open.kept; r.core != nil {
		r.core.steps[pipeLine{by.pipe, at.file, at.line}] = number
	}
	if by.warp == nil {
		return
	}
	state := &r.warps[by.index]
	if state.steps == nil {
		state.steps = map[*place]int{}
	}
	state.steps[at] = number
	state.at, state.waiting, state.touched = at, 0, state.touched[:0]
	r.leaveScopes(state)
	if r.core != nil && by.index == 0 {
		for _, change := range r.core.handedBack {
			r.assign(0, change.member, change.part, 1, change.undefined, func(int) uint64 { return change.bits })
		}
		r.core.handedBack = nil
	}
}

func (r *recorder) keeps(step int) bool {
	return !r.skips && step >= r.from && len(r.recording.Steps) < r.limit && r.values < maxValues
}

func (r *recorder) instructionBegins(w *interp.Warp, v *ir.Value) {
	r.instruction = v
	if !r.follows(w) || v.IsObjectAddress() || v.Calls(hostabi.MarkLocal) || v.IsProbe() || isUndefined(v) {
		return
	}
	// The rest of a line that has queued work is a step only if it does something that shows.
	here := r.siteOf(w)
	resumes := r.core != nil && r.core.resumes && w.Block == r.block && here.place == r.warps[0].at
	if !here.madeUp && !resumes && (r.open.warp != w || !r.places.interrupts(w, v, r.open.at.in)) {
		r.step(w)
	}
}

// isUndefined tells the value of a variable that is declared without one, which is made wherever it is first needed.
func isUndefined(v *ir.Value) bool {
	for len(v.Args) == 1 && v.Op != ir.Intrinsic && v.Op != ir.Call && v.Op != ir.Phi {
		v = v.Args[0]
	}
	return v.Calls(hostabi.Undefined)
}

func (r *recorder) branch(w *interp.Warp, code *ir.Block, taken interp.Mask) {
	r.idleness.count(code, w.Active, taken)
	if !r.follows(w) || isWhole(w) || !r.places.isUsersBranch(r.execution.Module.Lines, code) || !r.step(w) {
		return
	}
	state := &r.warps[r.indexOf(w)]
	state.did(w.Active)
	state.turned |= w.Active
	for i, lanes := range [...]interp.Mask{taken, w.Active &^ taken} {
		if !code.Loop.Contains(code.Succs[i]) {
			state.looped |= lanes
		}
		r.passBy(state, arm{code, 1 - i}, lanes&^state.busy)
	}
}

// did notes that some lanes have done something on the warp's present line.
func (w *warp) did(lanes interp.Mask) {
	for lane := range lanes.Lanes() {
		w.latest[lane] = w.at
	}
	w.turned, w.looped = w.turned&^lanes, w.looped&^lanes
}

func (r *recorder) called(w *interp.Warp, call *interp.Call) {
	if !r.follows(w) || isWhole(w) {
		return
	}
	waits := call.Import == hostabi.SyncAll || call.Import == hostabi.Barrier && w.Block.Execution.HasThreads()
	if call.Import == hostabi.MarkVariable {
		r.markVariable(w, call)
		// What the library marks of its own in a hybrid kernel is no step.
		if r.core != nil && r.open.warp != w {
			return
		}
	} else if !waits && call.Import != hostabi.Print {
		return
	}
	if !r.step(w) {
		return
	}
	state := &r.warps[r.indexOf(w)]
	state.did(w.Active)
	if call.Import == hostabi.Print {
		state.forgetBypasses(w.Active)
	}
	if waits {
		state.waiting = w.Active
		if r.open.kept != nil {
			r.open.kept.Barrier = true
		}
		r.open.isOver, r.open.header = true, nil
	}
}
