package queue

import (
	"bytes"
	"context"
	"crypto/subtle"
	"encoding/base32"
	"encoding/binary"

	"github.com/nats-io/nats.go/jetstream"
)

// JetStream keeps each subject in memory, at 240 bytes, and a busy server does millions of launches an
// hour. Nobody knows the id of a launch that was not queued before its result is stored. So the small results
// of those share a subject, and each id is made longer by its message's sequence number.
const (
	numberedKey = "numbered"
	// idHeader has the random part of the id, without which a number opens nothing.
	idHeader = "Simtbox-Id"

	numberLength = 13
)

var numberEncoding = base32.NewEncoding(idAlphabet).WithPadding(base32.NoPadding)

// finishNumbered stores a result, and gives the job its longer id.
func (s *Store) finishNumbered(ctx context.Context, job *Job, result Result, attachments ...attachment) (Result, error) {
	header, data, err := s.compose(ctx, result, attachments)
	if err != nil {
		return result, err
	}
	header.Set(idHeader, job.ID)
	sequence, err := s.runs.put(ctx, numberedKey, header, data)
	if err == nil {
		job.ID += numberEncoding.EncodeToString(binary.BigEndian.AppendUint64(nil, sequence))
		result.Body = withID(result.Body, job.ID)
	}
	return result, err
}

// withID completes the id in the body of a numbered result, which was written before it had a number.
func withID(body []byte, id string) []byte {
	if len(id) <= idLength {
		return body
	}
	return bytes.Replace(body, []byte(id[:idLength]), []byte(id), 1)
}

// resultMessage gives ErrNotFound unless the job has finished.
func (s *Store) resultMessage(ctx context.Context, id string) (*jetstream.RawStreamMsg, error) {
	if len(id) <= idLength {
		return s.runs.last(ctx, key(id, resultKey))
	}
	number, err := numberEncoding.DecodeString(id[idLength:])
	if err != nil || len(number) != 8 || binary.BigEndian.Uint64(number) == 0 {
		return nil, ErrNotFound
	}
	message, err := notFound(s.runs.stream.GetMsg(ctx, binary.BigEndian.Uint64(number)))
	if err == nil && subtle.ConstantTimeCompare([]byte(message.Header.Get(idHeader)), []byte(id[:idLength])) != 1 {
		return nil, ErrNotFound
	}
	return message, err
}
