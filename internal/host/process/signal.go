package process

import (
	"fmt"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/simtbox/simtbox/internal/host/acl"
	"github.com/simtbox/simtbox/internal/report"
)

// signal is what ended a program.
type signal struct {
	number   unix.Signal
	address  uint64
	overflow bool
	stack    []report.Location
	// functions are the exported ones on the stack. They are nil if the program did not report the signal itself.
	functions []string
}

func readSignal(c *channel) *signal {
	values := c.request.frame.Values
	s := &signal{number: unix.Signal(values[0]), address: values[1], overflow: values[2] != 0, stack: c.Stack()}
	for _, address := range c.request.stack {
		s.functions = append(s.functions, c.server.symbols.place(address, c.locate).function)
	}
	return s
}

func (s *signal) finding(runtime *acl.Runtime) report.Finding {
	calls := func(names ...string) bool {
		return slices.ContainsFunc(s.functions, func(name string) bool { return slices.Contains(names, name) })
	}
	kind, message := report.Trap, fmt.Sprintf("the host code is ended by %s (%v)", unix.SignalName(s.number), s.number)
	switch {
	case s.overflow:
		return acl.StackOverflow(s.stack)
	case s.functions != nil && (s.number == unix.SIGSEGV || s.number == unix.SIGBUS):
		return runtime.BadAddress(s.address, s.stack)
	case s.number == unix.SIGFPE:
		message = "the host code divides an integer by zero, or the division overflows"
	case s.number != unix.SIGABRT:
	case calls("__assert_fail", "__assert_rtn"):
		kind, message = report.Assert, "an assertion fails in the host code"
	case calls("__cxa_throw", "__cxa_rethrow"):
		message = "the host code throws an exception that nothing catches"
	default:
		message = "the host code aborts"
	}
	return acl.Finding(kind, message, s.stack)
}
