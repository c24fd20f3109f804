package api

import (
	"bytes"
	"log/slog"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/simtbox/simtbox/internal/serve/queue"
)

// The tests in e2e/api hold each answer to the document.
func TestDocumentListsExactlyTheRoutes(t *testing.T) {
	text, err := openAPI()
	if err != nil {
		t.Fatal(err)
	}
	document, err := openapi3.NewLoader().LoadFromData(text)
	if err == nil {
		err = document.Validate(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	var documented, served []string
	for path, item := range document.Paths.Map() {
		for method := range maps.Keys(item.Operations()) {
			documented = append(documented, method+" "+path)
		}
	}
	s := New(Config{Page: fstest.MapFS{}, Metrics: prometheus.NewRegistry(), Log: slog.Default()})
	for _, route := range s.router.Routes() {
		if route.Path != "/" && route.Method != http.MethodHead {
			served = append(served, route.Method+" "+strings.ReplaceAll(route.Path, ":id", "{id}"))
		}
	}
	slices.Sort(documented)
	if slices.Sort(served); !slices.Equal(served, documented) {
		t.Errorf("served:\n%v\ndocumented:\n%v", served, documented)
	}
}

func TestIdleClientsAreForgotten(t *testing.T) {
	all, now := newClients(Config{Limits: DefaultLimits, Page: fstest.MapFS{}}), time.Now()
	idle, _ := all.startRequest("192.0.2.1", false, now)
	all.decrement(&idle.requests)
	for _, address := range []string{"192.0.2.2", "192.0.2.3"} {
		if _, err := all.startRequest(address, false, now); err != nil {
			t.Fatal(err)
		}
		now = now.Add(time.Minute)
	}
	if len(all.known) != 2 {
		t.Errorf("the known clients are %v, want the two with a request open", all.known)
	}
}

func FuzzRequestFields(f *testing.F) {
	f.Add(`{"files": {"./a/main.asc": "x"}, "defines": {"N": 4}, "inputs": {"in/": "", "x": "AA=="}, "grid": [1, "2", 3.0], "seed": "7"}`)
	f.Add(`{"files": {"../a.asc": ""}, "grid": []}`)
	s := &Server{Config: Config{Limits: DefaultLimits}}
	f.Fuzz(func(t *testing.T, body string) {
		fields, job := parseFields([]byte(body)), s.newJob("")
		source, inputs := s.readSource(fields), readInputs(fields)
		fields.shape("grid")
		if readSettings(fields, job); fields.finish() != nil {
			return
		}
		for _, name := range slices.Concat(slices.Collect(maps.Keys(source.Files)), slices.Collect(maps.Keys(inputs))) {
			if !filepath.IsLocal(name) {
				t.Errorf("the name %q leaves the folder", name)
			}
		}
		if text := strings.Join(source.Defines, ""); strings.ContainsAny(text, "\n\r\x00") {
			t.Errorf("the defines are %q", source.Defines)
		}
		if limit := job.Limits.RunTime; limit <= 0 || limit > DefaultLimits.Job.RunTime {
			t.Errorf("the time limit is %v", limit)
		}
	})
}

// FuzzLaunchBody wants a body to be refused as the client's mistake, or else to keep its bytes.
func FuzzLaunchBody(f *testing.F) {
	const launch = `{"module": "m", "kernel": "k", "grid": 1, "args": [{"offset": 1, "bytes": 4}], "expect": {"0": {"offset": 0, "bytes": 2}}}`
	for _, body := range []string{launch + "\x00a\x00cde", launch + "\x00abcd", launch, "\x00" + launch, "\xff\xfe{\x00}\x00", ""} {
		f.Add([]byte(body), true)
		f.Add([]byte(body), false)
	}
	s := &Server{Config: Config{Limits: DefaultLimits}}
	f.Fuzz(func(t *testing.T, body []byte, binary bool) {
		job, err := s.parseLaunch(bytes.Clone(body), binary)
		if err != nil {
			if queue.Failure(err).Status >= http.StatusInternalServerError {
				t.Errorf("the server takes the blame for %v", err)
			}
			return
		}
		text, attached, _ := bytes.Cut(body, []byte{0})
		if !binary {
			attached = nil
		}
		_, err = job.Request.Call(job.Request.Bytes)
		if !bytes.Equal(job.Request.Bytes, attached) || err != nil && len(text) < earlyCheckSize/4 {
			t.Errorf("the launch has the bytes %q, and its arguments give %v", job.Request.Bytes, err)
		}
	})
}

func TestOneClientCannotTakeAllRoomForUploads(t *testing.T) {
	limits, greedy := DefaultLimits, &client{}
	budget := newUploadBudget(limits)
	from := func(asker *client) *upload { return &upload{budget: budget, limits: &limits, asker: asker} }
	first, second := from(greedy), from(greedy)
	if first.count(int(limits.Request)) || !second.count(1) || from(&client{}).count(int(limits.Request)) {
		t.Error("only the second upload of one client should be refused")
	}
	if first.release(); second.count(1) {
		t.Error("a finished upload still counts")
	}
}
