package process

import (
	"math"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/simtbox/simtbox/internal/host/acl"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// The causes of a bad access that its address does not tell.
const (
	causeStackOverflow = 1 + iota
	causeWildCall
)

// noAddress stands for one that the processor does not tell, since no process could have it.
const noAddress = math.MaxUint64

// signal is what ended a program.
type signal struct {
	number         unix.Signal
	address, cause uint64
	stack          []report.Location
	// functions are the exported ones on the stack. They are nil if the program did not report the signal itself.
	functions []string
}

func readSignal(c *channel) *signal {
	values := c.request.frame.Values
	s := &signal{number: unix.Signal(values[0]), address: values[1], cause: values[2], stack: c.Stack()}
	for _, address := range c.request.stack {
		place, _ := c.server.symbols.place(address, c.locate)
		s.functions = append(s.functions, place.function)
	}
	return s
}

func (s *signal) calls(names ...string) bool {
	return slices.ContainsFunc(s.functions, func(name string) bool { return slices.Contains(names, name) })
}

// explain has no news if the program has only given up at a limit that has its finding.
func (s *server) explain(end *signal) (_ report.Finding, isNews bool) {
	kind, message := report.Trap, say.F("the host code is ended by %s (%v)", unix.SignalName(end.number), end.number)
	switch badAccess := end.functions != nil && (end.number == unix.SIGSEGV || end.number == unix.SIGBUS); {
	case end.cause == causeStackOverflow:
		return acl.StackOverflow(end.stack), true
	case end.cause == causeWildCall:
		message = say.F("the host code calls through a null or wild function pointer")
	case badAccess && end.address == noAddress:
		message = say.F("the host code uses a wild or misaligned pointer")
	case badAccess:
		return s.runtime.BadAddress(end.address, end.stack), true
	case end.number == unix.SIGFPE:
		message = say.F("the host code divides an integer by zero, or the division overflows")
	case end.number == unix.SIGILL, end.number == unix.SIGTRAP:
		message = say.F("the host code reaches a point that it never should, such as the end of a function that must return a value")
	case end.number == unix.SIGXFSZ:
		kind, message = report.Limit, say.F("a file that the host code writes passes the limit on its size")
	case end.number != unix.SIGABRT:
	case end.calls("__assert_fail", "__assert_rtn"):
		kind, message = report.Assert, say.F("an assertion fails in the host code")
	case end.calls("__cxa_throw", "__cxa_rethrow", "_ZSt9terminatev"):
		if s.starved.Load() {
			return report.Finding{}, false
		}
		if message = say.F("the host code calls std::terminate, as when a thread is not joined"); end.calls("__cxa_throw", "__cxa_rethrow") {
			message = say.F("the host code throws an exception that nothing catches")
		}
	default:
		message = say.F("the host code aborts")
	}
	return acl.Finding(kind, message, end.stack), true
}
