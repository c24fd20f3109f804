package queue

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/simtbox/simtbox/internal/report"
)

const (
	// maxDeliveries is how many workers a job may outlive.
	maxDeliveries = 3
	// pullTime bounds how long a request for work can be lost in a reconnection.
	pullTime = 5 * time.Second
)

var errCancelled = errors.New("the job was cancelled")

// Outcome is what comes of a job.
type Outcome struct {
	Result Result
	// Module is to be stored under the job's id.
	Module *Module
	// Clocks are the readings of the host's clocks, and Trace is the run's timeline.
	Clocks, Trace []byte
}

// Worker takes jobs from the queue.
type Worker struct {
	Store *Store
	// Slots is how many jobs run at once.
	Slots int
	// Execute does a job, with the module that it names, if any. When ctx ends
	// it gives the result of a cancelled job.
	Execute func(ctx context.Context, job *Job, module *Module, events *Events) Outcome
	// Finished, if set, hears of each result.
	Finished func(job *Job, result Result, took time.Duration, delivery int)
	Log      *slog.Logger

	running sync.Map // job id to context.CancelCauseFunc
}

// Run takes jobs until taking ends, and returns when it has finished them.
// Those still running when ctx ends go back to the queue.
func (w *Worker) Run(ctx, taking context.Context) error {
	cancellations, err := w.Store.conn.Subscribe(storedPrefix+"."+key("*", cancelKey), func(notice *nats.Msg) {
		id := strings.TrimSuffix(strings.TrimPrefix(notice.Subject, storedPrefix+"."), "."+cancelKey)
		if cancel, ok := w.running.Load(id); ok {
			cancel.(context.CancelCauseFunc)(errCancelled)
		}
	})
	if err != nil {
		return err
	}
	var slots sync.WaitGroup
	for range w.Slots {
		slots.Go(func() {
			for taking.Err() == nil {
				if message := w.pull(taking); message != nil {
					w.take(ctx, message)
				}
			}
		})
	}
	slots.Wait()
	return cancellations.Unsubscribe()
}

func (w *Worker) pull(taking context.Context) jetstream.Msg {
	ctx, cancel := context.WithTimeout(taking, pullTime)
	defer cancel()
	message, err := w.Store.workers.Next(jetstream.FetchContext(ctx))
	if err != nil && ctx.Err() == nil && !errors.Is(err, nats.ErrTimeout) {
		w.Log.Warn("cannot take a job", "error", err)
		select {
		case <-taking.Done():
		case <-time.After(time.Second):
		}
	}
	return message
}

// take acknowledges a job only once its result is stored, so none is lost.
func (w *Worker) take(ctx context.Context, message jetstream.Msg) {
	id := strings.TrimPrefix(message.Subject(), w.Store.queue.subject(""))
	jobCtx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	w.running.Store(id, cancel)
	defer w.running.Delete(id)
	defer every(ackWait/6, func() { _ = message.InProgress() })()

	if err := w.complete(jobCtx, cancel, id, message); err != nil {
		w.Log.Warn("a job goes back to the queue", "job", ShortID(id), "error", err)
		_ = message.NakWithDelay(time.Second) // Otherwise it comes back after ackWait.
		return
	}
	_ = message.Ack() // Otherwise it comes back, and is seen to have a result.
	w.Store.bodies.dropParts(ctx, message.Headers())
}

