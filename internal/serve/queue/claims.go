package queue

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// A JetStream consumer would hand out jobs in order of arrival. So that clients
// can take turns, every worker reads the queue, and claims the jobs that it starts.

const (
	// renewInterval is how often a worker renews a claim, and how often others look at it.
	renewInterval = time.Second
	// patience is how many renewals a worker can miss before its job goes to another.
	patience = 6

	attemptHeader = "Simtbox-Attempt"
	// released is the data of a claim that its worker has given up.
	released = "released"
)

// claim is the last word on who has a job. It is zero if nobody has had it.
type claim struct {
	sequence uint64
	attempt  int
}

func (s *Store) claimMessage(id string, attempt int, data string) *nats.Msg {
	return &nats.Msg{Subject: s.runs.subject(key(id, claimKey)), Header: nats.Header{attemptHeader: {strconv.Itoa(attempt)}}, Data: []byte(data)}
}

// claim takes a job and holds it until end is called. It gives errTaken if
// anything has come after the vacant claim.
func (s *Store) claim(ctx context.Context, id string, vacant claim) (end func(finished bool), err error) {
	attempt := vacant.attempt + 1
	if _, err := s.runs.publish(ctx, s.claimMessage(id, attempt, ""), jetstream.WithExpectLastSequencePerSubject(vacant.sequence)); err != nil {
		return nil, err
	}
	say := func(data string) {
		ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), renewInterval)
		defer stop()
		_, _ = s.runs.publish(ctx, s.claimMessage(id, attempt, data)) // At worst the job runs twice, and the first result stays.
	}
	stopRenewing := every(renewInterval, func() { say("") })
	return func(finished bool) {
		if stopRenewing(); !finished {
			say(released)
		}
	}, nil
}

// awaitVacancy returns when no worker has a job, or with ErrNotFound when it has
// left the queue. It counts its own looks, so neither clocks nor outages matter.
func (s *Store) awaitVacancy(ctx context.Context, id string) (claim, error) {
	var seen claim
	for missed := 0; missed < patience; missed++ {
		if err := sleep(ctx, renewInterval); err != nil {
			return claim{}, err
		} else if _, err := s.queue.last(ctx, id); errors.Is(err, ErrNotFound) {
			return claim{}, err
		}
		message, err := s.runs.last(ctx, key(id, claimKey))
		if errors.Is(err, ErrNotFound) {
			return claim{}, nil
		} else if err != nil {
			missed = 0
		} else if message.Sequence != seen.sequence {
			missed, seen.sequence = 0, message.Sequence
			if seen.attempt, _ = strconv.Atoi(message.Header.Get(attemptHeader)); string(message.Data) == released {
				break
			}
		}
	}
	return seen, nil
}
