package browser

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// sleeper keeps a worker busy until it is stopped, without using a core.
const sleeper = `#include <cstdio>
#include <unistd.h>
int main() {
    puts("started");
    fflush(stdout);
    for (;;) sleep(1);
}`

func TestVecAddPassesWith24IdleThreadsInBlock3(t *testing.T) {
	p := playground(t)
	p.await(".primer", "Grid", "Block", "Warp")
	p.perform("run", "ok")
	p.await(output, "z[999] = 2997", "PASS")

	p.click(`#grid [data-cell="0"]`)
	p.await("#block", "Block 0", "256 finished")
	p.click(`#grid [data-cell="3"]`)
	p.await("#block", "Block 3", "232 finished", "24 idle threads (232–255)", "if (i < n)")
	p.awaitCount(".warps .lane.idle", 24)
	p.await("#editor .idle-line", "if (i < n)")

	p.click(`.warps [data-cell="240"]`)
	p.await("#thread", "Warp 7, lane 16", "blockIdx.x 3 × blockDim.x 256 + threadIdx.x 240 = Global index 1008")
	p.press(kb.ArrowUp)
	p.await("#thread", "Warp 6, lane 16", "finished", "976")
}

func TestTimelineShowsCoresAndZooms(t *testing.T) {
	p := playground(t, "--cores", "1")
	p.perform("run", "ok")
	p.click("#tab-timeline")
	p.await(".timeline", "Host", "Stream", "Core 0 4 blocks")
	whole := p.text("#timeline-length")
	p.click("#zoom-in")
	if zoomed := p.text("#timeline-length"); zoomed == whole {
		t.Errorf("after zooming in, the timeline still spans %s", whole)
	}

	p.click("#trace")
	var trace struct{ TraceEvents []struct{ Name string } }
	content := p.downloaded("trace.json")
	if err := json.Unmarshal(content, &trace); err != nil || len(trace.TraceEvents) == 0 || !strings.Contains(string(content), "vec_add") {
		t.Errorf("the trace is %.200s: %v", content, err)
	}
}

func TestStopEndsAnEndlessLoopWhoseProgressCameLive(t *testing.T) {
	p := playground(t, "--cores", "2")
	source := program("    for (volatile bool spin = blockIdx.x == 3; spin;) {}", "4, 32")
	p.fill(editor, strings.Replace(source, "aclInit", `puts("started"); fflush(stdout); aclInit`, 1))
	p.click("#tab-timeline")
	p.press(kb.Enter, chromedp.ModifierCtrl)
	p.await(output, "started")
	p.await(".timeline .core", "block")
	p.await(`#status[data-state="running"]`, "/ 4 blocks")

	p.click("#do-stop")
	p.awaitReport("cancelled")
	p.openExample("01_vec_add.asc")
	p.perform("run", "ok")
}

func TestStopEndsTheCompilingOfAKernel(t *testing.T) {
	p := playground(t)
	var source strings.Builder
	source.WriteString("#define M0 *out += 1;\n")
	for i := range 40 {
		fmt.Fprintf(&source, "#define M%d M%d M%[2]d\n", i+1, i)
	}
	p.fill(editor, source.String()+"__global__ void k(int* out) { M40 }")
	p.click("#do-run")
	p.click("#do-stop")
	p.awaitReport("cancelled")
}

func TestMarkupFromAProgramStaysText(t *testing.T) {
	const markup = "<script>window.injected=1</script><img src=x onerror=window.injected=1>"
	p := playground(t)
	p.fill(editor, program(`    printf("`+markup+`\n");`, "1, 1"))
	p.perform("run", "ok")
	p.await(output, markup)
	p.click("#step-through")
	p.await("#step-line", markup)

	p.fill(editor, "#error "+markup)
	p.perform("run", "compile-error")
	p.await("#findings", markup)
	p.await("#editor .remark", markup)
	if eval[bool](p, `() => "injected" in window`) || p.count(`#app script, #app img[src="x"]`) > 0 {
		t.Error("the program's text became part of the page")
	}
}

func TestRunsSayWhenTheyAreQueuedOrRefused(t *testing.T) {
	server := serve(t, "--jobs", "1", "--max-waiting", "2")
	first, second := open(t, server.URL), open(t, server.URL)
	first.fill(editor, sleeper)
	first.click("#do-run")
	first.await(output, "started")
	second.click("#do-run")
	second.await(`#status[data-state="queued"]`, "Queued")

	third := open(t, server.URL)
	third.tolerated = "429"
	third.perform("run", "refused")
	third.await("#output", "The server refused", "Try again in")

	first.click("#do-stop")
	second.awaitReport("ok")
}

func TestRunSurvivesADroppedConnection(t *testing.T) {
	link := startRelay(t, strings.TrimPrefix(serve(t).URL, "http://"))
	p := open(t, "http://"+link.Addr().String())
	p.tolerated = "/api/v1/runs/"
	p.fill(editor, sleeper)
	p.click("#do-run")
	p.await(output, "started")

	link.setBroken(true)
	p.await("#status", "Reconnecting")
	link.setBroken(false)
	p.await(`#status[data-state="running"]`)
	p.click("#do-stop")
	p.awaitReport("cancelled")
	if got := p.text(output); got != "started" {
		t.Errorf("after reconnecting, the output is %q", got)
	}
}

// relay passes connections on to a server, until it is broken.
type relay struct {
	net.Listener
	mutex  sync.Mutex
	broken bool
	open   []net.Conn
}

func startRelay(t *testing.T, server string) *relay {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	r := &relay{Listener: listener}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go r.pass(client, server)
		}
	}()
	return r
}

func (r *relay) pass(client net.Conn, server string) {
	defer client.Close()
	r.mutex.Lock()
	r.open = append(r.open, client)
	broken := r.broken
	r.mutex.Unlock()
	upstream, err := net.Dial("tcp", server)
	if err != nil {
		return
	}
	go func() {
		defer upstream.Close()
		if !broken {
			_, _ = io.Copy(upstream, client)
		}
	}()
	_, _ = io.Copy(client, upstream)
}

func (r *relay) setBroken(broken bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.broken = broken
	for _, client := range r.open {
		if broken {
			client.Close()
		}
	}
}

func TestOmittedLaunchesAreCounted(t *testing.T) {
	p := playground(t)
	p.fill(editor, `#include "acl/acl.h"
__global__ void nothing() {}
int main() {
    aclInit(nullptr), aclrtSetDevice(0);
    for (int i = 0; i < 100005; ++i) nothing<<<1, 1>>>();
    return aclrtSynchronizeDevice();
}`)
	p.perform("run", "ok")
	p.await("#omitted-launches", "100,000 of the 100,005 launches")
	p.inspectInBothLanguages("omitted-launches")
}

func TestReplayOfHostThreadsIsInDoubt(t *testing.T) {
	p := playground(t)
	p.fill(editor, `#include <thread>
#include "acl/acl.h"
__global__ void one() { int i = threadIdx.x; printf("%d", i); }
int main() {
    std::thread([] {}).join();
    aclInit(nullptr), aclrtSetDevice(0);
    one<<<1, 2>>>();
    return aclrtSynchronizeDevice();
}`)
	p.perform("check", "ok")
	p.await(".console .doubt", "host threads")
	p.await(".pane .doubt", "host threads")
	p.inspectInBothLanguages("doubt-threads")
	p.click("#tab-step")
	p.await("#warp")
	p.await(".pane .doubt", "host threads")
	p.inspectInBothLanguages("doubt-step")
}