func (w *Worker) complete(jobCtx context.Context, cancel context.CancelCauseFunc, id string, message jetstream.Msg) error {
	start, ctx, store := time.Now(), context.WithoutCancel(jobCtx), w.Store
	metadata, err := message.Metadata()
	if err != nil {
		return err
	}
	delivery := int(metadata.NumDelivered)
	if delivery > 1 {
		if _, err := store.runs.last(ctx, key(id, resultKey)); !errors.Is(err, ErrNotFound) {
			return err
		}
	}
	var job *Job
	body, err := store.bodies.unpack(ctx, message.Headers(), message.Data())
	if err == nil {
		job, err = decode[Job](ctx, body)
	}
	if isOutage(err) {
		return err
	} else if err != nil {
		return store.finish(ctx, id, Failure(err).Result())
	}

	outcome, err := w.attempt(jobCtx, cancel, job, delivery)
	if err != nil {
		return err
	}
	if err = store.keep(ctx, job, outcome); errors.Is(err, ErrFull) {
		outcome.Result = job.Ended(report.New(LimitFinding(report.Limit, "the result is too large for the server's store (--max-stored)")))
		err = store.finish(ctx, id, outcome.Result)
	}
	if err != nil {
		return err
	}
	if w.Finished != nil {
		w.Finished(job, outcome.Result, time.Since(start), delivery)
	}
	return nil
}

func (w *Worker) attempt(jobCtx context.Context, cancel context.CancelCauseFunc, job *Job, delivery int) (Outcome, error) {
	ctx := context.WithoutCancel(jobCtx)
	events, err := w.Store.startEvents(ctx, job, delivery > 1)
	if err != nil {
		return Outcome{}, err
	}
	defer events.close()
	cancelled := func() bool {
		_, err := w.Store.runs.last(ctx, key(job.ID, cancelKey))
		return err == nil
	}
	if cancelled() {
		return Outcome{Result: job.Ended(Cancelled())}, nil
	}
	if delivery > maxDeliveries {
		lost := LimitFinding(report.Limit, "the job was given up after %d attempts, each cut off from its worker", maxDeliveries)
		return Outcome{Result: job.Ended(report.New(lost))}, nil
	}
	module, err := w.Store.gather(ctx, job)
	if problem, expired := errors.AsType[*Problem](err); expired {
		return Outcome{Result: problem.Result()}, nil
	} else if err != nil {
		return Outcome{}, err
	}
	defer every(recheckInterval, func() {
		if cancelled() {
			cancel(errCancelled)
		}
	})()
	outcome := w.Execute(jobCtx, job, module, events)
	if cause := context.Cause(jobCtx); cause != nil && !errors.Is(cause, errCancelled) {
		return Outcome{}, errors.New("the worker is stopping")
	}
	return outcome, nil
}

// gather fetches what a job names. If that has expired, the error is a *Problem.
func (s *Store) gather(ctx context.Context, job *Job) (*Module, error) {
	if job.About != "" {
		run, err := s.rerun(ctx, job.About)
		if errors.Is(err, ErrNotFound) {
			return nil, &Problem{Status: http.StatusNotFound, Detail: "the run has expired"}
		} else if err != nil {
			return nil, err
		}
		job.Request, job.Clocks = run.Request, run.Clocks
	}
	if job.Request.Module == "" {
		return nil, nil
	}
	module, err := s.Module(ctx, job.Request.Module)
	if errors.Is(err, ErrNotFound) {
		return nil, MissingModule()
	}
	return module, err
}

// keep stores a job's result, and what later requests need of it.
func (s *Store) keep(ctx context.Context, job *Job, outcome Outcome) (err error) {
	var attachments []attachment
	switch {
	case outcome.Module != nil:
		err = s.putModule(ctx, job.ID, outcome.Module)
	case outcome.Result.Code == http.StatusOK && (job.Kind == KindRun || job.Kind == KindLaunch):
		attachments, err = attachmentsOf(*job, outcome)
	}
	if err != nil {
		return err
	}
	return s.finish(ctx, job.ID, outcome.Result, attachments...)
}

// MissingModule is the problem of a module id that is not in the store.
func MissingModule() *Problem {
	problem := Invalid("module", "no module has this id; it may have expired, so upload it again")
	problem.Status = http.StatusNotFound
	return problem
}

// ShortID is the part of an id that is logged. The whole of it opens the job.
func ShortID(id string) string { return id[:min(len(id), 8)] }

// every calls f at intervals. Stop returns after the last call has.
func every(interval time.Duration, f func()) (stop func()) {
	done := make(chan struct{})
	go func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				f()
			case <-done:
				return
			}
		}
	}()
	return func() { done <- struct{}{} }
}
