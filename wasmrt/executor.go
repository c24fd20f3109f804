package wasmrt

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/wasmrt/cores"
)

// progress is the outcome of a task's turn.
type progress = interp.Progress

const (
	finished = interp.Finished
	paused   = interp.Paused
	stalled  = interp.Stalled
)

// executors has the interpreter in a seeded run, and otherwise the cores.
type executors struct {
	interpreter *interp.Machine
	cores       *cores.Pool
}

func (d *Device) startExecutors() {
	if d.seeded() {
		d.interpreter = interp.New(interp.Config{Seed: *d.config.Seed, Tools: d.config.Tools})
	} else {
		d.cores = cores.New(d.memory, d.config.Cores)
	}
}

func (e *executors) stopExecutors() {
	if e.cores != nil {
		e.cores.Close()
	}
}

// execute goes on until the launch is finished or should let others have a turn.
func (r *launchRun) execute(ctx context.Context) (outcome progress, fault *report.Finding, err error) {
	// A panic here would unwind through the host's call, or take a server down.
	defer func() {
		if cause := recover(); cause != nil {
			outcome, fault, err = finished, nil, fmt.Errorf("internal error: %v\n%s", cause, debug.Stack())
		}
	}()
	d := r.device
	if r.interpreted == nil {
		interpreter := d.interpreter
		if interpreter == nil {
			if fault, err = d.cores.Run(ctx, &r.Launch, d.config.Observer); !errors.Is(err, cores.ErrDeclined) {
				return finished, fault, err
			}
			interpreter = interp.New(interp.Config{Concurrent: true})
		}
		r.interpreted = interpreter.Start(&r.Launch, d.config.Observer)
	}
	if r.stuck {
		outcome, fault = finished, r.interpreted.Deadlock()
	} else {
		outcome, fault = r.interpreted.Run(ctx)
	}
	if outcome == finished {
		r.interpreted.Close()
	}
	return outcome, fault, nil
}
