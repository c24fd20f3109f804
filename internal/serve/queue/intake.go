package queue

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Run takes jobs until taking ends, and returns when it has finished them.
// Those still running when ctx ends go back to the queue.
func (w *Worker) Run(ctx, taking context.Context) error {
	queued := make(chan struct{}, 1)
	for subject, handler := range map[string]nats.MsgHandler{
		queuedSubject:                            signal(queued),
		storedPrefix + "." + key("*", claimKey):  w.notice,
		storedPrefix + "." + key("*", cancelKey): w.notice,
	} {
		subscription, err := w.Store.conn.Subscribe(subject, handler)
		if err != nil {
			return err
		}
		defer func() { _ = subscription.Unsubscribe() }()
	}
	defer every(sweepInterval, func() { _ = w.Store.sweepBodies(taking, time.Now().Add(-sweepInterval)) })() // The next sweep makes up for one that fails.
	endLaunches, err := w.takeLaunches(ctx, taking)
	if err != nil {
		return err
	}
	defer endLaunches()
	w.readQueue(ctx, taking, queued)
	return nil
}

// notice hears that a job was claimed or cancelled. Left in line, it would use up a turn of its client's.
func (w *Worker) notice(message *nats.Msg) {
	id, name, _ := strings.Cut(strings.TrimPrefix(message.Subject, storedPrefix+"."), ".")
	if leave, ok := w.waiting.Load(id); ok {
		leave.(context.CancelFunc)()
	}
	if cancel, ok := w.running.Load(id); ok && name == cancelKey {
		cancel.(context.CancelCauseFunc)(errCancelled)
	}
}

// readQueue puts each job in its client's line, in order of arrival.
func (w *Worker) readQueue(ctx, taking context.Context, queued <-chan struct{}) {
	var (
		jobs     sync.WaitGroup
		attended atomic.Int64
		read     uint64
	)
	defer jobs.Wait()
	for taking.Err() == nil {
		message, err := w.Store.queue.next(taking, w.Store.queue.subject("*"), read)
		if err == nil {
			read = message.Sequence
			id := strings.TrimPrefix(message.Subject, w.Store.queue.subject(""))
			if _, placed := w.placed.Load(id); placed {
				continue
			}
			turn := w.Slots.Join(message.Header.Get(clientHeader))
			attended.Add(1)
			jobs.Go(func() {
				defer attended.Add(-1)
				w.attend(ctx, taking, id, turn)
			})
			continue
		} else if !errors.Is(err, ErrNotFound) && taking.Err() == nil {
			w.Log.Warn("cannot take a job", "error", err)
		}
		select {
		case <-taking.Done():
		case <-queued:
		case <-time.After(recheckInterval):
			if attended.Load() == 0 {
				read = 0 // The stream may have been made again.
			}
		}
	}
}

// attend stays with a job until it has left the queue, whichever worker runs it.
func (w *Worker) attend(ctx, taking context.Context, id string, turn *Turn) {
	var vacant claim
	for {
		waiting, leave := context.WithCancel(taking)
		w.waiting.Store(id, leave)
		err := turn.Wait(waiting)
		w.waiting.Delete(id)
		if leave(); err == nil {
			err = w.take(ctx, id, vacant)
		}
		if turn.End(); err == nil {
			return
		} else if vacant, err = w.Store.awaitVacancy(taking, id); err != nil {
			return
		}
		turn = w.Slots.Join(turn.client)
	}
}

// take removes a job from the queue only once its result is stored, so none is lost.
func (w *Worker) take(ctx context.Context, id string, vacant claim) error {
	message, err := w.Store.queue.last(ctx, id)
	if err != nil {
		return err
	}
	endClaim, err := w.Store.claim(ctx, id, vacant)
	if err != nil {
		return err
	}
	jobCtx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	w.running.Store(id, cancel)
	defer w.running.Delete(id)

	if err = w.complete(ctx, jobCtx, cancel, id, message, vacant.attempt+1); err != nil {
		w.Log.Warn("a job goes back to the queue", "job", ShortID(id), "error", err)
	} else {
		err = w.Store.remove(context.WithoutCancel(ctx), message)
	}
	endClaim(err == nil)
	return err
}

// remove takes a job that has a result out of the queue.
func (s *Store) remove(ctx context.Context, job *jetstream.RawStreamMsg) error {
	s.bodies.dropParts(ctx, job.Header)
	return s.queue.stream.DeleteMsg(ctx, job.Sequence)
}
