package queue

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/simtbox/simtbox/internal/data/arguments"
	"github.com/simtbox/simtbox/internal/report"
)

// Result is a job's answer to its client.
type Result struct {
	// Code is an HTTP status. Body is JSON: a Problem unless Code is 200.
	Code int
	Body []byte
	// Bytes are the buffers of a binary launch.
	Bytes []byte
	// Status is the report's, if there is one.
	Status report.Status
}

func (r Result) size() int { return len(r.Body) + len(r.Bytes) }

// isLarge tells that the result does not fit one message.
func (r Result) isLarge() bool { return r.size() > partSize }

// Answer makes the result of a job that has a report, with value as its body.
func Answer(status report.Status, value any) Result {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return Failure(err).Result()
	}
	return Result{Code: http.StatusOK, Status: status, Body: body.Bytes()}
}

// Report is the answer to a run, which has Outputs, or to a launch, which has Buffers.
type Report struct {
	ID string `json:"id"`
	*report.Report
	Outputs map[string][]byte   `json:"outputs,omitzero"`
	Buffers []*arguments.Buffer `json:"buffers,omitzero"`
}

// ModuleReport is the answer to a module. It has an id if the module was stored.
type ModuleReport struct {
	ID       string           `json:"id,omitempty"`
	Status   report.Status    `json:"status"`
	Kernels  []Kernel         `json:"kernels"`
	Findings []report.Finding `json:"findings"`
}

// Kernel is a kernel as clients see it.
type Kernel struct {
	Name       string            `json:"name"`
	Params     []arguments.Param `json:"params"`
	MaxThreads uint32            `json:"max_threads,omitempty"`
	Hybrid     bool              `json:"hybrid,omitempty"`
	File       string            `json:"file,omitempty"`
	Line       int               `json:"line,omitempty"`
}

// ReadFile is the answer to a buffer's file.
type ReadFile struct {
	Buffer *arguments.Buffer `json:"buffer"`
	Shape  []int             `json:"shape"`
	Remark string            `json:"remark,omitempty"`
}

// Ended is the result of a job that was cut short, from what is known of it.
// A query has no report, so for one it is a problem.
func (j *Job) Ended(known *report.Report) Result {
	switch j.Kind {
	case KindRun:
		return Answer(known.Status, Report{ID: j.ID, Report: known, Outputs: map[string][]byte{}})
	case KindLaunch:
		return Answer(known.Status, Report{ID: j.ID, Report: known, Buffers: []*arguments.Buffer{}})
	case KindModule:
		return Answer(known.Status, ModuleReport{Status: known.Status, Kernels: []Kernel{}, Findings: known.Findings})
	}
	detail := "the query was " + string(known.Status)
	if len(known.Findings) > 0 {
		detail = known.Findings[0].Message
	}
	return (&Problem{Status: http.StatusUnprocessableEntity, Detail: detail}).Result()
}

// Cancelled is the report of a job that was cancelled before it began.
func Cancelled() *report.Report {
	cancelled := report.New()
	cancelled.Status = report.StatusCancelled
	return cancelled
}

// Problem is a refusal or a failure, in the shape of RFC 9457.
type Problem struct {
	Status int    `json:"status"`
	Title  string `json:"title"`
	Detail string `json:"detail"`
	// Field is the part of the request at fault, and Limit the flag of the limit met.
	Field string `json:"field,omitempty"`
	Limit string `json:"limit,omitempty"`
	// RetryAfter is how long a refusal will hold, if that is known.
	RetryAfter time.Duration `json:"-"`
}

func (p *Problem) Error() string { return p.Detail }

// Result is the answer that states the problem.
func (p *Problem) Result() Result {
	titled := *p
	titled.Title = http.StatusText(p.Status)
	result := Answer("", titled)
	result.Code = p.Status
	return result
}

// Invalid is the problem of a wrong field. The detail starts with its name.
func Invalid(field, format string, args ...any) *Problem {
	return &Problem{Status: http.StatusBadRequest, Field: field, Detail: field + ": " + fmt.Sprintf(format, args...)}
}

// OverLimit is the problem of a request that meets the limit which a flag sets.
func OverLimit(status int, flag, format string, args ...any) *Problem {
	return &Problem{Status: status, Limit: flag, Detail: fmt.Sprintf(format, args...) + " (" + flag + ")"}
}

// Failure gives the problem that err is, or else one that blames the server.
func Failure(err error) *Problem {
	if problem, ok := errors.AsType[*Problem](err); ok {
		return problem
	}
	return &Problem{Status: http.StatusInternalServerError, Detail: err.Error()}
}
