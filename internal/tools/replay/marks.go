package replay

import (
	"math"
	"slices"

	"github.com/simtbox/simtbox/internal/data/values"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
)

// race is a Mark, by its index, and the question that finds its other side.
type race struct {
	mark  int
	watch watch
	// first is set if the question finds the mark's own side instead, which has overtaken the other.
	first *Touch
}

func (r *recorder) threadOf(index *[3]uint32) int {
	if index == nil || r.threads() == nil {
		return -1
	}
	return int(r.threads().Execution.Block.Linear(*index))
}

func (r *recorder) isOwn(finding *report.Finding) bool {
	return finding.Kernel == r.recording.Kernel && finding.Block != nil && *finding.Block == r.recording.Block
}

// mark ties a finding to a step, if it has just arisen in the block.
func (r *recorder) mark(finding report.Finding) {
	if r.block == nil && !r.hasJustEnded || r.recording.Total == 0 || !r.isOwn(&finding) || finding.Kind == report.Mismatch {
		return
	}
	m := Mark{
		Kind: finding.Kind, Text: finding.Text, Op: finding.Op, File: finding.File, Line: finding.Line,
		Step: r.recording.Total - 1, Thread: r.threadOf(finding.Thread),
	}
	if m.Thread >= 0 && m.Thread/interp.WarpSize < len(r.threads().Warps) {
		state := &r.warps[r.indexOf(r.threads().Warps[m.Thread/interp.WarpSize])]
		if r.core != nil {
			m.Call = r.core.running[machine.Vector].Call
		}
		if step := state.lastStepAt(finding.Location); step >= 0 {
			m.Step = step
		}
		if state.at != nil && state.at.is(finding.Location) {
			r.markAccess(&m, state.touched, finding)
		}
	} else if r.core != nil {
		r.markPipe(&m, finding)
	}
	r.recording.Marks = append(r.recording.Marks, m)
}

// lastStepAt gives -1 if the warp has not been on the line.
func (w *warp) lastStepAt(line report.Location) int {
	last := -1
	for at, step := range w.steps {
		if at.is(line) {
			last = max(last, step)
		}
	}
	return last
}

// markPipe finds the step of a finding that names no thread. Work that has not been done has only that of its issue.
func (r *recorder) markPipe(m *Mark, finding report.Finding) {
	now := m.Step
	if step, ok := r.core.steps[pipeLine{finding.Pipe, m.File, m.Line}]; ok {
		m.Step = step
	} else if step, ok := r.core.steps[pipeLine{machine.Scalar.String(), m.File, m.Line}]; ok {
		m.Step = step
	}
	if finding.Kind == report.Deadlock {
		queued := r.core.listQueued()
		if i := slices.IndexFunc(queued, func(w Work) bool { return w.Pipe == finding.Pipe && w.File == m.File && w.Line == m.Line }); i >= 0 {
			m.Step = queued[i].Issued
		}
	}
	a := r.accessing
	if finding.Kind != report.Race || len(finding.Notes) == 0 || a == nil || r.block == nil {
		return
	}
	x := race{mark: len(r.recording.Marks), watch: watch{
		space: Global, address: a.Lowest, size: uint32(min(a.Highest.Sub(a.Lowest), math.MaxInt32)) + a.Size,
		step: now - 1, reads: a.Kind != interp.Load, rival: &finding.Notes[0], anyThread: true,
	}}
	if a.Lowest.Sub(r.block.Shared) < machine.SharedWindowSize {
		x.watch.space, x.watch.address = Shared, a.Lowest-r.block.Shared
	}
	// A delayed pipe comes to its access after the one that was issued later, which the finding is at.
	if present := new(touchBy(r.accessor, a, a.Mask.First(), now)); m.Step != now {
		x.watch.rival, x.first = &report.Note{Location: finding.Location, Op: finding.Op}, present
	} else {
		m.Own = present
	}
	r.races = append(r.races, x)
}

func (r *recorder) markAccess(m *Mark, accesses []touched, finding report.Finding) {
	lane := m.Thread % interp.WarpSize
	for _, t := range slices.Backward(accesses) {
		if !t.Mask.Has(lane) || t.object == nil {
			continue
		}
		m.Object, m.Offset = &t.object.index, t.offsets[lane]
		if finding.Kind != report.Race || len(finding.Notes) == 0 {
			return
		}
		w := watch{
			space: t.object.Space, address: t.object.Address.Add(uint64(m.Offset)), owner: m.Thread, step: m.Step,
			scalar: values.ScalarOf(t.object.members[0].Type), size: t.size, reads: t.writes, rival: &finding.Notes[0],
		}
		r.races = append(r.races, race{mark: len(r.recording.Marks), watch: w})
		return
	}
}
