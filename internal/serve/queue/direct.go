package queue

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"
)

// A client that waits gets its answer or an error, so its launch need not outlast a crash. It goes
// straight to a worker, takes its turn at the same Slots as the queue's jobs, and only its result is stored.

// stallTime is how long a launch stays in a line that does not move. In the queue, any worker can take it.
const stallTime = 100 * time.Millisecond

var (
	errDeclined = errors.New("no worker has taken the launch")
	errQueued   = errors.New("the worker has queued the launch")
)

// Dispatcher hands launches to workers.
type Dispatcher struct {
	Store *Store
	// Local is the server's own worker, if it has one, and Alone tells that there can be no other.
	Local *Worker
	Alone bool

	storing sync.Map // job id to a channel that is closed when its result is stored
}

// Launch does a job and gives it a new id. The end of ctx cancels it. If the job is queued after all, the result
// is zero, and the error is Submit's. Started is called if the job gets a slot in this process.
func (d *Dispatcher) Launch(ctx context.Context, job *Job, started func()) (StoredResult, error) {
	result, err := d.dispatch(ctx, job, started)
	if errors.Is(err, errDeclined) {
		return StoredResult{}, d.Store.Submit(ctx, job)
	} else if errors.Is(err, errQueued) {
		return StoredResult{}, nil
	}
	return result, err
}

func (d *Dispatcher) dispatch(ctx context.Context, job *Job, started func()) (StoredResult, error) {
	d.Store.dispatched.Add(1)
	defer d.Store.dispatched.Add(-1)
	job.ID = NewID()
	large := job.size() > partSize
	switch {
	// In an outage the launch would run, and then hold its slot and its client for as long as it cannot be stored.
	case large && d.Local == nil, !d.Alone && d.Store.Health() != nil:
		return StoredResult{}, errDeclined
	case d.Alone, large:
		result, err := d.launchHere(ctx, job, started)
		return result.asStored(), err
	}
	return d.Store.relay(ctx, job)
}

// launchHere stores large binary buffers while they are being sent, since that takes longer than the launch.
// Only a server that is alone can, as it gets every later request for the id.
func (d *Dispatcher) launchHere(ctx context.Context, job *Job, started func()) (Result, error) {
	result, store, err := d.Local.launch(ctx, job, started)
	if err != nil {
		return Result{}, err
	}
	if !d.Alone || len(result.Bytes) <= partSize || !d.Store.runs.takes(result.size()) {
		return store()
	}
	stored := make(chan struct{})
	d.storing.Store(job.ID, stored)
	go func() {
		defer close(stored)
		defer d.storing.Delete(job.ID)
		if _, err := store(); err != nil {
			d.Local.Log.Warn("a result that was sent is not stored", "job", ShortID(job.ID), "error", err)
		}
	}()
	return result, nil
}

// AwaitStoring returns when the result that Launch gave for an id is in the store, or ctx has ended.
func (d *Dispatcher) AwaitStoring(ctx context.Context, id string) {
	if stored, ok := d.storing.Load(id); ok {
		select {
		case <-stored.(chan struct{}):
		case <-ctx.Done():
		}
	}
}

// size is about that of a launch in memory.
func (j *Job) size() int {
	size := len(j.Request.Bytes) + len(j.Request.Expected.Expect)
	for _, argument := range j.Request.KernelArgs {
		size += len(argument)
	}
	for _, text := range j.Request.Files {
		size += len(text)
	}
	return size
}

// admission is open while a worker takes jobs.
type admission struct {
	mu           sync.Mutex
	life, taking context.Context
	inside       sync.WaitGroup
}

func (a *admission) open(life, taking context.Context) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.life, a.taking = life, taking
}

// enter gives the contexts of Run, or nil if it is closed. Otherwise the caller must call leave.
func (a *admission) enter() (life, taking context.Context, leave func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.taking == nil || a.taking.Err() != nil {
		return nil, nil, nil
	}
	a.inside.Add(1)
	return a.life, a.taking, a.inside.Done
}

// wait comes after taking has ended.
func (a *admission) wait() {
	a.mu.Lock()
	a.taking = nil
	a.mu.Unlock()
	a.inside.Wait()
}

// launch does a job that is not in the queue. It keeps its slot until the caller
// has called store, which gives the result as it is stored.
func (w *Worker) launch(ctx context.Context, job *Job, started func()) (_ Result, store func() (Result, error), _ error) {
	life, taking, leave := w.admission.enter()
	if life == nil {
		return Result{}, nil, errDeclined
	}
	turn := w.Slots.Join(job.Client)
	end := func() { turn.End(); leave() }
	jobCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(life, cancel)()
	if soon := turn.comesSoon(jobCtx); jobCtx.Err() != nil {
		end()
		return Result{}, nil, cmp.Or(ctx.Err(), errDeclined)
	} else if !soon {
		// The job keeps its place in line, or a slot that came free on its way through the queue would pass it by.
		w.placed.Store(job.ID, true)
		if err := w.Store.submit(ctx, job); err != nil {
			w.placed.Delete(job.ID)
			end()
			return Result{}, nil, err
		}
		go func(id string) {
			defer leave()
			defer w.placed.Delete(id)
			w.attend(life, taking, id, turn)
		}(job.ID)
		return Result{}, nil, errQueued
	}
	started()
	start := time.Now()
	outcome, err := w.executeUnqueued(jobCtx, job)
	if err != nil || life.Err() != nil {
		end()
		return Result{}, nil, cmp.Or(ctx.Err(), errDeclined)
	}
	return outcome.Result, func() (Result, error) {
		defer end()
		return w.conclude(life, job, outcome, start, 1)
	}, nil
}

// executeUnqueued keeps the events with the result, since nobody knows the id before.
func (w *Worker) executeUnqueued(ctx context.Context, job *Job) (Outcome, error) {
	module, err := w.Store.gather(ctx, job)
	if err != nil {
		return Outcome{}, err
	}
	var all []byte
	events := newEvents(job, func(_ Stage, batch []byte) error { all = append(all, batch...); return nil })
	outcome := w.Execute(ctx, job, module, events)
	err = events.flush(true)
	outcome.events = all
	return outcome, err
}

// comesSoon waits for the turn for as long as the line moves.
func (t *Turn) comesSoon(ctx context.Context) bool {
	for ctx.Err() == nil {
		select {
		case <-t.granted:
			return true
		default:
		}
		left := stallTime - t.slots.sinceGrant()
		if left <= 0 {
			break
		}
		waiting, stop := context.WithTimeout(ctx, left)
		_ = t.Wait(waiting)
		stop()
	}
	return false
}
