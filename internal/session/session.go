package session

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
	"github.com/simtbox/simtbox/wasmrt"
)

var errOutputLimit = errors.New("the output limit was reached")

// session is one run in progress.
type session struct {
	options Options
	// ctx ends at a limit, or when the caller's does.
	ctx      context.Context
	release  func()
	findings *report.Collector
	output   *output
	device   *wasmrt.Device
	// stopped is set once something has been stopped by the end of ctx.
	stopped atomic.Bool
	// faulted is set once a fault has ended a launch that has no host code to hear of it.
	faulted bool
}

func start(ctx context.Context, options Options, foreign bool) (*session, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	s := &session{options: options, ctx: ctx, findings: options.collector(), release: func() { cancel(nil) }}
	s.output = newOutput(options, func() { cancel(errOutputLimit) })
	config := wasmrt.Config{
		Engine: options.Engine, Cores: options.Cores, Seed: options.seed(), MaxBlocks: options.MaxBlocks, MemoryLimit: options.DeviceMemory,
		Foreign: foreign, Output: &s.output.stdout, Findings: s.report,
	}
	if options.Timeout > 0 {
		limit := startTimeLimit(options.Timeout, func() { cancel(context.DeadlineExceeded) })
		config.OnCompiling, s.release = limit.pause, func() { limit.pause(); cancel(nil) }
	}
	config.Tools, config.Observer = s.tools()
	var err error
	if s.device, err = wasmrt.New(s.ctx, config); err != nil {
		s.release()
		return nil, err
	}
	return s, nil
}

// report is the sink of the device, the host and the tools. They call whatever
// the end of ctx stops a timeout; only the session knows why it ended.
func (s *session) report(finding report.Finding) {
	if finding.Kind == report.Timeout && s.ctx.Err() != nil {
		s.stopped.Store(true)
		finding = s.explainStop(finding)
	}
	s.findings.Add(finding)
}

func (s *session) explainStop(finding report.Finding) report.Finding {
	reason := say.F("the time limit was reached")
	switch cause := context.Cause(s.ctx); {
	case errors.Is(cause, errOutputLimit):
		finding.Kind = report.Limit
		reason = say.F("the output limit of %d bytes was reached", s.options.Output)
	case !errors.Is(cause, context.DeadlineExceeded):
		finding.Severity, reason = report.Warning, say.F("interrupted")
	case s.options.Timeout > 0:
		reason = say.F("the time limit of %v was reached", s.options.Timeout)
	}
	if finding.Message != "" {
		reason = say.F("%s: %s", reason, finding.Text)
	}
	finding.Text = reason
	return finding
}

// noRoom reports that the device could not hold what a run needs to start.
func (s *session) noRoom(err error) {
	s.report(report.Finding{Kind: report.Limit, Severity: report.Error, Text: say.Cause(err)})
}

// finish closes the device and sums up. A failure is simtbox's own.
func (s *session) finish(exitCode *int, completed bool, failure error) (*report.Report, error) {
	defer s.release()
	if err := errors.Join(failure, s.device.Close(completed)); err != nil {
		return nil, err
	}
	return s.sumUp(exitCode, completed), nil
}

// sumUp comes once the device is closed.
func (s *session) sumUp(exitCode *int, completed bool) *report.Report {
	cause := context.Cause(s.ctx)
	if cause != nil && !s.stopped.Load() && (!completed || errors.Is(cause, errOutputLimit)) {
		s.report(report.Finding{Kind: report.Timeout, Severity: report.Error})
	}
	r := s.findings.Report(exitCode)
	r.Stdout, r.Stderr, r.OutputTruncated = s.output.stdout.text(), s.output.stderr.text(), s.output.truncated()
	r.Launches, r.OmittedLaunches = s.device.Launches()
	for i := range r.Launches {
		fillEmpty(&r.Launches[i])
	}
	switch {
	case s.stopped.Load() && !errors.Is(cause, errOutputLimit) && !errors.Is(cause, context.DeadlineExceeded):
		r.Status = report.StatusCancelled
	case (!completed || s.faulted) && r.Status == report.StatusOK:
		// A comment can silence the finding that ended the program, but not make it finish.
		r.Status = report.StatusFault
	}
	return r
}

// fillEmpty makes JSON show {} and [] where it would show null.
func fillEmpty(launch *report.Launch) {
	if launch.Counters == nil {
		launch.Counters = report.Counters{}
	}
	if launch.Lines == nil {
		launch.Lines = []report.Line{}
	}
}
