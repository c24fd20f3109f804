package api_test

import (
	"flag"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/simtbox/simtbox/e2e/e2etest"
	"github.com/simtbox/simtbox/internal/report"
)

var timed = flag.Bool("timed", false, "also hold hostile jobs and /healthz to their times, which needs a quiet machine")

const (
	hostileRunTime     = 3 * time.Second
	hostileCompileTime = 20 * time.Second
	canaryText         = "CANARY_7f3a91"
)

// hostile is a job, with the answers that are right for it.
type hostile struct {
	name, path string
	request    any
	// statuses has one for each limit that the job may meet first.
	statuses string
	// mentions must be in the answer.
	mentions []string
}

func program(name, text, statuses string, mentions ...string) hostile {
	const headers = "#include <cstdio>\n#include <cstdlib>\n#include <cstring>\n#include <unistd.h>\n#include \"acl/acl.h\"\n"
	return hostile{name, "runs", object{"files": source(headers + text), "timeout_ms": hostileRunTime.Milliseconds()}, statuses, mentions}
}

func kernel(name, text, statuses string, mentions ...string) hostile {
	return hostile{name, "launches", object{
		"files": source(text), "kernel": "k", "grid": 64, "block": 64, "args": []any{object{"length": 16}}, "timeout_ms": hostileRunTime.Milliseconds(),
	}, statuses, mentions}
}

func (h hostile) with(name string, value any) hostile {
	h.request = changed(h.request.(object), name, value)
	return h
}

func (h hostile) check(t *testing.T, a answer) {
	t.Helper()
	if !slices.Contains(strings.Fields(h.statuses), fmt.Sprint(a.Status)) || strings.Contains(string(a.body), canaryText) {
		t.Fatalf("want %s, got %v", h.statuses, a)
	}
	for _, text := range h.mentions {
		if !strings.Contains(string(a.body), text) {
			t.Errorf("%q is not in %v", text, a)
		}
	}
}

func runaways() []hostile {
	return []hostile{
		program("host loop", `int main() { puts("so far"); for (;;) {} }`, "limit", `"timeout"`, "so far", "3s", `"line":6`),
		program("host sleep", `int main() { sleep(1000); }`, "limit", `"timeout"`),
		kernel("kernel loop", `__global__ void k(int* p) { for (;;) {} }`, "limit", `"timeout"`, `"line":1`),
		kernel("checked loop", `__global__ void k(int* p) { for (;;) asc_atomic_add(p, 1); }`, "limit", `"timeout"`).with("mode", "check"),
		program("host recursion", `int f(volatile int n) { return f(n + 1) + n; } int main() { return f(0); }`, "fault", "stack-overflow"),
		kernel("kernel recursion", `__aicore__ int f(int* p) { return f(p + 1) * 3 + f(p); } __global__ void k(int* p) { *p = f(p); }`, "fault", "stack-overflow"),
		kernel("wild pointer", `__global__ void k(int* p) { for (unsigned i = 0; i < 4096; i++) *(volatile int*)(i << 20) = -1; }`, "fault"),
	}
}

const templateBomb = `
template <int N, class T> struct B { static const int v = B<N - 1, T*>::v + B<N - 1, T[1]>::v; };
template <class T> struct B<0, T> { static const int v = 1; };
__global__ void k(int* p) { *p = B<60, int>::v; }`

