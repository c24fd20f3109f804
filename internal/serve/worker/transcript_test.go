package worker

import (
	"bytes"
	"encoding/json"
	"net/http"
	"testing"

	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/serve/queue"
)

var smallLimits = queue.Limits{Output: 8, Module: 8}

func frames(say func(*sender)) []byte {
	var out bytes.Buffer
	say(newSender(&out))
	return out.Bytes()
}

func TestChildIsNotBelieved(t *testing.T) {
	for name, say := range map[string]func(*sender){
		"too much output": func(s *sender) { s.send(stdoutFrame, []byte("12345")); s.send(stderrFrame, []byte("6789")) },
		"a large module":  func(s *sender) { s.send(kernelsFrame, make([]byte, 9)) },
		"an unknown kind": func(s *sender) { s.send(verdictFrame+1, nil) },
		"a page":          func(s *sender) { s.sendResult(queue.Result{Code: http.StatusOK, Body: []byte("<html>")}) },
		"a redirection":   func(s *sender) { s.sendResult(queue.Result{Code: http.StatusFound, Body: []byte("{}")}) },
		"a new status":    func(s *sender) { s.sendResult(queue.Answer("splendid", 1)) },
	} {
		said := &transcript{limits: smallLimits, listener: unheard{}}
		if said.read(bytes.NewReader(frames(func(s *sender) { say(s); s.sendResult(queue.Answer(report.StatusOK, 1)) }))) == nil {
			t.Errorf("%s was taken", name)
		}
	}
}

func TestKilledChildKeepsItsOutputAndFindings(t *testing.T) {
	said := &transcript{limits: smallLimits, listener: unheard{}}
	_ = said.read(bytes.NewReader(frames(func(s *sender) {
		s.send(stdoutFrame, []byte("so\xff"))
		s.sendEvent(findingFrame, report.Finding{Kind: report.Race, Severity: report.Error})
	})))
	r := said.soFar(queue.LimitFinding(report.Limit, "enough"))
	if r.Status != report.StatusLimit || r.Stdout != "so\ufffd" || len(r.Findings) != 2 {
		t.Errorf("the report is %+v", r)
	}
}

func FuzzTranscript(f *testing.F) {
	f.Add(frames(func(s *sender) {
		s.send(stdoutFrame, []byte("hello"))
		s.sendEvent(findingFrame, queue.LimitFinding(report.Limit, "enough"))
		s.sendResult(queue.Answer(report.StatusOK, report.New()))
	}))
	f.Fuzz(func(t *testing.T, data []byte) {
		said := &transcript{limits: smallLimits, listener: unheard{}}
		if err := said.read(bytes.NewReader(data)); err == nil && !json.Valid(said.result.Body) {
			t.Errorf("the answer is %q", said.result.Body)
		}
		if said.soFar(); len(said.stdout)+len(said.stderr) > int(smallLimits.Output) {
			t.Errorf("the output is %q and %q", said.stdout, said.stderr)
		}
	})
}
