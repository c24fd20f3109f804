package jobs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// partSize leaves room for headers in a NATS message, which is at most 1 MiB.
const partSize = 512 << 10

// The headers of a value that is stored in parts.
const (
	partsHeader     = "Simtbox-Parts"
	partCountHeader = "Simtbox-Part-Count"
)

// ErrNotFound is the error for what was never stored, or has expired.
var ErrNotFound = errors.New("not found")

// ErrFull is the error of a queue or store that has no room.
var ErrFull = errors.New("full")

// shelf stores values of any size under the subjects of one stream. A small
// value is one message. A large one is written in parts, and then named by a
// message, so that it appears whole or not at all.
//
// JetStream's object store would cost a consumer for each read, and cannot drop
// its oldest values when it is full.
type shelf struct {
	js     jetstream.JetStream
	stream jetstream.Stream
	prefix string
}

func (s shelf) subject(key string) string { return s.prefix + "." + key }

func (s shelf) put(ctx context.Context, key string, value any, options ...jetstream.PublishOpt) error {
	message, err := s.pack(ctx, s.subject(key), value)
	if err == nil {
		if _, err = s.publish(ctx, message, options...); err != nil {
			s.dropParts(ctx, message.Header)
		}
	}
	return err
}

// pack makes the message for a value, and stores its parts if it needs any.
func (s shelf) pack(ctx context.Context, subject string, value any) (*nats.Msg, error) {
	data, err := encode(value)
	if err != nil {
		return nil, err
	}
	message := nats.NewMsg(subject)
	if len(data) <= partSize {
		message.Data = data
		return message, nil
	}
	parts := s.subject("parts." + NewID())
	message.Header.Set(partsHeader, parts)
	message.Header.Set(partCountHeader, strconv.Itoa((len(data)+partSize-1)/partSize))
	for part := range slices.Chunk(data, partSize) {
		if _, err := s.publish(ctx, &nats.Msg{Subject: parts, Data: part}); err != nil {
			s.dropParts(ctx, message.Header)
			return nil, err
		}
	}
	return message, nil
}

func (s shelf) publish(ctx context.Context, message *nats.Msg, options ...jetstream.PublishOpt) (sequence uint64, err error) {
	ack, err := s.js.PublishMsg(ctx, message, options...)
	if hasCode(err, storeFailedCode) {
		return 0, fmt.Errorf("%w: %w", ErrFull, err)
	} else if err != nil {
		return 0, err
	}
	return ack.Sequence, nil
}

func (s shelf) dropParts(ctx context.Context, header nats.Header) {
	if parts := header.Get(partsHeader); parts != "" {
		// Parts that stay behind only take up room.
		_ = s.stream.Purge(context.WithoutCancel(ctx), jetstream.WithPurgeSubject(parts))
	}
}

// last gives the newest message of a key.
func (s shelf) last(ctx context.Context, key string) (*jetstream.RawStreamMsg, error) {
	return notFound(s.stream.GetLastMsgForSubject(ctx, s.subject(key)))
}

// next gives the first message on a subject after the given sequence number.
func (s shelf) next(ctx context.Context, subject string, after uint64) (*jetstream.RawStreamMsg, error) {
	return notFound(s.stream.GetMsg(ctx, after+1, jetstream.WithGetMsgSubject(subject)))
}

func notFound(message *jetstream.RawStreamMsg, err error) (*jetstream.RawStreamMsg, error) {
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil, ErrNotFound
	}
	return message, err
}

func get[T any](ctx context.Context, s shelf, key string) (value T, err error) {
	message, err := s.last(ctx, key)
	if err != nil {
		return value, err
	}
	return unpack[T](ctx, s, message.Header, message.Data)
}

// unpack is the inverse of pack.
func unpack[T any](ctx context.Context, s shelf, header nats.Header, data []byte) (value T, err error) {
	count, _ := strconv.Atoi(header.Get(partCountHeader)) // A small value has none.
	data = slices.Grow(data, count*partSize)
	var sequence uint64
	for range count {
		part, err := s.next(ctx, header.Get(partsHeader), sequence)
		if err != nil {
			return value, err
		}
		data, sequence = append(data, part.Data...), part.Sequence
	}
	return decode[T](data)
}

// JetStream's error codes that its client has no names for.
const (
	noResourcesCode jetstream.ErrorCode = 10023
	noStorageCode   jetstream.ErrorCode = 10047
	storeFailedCode jetstream.ErrorCode = 10077
)

func hasCode(err error, codes ...jetstream.ErrorCode) bool {
	failure, ok := errors.AsType[*jetstream.APIError](err)
	return ok && slices.Contains(codes, failure.ErrorCode)
}
