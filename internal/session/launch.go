package session

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/simtbox/simtbox/internal/data/allclose"
	"github.com/simtbox/simtbox/internal/data/arguments"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
	"github.com/simtbox/simtbox/wasmrt"
)

// Call is one launch of a kernel, with no host code.
type Call struct {
	Kernel string
	Grid   machine.Dim3
	// Block is all zeros if none was given, as for a hybrid kernel.
	Block     machine.Dim3
	DynShared uint64
	// NoBlock tells a block that was left out from one of no threads.
	NoBlock bool
	Args    []arguments.Argument
	// Expect has what buffers should hold afterwards. Each that does not gives a mismatch finding.
	Expect []arguments.Expectation
	allclose.Tolerance
}

// Launch runs one kernel on a fresh device, and gives its buffers as they are
// afterwards. A mistake in the call is a *arguments.Error.
func Launch(ctx context.Context, module *ir.Module, call Call, options Options) (*report.Report, []*arguments.Buffer, error) {
	l, refusal, err := bindLaunch(module, call, options)
	if l == nil {
		return refusal, nil, err
	}
	r, after, err := l.run(ctx, options, true)
	return r, l.deliver(after), err
}

// SearchLaunch is Launch under count seeds, as Subject.Search has it. Each starts
// from the same inputs, and the buffers are those that the first leaves.
func SearchLaunch(ctx context.Context, module *ir.Module, call Call, options Options, count int) (*report.Report, []*arguments.Buffer, error) {
	l, refusal, err := bindLaunch(module, call, options)
	if l == nil {
		return refusal, nil, err
	}
	var first contents
	tried := false
	r, err := Subject{Options: options, Run: func(ctx context.Context, options Options) (*report.Report, error) {
		r, after, err := l.run(ctx, options, false)
		if !tried {
			first, tried = after, true
		}
		return r, err
	}}.Search(ctx, count)
	return r, l.deliver(first), err
}

// LaunchSubject makes a launch repeatable, as for a replay. It has a copy of the buffers as they are now, and never writes to them.
func LaunchSubject(module *ir.Module, call Call, options Options) (Subject, error) {
	l, refusal, err := bindLaunch(module, call, options)
	if l == nil {
		return Subject{Options: options, Run: func(context.Context, Options) (*report.Report, error) { return refusal, nil }}, err
	}
	for _, buffer := range l.bound.Buffers {
		buffer.Data = bytes.Clone(buffer.Data)
	}
	for i := range l.expected {
		l.expected[i].Wanted.Data = bytes.Clone(l.expected[i].Wanted.Data)
	}
	return Subject{Options: options, Run: func(ctx context.Context, options Options) (*report.Report, error) {
		r, _, err := l.run(ctx, options, false)
		return r, err
	}}, nil
}

// boundLaunch is a Call whose arguments have been read. It can run many times, one at a time.
type boundLaunch struct {
	module   *ir.Module
	launch   machine.Launch
	bound    *arguments.Bound
	expected []arguments.Expected
}

// bindLaunch gives a report instead if the buffers cannot fit.
func bindLaunch(module *ir.Module, call Call, options Options) (*boundLaunch, *report.Report, error) {
	kernel, err := FindKernel(module, call.Kernel)
	if err != nil {
		return nil, nil, err
	}
	if call.Block, err = blockOf(kernel, call); err != nil {
		return nil, nil, err
	}
	room := wasmrt.MemoryLimit(options.DeviceMemory)
	short := module.ShortAddresses && room > wasmrt.WindowMemory
	if short {
		room = wasmrt.WindowMemory
	}
	target := arguments.Target{Description: module.Description, Kernel: &kernel.Kernel, Foreign: module.Foreign, Room: room}
	bound, err := arguments.Bind(target, call.Args)
	if _, tooLarge := errors.AsType[*arguments.TooLargeError](err); tooLarge {
		message := say.F("%s, whose limit is %d bytes", err, room)
		if short {
			message = say.F("%s: %s", err, wasmrt.ErrShortAddresses)
		}
		return nil, report.New(report.Finding{Kind: report.Limit, Severity: report.Error, Text: message}), nil
	} else if err != nil {
		return nil, nil, err
	}
	expected, err := bound.Expect(call.Expect, call.Tolerance)
	if err != nil {
		return nil, nil, err
	}
	launch := machine.Launch{Kernel: kernel, Grid: call.Grid, Block: call.Block, DynShared: call.DynShared, Params: bound.Params}
	return &boundLaunch{module, launch, bound, expected}, nil, nil
}

// contents has the bytes of each buffer after a launch. It is nil if the launch was cut short, since the inputs must not pass for results.
type contents [][]byte

// run leaves the inputs as they are, unless it may reuse their memory for the results.
func (l *boundLaunch) run(ctx context.Context, options Options, reuse bool) (*report.Report, contents, error) {
	s, err := start(ctx, options, l.module.Foreign)
	if err != nil {
		return nil, nil, err
	}
	defer s.release()
	launch, places, err := l.upload(s, reuse && len(l.expected) == 0)
	if err != nil {
		s.noRoom(err)
		r, err := s.finish(nil, false, nil)
		return r, nil, err
	}
	started, completed := s.await(launch)
	var after contents
	var wrong []mismatch
	if !started {
		after = l.inputs()
	}
	// After a wait that was cut short, the checker would take a free for a race.
	if completed {
		wrong = l.compare(s.device, places)
		// To find who wrote a wrong element takes the inputs again.
		after = l.download(s.device, places, reuse && wrong == nil)
	}
	if err := s.device.Close(completed); err != nil {
		return nil, nil, err
	}
	if err := l.reportMismatches(s, wrong); err != nil {
		return nil, nil, err
	}
	return s.sumUp(nil, completed), after, nil
}

// await launches. Whatever keeps the launch from starting or ending has been reported.
func (s *session) await(launch machine.Launch) (started, completed bool) {
	stream := s.device.NewStream()
	started = stream.Launch(launch, report.Location{}) == nil
	completed = started && stream.Wait(wasmrt.Forever) == nil
	s.faulted = stream.TakeFault() != nil
	return started, completed
}

func (l *boundLaunch) inputs() contents {
	inputs := make(contents, len(l.bound.Buffers))
	for i, buffer := range l.bound.Buffers {
		inputs[i] = buffer.Data
	}
	return inputs
}

// deliver puts the results where the inputs were.
func (l *boundLaunch) deliver(after contents) []*arguments.Buffer {
	if after == nil {
		return nil
	}
	for i, buffer := range l.bound.Buffers {
		if len(after[i]) > 0 && &after[i][0] != &buffer.Data[0] {
			copy(buffer.Data, after[i])
		}
	}
	return l.bound.Buffers
}

func blockOf(kernel *ir.Kernel, call Call) (machine.Dim3, error) {
	given := call.Block
	switch isGiven := given != (machine.Dim3{}); {
	case kernel.Hybrid && isGiven:
		return given, &arguments.Error{Field: "block", Message: fmt.Sprintf(
			"%s is a hybrid kernel, which starts its own threads with asc_vf_call; give it a grid and no block", kernel.Name)}
	case kernel.Hybrid:
		return machine.Dim3{1, 1, 1}, nil
	case call.NoBlock:
		return given, &arguments.Error{Field: "block", Message: fmt.Sprintf("%s is a pure SIMT kernel, which needs a block of threads as well as a grid", kernel.Name)}
	}
	return given, nil
}
