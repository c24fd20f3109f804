package toolchain

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/simtbox/simtbox/internal/lazy"
)

// maxOutput bounds what is kept of a program's messages.
const maxOutput = 1 << 20

// CrashError says that the source made a program of the toolchain die, as it
// does when it runs out of memory or stack.
type CrashError struct {
	Program string
	// Cause is the signal or status, and Output the start of what it printed.
	Cause, Output string
}

func (e *CrashError) Error() string {
	first, _, _ := strings.Cut(strings.TrimSpace(e.Output), "\n")
	return strings.TrimSuffix(fmt.Sprintf("%s died (%s): %s", e.Program, e.Cause, first), ": ")
}

// failedError is a program's refusal of its input.
type failedError struct{ program, output string }

func (e *failedError) Error() string {
	return fmt.Sprintf("%s failed:\n%s", e.program, strings.TrimSpace(e.output))
}

var exhausted = lazy.Pattern(`(?m)^(LLVM ERROR: |PLEASE submit a bug report|terminate called|.*error while loading shared libraries)`)

type cappedOutput struct{ strings.Builder }

func (o *cappedOutput) Write(data []byte) (int, error) {
	o.Builder.Write(data[:min(len(data), maxOutput-o.Len())])
	return len(data), nil
}

// toolEnvironment has a crash reported, not investigated: naming its frames takes seconds.
var toolEnvironment = []string{"LLVM_DISABLE_SYMBOLIZATION=1", "LC_ALL=C"}

func command(ctx context.Context, dir, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	cmd.Env = append(os.Environ(), toolEnvironment...)
	return cmd
}

// execute gives what a command printed when run ran it.
// If it fails, the error is a *failedError, a *CrashError or the context's.
func execute(ctx context.Context, cmd *exec.Cmd, run func() error) (string, error) {
	var output cappedOutput
	cmd.Stdout, cmd.Stderr = &output, &output
	err := run()
	var exit *exec.ExitError
	name := filepath.Base(cmd.Path)
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case !errors.As(err, &exit):
		return output.String(), err
	case exit.ExitCode() != 1 || exhausted().MatchString(output.String()):
		return "", &CrashError{name, exit.String(), output.String()[:min(output.Len(), 2000)]}
	}
	return output.String(), &failedError{name, output.String()}
}

// runOwn runs a program on the toolchain's own files.
func runOwn(ctx context.Context, dir, program string, args ...string) (string, error) {
	cmd := command(ctx, dir, program, args...)
	return execute(ctx, cmd, cmd.Run)
}

// parallel runs a task on each core, and stops all at the first error.
func parallel(ctx context.Context, tasks ...func(context.Context) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(runtime.GOMAXPROCS(0), 2))
	for _, task := range tasks {
		group.Go(func() error { return task(ctx) })
	}
	return group.Wait()
}
