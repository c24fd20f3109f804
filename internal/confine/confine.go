// Package confine starts processes that can reach nothing but what they are given.
//
// A Child is a copy of simtbox. It is under Landlock from its first
// instruction, and puts itself under a seccomp filter with Restrict before it
// touches untrusted data. Outside Linux only its empty environment and its
// resource limits remain.
//
// A Launcher starts the user's host code, which is under both from its first
// instruction, or does not start.
package confine

import (
	"fmt"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

// Access lists the files and folders that a process may use. Paths that do not
// exist are left out.
type Access struct {
	// Read may be read and executed, and Write read and changed.
	Read, Write []string
}

// start forks the command from a thread of its own. Landlock binds a thread and
// its descendants, so this confines the child and leaves our process free. The
// thread lives until wait returns, because its end signals the child.
func start(cmd *exec.Cmd, access Access) (wait func() error, err error) {
	results, reap := make(chan error), make(chan struct{})
	onDisposableThread(func() {
		err := confineThread(access)
		if err == nil {
			err = cmd.Start()
		}
		results <- err
		if err == nil {
			<-reap
			results <- cmd.Wait()
		}
	})
	return func() error { close(reap); return <-results }, <-results
}

// onDisposableThread starts f on a thread that ends with it.
func onDisposableThread(f func()) {
	locked := make(chan struct{})
	go func() {
		runtime.LockOSThread()
		if !isMainThread() {
			close(locked)
			f()
			return
		}
		// The main thread never ends. Holding it makes the next try land elsewhere.
		onDisposableThread(f)
		runtime.UnlockOSThread()
		close(locked)
	}()
	<-locked
}

// openFiles is the most files that a child may have open.
const openFiles = 1024

// Restrictions are what a child gives up for good. Zero is no limit.
type Restrictions struct {
	// Subprocesses keeps the right to start programs, which inherit the rest.
	Subprocesses bool
	// Launcher keeps what it takes to use a Launcher that was made before.
	Launcher bool
	// DataSize bounds each process's writable memory, and FileSize each file.
	DataSize, FileSize uint64
	CPUTime            time.Duration
}

// Restrict applies the restrictions to the calling process, and takes away
// every system call that a job does not need.
func Restrict(r Restrictions) error {
	limits := map[int]uint64{syscall.RLIMIT_CORE: 0, syscall.RLIMIT_NOFILE: openFiles}
	for resource, limit := range map[int]uint64{
		syscall.RLIMIT_DATA:  r.DataSize,
		syscall.RLIMIT_FSIZE: r.FileSize,
		syscall.RLIMIT_CPU:   uint64((r.CPUTime + time.Second - 1) / time.Second),
	} {
		if limit > 0 {
			limits[resource] = limit
		}
	}
	for resource, limit := range limits {
		if err := lowerLimit(resource, limit); err != nil {
			return fmt.Errorf("lowering resource limit %d: %w", resource, err)
		}
	}
	return filterSystemCalls(r)
}

func lowerLimit(resource int, limit uint64) error {
	if resource == syscall.RLIMIT_DATA && runtime.GOOS != "linux" {
		return nil // macOS refuses a limit below the address space in use.
	}
	var current syscall.Rlimit
	if err := syscall.Getrlimit(resource, &current); err != nil {
		return err
	}
	limit = min(limit, current.Max)
	return syscall.Setrlimit(resource, &syscall.Rlimit{Cur: limit, Max: limit})
}
