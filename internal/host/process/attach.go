package process

import (
	"context"
	"fmt"
	"net"
	"os"
	"syscall"
	"time"

	"github.com/simtbox/simtbox/internal/confine"
	"github.com/simtbox/simtbox/wasmrt"
)

// Parent is a program that has started this process to be its device.
type Parent struct {
	control *net.UnixConn
	process *os.Process
}

// FindParent takes over the socket that the program has passed.
func FindParent() (*Parent, error) {
	control, err := confine.SocketOf(os.NewFile(controlDescriptor, "the program's socket"))
	if err != nil {
		return nil, fmt.Errorf("only a program built by simtbox cc can start this command: %w", err)
	}
	process, err := os.FindProcess(os.Getppid())
	return &Parent{control, process}, err
}

// Serve serves the program until it or ctx ends, with the results of Run. The
// program keeps its own streams. If it goes away without a word, as when it is
// killed, Serve cancels the run.
func (p *Parent) Serve(ctx context.Context, cancel func(), config Config) (Outcome, error) {
	shared, err := newArena(wasmrt.MemoryLimit(0) + ownMemory)
	if err != nil {
		return Outcome{}, err
	}
	defer shared.close()
	s := newServer(ctx, &Setup{}, config, shared)
	s.start(p.control)
	end := s.awaitEnd(func(signal syscall.Signal) { _ = p.process.Signal(signal) }, s.hungUp)
	if end == (ending{}) {
		cancel()
	}
	return s.conclude(end)
}

// Release lets the program exit, with this status.
func (p *Parent) Release(status int) {
	_ = p.control.SetDeadline(time.Time{})
	_, _ = p.control.Write([]byte{byte(status)}) // it may be gone
	_ = p.control.Close()
}
