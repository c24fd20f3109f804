package trace

import (
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/pipes"
)

// Logical time is in microseconds. Each piece of work takes one step, whatever its size,
// and starts as early as the program allows. The rest only needs room to be seen.
const (
	stepTime  = 1000
	syncTime  = 50
	issueTime = 10
)

// placing is where a call lies in logical time.
type placing struct {
	logged *pipes.Logged
	// ready is when it could have started, had it not had to wait.
	issued, ready, start, end float64
	releaser                  *placed
	// stuck marks a wait that had not ended when the launch did.
	stuck bool
}

type placed = pipes.Work[placing]

// timeline lays out the calls of one block.
type timeline struct {
	serial pipes.Serial[placing]
	rest   []pipes.Logged
	// free is when each pipe has done what has been placed, and work has its copies and functions.
	free   [machine.Pipes]float64
	work   [machine.Pipes][]*placed
	placed []*placed
}

func newTimeline(calls []pipes.Logged, start float64) *timeline {
	t := &timeline{rest: calls, free: [machine.Pipes]float64{start, start, start, start}}
	t.serial.Visit = t.visit
	return t
}

func (t *timeline) end() float64 { return slices.Max(t.free[:]) }

// layOut places blocks that run side by side.
func layOut(blocks []*timeline) {
	for {
		var meeting []*timeline
		var over float64
		for _, t := range blocks {
			if t.runToMeeting() {
				meeting, over = append(meeting, t), max(over, t.end())
			}
		}
		if len(meeting) == 0 {
			return
		}
		for _, t := range meeting {
			arrival := &t.placed[len(t.placed)-1].Origin
			arrival.start, arrival.end, t.free[machine.Scalar] = over-syncTime, over, over
		}
	}
}

// runToMeeting reports whether it has stopped at a call of sync_all.
func (t *timeline) runToMeeting() bool {
	for len(t.rest) > 0 {
		logged := &t.rest[0]
		t.rest = t.rest[1:]
		t.serial.Take(&placed{Call: logged.Call, Origin: placing{logged: logged}})
		if logged.Import == hostabi.SyncAll && t.serial.Waiting(machine.Scalar) == nil {
			return true
		}
	}
	return false
}

// placeStuck adds the waits that have not ended.
func (t *timeline) placeStuck() {
	for pipe := range machine.Pipes {
		if call := t.serial.Waiting(pipe); call != nil {
			at := &call.Origin
			at.ready = max(at.ready, t.free[pipe])
			at.start, at.end, at.stuck = at.ready, at.ready+stepTime, true
			t.free[pipe], t.placed = at.end, append(t.placed, call)
		}
	}
}

func (t *timeline) visit(stage pipes.Stage, call, releaser *placed) {
	at := &call.Origin
	if stage == pipes.Issued {
		t.free[machine.Scalar] += issueTime
		at.issued, at.ready = t.free[machine.Scalar], t.free[machine.Scalar]
	}
	if stage != pipes.Ended {
		return
	}
	at.ready = max(at.ready, t.free[call.Pipe])
	at.start, at.releaser = at.ready, releaser
	length := float64(syncTime)
	switch {
	case call.Occupies():
		length, t.work[call.Pipe] = stepTime, append(t.work[call.Pipe], call)
	case releaser != nil:
		at.start = max(at.start, releaser.Origin.end)
	case call.Import == hostabi.AwaitMemory:
		if at.start = t.conflictsEnd(call); at.start == at.ready {
			return
		}
	case call.Pipe == machine.Scalar && (call.Import == hostabi.PipeBarrier || call.Import == hostabi.SyncAll):
		at.start = t.end()
	}
	at.end = at.start + length
	t.free[call.Pipe], t.placed = at.end, append(t.placed, call)
}

// conflictsEnd is when a tensor's accessor may go on. What a vector function touches is not known.
func (t *timeline) conflictsEnd(await *placed) float64 {
	end := await.Origin.ready
	for _, all := range t.work {
		for i := len(all) - 1; i >= 0 && all[i].Origin.end > end; i-- {
			if all[i].Import == hostabi.VFCall || all[i].ConflictsWith(&await.Call) {
				end = all[i].Origin.end
			}
		}
	}
	return end
}