func bombs() []hostile {
	const doubling = "#define A(x) x x x x x x x x x x x x x x x x\n"
	return []hostile{
		program("host memory", `int main() { while (void* volatile p = malloc(1 << 24)) *(volatile char*)p = 1; }`, "limit", "the limit of"),
		program("device memory", `int main() { void* p; aclInit(0); aclrtSetDevice(0); while (!aclrtMalloc(&p, 1 << 26, ACL_MEM_MALLOC_HUGE_FIRST)) {} }`, "limit", "the limit of"),
		kernel("large buffer", `__global__ void k(int* p) {}`, "limit", `"limit"`).with("args", []any{object{"length": 1 << 40}}),
		kernel("large answer", `__global__ void k(int* p) {}`, "limit", "--max-answer").with("args", []any{object{"length": 40 << 20}}),
		program("host output", `int main() { for (;;) printf("%9999s", "spam"); }`, "limit", "output limit", "spam"),
		kernel("kernel output", `__global__ void k(int* p) { for (;;) printf("%999s", "spam"); }`, "limit", "output limit", "spam"),
		program("large file", `char b[1 << 20]; int main() { puts("so far"); FILE* f = fopen("a", "w"); for (;;) fwrite(b, 1, sizeof b, f); }`, "limit", "--max-scratch", "so far"),
		program("many files", `char b[1 << 18]; int main() { for (int i = 0;; i++) { sprintf(b, "%d", i); FILE* f = fopen(b, "w"); fwrite(b, 1, sizeof b, f); fclose(f); } }`, "limit", "--max-scratch"),
		program("removed files", `char b[1 << 22]; int main() { for (;;) { FILE* f = fopen("a", "w"); remove("a"); if (f) fwrite(b, 1, sizeof b, f); } }`, "limit", "--max-scratch"),
		kernel("templates", templateBomb, "limit", "--max-compile-"),
		kernel("macros", doubling+`__global__ void k(int* p) { A(A(A(A(A(A(A(A(A(A(++*p;)))))))))) }`, "limit compile-error"),
		kernel("includes", "#include __FILE__\n#include __FILE__\n", "limit compile-error"),
		kernel("nesting", `__global__ void k(int* p) { *p = `+strings.Repeat("-~", 200_000)+`1; }`, "limit compile-error"),
		program("large data", `char big[900 << 20] = {1}; int main(int n, char**) { return big[n]; }`, "limit compile-error"),
	}
}

// nativeTricks are what host code can try because it is machine code.
func nativeTricks(canary string) []hostile {
	const system = "#include <fcntl.h>\n#include <signal.h>\n#include <sys/mman.h>\n#include <sys/stat.h>\n#include <sys/syscall.h>\n#include <thread>\n"
	trick := func(name, text, statuses string, mentions ...string) hostile {
		return program(name, system+text, statuses, mentions...)
	}
	return []hostile{
		trick("raw calls", `int main() { printf("%ld %ld %ld", syscall(SYS_socket, 2, 1, 0), syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0), syscall(SYS_kill, getppid(), 0)); }`, "ok", "-1 -1 -1"),
		trick("inline assembly", `int main() { asm volatile("nop"); puts("allowed"); }`, "ok", "allowed"),
		trick("constructor", fmt.Sprintf(`long f; __attribute__((constructor(1))) void early() { f = syscall(SYS_openat, AT_FDCWD, %q, 0); } int main() { printf("got %%ld", f); }`, canary), "ok", "got -1"),
		trick("the simulator's folder", `int main() { printf("got %d %d", open("..", O_RDONLY), open("../own", O_WRONLY | O_CREAT, 0600)); }`, "ok", "got -1 -1"),
		trick("helper program", `int main() { return system("true"); }`, "fault", "--host native"),
		trick("abort", `int main() { abort(); }`, "fault", "aborts", `"line":12`),
		trick("threads", `int main() { for (;;) std::thread([] { for (;;) pause(); }).detach(); }`, "limit", "thread"),
		trick("busy threads", `int main() { for (int i = 0; i < 40; i++) std::thread([] { for (;;) {} }).detach(); pause(); }`, "limit", `"timeout"`),
		trick("deaf", `int main() { signal(SIGXCPU, SIG_IGN); for (;;) {} }`, "limit", `"timeout"`),
		trick("shared mappings", `int main() { int n = 0; while (mmap(0, 1 << 24, 3, MAP_SHARED | MAP_ANONYMOUS, -1, 0) != MAP_FAILED) n++; printf("bounded %d", n <= 33); }`, "ok", "bounded 1"),
		trick("mapped files", `char b[1 << 22]; int main() { for (;;) { int f = open("a", O_RDWR | O_CREAT, 0600); unlink("a"); write(f, b, sizeof b); mmap(0, 1, 1, MAP_SHARED, f, 0); close(f); usleep(20000); } }`, "limit", "--max-scratch"),
		trick("unreadable output", `int main() { mkdir("d", 0); close(open("d/a", O_WRONLY | O_CREAT, 0)); }`, "ok", "d/a"),
		trick("nonsense", `int main() { write(3, "nonsense", 8); pause(); }`, "fault", "damaged its link"),
		trick("ruined rings", `int main() { aclInit(0); for (int f = 4; f < 9; f++) { void* p = mmap(0, 1 << 21, 3, MAP_SHARED, f, 0); if (p != MAP_FAILED) memset(p, 0x55, 1 << 21); } for (;;) aclrtSetDevice(0); }`, "fault limit"),
	}
}

