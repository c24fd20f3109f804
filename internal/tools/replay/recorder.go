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
	began func(step int, w *interp.Warp, at *place)
	skips bool
	stop  func()

	launches  int
	execution *interp.Execution
	// block is set while the block in focus is under way, and ran from its start on.
	block *interp.Block
	ran   bool

	recording Recording
	places    places
	variables variables
	objects   objects
	warps     []warp
	open      openStep
	// instruction is the one under way, and accessing its access until that is done.
	instruction *ir.Value
	accessing   *interp.Access
	// accessStart is where that access starts in its warp's touched.
	accessStart int
	// races has the marks that lack their other side.
	races  []race
	values int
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
	// steps has the last step on each line.
	steps map[report.Location]int
	// touched has the accesses of the last step.
	touched []touched
}

// openStep is the step that further instructions may join.
type openStep struct {
	warp   *interp.Warp
	mask   interp.Mask
	at     *place
	header *ir.Block
	events int
	// kept is nil outside the window.
	kept *Step
}

// Watch implements interp.Tool.
func (r *recorder) Watch(e *interp.Execution) interp.Hooks {
	r.launches = max(r.launches, e.Index+1)
	if e.Index != r.launch {
		return interp.Hooks{}
	}
	r.execution = e
	if !within(r.blockIndex, e.Grid) || e.Kernel.Hybrid {
		r.stop()
		return interp.Hooks{}
	}
	return interp.Hooks{
		BlockStarted: r.blockStarted, BlockEnded: r.blockEnded, Enter: r.enter, Step: r.instructionBegins,
		Branch: r.branch, Accessing: r.beforeAccess, Accessed: r.afterAccess, Called: r.called,
		Exited: r.exited, Faulted: r.faulted,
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
	b.Stepping = b.Index == r.blockIndex
	if !b.Stepping {
		return
	}
	e := r.execution
	r.block, r.ran, r.warps = b, true, make([]warp, len(b.Warps))
	r.places = newPlaces()
	r.variables = newVariables(e.Module.Description, len(b.Warps))
	r.objects = objects{block: b, byKey: map[objectKey]*object{}}
	r.recording = Recording{
		Version: Version, Launch: e.Index, Kernel: e.Kernel.Name, Grid: e.Grid, BlockDim: e.Block, Block: b.Index,
		Steps: []Step{}, Marks: []Mark{}, Endings: []Ending{},
	}
}

func (r *recorder) blockEnded(b *interp.Block) {
	if b == r.block {
		r.finish()
	}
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
		r.openWindow()
		r.recording.Objects, r.recording.Variables = r.objects.list(), r.variables.list
		r.recording.VariablesTruncated = r.variables.truncated
		r.block.Stepping, r.block = false, nil
	}
	r.stop()
}

// openWindow notes the state before the next step, unless the window is open already.
func (r *recorder) openWindow() {
	if r.recording.Start != nil {
		return
	}
	r.recording.First = r.recording.Total
	for i, w := range r.warps {
		state := WarpState{Warp: i, Exited: uint32(w.exited), Waiting: uint32(w.waiting), Sets: r.variables.state(i)}
		if w.at != nil {
			state.File, state.Line = w.at.file, w.at.line
		}
		r.recording.Start = append(r.recording.Start, state)
	}
	r.objects.snapshot()
}

// step makes sure that what the warp does now is part of a step, and reports
// whether the warp is still in focus.
func (r *recorder) step(w *interp.Warp) bool {
	if w.Block != r.block {
		return false
	}
	here, open := r.places.of(w), &r.open
	at := here.place
	if state := &r.warps[w.Index]; here.madeUp && state.at != nil {
		at = state.at
	}
	joins := w.Active == open.mask || here.library && w.Active&^open.mask == 0
	if open.warp != w || open.at != at || !joins || open.events >= maxEvents {
		r.beginStep(w, at)
	}
	return r.block != nil
}

func (r *recorder) beginStep(w *interp.Warp, at *place) {
	recording, state := &r.recording, &r.warps[w.Index]
	number := recording.Total
	r.began(number, w, at)
	if r.block == nil {
		return
	}
	header := r.open.header
	if r.open.warp != nil {
		header = nil
	}
	r.open = openStep{warp: w, mask: w.Active, at: at, header: header}
	if r.keeps(number) {
		r.openWindow()
		recording.Steps = append(recording.Steps, Step{
			Warp: w.Index, Mask: uint32(w.Active), File: at.file, Line: at.line, Function: at.function, Callers: at.callers,
		})
		r.open.kept = &recording.Steps[len(recording.Steps)-1]
	}
	recording.Total++
	if state.steps == nil {
		state.steps = map[report.Location]int{}
	}
	state.steps[report.Location{File: at.file, Line: at.line}] = number
	state.at, state.waiting, state.touched = at, 0, state.touched[:0]
}

