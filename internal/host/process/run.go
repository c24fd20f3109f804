package process

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/simtbox/simtbox/internal/confine"
	"github.com/simtbox/simtbox/internal/host/acl"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// patience is how long a program gets to say where it is, and its children to close its output.
const patience = time.Second

// Run runs the program until it exits, faults or ctx ends, and then drains the
// device. An error is a failure of simtbox itself. Runs must not overlap.
func (p *Program) Run(ctx context.Context, config Config) (Outcome, error) {
	if size := p.staticSize(); p.MemoryLimit > 0 && size > p.MemoryLimit {
		config.Device.Report(acl.Finding(report.Limit, p.shortage(say.F("the %d bytes of the program's code and static data", size)), nil))
		return Outcome{}, nil
	}
	control, theirs, err := confine.SocketPair()
	if err != nil {
		return Outcome{}, err
	}
	defer control.Close()
	defer theirs.Close()
	streams, err := openStreams(config)
	if err != nil {
		return Outcome{}, err
	}
	defer streams.close()
	defer p.arena.reset()
	s := newServer(ctx, &p.Setup, config, p.arena)
	process, err := p.launcher.Start([4]*os.File{streams.theirs[0], streams.theirs[1], streams.theirs[2], theirs})
	if err != nil {
		return s.conclude(ending{failure: fmt.Errorf("starting the program: %w", err)})
	}
	streams.handedOver()
	_ = theirs.Close()
	s.threadsRefused = process.ThreadsRefused
	s.start(control)
	end := s.supervise(process)
	// All that the program has printed comes before what its kernels still print, and may pass the limit on output.
	streams.close()
	if failure := streams.failure.Load(); failure != nil {
		end = ending{failure: *failure}
	}
	return s.conclude(end)
}

// supervise gives the program's end, after which it is gone.
func (s *server) supervise(process *confine.Process) (end ending) {
	exited := make(chan struct{})
	var status syscall.WaitStatus
	var failure error
	go func() {
		defer close(exited)
		status, failure = process.Wait()
	}()
	end = s.awaitEnd(process.Signal, exited)
	select {
	case <-exited:
	default:
		process.Signal(syscall.SIGKILL)
		<-exited
		if end == (ending{}) {
			return end
		}
	}
	switch {
	case failure != nil:
		return ending{failure: failure}
	case end != (ending{}):
	case status.Signaled():
		end.signal = &signal{number: status.Signal()}
	case status.ExitStatus() == exitNoLibrary && !s.connected.Load() && s.setup.Image == nil && s.setup.Confined:
		end.failure = errors.New("the program could not load a library; the sandbox shows only those of C and C++ and those under --dir, and --host native any")
	default:
		end.exitCode = new(status.ExitStatus())
	}
	if end.signal != nil && end.signal.number == syscall.SIGINT {
		// A terminal interrupts simtbox too.
		select {
		case <-s.ctx.Done():
		case <-time.After(patience):
		}
	}
	return end
}

// exitNoLibrary is the status with which the system's loader gives up.
const exitNoLibrary = 127

// awaitEnd gives the end that the program announces, if it does before it is
// gone. At the end of the run it asks the program where it is.
func (s *server) awaitEnd(signal func(syscall.Signal), gone <-chan struct{}) ending {
	var tooLate <-chan time.Time
	for stop := s.ctx.Done(); ; {
		select {
		case <-stop:
			signal(syscall.SIGXCPU)
			stop, tooLate = nil, time.After(patience)
		case <-tooLate:
			return ending{}
		case <-gone:
			return ending{}
		case end := <-s.endings:
			return end
		}
	}
}
