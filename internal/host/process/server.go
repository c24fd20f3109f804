package process

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/simtbox/simtbox/internal/confine"
	"github.com/simtbox/simtbox/internal/host/acl"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
	"github.com/simtbox/simtbox/wasmrt"
)

const (
	// maxChannels is how many threads can have made calls and not ended.
	maxChannels = 4096
	// quarantine is how much freed pinned memory check keeps from being used again.
	quarantine = 64 << 20
)

// server is the device's side of one run of a program.
type server struct {
	ctx     context.Context
	setup   *Setup
	config  Config
	device  *wasmrt.Device
	runtime *acl.Runtime
	arena   *arena
	board   *board
	// pinned is by the address in the program.
	pinned    map[uint64]*block
	symbols   symbols
	callbacks callbacks
	world
	threadsRefused func() bool

	connected                         atomic.Bool
	channels, callingThreads, inCalls atomic.Int32
	lastCall                          atomic.Int64
	// endings gets the first news of the program's end.
	endings chan ending
	// hungUp is closed when the program has closed the control socket.
	hungUp chan struct{}
	// serving ends, and closing is set, when the server is closed.
	serving context.Context
	stop    context.CancelFunc
	closing atomic.Bool
	workers sync.WaitGroup
}

// ending is an exit, a fatal signal, another fault or a failure. With none, the program just went away.
type ending struct {
	exitCode *int
	signal   *signal
	fault    *report.Finding
	failure  error
}

func newServer(ctx context.Context, setup *Setup, config Config, shared *arena) *server {
	calls := acl.Config{Device: config.Device, Kernels: config.Kernels, Check: config.Check, Tape: config.Tape}
	if config.Check {
		calls.Quarantine = min(quarantine, shared.size()/32)
	}
	s := &server{
		ctx: ctx, setup: setup, config: config, device: config.Device, runtime: acl.New(calls),
		arena: shared, board: shared.emptyBoard(), pinned: map[uint64]*block{},
		symbols: newSymbols(setup), callbacks: callbacks{next: make(chan *callback), firstTurn: callbackTurn, first: make(chan struct{})},
		threadsRefused: func() bool { return false }, endings: make(chan ending, 1), hungUp: make(chan struct{}),
	}
	seed, seeded := s.device.Seed()
	if seeded {
		s.random = rand.New(rand.NewPCG(*cmp.Or(config.RandomSeed, &seed), randomSalt))
		s.callbacks.firstTurn = seededTurn
	}
	for flag, holds := range map[uint32]bool{
		boardConfined: setup.Confined, boardLimited: setup.MemoryLimit > 0, boardSeeded: seeded, boardListsWrites: config.OnWrite != nil,
		boardRecords: config.Tape != nil && !config.Tape.Plays(), boardPlays: config.Tape.Plays(), boardChecks: config.Check,
	} {
		if holds {
			s.board.flags |= flag
		}
	}
	s.serving, s.stop = context.WithCancel(context.Background())
	return s
}

// start serves the program until close.
func (s *server) start(control *net.UnixConn) {
	// The socket stays open, for the status of a program that started its device.
	s.workers.Go(func() {
		<-s.serving.Done()
		_ = control.SetDeadline(time.Now())
	})
	s.workers.Go(func() { s.accept(control) })
	s.workers.Go(s.poll)
}

func (s *server) end(e ending) {
	select {
	case s.endings <- e:
	default:
	}
}

func violation() ending {
	const message = "the host code has damaged its link to simtbox, as a write through a wild pointer or to a wrong file descriptor can"
	return ending{fault: new(acl.Finding(report.Trap, say.F(message), nil))}
}

// accept opens channels until the program closes the control socket.
func (s *server) accept(control *net.UnixConn) {
	for {
		var version uint64
		switch err := binary.Read(control, binary.LittleEndian, &version); {
		case err != nil:
			close(s.hungUp)
			return
		case version != protocolVersion && (s.connected.Load() || s.setup.Image != nil):
			s.end(violation())
			return
		case version != protocolVersion:
			s.end(ending{failure: fmt.Errorf("the program was built by another release of simtbox (protocol %d, not %d); build it again", version, protocolVersion)})
			return
		}
		s.connected.Store(true)
		if s.openChannel(control) != nil {
			// An answer without descriptors is a refusal.
			_ = binary.Write(control, binary.LittleEndian, uint64(0))
		}
	}
}

func (s *server) openChannel(control *net.UnixConn) error {
	if s.channels.Load() >= maxChannels {
		return errNoRoom
	}
	memory, err := s.arena.allocate(ringMemory)
	if err != nil {
		return err
	}
	bell, theirs, err := confine.SocketPair()
	if err != nil {
		s.arena.free(memory)
		return err
	}
	defer theirs.Close()
	c := &channel{server: s, stream: newRing(memory.bytes, bell, &s.closing)}
	s.channels.Add(1)
	s.workers.Go(func() {
		defer context.AfterFunc(s.serving, func() { _ = bell.Close() })()
		s.serveChannel(c)
		_ = bell.Close()
		// A program that started its device outlives it, and may not have read the last answer yet.
		if !s.closing.Load() {
			s.arena.free(memory)
		}
		s.channels.Add(-1)
	})
	return confine.Send(control, binary.LittleEndian.AppendUint64(nil, memory.offset), theirs, s.arena.file)
}

