package queue

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// attachedKey is shared by the attachments of all jobs, because JetStream keeps
// each subject in memory.
const attachedKey = "attached"

// These headers of a result tell where its attachments are: "start-end" within
// its own message, or else the sequence number of another.
const (
	rerunHeader  = "Simtbox-Rerun" // the job again, for queries
	inputHeader  = "Simtbox-Input" // that job's Bytes, as a delta from the result's
	traceHeader  = "Simtbox-Trace"
	eventsHeader = "Simtbox-Events"
	bytesHeader  = "Simtbox-Bytes" // the result's
	// bodyHeader is the body's own stretch, if attachments follow it.
	bodyHeader = "Simtbox-Body"
)

// attachment is something that is kept beside a result.
type attachment struct {
	header string
	data   []byte
}

func attachmentsOf(job Job, outcome Outcome) ([]attachment, error) {
	input := job.Request.Bytes
	job.Client, job.Clocks, job.Request.Bytes = "", outcome.Clocks, nil
	rerun, err := encode(&job)
	attachments := []attachment{{rerunHeader, rerun}}
	if len(input) > 0 {
		attachments = append(attachments, attachment{inputHeader, deltaOf(input, outcome.Result.Bytes)})
	}
	if outcome.Trace != nil {
		attachments = append(attachments, attachment{traceHeader, outcome.Trace})
	}
	return attachments, err
}

// compose makes the message of a result.
func (s *Store) compose(ctx context.Context, result Result, attachments []attachment) (nats.Header, []byte, error) {
	header := nats.Header{codeHeader: {strconv.Itoa(result.Code)}}
	if len(result.Bytes) > 0 {
		attachments = append(attachments, attachment{bytesHeader, result.Bytes})
	}
	data, err := s.attach(ctx, header, result.Body, attachments)
	return header, data, err
}

// attach gives the data of a result's message, which takes what fits, so that a small result is
// one write. It leaves out what is too large for the store, if the result is of use without it.
func (s *Store) attach(ctx context.Context, result nats.Header, body []byte, attachments []attachment) ([]byte, error) {
	pieces, size := [][]byte{body}, len(body)
	for _, a := range attachments {
		if end := size + len(a.data); end <= partSize {
			result.Set(bodyHeader, fmt.Sprintf(stretchFormat, 0, len(body)))
			result.Set(a.header, fmt.Sprintf(stretchFormat, size, end))
			pieces, size = append(pieces, a.data), end
		} else if sequence, err := s.runs.put(ctx, attachedKey, nil, a.data); err == nil {
			result.Set(a.header, strconv.FormatUint(sequence, 10))
		} else if !errors.Is(err, ErrFull) || a.header == bytesHeader {
			return nil, err
		} else if a.header == inputHeader {
			result.Del(rerunHeader)
		}
	}
	if len(pieces) == 1 {
		return body, nil
	}
	return slices.Concat(pieces...), nil
}

const stretchFormat = "%d-%d"

// stretchOf gives what a header names within a result's own message.
func stretchOf(result *jetstream.RawStreamMsg, header string) (data []byte, ok bool) {
	var start, end uint
	if _, err := fmt.Sscanf(result.Header.Get(header), stretchFormat, &start, &end); err != nil || start > end || end > uint(len(result.Data)) {
		return nil, false
	}
	return result.Data[start:end], true
}

func bodyOf(result *jetstream.RawStreamMsg) []byte {
	if body, ok := stretchOf(result, bodyHeader); ok {
		return body
	}
	return result.Data
}

func (s *Store) attachedTo(ctx context.Context, result *jetstream.RawStreamMsg, header string) (*Blob, error) {
	if data, ok := stretchOf(result, header); ok {
		return blobOf(data), nil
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

func (s *Store) readAttached(ctx context.Context, result *jetstream.RawStreamMsg, header string) ([]byte, error) {
	blob, err := s.attachedTo(ctx, result, header)
	if err != nil {
		return nil, err
	}
	return blob.readAll(ctx)
}

func (s *Store) attached(ctx context.Context, id, header string) (*Blob, error) {
	result, err := s.resultMessage(ctx, id)
	if err != nil {
		return nil, err
	}
	return s.attachedTo(ctx, result, header)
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
	result, err := s.resultMessage(ctx, id)
	if err != nil {
		return nil, err
	}
	blob, err := s.attachedTo(ctx, result, rerunHeader)
	if err != nil {
		return nil, err
	}
	job, err := decode[Job](ctx, blob)
	if err != nil || result.Header.Get(inputHeader) == "" {
		return job, err
	}
	var base []byte
	delta, err := s.readAttached(ctx, result, inputHeader)
	if err == nil && result.Header.Get(bytesHeader) != "" {
		base, err = s.readAttached(ctx, result, bytesHeader)
	}
	if err == nil {
		job.Request.Bytes, err = applyDelta(delta, base)
	}
	return job, err
}
