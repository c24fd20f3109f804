package pipes

import (
	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/machine"
)

// Clock has for each pipe the Order of the latest call up to which its work is known to be done.
// An access of scalar code counts as work with the Order of the next call.
type Clock [machine.Pipes]uint64

// Join adds what another clock knows.
func (c *Clock) Join(other *Clock) {
	for pipe, order := range other {
		c[pipe] = max(c[pipe], order)
	}
}

// Ordering follows the stages of a block's calls, and tells what the program orders before each piece of work.
// That does not depend on how the work was run. The zero value is ready.
type Ordering struct {
	// known is what each pipe's next piece of work follows, beside what scalar code knew when it issued that.
	known  [machine.Pipes]Clock
	issued [machine.Pipes]queue[Clock]
	// flags has the settings that no wait has taken.
	flags   map[Flag][]Clock
	mutexes [hostabi.Mutexes]section
	calls   uint64
}

// section is the latest of a mutex that has ended.
type section struct {
	ended Clock
	pipe  machine.Pipe
}

// Calls counts those that have been issued.
func (o *Ordering) Calls() uint64 { return o.calls }

// Known is what precedes the work that a pipe is doing, or else what scalar code does next.
func (o *Ordering) Known(pipe machine.Pipe) *Clock { return &o.known[pipe] }

// Follow takes the next event of Core.Watch.
func (o *Ordering) Follow(stage Stage, call *Call) {
	known := &o.known[call.Pipe]
	switch {
	case stage == Issued:
		o.calls, o.known[machine.Scalar][machine.Scalar] = call.Order, call.Order
		*o.issued[call.Pipe].push() = o.known[machine.Scalar]
		return
	case stage == Started || !call.Occupies():
		known.Join(o.issued[call.Pipe].at(0))
		o.issued[call.Pipe].pop()
	}
	if stage == Ended {
		o.end(call, known)
	}
}

func (o *Ordering) end(call *Call, known *Clock) {
	// The copies of a pipe start in order, but only a barrier, or word from another pipe, tells it that they have ended.
	finished := *known
	finished[call.Pipe] = call.Order
	switch mutex := &o.mutexes[call.Mutex]; call.Import {
	case hostabi.SetFlag:
		if o.flags == nil {
			o.flags = map[Flag][]Clock{}
		}
		o.flags[call.Flag] = append(o.flags[call.Flag], finished)
	case hostabi.WaitFlag:
		settings := o.flags[call.Flag]
		known.Join(&settings[0])
		o.flags[call.Flag] = settings[:copy(settings, settings[1:])]
	case hostabi.Lock:
		if mutex.pipe != call.Pipe {
			known.Join(&mutex.ended)
		}
	case hostabi.Unlock:
		mutex.ended.Join(&finished)
		mutex.pipe = call.Pipe
	case hostabi.PipeBarrier:
		if *known = finished; call.Pipe == machine.Scalar {
			*known = Clock{call.Order, call.Order, call.Order, call.Order}
		}
	}
	if call.Pipe == machine.Vector {
		known[machine.Vector] = call.Order
	}
}