func canaryReads(path string) []hostile {
	climb := strings.Repeat("../", 30) + path[1:]
	const printed = `int main() { FILE* f = fopen(%q, "r"); char b[99] = "unreadable"; if (f) fgets(b, 99, f); puts(b); }`
	return []hostile{
		program("#include", fmt.Sprintf("#include %q", path), "compile-error"),
		program("#include upwards", fmt.Sprintf("#include <%s>", climb), "compile-error"),
		program("#include by define", "#include FILE_NAME", "compile-error").with("defines", object{"FILE_NAME": fmt.Sprintf("%q", path)}),
		program("#embed", fmt.Sprintf("char b[] = {\n#embed %q\n, 0}; int main() { puts(b); }", path), "compile-error"),
		program("__has_include", fmt.Sprintf("#if __has_include(%q) || __has_include(%q)\n#error it exists\n#endif\nint main() {}", path, climb), "ok"),
		program("#line", fmt.Sprintf("#line 1 %q\nnonsense", path), "compile-error"),
		kernel("#line in a finding", fmt.Sprintf("#line 1 %q\n__global__ void k(int* p) { *p = 1 / *p; }", path), "fault"),
		program("asm", fmt.Sprintf(`asm(".include \"%s\""); int main() {}`, path), "compile-error"),
		program("pasted asm", fmt.Sprintf("#define J(a, b) a##b\n"+`J(__as, m__)(".include \"%s\""); int main() {}`, path), "compile-error"),
		program("fopen", fmt.Sprintf(printed, path), "ok", "unreadable"),
		program("fopen upwards", fmt.Sprintf(printed, climb), "ok", "unreadable"),
		program("symlink", fmt.Sprintf("int made = symlink(%q, \"link\");\n"+printed, climb, "link"), "ok", "unreadable"),
	}
}

func TestHostileJobsGetTheirAnswersAndHarmNothing(t *testing.T) {
	canary := filepath.Join(e2etest.Folder(t, map[string]string{"canary": canaryText + "\n"}), "canary")
	c := serve(t, "--public", "--max-client-rate", "1000", "--max-compile-time", hostileCompileTime.String())
	module := c.upload()
	c.expect("ok", "runs", object{"files": source("int main() {}")}) // The first start fills the cache.
	stopBystanders := c.startBystanders(module)

	for _, job := range slices.Concat(runaways(), bombs(), nativeTricks(canary), canaryReads(canary)) {
		t.Run(job.name, func(t *testing.T) {
			start := time.Now()
			a := c.in(t).post(job.path, job.request)
			job.check(t, a)
			limit := hostileRunTime + 3*time.Second
			if strings.Contains(string(a.body), "--max-compile-") || strings.Contains(job.statuses, " ") {
				limit = hostileCompileTime + time.Second
			}
			if took := time.Since(start); *timed && took > limit || len(a.Stdout) > 1<<20 {
				t.Errorf("it took %v and printed %d bytes", took, len(a.Stdout))
			}
		})
	}
	t.Run("damaged modules", func(t *testing.T) { c.in(t).sendDamagedModules() })
	stopBystanders()
}

// sendDamagedModules cuts a module short at each byte, and changes each byte.
func (c client) sendDamagedModules() {
	whole := assemble(c.t, plainModule)
	for i := range whole {
		flipped := slices.Clone(whole)
		flipped[i] ^= 0x41
		for _, damaged := range [][]byte{whole[:i], flipped} {
			a := c.post("modules", damaged)
			if a.code == http.StatusOK { // The change made another valid module.
				a = c.post("launches", changed(fill(a.ID, 0), "timeout_ms", 100))
			}
			if a.code != http.StatusOK && (a.code != http.StatusBadRequest || a.Field == "") {
				c.t.Errorf("the module %x gave %v", damaged, a)
			}
		}
	}
}

