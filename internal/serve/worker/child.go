package worker

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/simtbox/simtbox/internal/confine"
	"github.com/simtbox/simtbox/internal/data/arguments"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/serve/queue"
	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/toolchain"
	cachefiles "github.com/simtbox/simtbox/internal/toolchain/cache"
	"github.com/simtbox/simtbox/internal/tools/replay"
	"github.com/simtbox/simtbox/wasmrt"
)

// ServeIfChild does its jobs and exits, if a Runner started this process. Every
// program that makes a Runner calls it first.
func ServeIfChild() {
	if !confine.IsChild() {
		return
	}
	// A small job then ends before the first collection. Memory limits bound a large one.
	debug.SetGCPercent(400)
	ctx, stop := context.WithCancel(context.Background())
	tasks := make(chan *task)
	go func() {
		readTasks(os.Stdin, func(t *task) {
			if t.Stop {
				stop()
			} else {
				tasks <- t
			}
		})
		confine.EndWithParent(os.Stdin)
	}()
	c := &child{parent: newSender(os.Stdout)}
	for t := range tasks {
		if c.task != nil {
			t.Program = c.Program
		}
		c.task = t
		do := c.execute
		if t.Toolchain != nil {
			do = c.compile
		}
		result, err := do(ctx)
		if err != nil {
			result = problemOf(err).Result()
		}
		if c.parent.sendResult(result); t.Job.Kind != queue.KindLaunch {
			os.Exit(0)
		}
		t.Job = queue.Job{}
	}
}

// child is the sandboxed side of its tasks.
type child struct {
	*task
	parent *sender
	// prepared is set for a whole program.
	prepared *session.Prepared

	// These alone last from one launch to the next. The engine has code, and no device's memory.
	restricted bool
	module     *ir.Module
	engine     wasmrt.Engine
}

func problemOf(err error) *queue.Problem {
	if wrong, ok := errors.AsType[*arguments.Error](err); ok {
		return queue.Invalid(wrong.Field, "%s", wrong.Message)
	} else if wrong, ok := errors.AsType[*toolchain.RequestError](err); ok {
		return queue.Invalid(wrong.Field, "%s", wrong.Problem)
	} else if wrong, ok := errors.AsType[*replay.RequestError](err); ok {
		return queue.Invalid(wrong.Field, "%s", wrong.Problem)
	}
	return queue.Failure(err)
}

// compiled is the answer to compiling. The program's modules go in frames of their own.
type compiled struct {
	toolchain.Program
	// Cold tells that the shared cache lacked something, which the child had to make for itself.
	Cold bool
}

func (c *child) compile(ctx context.Context) (queue.Result, error) {
	limits := c.Job.Limits
	folder, err := os.Getwd()
	if err != nil {
		return queue.Result{}, err
	}
	debug.SetMemoryLimit(int64(limits.CompileMemory / 2))
	if err := confine.Restrict(confine.Restrictions{
		Subprocesses: true, DataSize: uint64(limits.CompileMemory), FileSize: uint64(compileScratch),
		CPUTime: limits.CompileTime + overtime,
	}); err != nil {
		return queue.Result{}, err
	}
	config := *c.Toolchain
	config.CacheDir, config.TempDir = filepath.Join(folder, "cache"), folder
	tools, err := toolchain.New(config)
	if err != nil {
		return queue.Result{}, err
	}
	program, err := tools.Compile(ctx, compileRequest(c.Job.Request.Source))
	failed := func(finding report.Finding) (queue.Result, error) {
		return queue.Answer("", toolchain.Program{Findings: []report.Finding{finding}}), nil
	}
	crashed, _ := errors.AsType[*toolchain.CrashError](err)
	switch {
	case crashed != nil:
		return failed(explainCrash(crashed, compileBounds(limits)))
	case err != nil:
		return queue.Result{}, err
	case queue.Size(len(program.Kernels)) > limits.Module:
		return failed(queue.LimitFinding(report.Limit, "the kernel module is larger than the limit of %v (--max-module)", limits.Module))
	case queue.Size(len(program.Host)) > partLimit(limits):
		return failed(queue.LimitFinding(report.Limit, "the compiled program is larger than the limit of %v (--max-answer)", partLimit(limits)))
	}
	c.parent.send(kernelsFrame, program.Kernels)
	c.parent.send(hostFrame, program.Host)
	ownParts, _ := os.ReadDir(filepath.Join(config.CacheDir, cachefiles.Parts))
	return queue.Answer("", compiled{toolchain.Program{Findings: program.Findings, Sources: program.Sources}, len(ownParts) > 0}), nil
}

func explainCrash(crashed *toolchain.CrashError, b bounds) report.Finding {
	switch {
	case lacksMemory(crashed.Cause + crashed.Output):
		return b.memory.finding
	case strings.Contains(crashed.Cause, syscall.SIGXFSZ.String()), strings.Contains(crashed.Output, "File too large"):
		return b.scratch.finding
	}
	return queue.LimitFinding(report.Limit, "the source is beyond the compiler, perhaps by nesting too deeply: %s died (%s)", crashed.Program, crashed.Cause)
}

// restrict makes the child fit to load and run a program.
func (c *child) restrict() error {
	if c.restricted {
		return nil
	}
	c.restricted = true
	if c.Cores > 0 {
		// One more, for the goroutines that watch the time and send events.
		runtime.GOMAXPROCS(c.Cores + 1)
	}
	debug.SetMemoryLimit(int64(c.Job.Limits.ToolMemory))
	// The parent measures memory, because a limit on mappings would count the
	// device's, which are large and mostly untouched.
	return confine.Restrict(confine.Restrictions{FileSize: c.fileLimit(), Launcher: c.prepared != nil})
}

// fileLimit lets one file pass the limit on all of them, so that the excess is seen.
func (c *child) fileLimit() uint64 { return uint64(scratchBound(c.task).limit) + 1 }
