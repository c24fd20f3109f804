package process

import (
	"math/rand/v2"
	"sync"
	"sync/atomic"

	"github.com/simtbox/simtbox/internal/confine"
	"github.com/simtbox/simtbox/internal/host/acl"
	"github.com/simtbox/simtbox/internal/host/tape"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// randomSalt sets the program's random numbers apart from others of the seed.
const randomSalt = 0x484f5354

// world is what the program has done beside its ACL calls, as the replacements
// of runtime/program tell. A program can lie here, and spoils only its own report.
type world struct {
	hasReplacements, hasThreads, polled atomic.Bool
	// starved is set once the limit on memory or threads has a finding.
	starved atomic.Bool

	mu sync.Mutex
	// random is nil unless the run is seeded.
	random *rand.Rand
}

// asides are the requests that are no ACL calls. Each gives its result.
var asides = map[string]func(*server, *channel) uint64{
	"connect":         tell(func(*server, *channel) {}),
	"hasReplacements": tell(func(s *server, _ *channel) { s.hasReplacements.Store(true) }),
	"thread":          tell(func(s *server, _ *channel) { s.hasThreads.Store(true) }),
	"testCase":        tell(func(s *server, c *channel) { s.device.SetTest(string(c.request.data)) }),
	"reading":         (*server).reading,
	"access":          tell((*server).access),
	"wrote":           tell((*server).wrote),
	"refusedPath":     tell((*server).refusedPath),
	"noMemory":        tell(func(s *server, c *channel) { s.starve(s.shortage(c.request.frame.Values[0]), c.Stack()) }),
	"noThread":        tell(func(s *server, c *channel) { s.starve(s.threadShortage(), c.Stack()) }),
}

func tell(f func(*server, *channel)) func(*server, *channel) uint64 {
	return func(s *server, c *channel) uint64 {
		f(s, c)
		return 0
	}
}

// reading takes (fresh, source), and gives what the program is to see.
func (s *server) reading(c *channel) uint64 {
	fresh := c.request.frame.Values[0]
	switch source := tape.Source(c.request.frame.Values[1]); source {
	case tape.Random:
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.random != nil {
			fresh = s.random.Uint64()
		}
		return uint64(s.config.Tape.Pass(source, int64(fresh)))
	case tape.WallClock, tape.MonotonicClock, tape.ProcessorClock:
		// Threads give the system deadlines, which the clock of another run would put in the past.
		if !s.hasThreads.Load() {
			return uint64(s.config.Tape.Pass(source, int64(fresh)))
		}
	}
	return fresh
}

// access takes (address, size, writes).
func (s *server) access(c *channel) {
	values := c.request.frame.Values
	s.runtime.Access(values[0], values[1], values[2] != 0, c.Stack)
	s.runtime.Watched(s.board.showCopies)
}

func (s *server) wrote(c *channel) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if path := string(c.request.data); s.config.OnWrite != nil && s.setup.mayRead(path) {
		s.config.OnWrite(path)
	}
}

func (s *server) refusedPath(c *channel) {
	reason := say.Phrase("this run has no folder")
	if s.setup.Dir != "" {
		reason = "the sandbox shows only the files of one folder (--dir)"
	}
	s.device.Report(acl.Finding(report.Portability, say.F("the program is refused %q, since %s", c.request.data, reason), c.Stack()))
}

func refusedCall(c *channel) report.Finding {
	name, what := string(c.request.data), say.Phrase("start programs")
	if name == "socket" {
		what = "open sockets"
	}
	return acl.Finding(report.Trap, say.F("the program calls %.20s(), and the sandbox cannot %s; --host native can", name, what), c.Stack())
}

func (s *server) starve(message say.Text, stack []report.Location) {
	s.starved.Store(true)
	s.device.Report(acl.Finding(report.Limit, message, stack))
}

func (s *server) shortage(size uint64) say.Text {
	return s.setup.shortage(say.F("%d more bytes", size))
}

func (s *server) threadShortage() say.Text {
	if s.threadsRefused() {
		return say.F("the program is refused a thread, since the sandbox has a limit of %d", confine.MaxThreads)
	}
	return s.setup.shortage(say.F("the stack of another thread"))
}

func (s *server) unrepeatable() say.Text {
	switch departure := s.config.Tape.Departure(); {
	case s.hasThreads.Load() || s.callingThreads.Load() > 1:
		return say.F("the program has several host threads, whose order and clocks are not replayed")
	case !departure.IsZero():
		return departure
	case s.polled.Load():
		return say.F("the program waited for a stream without an ACL call, so real time decided when the stream went on")
	case s.callbacks.overran.Load():
		return say.F("a function of aclrtLaunchHostFunc took long, so real time decided what the other streams did meanwhile")
	case s.config.Tape != nil && s.callingThreads.Load() > 0 && !s.hasReplacements.Load():
		return say.F("clocks and random numbers are replayed only in executables that simtbox has linked, on Linux")
	}
	return say.Text{}
}