func (r *recorder) keeps(step int) bool {
	return !r.skips && step >= r.from && len(r.recording.Steps) < r.limit && r.values < maxValues
}

func (r *recorder) instructionBegins(w *interp.Warp, v *ir.Value) {
	r.instruction = v
	if w.Block == r.block && !v.IsObjectAddress() && !v.Calls(hostabi.MarkLocal) && !v.IsProbe() && !r.places.of(w).madeUp {
		r.step(w)
	}
}

// enter gives each round of a loop on one line a step of its own.
func (r *recorder) enter(w *interp.Warp, code *ir.Block, _ int) {
	if w.Block != r.block || !code.IsHeader() || !r.places.isUsersLoop(r.execution.Module.Lines, code.Loop) {
		return
	}
	if r.open.header == code {
		r.open.warp = nil
	}
	r.open.header = code
}

func (r *recorder) branch(w *interp.Warp, code *ir.Block, taken interp.Mask) {
	if w.Block != r.block || !r.places.isUsersBranch(r.execution.Module.Lines, code) {
		return
	}
	state := &r.warps[w.Index]
	if !r.step(w) {
		return
	}
	state.did(w.Active)
	state.turned |= w.Active
	for i, lanes := range [...]interp.Mask{taken, w.Active &^ taken} {
		if !code.Loop.Contains(code.Succs[i]) {
			state.looped |= lanes
		}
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
	if call.Import != hostabi.Barrier && call.Import != hostabi.MarkVariable && call.Import != hostabi.Print || !r.step(w) {
		return
	}
	state := &r.warps[w.Index]
	state.did(w.Active)
	switch call.Import {
	case hostabi.MarkVariable:
		r.markVariable(w, call)
	case hostabi.Barrier:
		state.waiting = w.Active
		if r.open.kept != nil {
			r.open.kept.Barrier = true
		}
		r.open = openStep{}
	default:
	}
}

func (r *recorder) exited(w *interp.Warp) {
	if !r.step(w) {
		return
	}
	state := &r.warps[w.Index]
	state.exited |= w.Active
	if r.open.kept != nil {
		r.open.kept.Exited |= uint32(w.Active)
	}
	// To come out of a loop is to finish, unless the loop never gave the lane work.
	left := w.Active & state.turned &^ (state.looped & state.busy)
	r.end(w.Index, left, Left)
	r.end(w.Index, w.Active&^left, Finished)
}

// end adds an Ending for each group of lanes with the same story.
func (r *recorder) end(index int, lanes interp.Mask, reason Reason) {
	state := &r.warps[index]
	for lanes != 0 {
		first := lanes.First()
		ending := Ending{Warp: index, Step: max(r.recording.Total-1, 0), Reason: reason, Idle: !state.busy.Has(first)}
		if at := state.latest[first]; at != nil {
			ending.File, ending.Line = at.file, at.line
		}
		for lane := range lanes.Lanes() {
			if state.latest[lane] == state.latest[first] && state.busy.Has(lane) == state.busy.Has(first) {
				ending.Mask |= 1 << lane
			}
		}
		lanes &^= interp.Mask(ending.Mask)
		r.recording.Endings = append(r.recording.Endings, ending)
	}
}

func (r *recorder) faulted(w *interp.Warp, fault *report.Finding) {
	if r.block == nil {
		return
	}
	culprit, lanes := -1, interp.Mask(0)
	if w != nil && r.step(w) {
		if r.accessing != nil {
			r.keepAccess(w, r.accessing, false)
		}
		if thread := r.threadOf(fault.Thread); fault.Kind != report.Timeout && thread/interp.WarpSize == w.Index && thread >= 0 {
			culprit, lanes = w.Index, interp.Lane(thread%interp.WarpSize)
			r.warps[culprit].did(lanes)
			r.end(culprit, lanes, Faulted)
		}
	}
	if r.block == nil {
		return
	}
	for i, other := range r.block.Warps {
		if i == culprit {
			r.end(i, other.Live&^lanes, Stopped)
		} else {
			r.end(i, other.Live, Stopped)
		}
	}
	r.mark(*fault)
	r.recording.More = fault.Kind == report.Timeout
	r.finish()
}