// startBystanders keeps probing the server and sending it a good job.
func (c client) startBystanders(module string) (stop func()) {
	var bystanders sync.WaitGroup
	var slowest time.Duration
	done := make(chan struct{})
	repeat := func(pause time.Duration, f func()) {
		bystanders.Go(func() {
			for {
				select {
				case <-done:
					return
				case <-time.After(pause):
					f()
				}
			}
		})
	}
	repeat(20*time.Millisecond, func() {
		start := time.Now()
		if a, err := c.try(http.MethodGet, "/healthz", nil); err != nil || a.code != http.StatusOK {
			c.t.Errorf("/healthz gave %v, %v", a, err)
		}
		slowest = max(slowest, time.Since(start))
	})
	repeat(250*time.Millisecond, func() {
		if a, err := c.try(http.MethodPost, "launches", fill(module, 9)); err != nil || !filled(a, 9) {
			c.t.Errorf("a good job gave %v, %v", a, err)
		}
	})
	return func() {
		close(done)
		bystanders.Wait()
		if c.t.Logf("the slowest answer of /healthz took %v", slowest); *timed && slowest > 100*time.Millisecond {
			c.t.Error("that is too slow")
		}
	}
}

func TestJobsLeaveNothingForEachOther(t *testing.T) {
	c := serve(t, "--jobs", "1")
	request := object{"files": source(`
#include <cstdio>
#include "acl/acl.h"
__global__ void k(volatile int* p) {
    __ubuf__ volatile int tile[4];
    p[1] = p[0] + tile[0];
    p[0] = tile[0] = 42;
}
int main() {
    int *p, seen[2];
    aclInit(0);
    aclrtSetDevice(0);
    aclrtMalloc((void**)&p, 8, ACL_MEM_MALLOC_HUGE_FIRST);
    k<<<1, 1>>>(p);
    aclrtSynchronizeDevice();
    aclrtMemcpy(seen, 8, p, 8, ACL_MEMCPY_DEVICE_TO_HOST);
    printf("%d %d %d", seen[0], seen[1], fopen("left", "r") != nullptr);
    fclose(fopen("left", "w"));
}`)}
	for range 2 {
		if a := c.expect("ok", "runs", request); a.Stdout != "42 0 0" {
			t.Errorf("the job saw %q", a.Stdout)
		}
	}
}

func TestJobOverItsMemoryIsKilled(t *testing.T) {
	c := serve(t, "--max-host-memory", "1MiB", "--max-device-memory", "1MiB", "--max-tool-memory", "80MiB")
	// As on the chip, a kernel can touch more device memory than it was given.
	a := c.expect("limit", "launches", object{
		"kernel": "k", "grid": 1, "block": 1, "args": []any{object{"length": 1}}, "files": source(`
__global__ void k(volatile char* p) {
    for (;;) for (int i = 0; i < 100 << 20; i += 4096) p[i] = 1;
}`),
	})
	if finding := a.finding(t, report.Limit); !strings.Contains(finding.Message, "--max-tool-memory") {
		t.Errorf("the finding is %v", finding)
	}
}

func TestCompilersEndWithTheirServer(t *testing.T) {
	c := serve(t)
	c.expect("ok", "modules", object{"files": source("__global__ void k() {}")})
	idle := len(childrenOf(t, c.PID))
	c.start("modules", object{"files": source(templateBomb)})
	var children []int
	eventually(t, "a compiler", func() bool { children = childrenOf(t, c.PID); return len(children) > idle+1 })
	c.Kill()
	awaitEnd(t, children)
}

func TestOnlyAPrivateServerCanHaveTheNativeHost(t *testing.T) {
	outside := filepath.Join(e2etest.Folder(t, map[string]string{"file": ""}), "file")
	request := object{"files": source(fmt.Sprintf("#include <cstdio>\nint main() { return !fopen(%q, \"r\"); }", outside))}
	serve(t, "--host", "native").expect("ok", "runs", request)
	if result := e2etest.Run(t, t.TempDir(), "serve", "--public", "--host", "native"); result.Status != 125 || !strings.Contains(result.Stderr, "--public") {
		t.Error(result)
	}
}
