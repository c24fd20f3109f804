package worker

import (
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/serve/queue"
)

const (
	// checkInterval is how often a child's use of time, memory and files is measured.
	checkInterval = 25 * time.Millisecond
	// stopTime lets a cancelled child say on which line it was.
	stopTime = 500 * time.Millisecond
)

// cutShort is the error of a job that has a report and nothing more.
type cutShort struct{ report *report.Report }

func (e *cutShort) Error() string { return "the job ended as " + string(e.report.Status) }

// crash is the error of a child that ended by itself, with its last words.
type crash struct{ ending string }

func (e *crash) Error() string { return "the sandbox crashed: " + e.ending }

// lacksMemory recognises how Go, LLVM and the kernel's OOM killer put it.
func lacksMemory(message string) bool {
	for _, sign := range []string{"out of memory", "cannot allocate memory", "bad_alloc", "signal: killed"} {
		if strings.Contains(message, sign) {
			return true
		}
	}
	return false
}

// supervise has a fresh child do a task, and ends it.
func supervise(ctx context.Context, children *pool, t *task, b bounds, events listener) (*transcript, error) {
	child, err := children.give(ctx, t)
	if err != nil {
		return nil, err
	}
	return follow(ctx, child, t.Job.Limits, b, events, nil)
}

// follow listens to a child that has its task, and kills it when it has answered, passes a bound
// or is cancelled. Only if its launch has ended well does it go to keep, if that is set.
func follow(ctx context.Context, child *process, limits queue.Limits, b bounds, events listener, keep func(*process)) (*transcript, error) {
	var err error
	said, silent := &transcript{limits: limits, listener: events}, make(chan struct{})
	go func() {
		defer close(silent)
		err = said.read(child.frames)
	}()
	passed := watch(ctx, child, said, b, silent)
	// Without either, watch has seen the end of reading.
	if keep != nil && passed == nil && ctx.Err() == nil && err == nil && said.endedWell() {
		keep(child)
		return said, nil
	}
	child.Kill()
	<-silent
	ending := child.Close()

	switch {
	case err == nil:
		return said, nil
	case passed != nil:
		return nil, &cutShort{said.soFar(*passed)}
	case ctx.Err() != nil:
		cancelled := said.soFar()
		cancelled.Status = report.StatusCancelled
		return nil, &cutShort{cancelled}
	case !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF):
		return nil, err
	case lacksMemory(ending):
		return nil, &cutShort{said.soFar(b.memory.finding)}
	}
	return nil, &crash{ending}
}

// watch returns when the child is silent or must be killed, with the finding of
// the bound that it passed, if any.
func watch(ctx context.Context, child *process, said *transcript, b bounds, silent <-chan struct{}) *report.Finding {
	ticker := time.NewTicker(checkInterval)
	defer ticker.Stop()
	phase, phaseStart := 0, time.Now()
	cancelled, stopped := ctx.Done(), (<-chan time.Time)(nil)
	for {
		select {
		case <-silent:
			return nil
		case <-stopped:
			return nil
		case <-cancelled:
			_ = child.give(task{Stop: true}, stopTime) // If it cannot hear this, it is killed all the same.
			cancelled, stopped = nil, time.After(stopTime)
		case <-ticker.C:
		}
		if now := min(int(said.phase.Load()), len(b.phases)-1); now > phase {
			phase, phaseStart = now, time.Now()
		}
		switch {
		case time.Since(phaseStart) > b.phases[phase].limit:
			return &b.phases[phase].finding
		case queue.Size(child.Memory()) > b.memory.limit:
			return &b.memory.finding
		case child.ScratchExceeds(uint64(b.scratch.limit)):
			return &b.scratch.finding
		}
	}
}
