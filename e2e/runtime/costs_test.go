package runtime_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
	"github.com/simtbox/simtbox/internal/session"
)

// BenchmarkHost gives the times that the program measures itself.
func BenchmarkHost(b *testing.B) {
	for _, name := range []string{
		"launch", "launch_and_wait", "largest_empty_grid", "kernel_over_24_mib", "kernel_over_240_mib",
		"copy_256_mib_up", "copy_256_mib_down", "host_code",
	} {
		b.Run(name, func(b *testing.B) {
			program := compile(b, "costs.asc")
			b.ResetTimer()
			result := run(b, program, session.Options{}, name, strconv.Itoa(b.N))
			nanoseconds, err := strconv.ParseFloat(strings.TrimSuffix(result.Stdout, " done\n"), 64)
			if err != nil || len(result.Findings) > 0 {
				b.Fatal(err, result.Findings)
			}
			b.ReportMetric(nanoseconds, "ns/op")
		})
	}
}

// BenchmarkRerun times the whole command on a small program that uses iostream.
func BenchmarkRerun(b *testing.B) {
	for _, c := range []struct{ name, file string }{
		{"unchanged", "ok/vec_add.asc"}, {"edited", "ok/vec_add.asc"},
		{"edited-hybrid-threads", "hybrid-ok/plain_vf_call.asc"},
		{"edited-hybrid-queues", "hybrid-ok/double_buffered_queue.asc"},
		{"edited-hybrid-registers", "hybrid-ok/gather_then_registers.asc"},
	} {
		b.Run(c.name, func(b *testing.B) {
			dir, source := b.TempDir(), e2etest.Read(b, e2etest.Root(), "e2e", "cases", c.file)
			rerun := func(edit int) {
				// The edit changes the code of the host and of a kernel, and is new to the cache.
				text := fmt.Sprintf("#include <iostream>\n%s\n__global__ void edited(int* p) { *p = %d; }\n"+
					"static auto& edit = std::cerr << %[2]d;\n", source, os.Getpid()*1000+edit)
				if err := os.WriteFile(filepath.Join(dir, "main.asc"), []byte(text), 0o600); err != nil {
					b.Fatal(err)
				}
				if result := e2etest.Run(b, dir, "run", "main.asc"); result.Status != 0 {
					b.Fatal(result)
				}
			}
			rerun(0)
			for edit := 0; b.Loop(); rerun(edit) {
				if c.name != "unchanged" {
					edit++
				}
			}
		})
	}
}

func TestResidentMemoryFollowsTheBuffers(t *testing.T) {
	const buffers, allowed = 256, 150
	arguments := []string{"run", "testdata/costs.asc", "--", "churn"}
	// The figure covers child processes too, so the compiler has its turn first.
	e2etest.Run(t, ".", "run", "testdata/costs.asc", "--", "none")
	command := e2etest.Command(t, ".", e2etest.Binary(t), arguments...)
	if result := e2etest.Finish(t, command); result.Stdout != "done\n" {
		t.Fatal(result)
	}
	peak := command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10
	if runtime.GOOS == "darwin" {
		peak >>= 10
	}
	if t.Logf("peak resident memory: %d MiB", peak); peak < buffers || peak > buffers+allowed {
		t.Errorf("%d MiB are resident with %d MiB of buffers", peak, buffers)
	}
}
