package wasmrt

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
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
		d.interpreter = interp.New(interp.Config{Seed: *d.config.Seed, Tools: d.config.Tools, Workers: d.config.Cores})
	} else {
		d.cores = cores.New(&d.config.Engine.compiler, d.memory, d.config.Cores)
		d.cores.OnStall, d.cores.OnCompiling, d.cores.OutsideWindow = d.wakeWaiters, d.config.OnCompiling, d.heap.outsideWindow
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
	if r.device.seeded() {
		outcome, fault = r.takeSeededTurn(ctx)
		return outcome, fault, nil
	}
	fault, err = r.runOnCores(ctx)
	return finished, fault, err
}

// runOnCores compiles the launch if it can.
func (r *launchRun) runOnCores(ctx context.Context) (*report.Finding, error) {
	d := r.device
	fault, err := d.cores.Run(ctx, &r.Launch, d.config.Observer)
	if !errors.Is(err, cores.ErrDeclined) {
		r.blameFarBuffer(fault)
		return fault, err
	}
	r.WhyInterpreted = say.Cause(err)
	return d.cores.Interpret(ctx, &r.Launch, d.config.Observer)
}

// blameFarBuffer rewords a fault that the interpreter could not confirm, if a buffer lies outside
// the window. A kernel that waits for work may be handed its address.
func (r *launchRun) blameFarBuffer(fault *report.Finding) {
	if fault != nil && strings.HasSuffix(fault.Message, machine.OutsideMemory.Action.Say().Message) && r.device.heap.outsideWindow() > 0 {
		fault.Kind, fault.Text = report.Limit, say.F("%s leaves the 2 GiB that compiled code reaches, and a buffer lies outside them; allocate large buffers before the launch, and reach each through a pointer of its own", r.Kernel.Name)
	}
}

func (r *launchRun) takeSeededTurn(ctx context.Context) (outcome progress, fault *report.Finding) {
	if r.execution == nil {
		r.execution = r.device.interpreter.Start(&r.Launch, r.device.config.Observer)
	}
	if r.stuck {
		outcome, fault = finished, r.execution.Deadlock()
	} else {
		outcome, fault = r.execution.Run(ctx)
	}
	if outcome == finished {
		r.execution.Close()
	}
	return outcome, fault
}
