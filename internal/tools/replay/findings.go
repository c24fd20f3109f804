package replay

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
)

// resembles tells what a run without a seed may have found in another thread, or a time limit at another line.
func resembles(wanted, f *report.Finding) bool {
	return f.Block != nil && f.Kernel == wanted.Kernel && f.Kind == wanted.Kind && (f.Kind == report.Timeout || f.File == wanted.File && f.Line == wanted.Line)
}

// aimAtFinding sets the launch and the block in which the finding arises, and puts in its place the one that this run has.
func (rerun Rerun) aimAtFinding(ctx context.Context, request *Request) error {
	wanted, exact := request.Finding, false
	var found *report.Finding
	running, stop := context.WithCancel(ctx)
	defer stop()
	_, err := rerun(running, nil, func(f report.Finding) {
		if exact || !resembles(wanted, &f) {
			return
		}
		if exact = f.Message == wanted.Message && f.Column == wanted.Column; exact || found == nil {
			found = &f
		}
		if exact {
			stop()
		}
	})
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return err
	} else if found == nil {
		return badRequest("finding", "the run has no %s at %s with this seed and mode", wanted.Kind, wanted.Place())
	}
	request.Finding, request.Launch, request.Block, request.From = found, *found.Launch, *found.Block, 0
	if found.Mismatch != nil {
		return rerun.aimAtWriter(ctx, request, found.Mismatch)
	}
	if wanted.Kind == report.Timeout {
		// A time limit ends no two runs at the same step.
		request.Finding, request.Seek = nil, &Seek{File: wanted.File, Line: wanted.Line}
	}
	return nil
}

// aimAtWriter seeks the very step that wrote a wrong element, since its line may have written many.
func (rerun Rerun) aimAtWriter(ctx context.Context, request *Request, mismatch *report.Difference) error {
	write, err := rerun.LastWriter(ctx, WriterRequest{
		Launch: request.Launch, Block: request.Block, Step: math.MaxInt32, Space: Global, Address: machine.Address(mismatch.Address), DType: mismatch.First.DType,
	})
	if write != nil {
		request.Finding, request.From, request.Seek = nil, write.Step-1, &Seek{}
	}
	return err
}

// seekLineOfFinding is for one that has no mark, since it comes to light only after its block has ended.
func (request *Request) seekLineOfFinding(threads machine.Dim3, hybrid bool) {
	finding := request.Finding
	request.Finding, request.From, request.Seek = nil, -1, &Seek{File: finding.File, Line: finding.Line, Pipe: finding.Pipe}
	if finding.Thread != nil && !hybrid {
		request.Seek.Thread = new(int(threads.Linear(*finding.Thread)))
	}
}

// stepOf gives nil until the finding has a mark.
func (r *recorder) stepOf(finding *report.Finding) *int {
	i := slices.IndexFunc(r.recording.Marks, func(m Mark) bool {
		return m.Kind == finding.Kind && m.File == finding.File && m.Line == finding.Line && m.Message == finding.Message
	})
	if i < 0 {
		return nil
	}
	return new(r.recording.Marks[i].Step)
}
