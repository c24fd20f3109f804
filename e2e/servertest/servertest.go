// Package servertest starts real simtbox servers and workers for end-to-end tests.
package servertest

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/simtbox/simtbox/e2e/e2etest"
)

// Process is a server or a worker. It is stopped when the test ends.
type Process struct {
	// URL is a server's, without a slash at its end.
	URL string
	PID int

	process *os.Process
	exited  chan struct{}
	status  int

	mu  sync.Mutex
	log strings.Builder
}

// Start runs a server on a free loopback port, with an empty data folder.
// Later flags override those two.
func Start(t testing.TB, flags ...string) *Process {
	t.Helper()
	return StartFrom(t, e2etest.Binary(t), flags...)
}

// StartFrom is Start with another executable than the checkout's.
func StartFrom(t testing.TB, binary string, flags ...string) *Process {
	t.Helper()
	return start(t, binary, "serving the playground", append([]string{"serve", "--addr", "127.0.0.1:0", "--data", t.TempDir()}, flags...))
}

// StartWorker runs a worker, and returns when it takes jobs.
func StartWorker(t testing.TB, flags ...string) *Process {
	t.Helper()
	return start(t, e2etest.Binary(t), "taking jobs", append([]string{"worker"}, flags...))
}

func start(t testing.TB, binary, readyMessage string, args []string) *Process {
	t.Helper()
	command := exec.Command(binary, args...)
	// A killed process leaves its folder for jobs behind.
	command.Env = append(os.Environ(), "TMPDIR="+t.TempDir())
	log, err := command.StderrPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	p := &Process{PID: command.Process.Pid, process: command.Process, exited: make(chan struct{})}
	ready := make(chan struct{})
	go func() {
		defer close(p.exited)
		p.readLog(log, readyMessage, ready)
		_ = command.Wait()
		p.status = command.ProcessState.ExitCode()
	}()
	t.Cleanup(func() {
		if p.Stop(); t.Failed() {
			log := p.Log()
			t.Logf("the log of simtbox %s ends:\n%s", args[0], log[max(0, len(log)-1500):])
		}
	})
	select {
	case <-ready:
	case <-p.exited:
		t.Fatalf("simtbox %v did not start", args)
	case <-time.After(e2etest.Patience):
		t.Fatalf("simtbox %v is not ready", args)
	}
	return p
}

func (p *Process) readLog(log io.Reader, readyMessage string, ready chan<- struct{}) {
	lines := bufio.NewScanner(log)
	lines.Buffer(nil, 1<<20)
	for lines.Scan() {
		p.mu.Lock()
		p.log.WriteString(lines.Text() + "\n")
		p.mu.Unlock()
		var entry struct{ Msg, URL string }
		if json.Unmarshal(lines.Bytes(), &entry) != nil {
			continue
		} else if entry.URL != "" {
			p.URL = entry.URL
		}
		if entry.Msg == readyMessage {
			close(ready)
		}
	}
}

// Log is what the process has written to standard error.
func (p *Process) Log() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.String()
}

// Stop asks for a graceful shutdown, and gives the exit status.
func (p *Process) Stop() int {
	_ = p.process.Signal(syscall.SIGTERM)
	select {
	case <-p.exited:
	case <-time.After(time.Minute):
		p.Kill()
	}
	return p.status
}

// Kill is kill -9.
func (p *Process) Kill() {
	_ = p.process.Kill()
	<-p.exited
}
