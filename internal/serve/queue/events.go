package queue

import (
	"bytes"
	"context"
	"encoding/json"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/nats-io/nats.go"
)

const (
	// flushInterval is how long an event waits for others to share its message.
	flushInterval = 30 * time.Millisecond
	// textPerEvent keeps an event, fully escaped, under the 32 KiB that
	// websocket libraries accept by default.
	textPerEvent = 5 << 10
	// MaxEventSize is the size above which an event is left out.
	MaxEventSize = 256 << 10
	// eventBudget bounds a job's events other than output, which has its own limit.
	eventBudget = 8 << 20
)

// Events takes a running job's events and stores them in batches.
type Events struct {
	publish func(stage Stage, batch []byte) error
	stop    func()

	mu      sync.Mutex
	stage   Stage
	pending [][]byte
	spent   int
	// text is output that is not yet an event, for each stream in order of arrival.
	text []output
}

type output struct {
	stream string
	data   []byte
}

type textEvent struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// StageEvent is the event that announces a stage.
func StageEvent(stage Stage) []byte { return []byte(`{"type":"` + stage + `"}`) }

// newEvents begins with the given events, and then the job's first stage.
func newEvents(job *Job, publish func(Stage, []byte) error, first ...[]byte) *Events {
	e := &Events{publish: publish, pending: first}
	if job.Request.Files != nil {
		e.Stage(StageCompiling)
	} else {
		e.Stage(StageRunning)
	}
	return e
}

// startEvents stores the first batch, which tells that a worker has the job.
func (s *Store) startEvents(ctx context.Context, job *Job, restarted bool) (*Events, error) {
	var first [][]byte
	if restarted {
		first = append(first, []byte(`{"type":"restarted"}`))
	}
	e := newEvents(job, func(stage Stage, batch []byte) error {
		s.charge(job, Results, len(batch))
		_, err := s.runs.publish(ctx, &nats.Msg{
			Subject: s.runs.subject(key(job.ID, eventsKey)), Header: nats.Header{stageHeader: {string(stage)}}, Data: batch,
		})
		return err
	}, first...)
	if err := e.flush(false); err != nil {
		return nil, err
	}
	// Events lost in an outage are no reason to fail: the report has it all.
	e.stop = every(flushInterval, func() { _ = e.flush(false) })
	return e, nil
}

// Stage notes how far the job is.
func (e *Events) Stage(stage Stage) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if stage != e.stage {
		e.stage = stage
		e.pending = append(e.pending, StageEvent(stage))
	}
}

// Add takes an event, which must be a JSON object.
func (e *Events) Add(event []byte) {
	e.mu.Lock()
	defer e.mu.Unlock()
	var line bytes.Buffer
	if len(event) > MaxEventSize || e.spent > eventBudget || json.Compact(&line, event) != nil {
		return
	}
	e.spent += line.Len()
	e.cutText(false)
	e.pending = append(e.pending, line.Bytes())
}

// Output takes what the program wrote to "stdout" or "stderr".
func (e *Events) Output(stream string, data []byte) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for i := range e.text {
		if e.text[i].stream == stream {
			e.text[i].data = append(e.text[i].data, data...)
			return
		}
	}
	e.text = append(e.text, output{stream, bytes.Clone(data)})
}

// cutText turns output into events. Until the end, it holds back a character
// whose bytes have not all come.
func (e *Events) cutText(end bool) {
	var held []output
	for _, text := range e.text {
		for len(text.data) > 0 {
			size := min(len(text.data), textPerEvent)
			if !end || size < len(text.data) {
				size = wholeCharacters(text.data[:size])
			}
			if size == 0 {
				held = append(held, text)
				break
			}
			event, _ := json.Marshal(textEvent{text.stream, string(text.data[:size])}) // Strings always encode.
			e.pending, text.data = append(e.pending, event), text.data[size:]
		}
	}
	e.text = held
}

// wholeCharacters is the length of data without an unfinished last character.
func wholeCharacters(data []byte) int {
	for start := len(data) - 1; start >= max(0, len(data)-utf8.UTFMax); start-- {
		if utf8.RuneStart(data[start]) && !utf8.FullRune(data[start:]) {
			return start
		}
	}
	return len(data)
}

func (e *Events) flush(end bool) error {
	e.mu.Lock()
	e.cutText(end)
	events, stage := e.pending, e.stage
	e.pending = nil
	e.mu.Unlock()

	var batch []byte
	for i, event := range events {
		batch = append(append(batch, event...), '\n')
		if i == len(events)-1 || len(batch)+len(events[i+1]) > partSize {
			if err := e.publish(stage, batch); err != nil {
				return err
			}
			batch = nil
		}
	}
	return nil
}

func (e *Events) close() {
	e.stop()
	_ = e.flush(true)
}
