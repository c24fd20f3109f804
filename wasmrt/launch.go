package wasmrt

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// ErrRefused is wrapped by the error of a launch that breaks a limit.
var ErrRefused = errors.New("invalid launch")

// ErrShortAddresses is the limit of a module with ir.Module.ShortAddresses.
var ErrShortAddresses error = shortAddresses{}

type shortAddresses struct{}

func (e shortAddresses) Error() string { return e.Say().Message }

func (shortAddresses) Say() say.Text {
	return say.F("the module has 32-bit addresses, so its buffers may take only %d MiB together; build it again as a 64-bit module", WindowMemory>>20)
}

// Launch queues a launch. One that breaks a limit runs nothing, and gives an
// invalid-launch finding and an error that wraps ErrRefused.
func (s *Stream) Launch(l machine.Launch, where report.Location) error {
	d := s.device
	if len(l.Params) != len(l.Kernel.Params) {
		return fmt.Errorf("%s takes %d arguments, not %d", l.Kernel.Name, len(l.Kernel.Params), len(l.Params))
	}
	if needed := l.Kernel.Unsupported; needed != "" {
		finding := invalid(&l, say.F("%s needs %s, which simtbox does not simulate", l.Kernel.Name, say.Library(needed)), where)
		finding.Kind = report.Unsupported
		d.Report(finding)
		return fmt.Errorf("%w: %s", ErrRefused, finding.Message)
	}
	if reason := refusal(&l, d.config.MaxBlocks); !reason.IsZero() {
		message := say.F("%s is launched with %s", l.Kernel.Name, reason)
		d.Report(invalid(&l, message, where))
		return fmt.Errorf("%w: %s", ErrRefused, message)
	}
	for _, warning := range stackWarnings(&l) {
		d.Report(warning)
	}
	l.Memory, l.Device, l.Test = d.memory, services{d}, d.Test()
	s.enqueue(Call{l.Kernel.Name, where}, &task{launch: &launchRun{device: d, Launch: l}})
	return nil
}

// launchRun is a launch on its way through a stream.
type launchRun struct {
	machine.Launch
	device *Device
	// copies hold the structs that are passed by address.
	copies []*machine.Allocation
	begun  bool
	// execution is a seeded run's.
	execution *interp.Execution
	// stuck is set when nothing is left that could end a stall.
	stuck   bool
	elapsed time.Duration

	entry   report.Launch
	fault   *report.Finding
	failure error
}

// step gives the launch one turn.
func (r *launchRun) step(ctx context.Context, task *machine.Task) progress {
	observer := r.device.config.Observer
	if !r.begun {
		if err := r.prepare(); err != nil {
			r.fault = &report.Finding{Kind: report.Limit, Severity: report.Error, Text: say.Cause(err), Location: task.Where, Kernel: r.Kernel.Name}
			r.releaseCopies(task)
			return finished
		}
		observer.LaunchStarted(task, &r.Launch)
		r.begun = true
	}
	start := time.Now()
	var outcome progress
	outcome, r.fault, r.failure = r.execute(ctx)
	r.elapsed += time.Since(start)
	if outcome != finished {
		return outcome
	}
	r.entry = report.Launch{
		Shape: r.Shape(), Milliseconds: float64(r.elapsed) / float64(time.Millisecond),
		Interpreted: r.WhyInterpreted.Message, ChineseInterpreted: r.WhyInterpreted.Chinese,
	}
	observer.LaunchEnded(task, &r.Launch, &r.entry)
	r.releaseCopies(task)
	return finished
}

// prepare puts into place the arguments, and the data of a foreign module.
func (r *launchRun) prepare() error {
	d := r.device
	if r.Module.ShortAddresses && d.heap.outsideWindow() > 0 {
		return ErrShortAddresses
	}
	if r.Module.Foreign {
		d.reloadForeign(r.Module.Module)
	}
	r.Args = make([]uint64, 0, len(r.Params))
	for i, param := range r.Kernel.Params {
		var bits uint64
		switch value := r.Params[i]; param.Pass {
		case hostabi.PassNothing:
			continue
		case hostabi.PassAddress:
			allocation := &machine.Allocation{Name: param.Name, Internal: true, Where: r.Declaration()}
			if err := d.allocate(allocation, uint64(len(value)), 0); err != nil {
				return err
			}
			r.copies = append(r.copies, allocation)
			copy(d.bytes(allocation.Address, allocation.Size), value)
			bits = uint64(allocation.Address)
		default:
			bits = machine.Extend(value, param.Pass == hostabi.PassSigned)
		}
		r.AddArgument(bits)
	}
	r.Params = nil // tools may keep a launch for long
	return nil
}

func (r *launchRun) releaseCopies(task *machine.Task) {
	for _, allocation := range r.copies {
		r.device.free(allocation, task)
	}
}

// launchEnded takes over the results of a launch.
func (s *Stream) launchEnded(r *launchRun) {
	d := s.device
	if r.begun {
		d.launches.add(r.Index, r.entry)
	}
	if r.failure != nil && d.failure == nil {
		d.failure = fmt.Errorf("running %s: %w", r.Kernel.Name, r.failure)
	}
	if r.fault == nil {
		return
	}
	if r.fault.Kind == report.Timeout {
		if errors.Is(context.Cause(s.ctx), errAbandoned) {
			return
		}
		d.interrupted = true
	}
	r.fault.Test = r.Test
	d.Report(*r.fault)
	if s.fault == nil {
		s.fault = r.fault
	}
	*s.halted = *s.halted || s.stopOnFault
}
