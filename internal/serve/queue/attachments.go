package queue

import (
	"context"
	"errors"
	"strconv"

	"github.com/nats-io/nats.go"
)

// attachedKey is shared by the attachments of all jobs, because JetStream keeps
// each subject in memory.
const attachedKey = "attached"

// These headers of a result have the sequence numbers of its attachments.
const (
	rerunHeader = "Simtbox-Rerun" // the job again, for queries
	traceHeader = "Simtbox-Trace"
)

// attachment is something that is kept beside a result.
type attachment struct {
	header string
	data   []byte
}

func attachmentsOf(job Job, outcome Outcome) ([]attachment, error) {
	job.Client, job.Clocks = "", outcome.Clocks
	rerun, err := encode(&job)
	attachments := []attachment{{rerunHeader, rerun}}
	if outcome.Trace != nil {
		attachments = append(attachments, attachment{traceHeader, outcome.Trace})
	}
	return attachments, err
}

// attach leaves out what is too large, since the result is of use without it.
func (s *Store) attach(ctx context.Context, result nats.Header, attachments []attachment) error {
	for _, a := range attachments {
		if sequence, err := s.runs.put(ctx, attachedKey, nil, a.data); err == nil {
			result.Set(a.header, strconv.FormatUint(sequence, 10))
		} else if !errors.Is(err, ErrFull) {
			return err
		}
	}
	return nil
}

func (s *Store) attached(ctx context.Context, id, header string) (*Blob, error) {
	result, err := s.runs.last(ctx, key(id, resultKey))
	if err != nil {
		return nil, err
	}
	sequence, err := strconv.ParseUint(result.Header.Get(header), 10, 64)
	if err != nil {
		return nil, ErrNotFound
	}
	message, err := notFound(s.runs.stream.GetMsg(ctx, sequence))
	if err != nil {
		return nil, err
	}
	return s.runs.unpack(ctx, message.Header, message.Data)
}

// Trace gives the timeline of a finished run or launch.
func (s *Store) Trace(ctx context.Context, id string) (*Blob, error) {
	return s.attached(ctx, id, traceHeader)
}

// Repeatable gives ErrNotFound unless a query can be about the job.
func (s *Store) Repeatable(ctx context.Context, id string) error {
	_, err := s.attached(ctx, id, rerunHeader)
	return err
}

func (s *Store) rerun(ctx context.Context, id string) (*Job, error) {
	blob, err := s.attached(ctx, id, rerunHeader)
	if err != nil {
		return nil, err
	}
	return decode[Job](ctx, blob)
}
