package worker

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/serve/queue"
)

// listener takes what a child says while it runs. A *queue.Events is one.
type listener interface {
	Output(stream string, data []byte)
	Add(event []byte)
}

// transcript is all that a child has said. The parent keeps the output and the
// findings itself, so that a killed child still has a report.
type transcript struct {
	limits   queue.Limits
	listener listener
	phase    atomic.Int64

	stdout, stderr []byte
	findings       []report.Finding
	parts          map[frameKind][]byte
	result         queue.Result
}

// maxFindings is what a report.Collector announces: its limit of each severity, and the limit met.
const maxFindings = 2*report.MaxFindings + 2

// read returns nil after the verdict.
func (t *transcript) read(in io.Reader) error {
	t.parts = map[frameKind][]byte{}
	for {
		kind, content, err := readFrame(in, t.frameLimit)
		if err != nil {
			return err
		}
		switch kind {
		case stdoutFrame:
			t.stdout = append(t.stdout, content...)
			t.listener.Output("stdout", content)
		case stderrFrame:
			t.stderr = append(t.stderr, content...)
			t.listener.Output("stderr", content)
		case eventFrame:
			t.listener.Add(content)
		case findingFrame:
			var finding report.Finding
			if len(t.findings) < maxFindings && json.Unmarshal(content, &finding) == nil {
				t.findings = append(t.findings, finding)
				t.listener.Add(slices.Concat([]byte(`{"type":"finding","finding":`), content, []byte("}")))
			}
		case phaseFrame:
			t.phase.Add(1)
		case verdictFrame:
			return t.conclude(content)
		default:
			t.parts[kind] = content
		}
	}
}

func (t *transcript) frameLimit(kind frameKind) queue.Size {
	switch kind {
	case stdoutFrame, stderrFrame:
		return t.limits.Output - queue.Size(len(t.stdout)+len(t.stderr))
	case bodyFrame, bytesFrame, traceFrame, clocksFrame, hostFrame:
		return partLimit(t.limits)
	case kernelsFrame:
		return t.limits.Module
	}
	return queue.MaxEventSize
}

// partLimit bounds each large part of an answer. However small the limit on
// answers is, a compiled program and the report of that limit must get through.
func partLimit(limits queue.Limits) queue.Size {
	return max(limits.Answer, queue.DefaultLimits.Answer)
}

func (t *transcript) conclude(content []byte) error {
	var v verdict
	err := json.Unmarshal(content, &v)
	knownCode := v.Code == http.StatusOK || v.Code >= http.StatusBadRequest && http.StatusText(v.Code) != ""
	knownStatus := slices.Contains([]report.Status{
		"", report.StatusOK, report.StatusFailed, report.StatusFault, report.StatusLimit, report.StatusCompileError, report.StatusCancelled,
	}, v.Status)
	if err != nil || !knownCode || !knownStatus || !json.Valid(t.parts[bodyFrame]) {
		return errors.New("the sandbox gave a malformed answer")
	}
	t.result = queue.Result{Code: v.Code, Status: v.Status, Body: t.parts[bodyFrame], Bytes: t.parts[bytesFrame]}
	return nil
}

// endedWell reports whether a launch has run to its end, with no trap, wild access or limit.
func (t *transcript) endedWell() bool {
	_, harmless := t.parts[harmlessFrame]
	return t.result.Status == report.StatusOK || t.result.Status == report.StatusFault && harmless
}

// decode reads an answer that is for the parent. The error may be the child's problem.
func (t *transcript) decode(into any) error {
	if t.result.Code == http.StatusOK {
		return json.Unmarshal(t.result.Body, into)
	}
	problem := &queue.Problem{}
	_ = json.Unmarshal(t.result.Body, problem)
	problem.Status = t.result.Code
	return problem
}

// soFar is the report of a child that was ended for the given reasons.
func (t *transcript) soFar(reasons ...report.Finding) *report.Report {
	r := report.New(append(t.findings, reasons...)...)
	r.Stdout, r.Stderr = strings.ToValidUTF8(string(t.stdout), "\ufffd"), strings.ToValidUTF8(string(t.stderr), "\ufffd")
	return r
}
