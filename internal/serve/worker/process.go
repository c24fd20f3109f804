package worker

import (
	"bufio"
	"bytes"
	"encoding/gob"
	"io"
	"net"
	"time"

	"github.com/simtbox/simtbox/internal/confine"
)

// handOverTime is how long a child may take to read a task.
const handOverTime = 15 * time.Second

// process is the parent's end of a child.
type process struct {
	*confine.Child
	frames *bufio.Reader
	// tasks lasts as long as the child, since gob describes a type once for each stream.
	tasks   *gob.Encoder
	encoded bytes.Buffer
	// filesMeasured is when its files were last measured between two jobs.
	filesMeasured time.Time
}

func newProcess(child *confine.Child) *process {
	p := &process{Child: child, frames: bufio.NewReader(child.Output)}
	p.tasks = gob.NewEncoder(&p.encoded)
	return p
}

// give kills a child that does not read the task in time.
func (p *process) give(t task, patience time.Duration) error {
	defer time.AfterFunc(patience, p.Kill).Stop()
	defer func() { p.encoded = bytes.Buffer{} }()
	// Gob would copy these twice on each side.
	large := t.Job.Request.Bytes
	t.Job.Request.Bytes, t.BytesAfter = nil, len(large)
	if err := p.tasks.Encode(&t); err != nil {
		return err
	}
	message := net.Buffers{p.encoded.Bytes()}
	if len(large) > 0 {
		message = append(message, large)
	}
	_, err := message.WriteTo(p.Input)
	return err
}

// readTasks is the child's end of give. It returns when the parent has gone.
func readTasks(from io.Reader, take func(*task)) {
	in := bufio.NewReader(from)
	for tasks := gob.NewDecoder(in); ; {
		t := &task{}
		if tasks.Decode(t) != nil {
			return
		}
		t.Job.Request.Bytes = make([]byte, t.BytesAfter)
		if _, err := io.ReadFull(in, t.Job.Request.Bytes); err != nil {
			return
		}
		take(t)
	}
}
