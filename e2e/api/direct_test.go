package api_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/simtbox/simtbox/e2e/servertest"
)

const binaryType = "application/x-simtbox-buffers"

// withBytes is a launch with bytes after its JSON.
type withBytes struct {
	launch object
	bytes  []byte
}

// bufferBytes gives what a buffer of a binary answer names.
func (a answer) bufferBytes(t *testing.T, index int) []byte {
	t.Helper()
	var buffer struct{ Offset, Bytes int }
	text, data, _ := bytes.Cut(a.body, []byte{0})
	if len(a.Buffers) <= index || json.Unmarshal(a.Buffers[index], &buffer) != nil || a.header.Get("Content-Type") != binaryType || (len(text)+1+buffer.Offset)%8 != 0 {
		t.Fatalf("no aligned buffer %d in %v", index, a)
	}
	return data[buffer.Offset:][:buffer.Bytes]
}

func ramp(count, step int) (data []byte) {
	for i := range count {
		data = binary.LittleEndian.AppendUint32(data, uint32(step*i))
	}
	return data
}

// inEachLayout runs a test with a server alone, and with one whose worker is another process.
func inEachLayout(t *testing.T, test func(c, worker client)) {
	t.Run("alone", func(t *testing.T) { c := serve(t, "--jobs", "1"); test(c, c) })
	t.Run("fleet", func(t *testing.T) {
		url := startNATS(t, server.Options{}).ClientURL()
		c := serve(t, "--nats", url, "--jobs", "0")
		worker := c
		worker.Process = servertest.StartWorker(t, "--nats", url, "--jobs", "1", "--metrics-addr", "127.0.0.1:0")
		test(c, worker)
	})
}

// launchAside starts a launch whose client waits until leave is called.
func (c client) launchAside(request object) (leave func()) {
	body, _ := json.Marshal(request)
	ctx, leave := context.WithCancel(c.t.Context())
	post, _ := http.NewRequestWithContext(ctx, http.MethodPost, c.URL+"/api/v1/launches", bytes.NewReader(body))
	go func() {
		if response, err := plainHTTP.Do(post); err == nil {
			response.Body.Close()
		}
	}()
	return leave
}

func TestWaitingLaunchLeavesAllThatAQueuedOneDoes(t *testing.T) {
	inEachLayout(t, func(c, worker client) {
		t, module := c.t, c.upload()
		first := c.expect("ok", "launches", fill(module, 0))
		a := c.expect("ok", "launches", fill(module, 5))
		if again := c.get("runs/" + a.ID); !filled(a, 5) || !bytes.Equal(again.body, a.body) || worker.metric(warmLaunches) != 1 {
			t.Errorf("the launch was not warm, or gave %v and then %v", a, again)
		}
		if again := c.cancel(a.ID); !bytes.Equal(again.body, a.body) {
			t.Errorf("cancelling it gave %v", again)
		}
		// Its id ends in a number, which opens nothing without the rest.
		const random = 26
		for _, id := range []string{first.ID[:random] + a.ID[random:], a.ID[:random], a.ID[:random] + "aaaaaaaaaaaaa", a.ID[:random] + "7777777777777"} {
			if other := c.get("runs/" + id); other.code != http.StatusNotFound {
				t.Errorf("the id %s gave %v", id, other)
			}
		}
		events := c.follow(a.ID, nil)
		if !slices.ContainsFunc(events, ofType("running")) || !slices.ContainsFunc(events, ofType("launch")) || !filled(events[len(events)-1].Report, 5) {
			t.Errorf("the events are %v", events)
		}
		if trace := c.get("runs/" + a.ID + "/trace"); !bytes.Contains(trace.body, []byte("fill")) {
			t.Errorf("the trace is %v", trace)
		}
		if replay := c.post("runs/"+a.ID+"/replay", object{}); replay.code != http.StatusOK {
			t.Errorf("the replay is %v", replay)
		}
	})
}

func TestWaitingLaunchHoldsASlotUntilItsClientLeaves(t *testing.T) {
	inEachLayout(t, func(c, worker client) {
		module := c.upload()
		c.expect("ok", "launches", fill(module, 0))
		leave := c.launchAside(spin(module, 0))
		worker.awaitMetric(warmLaunches + " 1")
		queued := c.start("launches", fill(module, 3))
		c.launchAside(fill(module, 4))
		// Only what is in the queue shows at a worker of its own.
		eventually(c.t, "both to be queued", func() bool { return worker.metric("simtbox_jobs_waiting") >= 2 })
		c.awaitStatus(queued, "queued")
		leave()
		c.awaitStatus(queued, "ok")
		worker.awaitMetric(`simtbox_jobs_total{kind="launch",status="cancelled"} 1`)
		worker.awaitMetric(`simtbox_jobs_total{kind="launch",status="ok"} 3`)
	})
}

func TestWaitingLaunchOutlastsItsWorker(t *testing.T) {
	url := startNATS(t, server.Options{}).ClientURL()
	c := serve(t, "--nats", url, "--jobs", "0")
	victim := c
	victim.Process = servertest.StartWorker(t, "--nats", url, "--metrics-addr", "127.0.0.1:0")
	module, answers := c.upload(), make(chan answer, 1)
	c.expect("ok", "launches", fill(module, 0))
	go func() {
		a, _ := c.try(http.MethodPost, "launches", spin(module, time.Second))
		answers <- a
	}()
	victim.awaitMetric(warmLaunches + " 1")
	victim.Kill()
	servertest.StartWorker(t, "--nats", url)
	if a := <-answers; a.Status != "limit" || c.get("runs/"+a.ID).Status != "limit" {
		t.Errorf("the launch gave %v", a)
	}
}

