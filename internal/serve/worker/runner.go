// Package worker does jobs in sandboxes: one child process compiles the source,
// and one loads and runs it.
//
// A child is trusted no more than the job that it is given. It gets a task on
// its standard input and answers in frames, whose sizes the parent bounds. One
// that has done a launch may get more, of the same module by the same client.
package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync/atomic"

	"github.com/simtbox/simtbox/internal/confine"
	"github.com/simtbox/simtbox/internal/serve/queue"
	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/toolchain"
)

// Config describes a Runner.
type Config struct {
	// Slots is how many jobs run at once, and Cores how many each may use.
	Slots, Cores int
	Host         session.Host
	// CacheDir holds the precompiled headers, which children can only read.
	CacheDir string
	Warm     WarmLimits
	Log      *slog.Logger
}

// Runner keeps children ready, and gives them jobs.
type Runner struct {
	config       Config
	removeFolder func()
	executors    *pool
	warm         *warmChildren
	warmLaunches atomic.Uint64
	compiler     *compiler
}

// New starts the first children, and prepares the compiler in the background.
func New(config Config) (*Runner, error) {
	folder, removeFolder, err := confine.NewFolder()
	if err != nil {
		return nil, fmt.Errorf("making a folder for jobs: %w", err)
	}
	// A program's launcher needs the shared libraries, and narrows these down to them.
	access := confine.Access{Read: toolchain.LibraryFolders()}
	if config.Host == session.HostNative {
		access = confine.Access{Read: []string{"/"}, Write: []string{"/"}}
	}
	return &Runner{
		config: config, removeFolder: removeFolder,
		executors: newPool(config.Slots, func() (*confine.Child, error) { return confine.Spawn(folder, access, false) }),
		warm:      &warmChildren{limits: config.Warm},
		compiler:  newCompiler(config, folder),
	}, nil
}

// Close ends the children that are waiting. No job may be running.
func (r *Runner) Close() {
	r.executors.close()
	r.warm.close()
	r.compiler.close()
	r.removeFolder()
}

// Idle gives the number of children that wait for further launches, and their memory.
func (r *Runner) Idle() (int, queue.Size) { return r.warm.usage() }

// WarmLaunches counts those that were given to such a child.
func (r *Runner) WarmLaunches() uint64 { return r.warmLaunches.Load() }

// Execute is a queue.Worker's.
func (r *Runner) Execute(ctx context.Context, job *queue.Job, module *queue.Module, events *queue.Events) queue.Outcome {
	outcome, err := r.execute(ctx, job, module, events)
	if stopped, ok := errors.AsType[*cutShort](err); ok {
		return queue.Outcome{Result: job.Ended(stopped.report)}
	} else if ctx.Err() != nil && (err != nil || outcome.Result.Code != http.StatusOK) {
		return queue.Outcome{Result: job.Ended(queue.Cancelled())}
	} else if err != nil {
		outcome.Result = queue.Failure(err).Result()
	}
	if outcome.Result.Code >= http.StatusInternalServerError {
		r.config.Log.Error("a job failed", "job", queue.ShortID(job.ID), "answer", string(outcome.Result.Body), "error", err)
	}
	return outcome
}

func (r *Runner) execute(ctx context.Context, job *queue.Job, module *queue.Module, events *queue.Events) (queue.Outcome, error) {
	if job.Limits.Confined && r.config.Host == session.HostNative {
		return queue.Outcome{}, errors.New("the server is public, but this worker has --host native")
	}
	program := &toolchain.Program{Kernels: job.Upload}
	if module != nil {
		program = &toolchain.Program{Kernels: module.Wasm, Sources: module.Sources}
	} else if job.Request.Files != nil {
		var err error
		if program, err = r.compiler.compile(ctx, job); err != nil {
			return queue.Outcome{}, err
		} else if program.Failed() {
			return queue.Outcome{}, &cutShort{session.Compiled(program)}
		}
	}
	t := &task{Job: *job, Program: *program, Cores: r.config.Cores, Host: r.config.Host}
	t.Job.Request.Files, t.Job.Upload = nil, nil

	events.Stage(queue.StageRunning)
	said, err := r.run(ctx, job, t, events)
	if err != nil {
		return queue.Outcome{}, err
	}
	outcome := queue.Outcome{Result: said.result, Clocks: said.parts[clocksFrame], Trace: said.parts[traceFrame]}
	if job.Kind == queue.KindModule && outcome.Result.Code == http.StatusOK {
		outcome.Module = &queue.Module{Wasm: program.Kernels, Sources: program.Sources}
	}
	return outcome, nil
}

// run gives a launch to a child that has its module loaded, if its client has left one.
func (r *Runner) run(ctx context.Context, job *queue.Job, t *task, events listener) (*transcript, error) {
	b := runBounds(t)
	shared, ok := affinityOf(job)
	if !ok {
		return supervise(ctx, r.executors, t, b, events)
	}
	child, further := r.warm.take(shared), *t
	further.Program = toolchain.Program{}
	if child != nil && child.give(further, handOverTime) != nil {
		child.Close() // It has died while it was idle.
		child = nil
	}
	if child != nil {
		r.warmLaunches.Add(1)
	} else {
		var err error
		if child, err = r.executors.give(ctx, t); err != nil {
			return nil, err
		}
	}
	return follow(ctx, child, job.Limits, b, events, func(p *process) { r.warm.keep(p, shared, b.scratch.limit) })
}