func (s *server) serveChannel(c *channel) {
	var thread *acl.Thread
	for c.next() {
		if end, ends := s.endingOf(c); ends {
			s.end(end)
		} else if aside, ok := asides[c.request.name]; ok {
			c.reply(aside(s, c))
		} else if c.request.name == "nextCallback" {
			s.callbacks.serve(c, s.serving.Done())
			break
		} else {
			if thread == nil {
				thread = s.newThread(c)
			}
			s.call(c, thread)
		}
	}
	if errors.Is(c.failure, errViolation) {
		s.end(violation())
		// The program is not to see its channel close, and blame simtbox.
		<-s.serving.Done()
	}
}

// endingOf answers the requests that end the program.
func (s *server) endingOf(c *channel) (end ending, ends bool) {
	switch values := c.request.frame.Values; c.request.name {
	case "refusedCall":
		end.fault = new(refusedCall(c))
	case "handOver":
		end.fault = new(s.runtime.BadAddress(values[0], c.Stack()))
	case "exit":
		end.exitCode = new(int(uint8(values[0])))
	case "signal":
		end.signal = readSignal(c)
	case "noMirror":
		const message = "GmAlloc finds no room for its memory at the device's own addresses, which AddressSanitizer, macOS, or the buffers of a process before its fork can take"
		end.fault = new(acl.Finding(report.Limit, say.F(message), c.Stack()))
	case "noChannel":
		message := s.setup.shortage(say.F("another thread that makes ACL calls"))
		if errno := syscall.Errno(values[0]); errno != syscall.ENOMEM {
			message = say.F("the thread that makes this call cannot reach simtbox: %v", errno)
		}
		end.fault = new(acl.Finding(report.Limit, message, c.Stack()))
	default:
		return end, false
	}
	c.reply(0)
	return end, true
}

func (s *server) newThread(c *channel) *acl.Thread {
	if !c.request.inCallback && s.callingThreads.Add(1) > 1 {
		s.device.ExpectHostThreads()
	}
	return s.runtime.NewThread(c)
}

func (s *server) call(c *channel, thread *acl.Thread) {
	if c.request.name == "GmAlloc" {
		atomic.OrUint32(&s.board.flags, boardMirrors)
	}
	s.inCalls.Add(1)
	s.device.SetHostThreadsRunning(c.request.besideThreads)
	code := thread.Call(c.request.name, c.request.frame)
	s.lastCall.Store(machine.Now())
	s.inCalls.Add(-1)
	if c.request.unanswered {
		s.board.callsMade.Add(1)
		return
	}
	if s.config.Check {
		s.runtime.Watched(s.board.showCopies)
	}
	// Once the run has ended, the program must not go on as if the call had failed.
	if s.ctx.Err() == nil {
		c.reply(uint64(code))
	}
}

// poll does the work that waits for the host while the program makes no call.
// In a seeded run that would make the schedule depend on real time, so there
// it is a last resort for a program that may be waiting for that work.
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
		mayBeWaiting := func() bool {
			idle := s.inCalls.Load() == 0 && machine.Now()-s.lastCall.Load() > int64(max(interval, 5*callbackTurn))
			return idle && (s.callbacks.pending.Load() > 0 || s.runtime.HostMayWait())
		}
		for s.serving.Err() == nil && (!seeded || mayBeWaiting()) && s.device.Poll() {
			s.polled.Store(seeded)
		}
	}
}

// close drains the device, after which nothing uses the program's memory.
func (s *server) close(completed bool) {
	s.closing.Store(true)
	s.stop()
	s.device.Drain(completed)
	s.workers.Wait()
	// A call that was under way, or sent ahead, may have queued more.
	if s.device.Drain(completed) {
		s.runtime.Finish()
	}
}

// conclude closes the server, and reports how the program ended.
func (s *server) conclude(end ending) (Outcome, error) {
	stopped := s.ctx.Err() != nil
	s.close(end.exitCode != nil)
	switch {
	case end.fault != nil:
		s.device.Report(*end.fault)
	case end.signal == nil:
	case !stopped:
		if finding, isNews := s.explain(end.signal); isNews {
			s.device.Report(finding)
		}
	case !s.device.Interrupted():
		s.device.Report(acl.StillRunning(end.signal.stack))
	}
	if s.threadsRefused() && !s.starved.Load() {
		s.starve(s.threadShortage(), nil)
	}
	return Outcome{end.exitCode, s.unrepeatable()}, end.failure
}
