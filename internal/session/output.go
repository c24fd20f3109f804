package session

import (
	"cmp"
	"io"
	"strings"
	"sync"
)

// maxKeptOutput bounds what a report holds of a run that has no output limit.
const maxKeptOutput = 64 << 20

// output passes a program's two streams on, keeps them for the report, and
// holds them together to a limit.
type output struct {
	mu      sync.Mutex
	limit   uint64
	omit    bool
	written uint64
	// exceeded is called for each write past the limit.
	exceeded       func()
	stdout, stderr outputStream
}

type outputStream struct {
	*output
	live io.Writer
	kept strings.Builder
}

func newOutput(options Options, exceeded func()) *output {
	o := &output{limit: options.Output, omit: options.OmitOutput, exceeded: exceeded}
	o.stdout = outputStream{output: o, live: cmp.Or(options.Stdout, io.Discard)}
	o.stderr = outputStream{output: o, live: cmp.Or(options.Stderr, io.Discard)}
	return o
}

func (s *outputStream) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	within := func(limit uint64) []byte { return data[:min(uint64(len(data)), limit-min(limit, s.written))] }
	kept, allowed := within(cmp.Or(s.limit, maxKeptOutput)), data
	if s.limit > 0 {
		allowed = kept
	}
	if !s.omit {
		s.kept.Write(kept)
	}
	s.written += uint64(len(data))
	if len(allowed) > 0 {
		if n, err := s.live.Write(allowed); err != nil {
			return n, err
		}
	}
	if len(allowed) < len(data) {
		s.exceeded()
	}
	return len(data), nil
}

func (s *outputStream) text() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.ToValidUTF8(s.kept.String(), "\ufffd")
}

func (o *output) truncated() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.written > cmp.Or(o.limit, maxKeptOutput)
}
