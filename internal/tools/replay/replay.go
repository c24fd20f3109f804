package replay

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/simtbox/simtbox/internal/data/values"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
)

// How many steps a block is followed past its window, for its marks and endings,
// and in search of a line. The block may be endless.
const (
	followedSteps = 1 << 18
	searchedSteps = 1 << 23
	// maxRaces is the number of marks whose other side is looked up.
	maxRaces = 4
)

// Rerun runs the same seeded program again under some tools, until it or ctx
// ends. A tool that is a machine.Observer must be told of its events too.
type Rerun func(ctx context.Context, tools []interp.Tool, found report.Sink) (*report.Report, error)

// Record answers a Request. It may run the program several times, each no
// further than is needed.
func (rerun Rerun) Record(ctx context.Context, request Request) (*Recording, error) {
	if err := request.check(); err != nil {
		return nil, err
	}
	request.Limit = cmp.Or(request.Limit, DefaultWindow)
	if request.Finding != nil {
		if err := rerun.aimAtFinding(ctx, &request); err != nil {
			return nil, err
		}
	}
	r, err := rerun.record(ctx, request, request.windowAround(request.From))
	if err == nil && request.Finding != nil && r.recording.Focus == nil {
		request.seekLineOfFinding(r.recording.BlockDim, r.recording.Hybrid)
		r, err = rerun.record(ctx, request, 0)
	}
	// A window of large steps ends early, and must then start at the focus.
	for _, lead := range []int{request.Limit / 2, 0} {
		if err == nil && r.missesFocus() {
			r, err = rerun.record(ctx, request, max(*r.recording.Focus-lead, 0))
		}
	}
	if err != nil {
		return nil, err
	}
	return &r.recording, rerun.completeRaces(ctx, r, false)
}

func (request *Request) check() error {
	switch {
	case request.Launch < 0:
		return badRequest("launch", "launches count from 0")
	case request.From < 0 || request.From > math.MaxInt/2:
		return badRequest("from", "there is no step %d", request.From)
	case request.Limit < 0 || request.Limit > MaxWindow:
		return badRequest("limit", "a window has 1 to %d steps, not %d", MaxWindow, request.Limit)
	case request.Seek != nil && !slices.Contains([]string{"", "S", "V", "MTE2", "MTE3"}, request.Seek.Pipe):
		return badRequest("seek", "%q is not the pipe S, V, MTE2 or MTE3", request.Seek.Pipe)
	case request.Finding != nil && request.Finding.Block == nil:
		return badRequest("finding", "this finding is not in a block of a kernel, so it has no step")
	}
	return nil
}

// windowAround is a first guess, which is right if what is sought is near.
func (request *Request) windowAround(step int) int {
	if request.Seek != nil {
		return max(step-request.Limit/2, 0)
	}
	return step
}

func (r *recorder) missesFocus() bool {
	focus := r.recording.Focus
	return focus != nil && (*focus < r.recording.First || *focus >= r.recording.First+len(r.recording.Steps))
}

func (rerun Rerun) record(ctx context.Context, request Request, from int) (*recorder, error) {
	r := &recorder{launch: request.Launch, blockIndex: request.Block, from: from, limit: request.Limit}
	var focus *int
	markedStep := func() *int { return r.stepOf(request.Finding) }
	r.began = func(step int, by *actor) {
		seek, end := request.Seek, max(from+request.Limit, request.From)+followedSteps
		switch {
		case request.Finding != nil:
			if step >= end && markedStep() == nil {
				return
			}
		case seek == nil:
		case seek.Backward && step < request.From, !seek.Backward && focus == nil && step > request.From:
			if seek.matches(by) {
				focus = new(step)
			} else if !seek.Backward {
				end = request.From + searchedSteps
			}
		}
		if step >= end {
			r.giveUp()
		}
	}
	ub := &mapper{focus: r, footprints: request.Footprints}
	if err := rerun.focusOn(ctx, r, ub); err != nil {
		return nil, err
	}
	r.recording.UB = ub.finish()
	if r.recording.Focus = focus; request.Finding == nil {
		return r, nil
	}
	r.recording.Focus = markedStep()
	err := rerun.completeRaces(ctx, r, true)
	r.recording.Focus = markedStep()
	return r, err
}

func (s *Seek) matches(by *actor) bool {
	_, hasThreads := by.threads()
	return (s.Line == 0 || s.Line == by.at.line) && (s.File == "" || s.File == by.at.file) && (s.Pipe == "" || s.Pipe == by.pipe) &&
		(s.Call == 0 || by.call != nil && s.Call == by.call.Call) &&
		(!hasThreads || (s.Warp == nil || *s.Warp == by.warp.Index) && (s.Thread == nil || by.has(*s.Thread)))
}

