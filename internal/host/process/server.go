package process

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/simtbox/simtbox/internal/host/acl"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/wasmrt"
)

// server is the device's side of one program.
type server struct {
	ctx       context.Context
	device    *wasmrt.Device
	runtime   *acl.Runtime
	control   *net.UnixConn
	symbols   symbols
	callbacks callbacks
	// pinned has the shared mappings, by their address in the program.
	pinned sync.Map

	threads  atomic.Int32
	lastCall atomic.Int64
	// endings gets the first news of the program's end.
	endings chan ending
	// serving ends when the server is closed.
	serving context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup
}

// ending is an exit, a fatal signal or a failure. With none, the program just went away.
type ending struct {
	exitCode *int
	signal   *signal
	failure  error
}

func serve(ctx context.Context, control *net.UnixConn, config Config) *server {
	s := &server{
		ctx: ctx, device: config.Device, control: control, endings: make(chan ending, 1),
		runtime:   acl.New(acl.Config{Device: config.Device, Kernels: config.Kernels, PointerSize: 8, Check: config.Check}),
		callbacks: callbacks{next: make(chan *callback), first: make(chan struct{})},
	}
	s.serving, s.stop = context.WithCancel(context.Background())
	s.workers.Go(func() { s.end(ending{failure: s.accept()}) })
	s.workers.Go(s.poll)
	return s
}

func (s *server) end(e ending) {
	select {
	case s.endings <- e:
	default:
	}
}

// accept gives nil when the program has closed the control socket.
func (s *server) accept() error {
	for {
		version, files, err := receive(s.control)
		switch {
		case err != nil:
			return nil
		case version != protocolVersion:
			return fmt.Errorf("the program was built by another release of simtbox (protocol %d, not %d); build it again", version, protocolVersion)
		case len(files) != 2:
			return errors.New("the program has more threads than simtbox may open files")
		}
		window, noWindow := mapShared(files[1], windowSize)
		socket, noSocket := socketOf(files[0])
		if err := errors.Join(noWindow, noSocket); err != nil {
			return err
		}
		s.workers.Go(func() {
			defer context.AfterFunc(s.serving, func() { _ = socket.Close() })()
			s.serveChannel(&channel{server: s, socket: socket, window: window})
			_, _ = socket.Close(), unix.Munmap(window)
		})
	}
}

func (s *server) serveChannel(c *channel) {
	var thread *acl.Thread
	for c.request.read(c.socket) == nil {
		switch c.request.name {
		case "nextCallback":
			s.callbacks.serve(c, s.serving.Done())
			return
		case "exit":
			c.reply(0)
			s.end(ending{exitCode: new(int(c.request.frame.Values[0]))})
		case "signal":
			signal := readSignal(c)
			c.reply(0)
			s.end(ending{signal: signal})
		default:
			if thread == nil {
				thread = s.newThread(c)
			}
			code := thread.Call(c.request.name, c.request.frame)
			s.lastCall.Store(machine.Now())
			// Once the run has ended, the program must not go on as if the call had failed.
			if s.ctx.Err() == nil {
				c.reply(uint64(code))
			}
		}
	}
}

func (s *server) newThread(c *channel) *acl.Thread {
	if s.threads.Add(1) > 1 {
		s.device.ExpectHostThreads()
	}
	return s.runtime.NewThread(c)
}

// poll does the work that waits for the host while the program makes no call.
// In a seeded run that would make the schedule depend on real time, so there
// it is a last resort for a program that seems to be waiting.
func (s *server) poll() {
	_, seeded := s.device.Seed()
	interval, first := time.Second, s.callbacks.first
	for {
		select {
		case <-s.serving.Done():
			return
		case <-first:
			interval, first = time.Millisecond, nil
		case <-time.After(interval):
		}
		idle := func() bool { return machine.Now()-s.lastCall.Load() > int64(max(interval, 5*callbackTurn)) }
		for s.serving.Err() == nil && (!seeded || idle()) && s.device.Poll() {
		}
	}
}

// close drains the device, and lets go of the program's memory.
func (s *server) close(completed bool) {
	s.stop()
	_ = s.control.CloseRead() // this ends accept
	s.device.Drain(completed)
	s.workers.Wait()
	// A call that was under way may have queued more.
	if s.device.Drain(completed) {
		s.runtime.Finish()
	}
	for _, memory := range s.pinned.Range {
		_ = unix.Munmap(memory.([]byte))
	}
}
