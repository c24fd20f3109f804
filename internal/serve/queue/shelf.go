package queue

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// partSize leaves room for headers in a NATS message, which is at most 1 MiB.
const partSize = 512 << 10

// The headers of a stored value. Only one in parts has the last three.
const (
	formatHeader    = "Simtbox-Format"
	partsHeader     = "Simtbox-Parts"
	firstPartHeader = "Simtbox-First-Part"
	sizeHeader      = "Simtbox-Size"
)

// formatVersion marks everything that is queued or stored.
const formatVersion = "1"

// ErrNotFound is the error for what was never stored, or has expired.
var ErrNotFound = errors.New("not found")

// ErrFull is the error of a queue or store that has no room.
var ErrFull = errors.New("full")

// errTaken is the error of a write that another has come before.
var errTaken = errors.New("another has written first")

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

func (s shelf) put(ctx context.Context, key string, header nats.Header, data []byte, options ...jetstream.PublishOpt) (sequence uint64, err error) {
	message, err := s.pack(ctx, s.subject(key), data)
	if err == nil {
		maps.Copy(message.Header, header)
		if sequence, err = s.publish(ctx, message, options...); err != nil && !isOutage(err) {
			s.dropParts(ctx, message.Header)
		}
	}
	return sequence, err
}

// takes refuses a value that would push all the others out of a stream that drops its oldest.
func (s shelf) takes(size int) bool {
	config := s.stream.CachedInfo().Config
	return config.Discard != jetstream.DiscardOld || int64(size) <= config.MaxBytes/2
}

// pack makes the message for a value, and stores its parts if it needs any.
func (s shelf) pack(ctx context.Context, subject string, data []byte) (*nats.Msg, error) {
	if !s.takes(len(data)) {
		return nil, ErrFull
	}
	message := nats.NewMsg(subject)
	message.Header.Set(formatHeader, formatVersion)
	if len(data) <= partSize {
		message.Data = data
		return message, nil
	}
	parts := s.subject("parts." + NewID())
	message.Header.Set(partsHeader, parts)
	message.Header.Set(sizeHeader, strconv.Itoa(len(data)))
	for part := range slices.Chunk(data, partSize) {
		sequence, err := s.publish(ctx, &nats.Msg{Subject: parts, Data: part})
		if err != nil {
			s.dropParts(ctx, message.Header)
			return nil, err
		}
		if message.Header.Get(firstPartHeader) == "" {
			message.Header.Set(firstPartHeader, strconv.FormatUint(sequence, 10))
		}
	}
	return message, nil
}

func (s shelf) publish(ctx context.Context, message *nats.Msg, options ...jetstream.PublishOpt) (sequence uint64, err error) {
	ack, err := s.js.PublishMsg(ctx, message, options...)
	switch {
	case err == nil:
		return ack.Sequence, nil
	// Only the text tells a limit from a store that is closing.
	case hasCode(err, storeFailedCode) && noRoom.MatchString(err.Error()):
		return 0, fmt.Errorf("%w: %w", ErrFull, err)
	case hasCode(err, jetstream.JSErrCodeStreamWrongLastSequence, jetstream.JSErrCodeStreamWrongLastSequenceConstant):
		return 0, errTaken
	}
	return 0, outage(err)
}

var noRoom = regexp.MustCompile(`maximum (messages|bytes) exceeded|too? large`)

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
	} else if err != nil {
		return nil, outage(err)
	}
	return message, nil
}

// Blob is a stored value. It is read a part at a time, so that a slow client
// of a large one holds little memory.
type Blob struct {
	Size int

	shelf     shelf
	header    nats.Header
	first     []byte
	firstPart uint64
}

// blobOf is a value that is in memory whole.
func blobOf(data []byte) *Blob { return &Blob{Size: len(data), first: data} }

func (s shelf) open(ctx context.Context, key string) (*Blob, error) {
	message, err := s.last(ctx, key)
	if err != nil {
		return nil, err
	}
	return s.unpack(ctx, message.Header, message.Data)
}

// unpack is the inverse of pack.
func (s shelf) unpack(ctx context.Context, header nats.Header, data []byte) (*Blob, error) {
	if format := header.Get(formatHeader); format != formatVersion {
		return nil, fmt.Errorf("the store holds data in format %q, from another release of simtbox", format)
	}
	blob := &Blob{Size: len(data), shelf: s, header: header, first: data}
	if header.Get(partsHeader) == "" {
		return blob, nil
	}
	part, err := s.next(ctx, header.Get(partsHeader), 0)
	if err != nil {
		return nil, err
	} else if strconv.FormatUint(part.Sequence, 10) != header.Get(firstPartHeader) {
		return nil, ErrNotFound // Its start has expired.
	}
	blob.first, blob.firstPart = part.Data, part.Sequence
	blob.Size, err = strconv.Atoi(header.Get(sizeHeader))
	return blob, err
}

// Copy writes the value to w. It outlasts an outage, since it cannot start again.
func (b *Blob) Copy(ctx context.Context, w io.Writer) error {
	data, sequence := b.first, b.firstPart
	for left := b.Size; ; {
		if _, err := w.Write(data); err != nil {
			return err
		}
		if left -= len(data); left <= 0 {
			return nil
		}
		var part *jetstream.RawStreamMsg
		err := outlast(ctx, func() (err error) { part, err = b.shelf.next(ctx, b.header.Get(partsHeader), sequence); return err })
		if err != nil {
			return err
		}
		data, sequence = part.Data, part.Sequence
	}
}

func (b *Blob) readAll(ctx context.Context) ([]byte, error) {
	data := bytes.NewBuffer(make([]byte, 0, b.Size))
	err := b.Copy(ctx, data)
	return data.Bytes(), err
}

// encode and decode are for Go values, which no client sees.
func encode(value any) ([]byte, error) {
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(value)
	return data.Bytes(), err
}

func decode[T any](ctx context.Context, blob *Blob) (*T, error) {
	data, err := blob.readAll(ctx)
	if err != nil {
		return nil, err
	}
	value := new(T)
	return value, gob.NewDecoder(bytes.NewReader(data)).Decode(value)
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
