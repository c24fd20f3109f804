package worker

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/simtbox/simtbox/internal/confine"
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

// supervise has a child do a task, and kills it when it has answered, passes a
// bound or is cancelled.
func supervise(ctx context.Context, children *pool, t *task, b bounds, events listener) (*transcript, error) {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(t); err != nil {
		return nil, err
	}
	child, err := children.give(ctx, encoded.Bytes())
	if err != nil {
		return nil, err
	}
	said, silent := &transcript{limits: t.Job.Limits, listener: events}, make(chan struct{})
	go func() {
		defer close(silent)
		err = said.read(child.Output)
	}()
	passed := watch(ctx, child, said, b, silent)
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
func watch(ctx context.Context, child *confine.Child, said *transcript, b bounds, silent <-chan struct{}) *report.Finding {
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
			_, _ = child.Input.Write([]byte{0}) // If it cannot hear this, it is killed all the same.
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