func TestAnswerSurvivesAKillStraightAfterIt(t *testing.T) {
	data := t.TempDir()
	c := serve(t, "--data", data)
	module := c.upload()
	small := c.expect("ok", "launches", fill(module, 1))
	// Unlike c.post, this does not take its time to check the answer.
	request, _ := json.Marshal(changed(fill(module, 0), "args", []any{object{"dtype": "int32", "length": 4 << 20}, 0}))
	large := servertest.Fetch(t, c.URL+"/api/v1/launches", string(request))
	c.Kill()
	c = serve(t, "--data", data)
	for _, want := range []string{string(small.body), large} {
		id := strings.SplitN(want, `"`, 5)[3]
		if got := servertest.Fetch(t, c.URL+"/api/v1/runs/"+id, ""); got != want {
			t.Errorf("after a restart, an answer of %d bytes is %.200s", len(want), got)
		}
	}
}

const accumulate = `__global__ void k(int* before, int* sum, const int* more) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    before[i] = sum[i];
    sum[i] += more[i];
}`

func TestBinaryBuffers(t *testing.T) {
	inEachLayout(t, func(c, _ client) {
		t, module := c.t, c.expect("ok", "modules", object{"files": source(accumulate)}).ID
		for _, count := range []int{3, 3 << 16} {
			size, block := 4*count, min(count, 1024)
			request := withBytes{object{"module": module, "kernel": "k", "grid": count / block, "block": block, "args": []any{
				object{"length": count}, object{"offset": 0, "bytes": size}, object{"offset": size, "bytes": size},
			}, "expect": object{"before": object{"offset": 0, "bytes": size}}}, append(ramp(count, 100001), ramp(count, 2)...)}
			waited := c.expect("ok", "launches", request)
			for _, a := range []answer{waited, c.get("runs/" + waited.ID), c.awaitStatus(c.start("launches", request), "ok")} {
				for i, step := range []int{100001, 100003, 2} {
					if !bytes.Equal(a.bufferBytes(t, i), ramp(count, step)) {
						t.Errorf("of %d elements, buffer %d is wrong in %v", count, i, a)
					}
				}
			}
			if events := c.follow(waited.ID, nil); len(events[len(events)-1].Report.Buffers) != 3 {
				t.Errorf("the events are %v", events)
			}
			// Thread 1 reads the input, and not the result, and adds what both have.
			if replay := c.post("runs/"+waited.ID+"/replay", object{}); !strings.Contains(string(replay.body), "100001") || !strings.Contains(string(replay.body), "100003") {
				t.Errorf("the replay is %v", replay)
			}
		}
	})
}

func TestMistakesInBinaryBuffers(t *testing.T) {
	c := serve(t, "--max-answer", "64KiB")
	module := c.upload()
	with := func(buffer object) object { return changed(fill(module, 0), "args", []any{buffer, 0}) }
	for want, request := range map[string]any{
		"13 bytes at offset 0, but 12": withBytes{with(object{"offset": 0, "bytes": 13}), make([]byte, 12)},
		"but 0 bytes follow":           with(object{"offset": 0, "bytes": 12}),
		"args[0].offset":               withBytes{with(object{"offset": -1, "bytes": 4}), make([]byte, 12)},
		`"offset" with "bytes"`:        withBytes{with(object{"bytes": 12}), make([]byte, 12)},
		"not a whole number of int32":  withBytes{with(object{"dtype": "int32", "offset": 0, "bytes": 11}), make([]byte, 12)},
	} {
		if a := c.post("launches", request); a.code != http.StatusBadRequest || !strings.Contains(a.Detail, want) {
			t.Errorf("want %q, got %v", want, a)
		}
	}
	untyped, _ := json.Marshal(with(object{"offset": 0, "bytes": 4}))
	if a := c.post("launches", string(untyped)+"\x00\xff\x00\x01\x02"); a.Field != "Content-Type" {
		t.Errorf("bytes that were sent as JSON gave %v", a)
	}
	a := c.expect("limit", "launches", withBytes{with(object{"dtype": "int32", "length": 16 << 10}), nil})
	if !strings.Contains(string(a.body), "--max-answer") || !json.Valid(a.body) {
		t.Errorf("a large answer is %v", a)
	}
}

func TestFloodOfWaitingLaunchesIsRefusedUnread(t *testing.T) {
	c := serve(t, "--max-waiting", "2")
	module := c.upload()
	c.awaitMetric("simtbox_jobs_waiting 0")
	leave := c.launchAside(spin(module, 0))
	c.launchAside(spin(module, 0))
	c.awaitMetric("simtbox_jobs_waiting 2")
	if a := c.post("launches", "not even JSON"); a.code != http.StatusTooManyRequests || a.Limit != "--max-waiting" {
		t.Errorf("a third launch gave %v", a)
	}
	leave()
	eventually(t, "room for a launch", func() bool { return filled(c.post("launches", fill(module, 1)), 1) })
}
