package worker

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/data/arguments"
	"github.com/simtbox/simtbox/internal/host/tape"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/serve/queue"
	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/tools/listing"
	"github.com/simtbox/simtbox/internal/tools/trace"
)

// execute does all that follows compiling.
func (c *child) execute(ctx context.Context) (queue.Result, error) {
	if c.Program.Host != nil && c.Job.Kind != queue.KindModule && c.Job.Kind != queue.KindListing {
		if err := c.prepareProgram(); err != nil {
			return queue.Result{}, err
		}
	}
	if err := c.restrict(); err != nil {
		return queue.Result{}, err
	}
	switch c.Job.Kind {
	case queue.KindModule:
		return c.describe()
	case queue.KindListing:
		code, err := listing.Build(c.Program.Kernels)
		return c.answerQuery(code, err)
	case queue.KindRun, queue.KindLaunch:
		return c.runAndReport(ctx)
	case queue.KindReplay, queue.KindLastWriter:
		return c.query(ctx)
	case queue.KindReadFile, queue.KindWriteFile:
		return c.convertFile()
	}
	return queue.Result{}, fmt.Errorf("this worker is too old for a job of kind %q", c.Job.Kind)
}

// prepareProgram comes while the child can still start a process.
func (c *child) prepareProgram() (err error) {
	options := c.options()
	options.Host, options.Dir, options.FileSize = c.Host, workFolder, c.fileLimit()
	if err = os.Mkdir(workFolder, 0o700); err == nil {
		c.prepared, err = session.Prepare(&c.Program, options)
	}
	return err
}

func (c *child) load() (*ir.Module, error) {
	if c.module == nil {
		module, err := ir.Load(c.Program.Kernels)
		if err != nil {
			return nil, queue.Invalid("module", "%v", err)
		}
		c.module = module
	}
	return c.module, nil
}

func (c *child) describe() (queue.Result, error) {
	module, err := c.load()
	if err != nil {
		return queue.Result{}, err
	}
	answer := queue.ModuleReport{ID: c.Job.ID, Status: report.StatusOK, Kernels: []queue.Kernel{}, Findings: session.Compiled(&c.Program).Findings}
	for _, k := range module.Kernels {
		answer.Kernels = append(answer.Kernels, queue.Kernel{
			Name: k.Name, Params: arguments.Signature(module.Description, &k.Kernel), MaxThreads: k.MaxThreads, Hybrid: k.Hybrid, File: k.File, Line: k.Line,
		})
	}
	return c.answerQuery(answer, nil)
}

func (c *child) options() session.Options {
	request, limits := &c.Job.Request, c.Job.Limits
	options := session.Options{
		Mode: session.Mode(request.Mode), Engine: &c.engine, Cores: c.Cores, Timeout: limits.RunTime, Args: request.Args,
		HostMemory: uint64(limits.HostMemory), DeviceMemory: uint64(limits.DeviceMemory), Output: uint64(limits.Output),
	}
	if request.Seeded {
		options.Seed = &request.Seed
	}
	return options.WithSourcesOf(&c.Program)
}

// subject is the job's program or launch. Each call of it starts afresh.
type subject func(context.Context, session.Options) (queue.Report, error)

func (c *child) subject() (subject, error) {
	request := &c.Job.Request
	if request.Kernel == "" {
		return func(ctx context.Context, options session.Options) (answer queue.Report, err error) {
			if err = writeInputs(request.Inputs); err == nil {
				options.Stdin = strings.NewReader(request.Stdin)
				answer.Report, err = c.prepared.Run(ctx, options)
			}
			return answer, err
		}, nil
	}
	module, err := c.load()
	return func(ctx context.Context, options session.Options) (answer queue.Report, err error) {
		attached := request.Bytes
		if c.Job.Kind != queue.KindLaunch { // A query may repeat the launch.
			attached = bytes.Clone(attached)
		}
		call, err := request.Call(attached)
		if err == nil {
			answer.Report, answer.Buffers, err = session.Launch(ctx, module, call, options)
		}
		return answer, err
	}, err
}

func (c *child) runAndReport(ctx context.Context) (queue.Result, error) {
	run, err := c.subject()
	if err != nil {
		return queue.Result{}, err
	}
	options, timeline := c.options(), trace.NewRecorder()
	options.Tape = tape.New(options.Seeded())
	options.Stdout, options.Stderr = frameWriter{c.parent, stdoutFrame}, frameWriter{c.parent, stderrFrame}
	options.OnFinding = func(finding report.Finding) { c.parent.sendEvent(findingFrame, finding) }
	options.Observers = append(options.Observers, timeline, trace.NewStream(func(event trace.Event) { c.parent.sendEvent(eventFrame, event) }))

	c.parent.send(phaseFrame, nil)
	// The session's limit leaves out the compiling of kernels, and the parent's does not.
	limited, release := context.WithTimeout(ctx, options.Timeout+overtime/2)
	defer release()
	answer, err := run(limited, options)
	if err != nil {
		return queue.Result{}, err
	}
	c.parent.send(phaseFrame, nil)

	if clocks := options.Tape.Bytes(); queue.Size(len(clocks)) <= partLimit(c.Job.Limits) {
		c.parent.send(clocksFrame, clocks)
	}
	var file bytes.Buffer
	if timeline.WriteChrome(&file) == nil && queue.Size(file.Len()) <= c.Job.Limits.Answer {
		c.parent.send(traceFrame, file.Bytes())
	}
	if isHarmless(answer.Report) {
		c.parent.send(harmlessFrame)
	}
	return c.answerRun(answer)
}

// harmless are the errors that judge a launch and never end it. An autograder sees them all day.
var harmless = []report.Kind{report.Mismatch, report.Race, report.Uninitialized, report.BarrierDivergence, report.WarpMisuse}

// isHarmless fears the worst of findings that are not listed.
func isHarmless(r *report.Report) bool {
	return r.Omitted+r.Suppressed == 0 && !slices.ContainsFunc(r.Findings, func(f report.Finding) bool {
		return f.Severity == report.Error && !slices.Contains(harmless, f.Kind)
	})
}
