// Package api_test uses real servers as their clients do. Every answer is held
// to the OpenAPI document that the server itself gives.
package api_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	"nhooyr.io/websocket"

	"github.com/simtbox/simtbox/e2e/e2etest"
	"github.com/simtbox/simtbox/e2e/servertest"
	"github.com/simtbox/simtbox/internal/report"
)

type object = map[string]any

type client struct {
	t *testing.T
	*servertest.Process
	header   http.Header
	contract *contract
}

// serve allows for a busy machine, unless the flags say otherwise.
func serve(t *testing.T, flags ...string) client {
	t.Helper()
	server := servertest.Start(t, append([]string{"--max-compile-time", "3m", "--max-run-time", "2m", "--drain-time", "100ms"}, flags...)...)
	return client{t, server, http.Header{}, loadContract(t, server.URL)}
}

// in is the same client within a subtest.
func (c client) in(t *testing.T) client { c.t = t; return c }

func (c client) with(header, value string) client {
	c.header = c.header.Clone()
	c.header.Set(header, value)
	return c
}

// answer has the fields of every kind of answer.
type answer struct {
	report.Report
	// Status is a number in a problem.
	Status  any `json:"status"`
	ID      string
	Outputs map[string][]byte
	Buffers []json.RawMessage
	Kernels []struct {
		Name   string
		Params []struct{ Name, Type string }
	}
	Detail, Field, Limit string

	code   int
	header http.Header
	body   []byte
}

func (a answer) String() string { return fmt.Sprintf("%d %.3000s", a.code, a.body) }

