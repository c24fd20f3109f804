package worker

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"sync"

	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/serve/queue"
	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/toolchain"
)

// task is what a child reads, in gob.
type task struct {
	// Stop is all of a task that cancels the one before.
	Stop bool

	Job queue.Job
	// BytesAfter is the size of the request's Bytes, which follow the task.
	BytesAfter int
	// Toolchain makes the task one of compiling the job's files.
	Toolchain *toolchain.Config

	Host session.Host
	// Program comes with the first task only.
	Program toolchain.Program
	Cores   int
}

// frameKind is a frame's first byte. Its size follows in four, and then its content.
type frameKind byte

const (
	stdoutFrame frameKind = iota
	stderrFrame
	eventFrame
	findingFrame
	// phaseFrame tells that the child has gone on to its next phase.
	phaseFrame

	// These are the parts of the answer.
	bodyFrame
	bytesFrame
	traceFrame
	clocksFrame
	kernelsFrame
	hostFrame
	// harmlessFrame tells that none of the report's errors has ended the launch.
	harmlessFrame

	// verdictFrame comes last.
	verdictFrame
)

// verdict is a queue.Result without its body.
type verdict struct {
	Code   int
	Status report.Status
}

const frameHeaderSize = 5

// sender is the child's end. A write fails only when the parent has gone, and
// then the child is about to be killed.
type sender struct {
	mu  sync.Mutex
	out *bufio.Writer
}

func newSender(out io.Writer) *sender { return &sender{out: bufio.NewWriterSize(out, 32<<10)} }

// send takes a frame's content in pieces.
func (s *sender) send(kind frameKind, content ...[]byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	size := 0
	for _, piece := range content {
		size += len(piece)
	}
	_, _ = s.out.Write(binary.LittleEndian.AppendUint32([]byte{byte(kind)}, uint32(size)))
	for _, piece := range content {
		_, _ = s.out.Write(piece)
	}
	// The parts of an answer wait for the verdict, so that the parent wakes once.
	if kind < bodyFrame || kind == verdictFrame {
		_ = s.out.Flush()
	}
}

// sendEvent leaves out what is too large to be an event.
func (s *sender) sendEvent(kind frameKind, value any) {
	if content, err := json.Marshal(value); err == nil && len(content) <= queue.MaxEventSize {
		s.send(kind, content)
	}
}

func (s *sender) sendResult(result queue.Result) {
	s.send(bodyFrame, result.Body)
	s.sendEvent(verdictFrame, verdict{result.Code, result.Status})
}

// frameWriter sends each write as a frame.
type frameWriter struct {
	*sender
	kind frameKind
}

func (w frameWriter) Write(data []byte) (int, error) {
	w.send(w.kind, data)
	return len(data), nil
}

// readFrame refuses a frame that is larger than its kind's limit.
func readFrame(in io.Reader, limit func(frameKind) queue.Size) (frameKind, []byte, error) {
	var header [frameHeaderSize]byte
	if _, err := io.ReadFull(in, header[:]); err != nil {
		return 0, nil, err
	}
	kind, size := frameKind(header[0]), queue.Size(binary.LittleEndian.Uint32(header[1:]))
	if kind > verdictFrame || size > limit(kind) {
		return 0, nil, fmt.Errorf("the sandbox sent a frame of kind %d and size %v", kind, size)
	}
	content := make([]byte, size)
	_, err := io.ReadFull(in, content)
	return kind, content, err
}
