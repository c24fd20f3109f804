package queue

import (
	"bytes"
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// What the runs stream has of a job, each under "<id>.<name>".
const (
	eventsKey = "events" // lines of JSON; the first batch tells that a worker has it
	claimKey  = "claim"
	cancelKey = "cancel"
	resultKey = "result"
)

// A job in the queue has its Kind and Client, each batch of events its Stage, and a result its HTTP status.
const (
	kindHeader   = "Simtbox-Kind"
	clientHeader = "Simtbox-Client"
	stageHeader  = "Simtbox-Stage"
	codeHeader   = "Simtbox-Code"
)

// recheckInterval makes up for notices lost while NATS reconnects.
const recheckInterval = 2 * time.Second

// Stage is how far an unfinished job is.
type Stage string

// The stages, which are also types of event.
const (
	StageQueued    Stage = "queued"
	StageCompiling Stage = "compiling"
	StageRunning   Stage = "running"
)

func key(id, name string) string { return id + "." + name }

// Submit queues a job under a new id, or gives ErrFull.
func (s *Store) Submit(ctx context.Context, job *Job) error {
	job.ID = NewID()
	return s.submit(ctx, job)
}

func (s *Store) submit(ctx context.Context, job *Job) error {
	// A client that leaves must not leave half a job behind.
	ctx = context.WithoutCancel(ctx)
	data, err := encode(job)
	if err != nil {
		return err
	}
	message, err := s.bodies.pack(ctx, s.queue.subject(job.ID), data)
	if err != nil {
		return err
	}
	message.Header.Set(kindHeader, string(job.Kind))
	message.Header.Set(clientHeader, job.Client)
	if _, err = s.queue.publish(ctx, message); err == nil {
		_ = s.conn.Publish(queuedSubject, nil) // Workers also look by themselves.
	} else if errors.Is(err, ErrFull) {
		s.bodies.dropParts(ctx, message.Header)
	}
	return err
}

// StoredResult is a Result as it is read back.
type StoredResult struct {
	Code int
	*Blob
	// Bytes is nil unless the result has any.
	Bytes *Blob
	// message has the attachments. It is nil if the result was not read from the store.
	message *jetstream.RawStreamMsg
}

// Total is the size of the body and the Bytes together.
func (r StoredResult) Total() int {
	if r.Bytes == nil {
		return r.Size
	}
	return r.Size + r.Bytes.Size
}

func (r Result) asStored() StoredResult {
	stored := StoredResult{Code: r.Code, Blob: blobOf(r.Body)}
	if len(r.Bytes) > 0 {
		stored.Bytes = blobOf(r.Bytes)
	}
	return stored
}

// Result gives a finished job's result, and otherwise ErrNotFound.
func (s *Store) Result(ctx context.Context, id string) (result StoredResult, err error) {
	if result.message, err = s.resultMessage(ctx, id); err != nil {
		return result, err
	}
	header := result.message.Header
	if result.Blob, err = s.runs.unpack(ctx, header, withID(bodyOf(result.message), id)); err == nil && header.Get(bytesHeader) != "" {
		result.Bytes, err = s.attachedTo(ctx, result.message, bytesHeader)
	}
	if err == nil {
		result.Code, err = strconv.Atoi(header.Get(codeHeader))
	}
	return result, err
}

// Stage tells how far a job is, or was when it finished.
func (s *Store) Stage(ctx context.Context, id string) (Stage, error) {
	batch, err := s.runs.last(ctx, key(id, eventsKey))
	if err == nil {
		return Stage(batch.Header.Get(stageHeader)), nil
	} else if errors.Is(err, ErrNotFound) {
		_, err = s.queuedOrFinished(ctx, id)
	}
	return StageQueued, err
}

// queuedOrFinished gives a job's message in the queue, or nil if it has left.
// Its result is stored before it leaves, so looking in this order misses no job.
func (s *Store) queuedOrFinished(ctx context.Context, id string) (*jetstream.RawStreamMsg, error) {
	queued, err := s.queue.last(ctx, id)
	if errors.Is(err, ErrNotFound) {
		_, err = s.Result(ctx, id) // Its message alone may outlast its parts.
	}
	return queued, err
}

// Wait gives a job's result as soon as there is one.
func (s *Store) Wait(ctx context.Context, id string) (StoredResult, error) {
	return s.watch(ctx, id, resultKey, func() error { return nil })
}

// Follow passes each of a job's events to send, from the first, and then gives
// the result.
func (s *Store) Follow(ctx context.Context, id string, send func(event []byte) error) (StoredResult, error) {
	var sequence uint64
	sendAll := func(batch []byte) error {
		for event := range bytes.Lines(batch) {
			if err := send(bytes.TrimSpace(event)); err != nil {
				return err
			}
		}
		return nil
	}
	result, err := s.watch(ctx, id, "*", func() error {
		for {
			batch, err := s.runs.next(ctx, s.runs.subject(key(id, eventsKey)), sequence)
			if errors.Is(err, ErrNotFound) {
				return nil
			} else if err != nil {
				return err
			}
			sequence = batch.Sequence
			if err := sendAll(batch.Data); err != nil {
				return err
			}
		}
	})
	if err != nil {
		return result, err
	}
	kept, err := s.readAttached(ctx, result.message, eventsHeader)
	if errors.Is(err, ErrNotFound) {
		return result, nil
	} else if err != nil {
		return result, err
	}
	return result, sendAll(kept)
}

// watch calls catchUp whenever the job's named messages may have changed, for
// the last time after its result is stored. It outlasts an outage of NATS.
func (s *Store) watch(ctx context.Context, id, name string, catchUp func() error) (StoredResult, error) {
	changed := make(chan struct{}, 1)
	subscription, err := s.conn.Subscribe(storedPrefix+"."+key(id, name), signal(changed))
	if err != nil {
		return StoredResult{}, err
	}
	defer func() { _ = subscription.Unsubscribe() }()
	for {
		result, err := s.Result(ctx, id)
		if finished := err == nil; finished || errors.Is(err, ErrNotFound) {
			if err = catchUp(); finished && err == nil {
				return result, nil
			}
		}
		if err != nil && !isOutage(err) {
			return StoredResult{}, err
		}
		select {
		case <-ctx.Done():
			return StoredResult{}, ctx.Err()
		case <-changed:
		case <-time.After(recheckInterval):
			if _, err := s.Stage(ctx, id); errors.Is(err, ErrNotFound) {
				return StoredResult{}, err
			}
		}
	}
}

// signal leaves a mark in a channel that has room for one.
func signal(changed chan<- struct{}) nats.MsgHandler {
	return func(*nats.Msg) {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
}

// Cancel ends a job, unless it has finished. It asks first and then looks for a
// worker, while a worker announces itself first and then looks for the request,
// so at least one sees the other.
func (s *Store) Cancel(ctx context.Context, id string) error {
	place, err := s.queuedOrFinished(ctx, id)
	if place == nil {
		return err
	}
	if _, err := s.runs.publish(ctx, nats.NewMsg(s.runs.subject(key(id, cancelKey)))); err != nil {
		return err
	}
	if _, err := s.runs.last(ctx, key(id, eventsKey)); !errors.Is(err, ErrNotFound) {
		return err
	}
	if err := s.finish(ctx, id, (&Job{ID: id, Kind: Kind(place.Header.Get(kindHeader))}).Ended(Cancelled())); err != nil {
		return err
	}
	// This only makes room: a worker that gets the job all the same drops it.
	_ = s.remove(ctx, place)
	return nil
}

// finish stores a job's result. Of two, the first stays.
func (s *Store) finish(ctx context.Context, id string, result Result, attachments ...attachment) error {
	header, data, err := s.compose(ctx, result, attachments)
	if err != nil {
		return err
	}
	_, err = s.runs.put(ctx, key(id, resultKey), header, data, jetstream.WithExpectLastSequencePerSubject(0))
	if errors.Is(err, errTaken) {
		// A cluster says so too of a result that it is still writing, and may yet lose.
		if _, err = s.runs.last(ctx, key(id, resultKey)); errors.Is(err, ErrNotFound) {
			return outage(errTaken)
		}
	}
	return err
}