// focusOn runs the program until the recorder has had enough.
func (rerun Rerun) focusOn(ctx context.Context, r *recorder, more ...interp.Tool) error {
	running, stop := context.WithCancel(ctx)
	defer stop()
	r.stop = stop
	result, err := rerun(running, append([]interp.Tool{r}, more...), r.mark)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	r.recording.Unrepeatable, r.recording.ChineseUnrepeatable = result.Unrepeatable, result.ChineseUnrepeatable
	if r.ran {
		return nil
	}
	switch e := r.execution; {
	case e == nil:
		return badRequest("launch", "there is no launch %d, counting from 0: the run has %d%s", r.launch, r.launches, cause(result))
	case !within(r.blockIndex, e.Grid):
		return badRequest("block", "there is no block %s in the grid %s of %s", r.blockIndex.String(), e.Grid.String(), e.Kernel.Name)
	}
	return badRequest("block", "the launch ended before block %s started%s", r.blockIndex.String(), cause(result))
}

// cause gives the first error of a run, or why it may differ from the first run, to end a sentence with.
func cause(result *report.Report) string {
	for _, finding := range result.Findings {
		if finding.Severity == report.Error {
			return "; " + finding.Message
		}
	}
	if result.Unrepeatable != "" {
		return "; " + result.Unrepeatable
	}
	return ""
}

// completeRaces looks up the other sides of races, or only of those whose own step is not certain without that.
func (rerun Rerun) completeRaces(ctx context.Context, r *recorder, onlyOvertaking bool) error {
	races, marks := r.races, r.recording.Marks
	// The finding that was asked for comes first.
	if i := slices.IndexFunc(races, func(x race) bool { return r.recording.Focus != nil && marks[x.mark].Step == *r.recording.Focus }); i > 0 {
		races[0], races[i] = races[i], races[0]
	}
	for _, x := range races[:min(len(races), maxRaces)] {
		m := &marks[x.mark]
		if m.Other != nil || onlyOvertaking && x.first == nil {
			continue
		}
		found, err := rerun.answer(ctx, r.launch, r.blockIndex, x.watch)
		if err != nil {
			return err
		}
		if m.Other = cmp.Or(x.first, found); x.first != nil && found != nil && found.Launch == r.launch && found.Block == r.blockIndex {
			m.Step, m.Own = found.Step, found
		}
	}
	return nil
}

// LastWriter gives nil if nothing has written the element since it came to be.
func (rerun Rerun) LastWriter(ctx context.Context, request WriterRequest) (*Touch, error) {
	scalar, known := values.ParseDType(cmp.Or(request.DType, "uint8"))
	if !known {
		// The element is a struct, whose first byte stands for it.
		scalar, _ = values.ParseDType("uint8")
	}
	switch {
	case !slices.Contains([]Space{Global, Shared, Local, Constant}, request.Space):
		return nil, badRequest("space", "%q is not global, shared, local or constant", request.Space)
	case request.Pipe != "" && request.Pipe != machine.Vector.String():
		return nil, badRequest("pipe", "only pipe V has local elements of its own, not %q", request.Pipe)
	case request.Step < -1:
		return nil, badRequest("step", "there is no step %d", request.Step)
	}
	return rerun.answer(ctx, request.Launch, request.Block, watch{
		space: request.Space, address: request.Address, size: scalar.Size, scalar: scalar, owner: request.Thread, step: request.Step,
		before: request.Before, ofFunction: request.Space == Local && request.Pipe != "",
	})
}

func (r *recorder) mostThreads() int {
	if r.core != nil {
		return machine.MaxThreads
	}
	return r.execution.Threads
}

func (rerun Rerun) answer(ctx context.Context, launch int, block machine.Dim3, question watch) (*Touch, error) {
	r := &recorder{launch: launch, blockIndex: block}
	r.began = func(step int, _ *actor) {
		if step > question.step || uint(question.owner) >= uint(r.mostThreads()) {
			r.giveUp()
		}
	}
	w := &watcher{watch: question, focus: r}
	if err := rerun.focusOn(ctx, r, w); err != nil {
		return nil, err
	}
	if uint(question.owner) >= uint(r.mostThreads()) {
		return nil, badRequest("thread", "there is no thread %d in a block of %d", question.owner, r.mostThreads())
	}
	if w.last == nil || w.stepKnown {
		return w.last, nil
	}
	writer := &recorder{launch: w.last.Launch, blockIndex: w.last.Block, began: func(int, *actor) {}}
	return w.last, rerun.focusOn(ctx, writer, &stepFinder{focus: writer, wanted: w.lastAccess, step: &w.last.Step})
}
