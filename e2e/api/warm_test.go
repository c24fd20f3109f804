package api_test

import (
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/simtbox/simtbox/internal/report"
)

const warmLaunches = "simtbox_warm_launches_total"

var behindProxy = []string{"--trusted-proxy", "127.0.0.1", "--max-client-rate", "1000"}

func (c client) metric(name string) (value int) {
	c.t.Helper()
	_, rest, _ := strings.Cut(string(c.get("/metrics").body), "\n"+name+" ")
	var exact float64
	if _, err := fmt.Sscan(rest, &exact); err != nil {
		c.t.Fatalf("there is no metric %s", name)
	}
	return int(exact)
}

// launchIn wants a launch to get a child that is warm, or one that is not.
func (c client) launchIn(warm bool, request any) answer {
	c.t.Helper()
	before := c.metric(warmLaunches)
	a := c.post("launches", request)
	if got := c.metric(warmLaunches) > before; got != warm {
		c.t.Errorf("the child was warm: %v, want %v, for %v", got, warm, a)
	}
	return a
}

// awaitIdle gives the idle children, which are frozen, once there are so many.
func (c client) awaitIdle(count int) (idle []int) {
	c.t.Helper()
	eventually(c.t, fmt.Sprint(count, " frozen children"), func() bool {
		idle = slices.DeleteFunc(childrenOf(c.t, c.PID), func(pid int) bool {
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
			return !strings.Contains(string(status), ") T ")
		})
		return len(idle) == count && c.metric("simtbox_warm_children") == count
	})
	return idle
}

// leftovers looks at each kind of memory, and then fills it with mark.
const leftovers = `
__gm__ int counted = 5, table[64];
__aicore__ int exchange(volatile int* p, int count, int mark) {
    int seen = 0;
    for (int i = 0; i < count; i++) seen |= p[i], p[i] = mark;
    return seen;
}
__global__ void k(int* seen, int* spare, int count, int mark) {
    __ubuf__ int tile[64];
    extern __ubuf__ int dynamic[];
    int local[64];
    seen[0] = exchange(spare, count, mark);
    seen[1] = exchange(tile, count, mark);
    seen[2] = exchange(dynamic, count, mark);
    seen[3] = exchange(local, count, mark);
    seen[4] = exchange(table, count, mark);
    seen[5] = counted;
    counted = mark;
    printf("mark %d", mark);
}`

func TestLaunchSeesNothingOfAnEarlierOne(t *testing.T) {
	c := serve(t, behindProxy...)
	look := func(settings object, mark, spare int) object {
		request := object{
			"files": source(leftovers), "kernel": "k", "grid": 1, "block": 1, "dyn_ubuf_size": 256,
			"args": []any{object{"length": 6}, object{"length": spare}, 64, mark},
		}
		maps.Copy(request, settings)
		return request
	}
	for i, settings := range []object{{}, {"seed": 3}, {"mode": "profile"}} {
		// A seeded run may fill what is not set, so a fresh child says what is right.
		c := c.from(i)
		want := c.launchIn(false, look(settings, 1, 64))
		c.launchIn(true, look(settings, 0x7654, 64))
		got := c.launchIn(true, look(settings, 1, 64))
		if got.Status != "ok" || got.Stdout != "mark 1" || len(got.Launches) != 1 || !reflect.DeepEqual(got.Buffers, want.Buffers) || !reflect.DeepEqual(got.Findings, want.Findings) {
			t.Errorf("with %v, a warm child gave\n%v\nand a fresh one\n%v", settings, got, want)
		}
	}
	// A plain run can read past the end of a buffer, where the last launch's was longer.
	if a := c.from(0).launchIn(true, look(nil, 1, 1)); !strings.Contains(string(a.body), "[0,0,0,0,0,5]") {
		t.Errorf("the launch saw %v", a)
	}
}

func TestChildServesOneModuleOfOneClient(t *testing.T) {
	c := serve(t, behindProxy...)
	module, other := c.upload(), c.upload()
	for i, step := range []struct {
		client int
		module string
		warm   bool
	}{{1, module, false}, {1, module, true}, {2, module, false}, {1, other, false}, {2, module, true}, {1, module, true}} {
		if a := c.from(step.client).launchIn(step.warm, fill(step.module, i)); !filled(a, i) {
			t.Errorf("step %d gave %v", i, a)
		}
	}
	c.awaitIdle(3)
	before := c.metric(warmLaunches)
	if a := c.awaitStatus(c.from(2).start("launches", fill(module, 9)), "ok"); !filled(a, 9) || c.metric(warmLaunches) != before+1 {
		t.Errorf("a launch in the background had no warm child, or gave %v", a)
	}
}

func TestChildIsNotUsedAgainAfterAMishap(t *testing.T) {
	c := serve(t)
	module := c.upload()
	for name, mishap := range map[string]func(child int) bool{
		"a fault": func(int) bool {
			return c.launchIn(true, changed(fill(module, 0), "args", []any{-8, 0})).Status == "fault"
		},
		"a limit": func(int) bool { return c.launchIn(true, spin(module, time.Millisecond)).Status == "limit" },
		"a mistake": func(int) bool {
			return c.launchIn(true, changed(fill(module, 0), "kernel", "absent")).Field == "kernel"
		},
		"a cancellation": func(int) bool {
			id := c.start("launches", spin(module, 0))
			c.follow(id, ofType("launch"))
			return c.cancel(id).ID == id
		},
		"its death": func(child int) bool { return syscall.Kill(child, syscall.SIGKILL) == nil },
	} {
		if a := c.launchIn(false, fill(module, 1)); !filled(a, 1) {
			t.Fatalf("before %s, a launch gave %v", name, a)
		}
		child := c.awaitIdle(1)
		if !mishap(child[0]) {
			t.Fatalf("%s did not come about", name)
		}
		awaitEnd(t, child)
	}
	c.launchIn(false, fill(module, 1))
}