var plainHTTP = &http.Client{
	Timeout:       e2etest.Patience,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// try sends bytes as a module, a string as it is, and anything else as JSON. A
// path without a leading slash is the API's.
func (c client) try(method, path string, content any) (a answer, err error) {
	if !strings.HasPrefix(path, "/") {
		path = "/api/v1/" + path
	}
	body, contentType := []byte(nil), "application/json"
	switch content := content.(type) {
	case nil:
	case []byte:
		body, contentType = content, "application/wasm"
	case withBytes:
		body, err = json.Marshal(content.launch)
		if body, contentType = append(append(body, 0), content.bytes...), binaryType; err != nil {
			return a, err
		}
	case string:
		body = []byte(content)
	default:
		if body, err = json.Marshal(content); err != nil {
			return a, err
		}
	}
	request, err := http.NewRequest(method, c.URL+path, bytes.NewReader(body))
	if err != nil {
		return a, err
	}
	request.Header, request.Host = c.header.Clone(), c.header.Get("Host")
	if request.Header.Get("Content-Type") == "" {
		request.Header.Set("Content-Type", contentType)
	}
	response, err := plainHTTP.Do(request)
	if err != nil {
		return a, err
	}
	defer response.Body.Close()
	a.code, a.header = response.StatusCode, response.Header
	if a.body, err = io.ReadAll(response.Body); err != nil {
		return a, err
	}
	text, _, _ := bytes.Cut(a.body, []byte{0})
	_ = json.Unmarshal(text, &a) // The contract says what must be JSON.
	return a, c.contract.checkExchange(request, body, a)
}

func (c client) do(method, path string, content any) answer {
	c.t.Helper()
	a, err := c.try(method, path, content)
	if err != nil {
		c.t.Fatalf("%s %s: %.2000v\n%v", method, path, err.Error(), a)
	}
	return a
}

func (c client) get(path string) answer { c.t.Helper(); return c.do(http.MethodGet, path, nil) }

func (c client) post(path string, content any) answer {
	c.t.Helper()
	return c.do(http.MethodPost, path, content)
}

func (c client) cancel(id string) answer {
	c.t.Helper()
	return c.do(http.MethodDelete, "runs/"+id, nil)
}

// expect posts, and wants a 200 with the status.
func (c client) expect(status, path string, content any) answer {
	c.t.Helper()
	a := c.post(path, content)
	if a.code != http.StatusOK || a.Status != status {
		c.t.Fatalf("want the status %s, got %v", status, a)
	}
	return a
}

// start queues a job and gives its id.
func (c client) start(path string, content any) string {
	c.t.Helper()
	a := c.post(path+"?wait=false", content)
	if a.code != http.StatusAccepted || a.ID == "" {
		c.t.Fatalf("the job was not accepted: %v", a)
	}
	return a.ID
}

func (c client) awaitStatus(id, status string) (a answer) {
	c.t.Helper()
	eventually(c.t, "the status "+status, func() bool {
		a = c.get("runs/" + id)
		if unfinished := a.Status == "queued" || a.Status == "compiling" || a.Status == "running"; !unfinished && a.Status != status {
			c.t.Fatalf("want the status %s, got %v", status, a)
		}
		return a.Status == status
	})
	return a
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Since(start) > e2etest.Patience {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

type event struct {
	Type, Text      string
	Done, Total     int
	Finding         report.Finding
	Report, Problem answer
}

// follow gives a job's events until one satisfies stop, or else all of them.
func (c client) follow(id string, stop func(event) bool) (events []event) {
	c.t.Helper()
	ctx := c.t.Context()
	conn, _, err := websocket.Dial(ctx, c.URL+"/api/v1/runs/"+id+"/events", &websocket.DialOptions{HTTPHeader: c.header}) //nolint:bodyclose // Dial owns the body.
	if err != nil {
		c.t.Fatal(err)
	}
	defer func() { _ = conn.CloseNow() }()
	conn.SetReadLimit(-1)
	for {
		_, message, err := conn.Read(ctx)
		if websocket.CloseStatus(err) == websocket.StatusNormalClosure {
			return events
		} else if err == nil {
			err = c.contract.checkEvent(message)
		}
		var e event
		if err != nil || json.Unmarshal(message, &e) != nil {
			c.t.Fatalf("after %d events: %v\n%.2000s", len(events), err, message)
		}
		if events = append(events, e); stop != nil && stop(e) {
			return events
		}
	}
}

func ofType(name string) func(event) bool { return func(e event) bool { return e.Type == name } }

func source(text string) object { return object{"main.asc": text} }

// assemble turns WebAssembly text into a module.
func assemble(t *testing.T, text string) []byte {
	t.Helper()
	command := exec.Command("wat2wasm", "--enable-threads", "--output=-", "-")
	command.Stdin = strings.NewReader(text)
	result := e2etest.Finish(t, command)
	if result.Status != 0 {
		t.Fatal(result)
	}
	return []byte(result.Stdout)
}

// plainModule needs no compiler, so tests of the queue and the store are quick.
const plainModule = `(module
  (import "simt" "thread_idx" (func $thread (param i32) (result i32)))
  (memory 1)
  (func (export "fill") (param $out i32) (param $start i32)
    (i32.store (i32.add (local.get $out) (i32.shl (call $thread (i32.const 0)) (i32.const 2)))
               (i32.add (local.get $start) (call $thread (i32.const 0)))))
  (func (export "spin") (loop (br 0))))`

func (c client) upload() (module string) {
	c.t.Helper()
	return c.expect("ok", "modules", assemble(c.t, plainModule)).ID
}

func fill(module string, start int) object {
	return object{"module": module, "kernel": "fill", "grid": 1, "block": 3, "args": []any{object{"dtype": "int32", "length": 3}, start}}
}

func filled(a answer, start int) bool {
	return a.Status == "ok" && len(a.Buffers) == 1 && bytes.Contains(a.Buffers[0], fmt.Appendf(nil, "[%d,%d,%d]", start, start+1, start+2))
}

func spin(module string, timeout time.Duration) object {
	return object{"module": module, "kernel": "spin", "grid": 1, "block": 1, "timeout_ms": timeout.Milliseconds()}
}

// finding gives the first of a kind.
func (a answer) finding(t *testing.T, kind report.Kind) report.Finding {
	t.Helper()
	for _, finding := range a.Findings {
		if finding.Kind == kind {
			return finding
		}
	}
	t.Fatalf("no %s finding in %v", kind, a)
	return report.Finding{}
}
