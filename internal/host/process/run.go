package process

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/simtbox/simtbox/internal/host/acl"
)

// patience is how long a program gets to say where it is, and its children to close its output.
const patience = time.Second

// Run runs a program as a child process.
func Run(ctx context.Context, config Config) (exitCode *int, err error) {
	folder, err := os.MkdirTemp("", "simtbox-host-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	cmd, control, err := start(filepath.Join(folder, "program"), config)
	if err != nil {
		return nil, fmt.Errorf("starting the program: %w", err)
	}
	defer control.Close()
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		_ = cmd.Wait() // its state tells all
	}()
	s := serve(ctx, control, config)
	end := s.supervise(cmd, exited)
	_ = cmd.Process.Kill() // it may be gone
	<-exited
	if end.signal != nil && end.signal.number == unix.SIGINT {
		// A terminal interrupts simtbox too.
		select {
		case <-ctx.Done():
		case <-time.After(patience):
		}
	}
	stopped := ctx.Err() != nil
	s.close(end.exitCode != nil)
	switch {
	case end.signal == nil:
	case !stopped:
		s.device.Report(end.signal.finding(s.runtime))
	case !s.device.Interrupted():
		s.device.Report(acl.StillRunning(end.signal.stack))
	}
	return end.exitCode, end.failure
}

func start(path string, config Config) (*exec.Cmd, *net.UnixConn, error) {
	// A fork elsewhere in this process would inherit the file while it is open
	// for writing, and the sockets before they are marked.
	syscall.ForkLock.RLock()
	written := os.WriteFile(path, config.Program, 0o700)
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err == nil {
		unix.CloseOnExec(ends[0])
		unix.CloseOnExec(ends[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, err
	}
	theirs := os.NewFile(uintptr(ends[1]), "the program's socket")
	defer theirs.Close()
	control, err := socketOf(os.NewFile(uintptr(ends[0]), "the device's socket"))
	if err != nil {
		return nil, nil, err
	}
	cmd := &exec.Cmd{
		Path: path, Args: append([]string{config.Name}, config.Args...), Dir: config.Dir,
		Stdin: config.Stdin, Stdout: config.Stdout, Stderr: config.Stderr,
		ExtraFiles: []*os.File{theirs}, WaitDelay: patience,
	}
	cmd.Env = append(cmd.Environ(), fmt.Sprint("SIMTBOX_SOCKET=", controlDescriptor))
	if err = written; err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, nil, errors.Join(err, control.Close())
	}
	return cmd, control, nil
}

// supervise waits for the program's end, or for the run's.
func (s *server) supervise(cmd *exec.Cmd, exited <-chan struct{}) ending {
	var tooLate <-chan time.Time
	for stop := s.ctx.Done(); ; {
		select {
		case <-stop:
			_ = cmd.Process.Signal(unix.SIGXCPU) // it may be gone
			stop, tooLate = nil, time.After(patience)
		case <-tooLate:
			return ending{}
		case end := <-s.endings:
			if end != (ending{}) {
				return end
			}
		case <-exited:
			if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
				return ending{signal: &signal{number: status.Signal()}}
			}
			return ending{exitCode: new(cmd.ProcessState.ExitCode())}
		}
	}
}
