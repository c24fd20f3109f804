package queue

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestOutputIsCutBetweenCharacters(t *testing.T) {
	var stored []byte
	events := &Events{stop: func() {}, publish: func(_ Stage, batch []byte) error {
		stored = append(stored, batch...)
		return nil
	}}
	text, random := strings.Repeat("aé线😀\x00", 20_000), rand.New(rand.NewPCG(1, 2))
	for rest := []byte(text); len(rest) > 0; {
		size := min(len(rest), 1+random.IntN(3*textPerEvent))
		events.Output("stdout", rest[:size])
		if rest = rest[size:]; random.IntN(2) == 0 {
			_ = events.flush(false)
		}
	}
	events.Output("stdout", []byte("\xe7"))
	events.close()

	var got strings.Builder
	for line := range bytes.Lines(stored) {
		var event textEvent
		if err := json.Unmarshal(line, &event); err != nil || len(line) > 32<<10 {
			t.Fatalf("an event of %d bytes: %v", len(line), err)
		}
		got.WriteString(event.Text)
	}
	if got.String() != text+"\ufffd" {
		t.Error("the events do not add up to the output")
	}
}
