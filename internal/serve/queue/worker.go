package queue

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/simtbox/simtbox/internal/report"
)

// maxDeliveries is how many workers a job may outlive.
const maxDeliveries = 3

var errCancelled = errors.New("the job was cancelled")

// Outcome is what comes of a job.
type Outcome struct {
	Result Result
	// Module is to be stored under the job's id.
	Module *Module
	// Clocks are the readings of the host's clocks, and Trace is the run's timeline.
	Clocks, Trace []byte
	// events is set for a launch that was not queued, and for no other job.
	events []byte
}

// Worker takes jobs from the queue.
type Worker struct {
	Store *Store
	// Slots are taken by every job that runs, however it has come.
	Slots *Slots
	// Execute does a job, with the module that it names, if any. When ctx ends
	// it gives the result of a cancelled job.
	Execute func(ctx context.Context, job *Job, module *Module, events *Events) Outcome
	// Finished, if set, hears of each result.
	Finished func(job *Job, result Result, took time.Duration, delivery int)
	Log      *slog.Logger

	admission admission
	placed    sync.Map // has the ids of the launches that had a place in line before they were queued
	waiting   sync.Map // job id to the context.CancelFunc of its wait for a slot
	running   sync.Map // job id to context.CancelCauseFunc
}

// complete waits out an outage until life ends, so that none costs the job an attempt.
func (w *Worker) complete(life, jobCtx context.Context, cancel context.CancelCauseFunc, id string, message *jetstream.RawStreamMsg, delivery int) error {
	start, ctx, store := time.Now(), context.WithoutCancel(jobCtx), w.Store
	if delivery > 1 {
		if _, err := store.runs.last(ctx, key(id, resultKey)); !errors.Is(err, ErrNotFound) {
			return err
		}
	}
	var job *Job
	err := outlast(life, func() error {
		body, err := store.bodies.unpack(life, message.Header, message.Data)
		if err == nil {
			job, err = decode[Job](life, body)
		}
		return err
	})
	if isOutage(err) {
		return err
	} else if err != nil {
		return store.finish(ctx, id, Failure(err).Result())
	}

	outcome, err := w.attempt(life, jobCtx, cancel, job, delivery)
	if err != nil {
		return err
	}
	_, err = w.conclude(life, job, outcome, start, delivery)
	return err
}

// conclude stores an outcome, and gives the result that is stored.
func (w *Worker) conclude(life context.Context, job *Job, outcome Outcome, start time.Time, delivery int) (Result, error) {
	ctx, store := context.WithoutCancel(life), w.Store
	store.chargeOutcome(job, outcome)
	err := outlast(life, func() (err error) { outcome.Result, err = store.keep(ctx, job, outcome); return err })
	if errors.Is(err, ErrFull) {
		outcome.Result = job.Ended(report.New(LimitFinding(report.Limit, "the result is too large for the server's store (--max-stored)")))
		err = store.finish(ctx, job.ID, outcome.Result)
	}
	if err == nil && w.Finished != nil {
		w.Finished(job, outcome.Result, time.Since(start), delivery)
	}
	return outcome.Result, err
}

func (w *Worker) attempt(life, jobCtx context.Context, cancel context.CancelCauseFunc, job *Job, delivery int) (Outcome, error) {
	ctx := context.WithoutCancel(jobCtx)
	var events *Events
	err := outlast(life, func() (err error) { events, err = w.Store.startEvents(ctx, job, delivery > 1); return err })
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
	var module *Module
	err = outlast(life, func() (err error) { module, err = w.Store.gather(ctx, job); return err })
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

// keep stores a job's result, and what later requests need of it. It gives the result as it is stored.
func (s *Store) keep(ctx context.Context, job *Job, outcome Outcome) (_ Result, err error) {
	var attachments []attachment
	switch {
	case outcome.Module != nil:
		err = s.putModule(ctx, job.ID, outcome.Module)
	case outcome.Result.Code == http.StatusOK && (job.Kind == KindRun || job.Kind == KindLaunch):
		attachments, err = attachmentsOf(*job, outcome)
	}
	if err != nil {
		return outcome.Result, err
	}
	if outcome.events != nil {
		attachments = append(attachments, attachment{eventsHeader, outcome.events})
		if !outcome.Result.isLarge() {
			return s.finishNumbered(ctx, job, outcome.Result, attachments...)
		}
	}
	return outcome.Result, s.finish(ctx, job.ID, outcome.Result, attachments...)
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
