package api_test

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/simtbox/simtbox/e2e/servertest"
)

func TestCancel(t *testing.T) {
	c := serve(t, "--jobs", "1")
	module := c.upload()
	running, queued := c.start("launches", spin(module, 0)), c.start("launches", fill(module, 0))
	c.awaitStatus(running, "running")
	c.awaitStatus(queued, "queued")
	if a := c.post("runs/"+running+"/replay", object{}); a.code != http.StatusConflict {
		t.Errorf("replaying an unfinished run gave %v", a)
	}
	for _, id := range []string{queued, running} {
		c.cancel(id)
		c.awaitStatus(id, "cancelled")
		if events := c.follow(id, nil); events[len(events)-1].Report.Status != "cancelled" {
			t.Errorf("the events are %v", events)
		}
	}
	if a := c.cancel(c.expect("ok", "launches", fill(module, 7)).ID); !filled(a, 7) {
		t.Errorf("cancelling a finished job gave %v", a)
	}
}

func TestClientThatLeavesCancelsItsJob(t *testing.T) {
	c := serve(t)
	module := c.upload()
	c.awaitMetric("simtbox_jobs_waiting 0")
	leave := c.launchAside(spin(module, 0))
	c.awaitMetric("simtbox_jobs_waiting 1")
	leave()
	c.awaitMetric(`simtbox_jobs_total{kind="launch",status="cancelled"} 1`)
}

func (c client) awaitMetric(line string) {
	c.t.Helper()
	eventually(c.t, line, func() bool { return strings.Contains(string(c.get("/metrics").body), "\n"+line+"\n") })
}

func TestFullQueueRefusesAndRecovers(t *testing.T) {
	c := serve(t, "--jobs", "1", "--max-waiting", "3")
	module := c.upload()
	c.awaitMetric("simtbox_jobs_waiting 0")
	blocker := c.start("launches", spin(module, 0))
	waiting := []string{c.start("launches", fill(module, 0)), c.start("launches", fill(module, 1))}
	a := c.post("launches", fill(module, 0))
	if a.code != http.StatusTooManyRequests || a.header.Get("Retry-After") == "" || a.Limit != "--max-waiting" {
		t.Errorf("a full queue gave %v", a)
	}
	c.cancel(blocker)
	for i, id := range waiting {
		if a := c.awaitStatus(id, "ok"); !filled(a, i) {
			t.Errorf("job %d gave %v", i, a)
		}
	}
}

func TestConcurrentJobsGetTheirOwnAnswers(t *testing.T) {
	c := serve(t)
	module := c.upload()
	var clients sync.WaitGroup
	for i := range 40 {
		clients.Go(func() {
			if a, err := c.try(http.MethodPost, "launches", fill(module, i)); err != nil || !filled(a, i) {
				t.Errorf("job %d gave %v, %v", i, a, err)
			}
		})
	}
	clients.Wait()
}

func TestAsynchronousMistakeEndsTheEvents(t *testing.T) {
	c := serve(t)
	id := c.start("launches", changed(fill(c.upload(), 0), "kernel", "absent"))
	if events := c.follow(id, nil); events[len(events)-1].Problem.Field != "kernel" {
		t.Errorf("the events are %v", events)
	}
	if a := c.get("runs/" + id); a.code != http.StatusBadRequest {
		t.Errorf("the job's answer is %v", a)
	}
}

func TestWebsocketIsClosedOnce(t *testing.T) {
	c := serve(t)
	request, _ := http.NewRequest(http.MethodGet, c.URL+"/api/v1/runs/"+c.start("launches", fill(c.upload(), 0))+"/events", nil)
	request.Header = http.Header{
		"Connection": {"Upgrade"}, "Upgrade": {"websocket"}, "Sec-Websocket-Version": {"13"}, "Sec-Websocket-Key": {"AAAAAAAAAAAAAAAAAAAAAA=="},
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	frames := bufio.NewReader(response.Body)
	for seen := ""; !strings.HasSuffix(seen, "\x88\x02\x03\xe8"); {
		more, err := frames.ReadString(0xe8)
		if seen += more; err != nil {
			t.Fatalf("no close frame in %q", seen)
		}
	}
	_, _ = io.WriteString(response.Body.(io.Writer), "\x88\x82\x00\x00\x00\x00\x03\xe8")
	if rest, _ := io.ReadAll(frames); len(rest) > 0 {
		t.Errorf("%q follows the close frame", rest)
	}
}

func TestShutdownLetsJobsFinish(t *testing.T) {
	c := serve(t, "--drain-time", "50s")
	module, answers := c.upload(), make(chan answer)
	c.awaitMetric("simtbox_jobs_waiting 0")
	go func() {
		a, _ := c.try(http.MethodPost, "launches", spin(module, 2*time.Second))
		answers <- a
	}()
	c.awaitMetric("simtbox_jobs_waiting 1")
	if status, a := c.Stop(), <-answers; status != 0 || a.Status != "limit" {
		t.Errorf("the server exited with %d, and answered %v", status, a)
	}
}

func TestAcceptedJobsOutliveTheServer(t *testing.T) {
	for name, end := range map[string]func(*servertest.Process){"stopped": func(p *servertest.Process) { p.Stop() }, "killed": (*servertest.Process).Kill} {
		t.Run(name, func(t *testing.T) {
			flags := []string{"--data", t.TempDir(), "--jobs", "1"}
			c := serve(t, flags...)
			module := c.upload()
			running, queued := c.start("launches", spin(module, 3*time.Second)), c.start("launches", fill(module, 5))
			c.follow(running, ofType("launch"))
			children := childrenOf(t, c.PID)
			end(c.Process)
			awaitEnd(t, children)

			c = serve(t, flags...)
			c.awaitStatus(running, "limit")
			if a := c.awaitStatus(queued, "ok"); !filled(a, 5) {
				t.Errorf("the queued job gave %v", a)
			}
		})
	}
}

// childrenOf lists a process's children and theirs. Only Linux tells.
func childrenOf(t *testing.T, pid int) (children []int) {
	t.Helper()
	parents := map[int][]int{}
	entries, _ := filepath.Glob("/proc/[0-9]*")
	for _, entry := range entries {
		var child int
		_, _ = fmt.Sscan(filepath.Base(entry), &child)
		if parent, alive := parentOf(child); alive {
			parents[parent] = append(parents[parent], child)
		}
	}
	children = parents[pid]
	for i := 0; i < len(children); i++ {
		children = append(children, parents[children[i]]...)
	}
	if len(children) == 0 && runtime.GOOS == "linux" {
		t.Fatalf("process %d has no children", pid)
	}
	return children
}

func parentOf(pid int) (parent int, alive bool) {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	var state string
	_, err := fmt.Sscan(string(text[strings.LastIndex(string(text), ")")+1:]), &state, &parent)
	return parent, err == nil && state != "Z"
}

func awaitEnd(t *testing.T, pids []int) {
	t.Helper()
	for _, pid := range pids {
		eventually(t, fmt.Sprint("the end of process ", pid), func() bool { _, alive := parentOf(pid); return !alive })
	}
}
