package simtbox

import (
	"context"

	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/tools/replay"
)

// A replay has the same shapes as the JSON of the HTTP API; docs/replay.md
// describes each field.
type (
	// Focus chooses a Launch, a Block and a window of its steps: From and Limit,
	// or the steps around a Finding, or around the line that a Seek finds.
	Focus = replay.Request
	// Seek finds the nearest step on a Line, forwards or Backward.
	Seek = replay.Seek
	// Recording is a window of one block's Steps, with the state at its start.
	Recording = replay.Recording
	// Touch is one access to an element, by a thread, by the work of a hybrid kernel's pipe, or by a call of the host.
	Touch = replay.Touch
)

// Replay examines one seeded run. It keeps no steps: each question runs the
// program again, with the input, clocks and random numbers of the first time.
// It is not safe for concurrent use.
type Replay struct{ rerun replay.Rerun }

// Replay runs the program like [Program.Run], by default with seed 0, and gives
// the means to examine that run.
func (p *Program) Replay(ctx context.Context, options Options) (*Replay, *Report, error) {
	converted, err := options.session()
	if err != nil {
		return nil, nil, err
	}
	rerun, result, err := session.Subject{Options: converted, Run: func(ctx context.Context, options session.Options) (*Report, error) {
		return session.Run(ctx, p.compiled, options)
	}}.Record(ctx)
	return &Replay{rerun}, result, err
}

// Replay runs a launch like [Module.Launch], by default with seed 0, and gives
// the means to examine it. The launch's slices are only read.
func (m *Module) Replay(ctx context.Context, launch Launch, options Options) (*Replay, *Report, error) {
	converted, err := m.options(options)
	if err != nil {
		return nil, nil, err
	}
	var staged staging
	call, err := staged.call(launch)
	if err != nil {
		return nil, nil, err
	}
	subject, err := session.LaunchSubject(m.loaded, call, converted)
	if err != nil {
		return nil, nil, err
	}
	rerun, result, err := subject.Record(ctx)
	return &Replay{rerun}, result, err
}

// Record gives a window of one block's steps.
func (r *Replay) Record(ctx context.Context, focus Focus) (*Recording, error) {
	return r.rerun.Record(ctx, focus)
}

// LastWriter gives the last write to an element such as "tile[3][4]", up to and
// including a step of a recording's block. It looks through all blocks, earlier
// launches and the host's copies, and gives nil if nothing wrote the element.
// The thread, a linear index, matters only for a local array. A tensor's name
// means what it does at that step, or at the nearer end of the recording's window.
func (r *Replay) LastWriter(ctx context.Context, recording *Recording, element string, step, thread int) (*Touch, error) {
	question, err := recording.WriterOf(element, step, thread)
	if err != nil {
		return nil, err
	}
	return r.rerun.LastWriter(ctx, question)
}
