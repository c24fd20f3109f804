package queue

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// sweepInterval is far longer than a job takes to follow its body into the queue.
const sweepInterval = 5 * time.Minute

// sweepBodies drops the bodies that were stored before the given time and belong
// to no job, as when a server is killed while it submits one. A limit on their
// age would also drop those of jobs that still wait.
func (s *Store) sweepBodies(ctx context.Context, before time.Time) error {
	// A new handle, because Info changes the one that it is called on.
	stream, err := s.bodies.js.Stream(ctx, streamName(bodiesStream))
	if err != nil {
		return err
	}
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(s.bodies.subject(">")))
	if err != nil {
		return err
	}
	orphans := info.State.Subjects
	for read := uint64(0); len(orphans) > 0; {
		job, err := s.queue.next(ctx, s.queue.subject("*"), read)
		if errors.Is(err, ErrNotFound) {
			break
		} else if err != nil {
			return err
		}
		read = job.Sequence
		delete(orphans, job.Header.Get(partsHeader))
	}
	for parts := range orphans {
		if last, err := stream.GetLastMsgForSubject(ctx, parts); err == nil && last.Time.Before(before) {
			s.bodies.dropParts(ctx, nats.Header{partsHeader: {parts}})
		}
	}
	return nil
}
