package replay

import (
	"slices"

	"github.com/simtbox/simtbox/internal/data/values"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/report"
)

// race is a Mark, by its index, and the question that finds its other side.
type race struct {
	mark  int
	watch watch
}

func (r *recorder) threadOf(index *[3]uint32) int {
	if index == nil {
		return -1
	}
	return int(r.execution.Block.Linear(*index))
}

// mark ties a finding to a step, if it has just arisen in the block.
func (r *recorder) mark(finding report.Finding) {
	if r.block == nil || r.recording.Total == 0 || finding.Kernel != r.recording.Kernel || finding.Block == nil || *finding.Block != r.recording.Block {
		return
	}
	m := Mark{
		Kind: finding.Kind, Message: finding.Message, File: finding.File, Line: finding.Line,
		Step: r.recording.Total - 1, Thread: r.threadOf(finding.Thread),
	}
	if m.Thread >= 0 {
		state := &r.warps[m.Thread/interp.WarpSize]
		if step, ok := state.steps[report.Location{File: m.File, Line: m.Line}]; ok {
			m.Step = step
		}
		if state.at != nil && state.at.is(finding.Location) {
			r.markAccess(&m, state.touched, finding)
		}
	}
	r.recording.Marks = append(r.recording.Marks, m)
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
		r.races = append(r.races, race{len(r.recording.Marks), w})
		return
	}
}