func TestChildOutlastsAWrongAnswerButNoTrap(t *testing.T) {
	c := serve(t)
	const racy = `__global__ void k(int* x, int by) { x[0] = threadIdx.x; x[1 + threadIdx.x] = 6 / by; }`
	launch := func(mode string, threads, by, want int) object {
		return object{
			"files": source(racy), "kernel": "k", "grid": 1, "block": threads, "mode": mode,
			"args": []any{object{"values": []int{0, 0, 3}}, by}, "expect": object{"x": object{"values": []int{0, want, 3}}},
		}
	}
	c.launchIn(false, launch("run", 1, 2, 4)).finding(t, report.Mismatch)
	c.launchIn(true, launch("check", 2, 2, 3)).finding(t, report.Race)
	if a := c.launchIn(true, launch("check", 1, 2, 3)); a.Status != "ok" || len(a.Findings) > 0 || len(a.Launches) != 1 {
		t.Errorf("a right launch after wrong ones gave %v", a)
	}
	trapped := c.launchIn(true, launch("check", 2, 0, 3))
	trapped.finding(t, report.Race)
	trapped.finding(t, report.Trap)
	c.launchIn(false, launch("run", 1, 2, 3))

	// A comment can hide a trap, but the launch has still been cut short.
	hidden := changed(launch("run", 1, 0, 3), "files", source(racy+" // simtbox:ignore trap"))
	for _, request := range []object{hidden, changed(hidden, "expect", object{}), hidden} {
		if a := c.launchIn(false, request); a.Status != "fault" || a.Suppressed != 1 {
			t.Errorf("a silenced trap gave %v", a)
		}
	}
}

func TestIdleChildrenAreBounded(t *testing.T) {
	t.Run("in number", func(t *testing.T) {
		c := serve(t, "--max-warm", "2")
		modules := []string{c.upload(), c.upload(), c.upload()}
		c.launchIn(false, fill(modules[0], 0))
		oldest := c.awaitIdle(1)
		c.launchIn(false, fill(modules[1], 0))
		c.launchIn(false, fill(modules[2], 0))
		awaitEnd(t, oldest)
		idle := c.awaitIdle(2)
		c.Kill()
		awaitEnd(t, idle)
	})
	t.Run("in time", func(t *testing.T) {
		c := serve(t, "--keep-warm", "200ms")
		module := c.upload()
		c.launchIn(false, fill(module, 0))
		c.awaitIdle(0)
		c.launchIn(false, fill(module, 0))
	})
	t.Run("in memory", func(t *testing.T) {
		const limit = 64 << 20
		c := serve(t, "--max-warm-memory", fmt.Sprint(limit))
		var module string
		for range 8 {
			module = c.upload()
			c.launchIn(false, fill(module, 0))
		}
		if count, size := c.metric("simtbox_warm_children"), c.metric("simtbox_warm_bytes"); count == 0 || count == 8 || size > limit {
			t.Errorf("%d children keep %d bytes", count, size)
		}
		// This launch ends well, and leaves its child too large by itself.
		large := changed(fill(module, 0), "args", []any{object{"dtype": "int32", "length": 8 << 20}, 0})
		if a := c.launchIn(true, withBytes{large, make([]byte, 60<<20)}); a.Status != "ok" {
			t.Errorf("the large launch gave %v", a)
		}
		c.launchIn(false, fill(module, 0))
	})
	t.Run("to none", func(t *testing.T) {
		c := serve(t, "--max-warm", "0")
		module := c.upload()
		c.launchIn(false, fill(module, 0))
		c.launchIn(false, fill(module, 0))
	})
}

func TestHostileLaunchesInWarmChildren(t *testing.T) {
	c := serve(t, "--public", "--max-client-rate", "1000")
	for _, job := range slices.Concat(runaways(), bombs(), canaryReads("/canary")) {
		request, _ := job.request.(object)
		// What the compiler refuses never comes to a child that could be warm.
		if job.path != "launches" || strings.Contains(job.statuses, "compile-error") || slices.Contains(job.mentions, "--max-compile-") {
			continue
		}
		t.Run(job.name, func(t *testing.T) {
			c, text := c.in(t), request["files"].(object)["main.asc"].(string)
			files := source(text + "\n__global__ void calm(int* p) { p[threadIdx.x] = 4 + threadIdx.x; } // " + job.name)
			calm := object{"files": files, "kernel": "calm", "grid": 1, "block": 3, "args": []any{object{"length": 3}}}
			if slices.Contains(job.mentions, `"timeout"`) {
				request = changed(request, "timeout_ms", 200)
			}
			c.launchIn(false, calm)
			job.check(t, c.launchIn(true, changed(request, "files", files)))
			if a := c.launchIn(false, calm); !filled(a, 4) {
				t.Errorf("the next launch gave %v", a)
			}
		})
	}
}
