package acl

import (
	"cmp"
	"math"
	"time"

	"github.com/simtbox/simtbox/internal/host/tape"
	"github.com/simtbox/simtbox/wasmrt"
)

const maxEvents = 65536

// The flags of an event.
const (
	eventSync     = 1
	eventProgress = 2
	eventTimeLine = 8
)

type event struct {
	flags      uint32
	resettable bool
	// mark is nil until the event is recorded, and it then counts as complete.
	mark *wasmrt.Mark
}

func (t *Thread) createEvent(a arguments) *failure {
	return t.addEvent(a[0], &event{flags: eventSync | eventTimeLine})
}

func (t *Thread) createEventWithFlag(a arguments) *failure {
	return t.addEvent(a[0], &event{flags: uint32(a[1]), resettable: a[1]&eventSync != 0})
}

func (t *Thread) createEventEx(a arguments) *failure {
	return t.addEvent(a[0], &event{flags: uint32(a[1])})
}

func (t *Thread) addEvent(result uint64, e *event) *failure {
	switch failed := t.result(result); {
	case failed != nil:
		return failed
	case e.flags&^(eventSync|eventProgress|eventTimeLine) != 0:
		return misuse(invalidParam, "is given the flags %#x, which are not all ACL_EVENT_ flags", e.flags)
	case len(t.events.live) >= maxEvents:
		return misuse(noEventResource, "finds all %d events in use", maxEvents)
	}
	return t.putPointer(result, t.events.add(e))
}

func (t *Thread) destroyEvent(a arguments) *failure {
	_, failed := t.events.find(a[0])
	if failed == nil {
		t.events.remove(a[0], t.where())
	}
	return failed
}

func (t *Thread) eventAndStream(eventHandle, streamHandle uint64) (*event, *stream, *failure) {
	e, noEvent := t.events.find(eventHandle)
	s, noStream := t.openStream(streamHandle)
	return e, s, cmp.Or(noEvent, noStream)
}

func (t *Thread) recordEvent(a arguments) *failure {
	e, s, failed := t.eventAndStream(a[0], a[1])
	if failed != nil {
		return failed
	}
	var mark *wasmrt.Mark
	t.unlocked(func() { mark = s.Record(t.call()) })
	e.mark = mark
	return nil
}

func (t *Thread) resetEvent(a arguments) *failure {
	e, _, failed := t.eventAndStream(a[0], a[1])
	if failed != nil {
		return failed
	}
	if !e.resettable {
		return misuse(notSupported, "needs an event from aclrtCreateEventWithFlag with ACL_EVENT_SYNC")
	}
	e.mark = nil
	return nil
}

func (t *Thread) streamWaitEvent(a arguments) *failure {
	e, s, failed := t.eventAndStream(a[1], a[0])
	if failed != nil {
		return failed
	}
	if e.flags&eventSync == 0 {
		return misuse(runtimeParamInvalid, "is given an event that was made without ACL_EVENT_SYNC")
	}
	if mark := e.mark; mark != nil {
		t.unlocked(func() { s.After(mark, t.call()) })
	}
	return nil
}

func (t *Thread) synchronizeEvent(a arguments) *failure {
	e, failed := t.events.find(a[0])
	if failed != nil || e.mark == nil {
		return failed
	}
	mark := e.mark
	if failed := t.wait(mark.Wait, int32(a[1]), eventSyncTimeout); failed != nil {
		return failed
	}
	return t.takeFault(mark.Stream())
}

// The two queries give opposite numbers for a complete event.
func (t *Thread) queryEventStatus(a arguments) *failure { return t.putCompletion(a, true) }
func (t *Thread) queryEvent(a arguments) *failure       { return t.putCompletion(a, false) }

func (t *Thread) putCompletion(a arguments, completeIsOne bool) *failure {
	e, failed := t.events.find(a[0])
	if failed != nil {
		return failed
	}
	complete := e.mark == nil || t.passed(e.mark)
	return t.putFlag(a[1], complete == completeIsOne)
}

func (t *Thread) elapsedTime(a arguments) *failure {
	start, noStart := t.timedMark(a[1], "start")
	end, noEnd := t.timedMark(a[2], "end")
	if failed := cmp.Or(t.result(a[0]), noStart, noEnd); failed != nil {
		return failed
	}
	switch {
	case end.Precedes(start) && !start.Precedes(end):
		return misuse(timestampReversal, "is given an end event that was recorded before its start event")
	case start.Stream() != end.Stream():
		t.warn("is given events of two streams; record both in one")
	case !end.Awaited():
		t.warn("comes before the host has waited for the end event, so it can fail; synchronise first")
	}
	elapsed := t.config.Tape.Pass(tape.ElapsedTime, int64(max(end.Since(start), 0)))
	return t.put(a[0], 4, uint64(math.Float32bits(float32(float64(elapsed)/float64(time.Millisecond)))))
}

func (t *Thread) timedMark(handle uint64, which string) (*wasmrt.Mark, *failure) {
	switch e, failed := t.events.find(handle); {
	case failed != nil:
		return nil, failed
	case e.flags&eventTimeLine == 0:
		return nil, misuse(timestampInvalid, "finds that the %s event was made without ACL_EVENT_TIME_LINE", which)
	case e.mark == nil:
		return nil, misuse(timestampInvalid, "finds that the %s event has not been recorded", which)
	case !e.mark.Reached():
		return nil, misuse(timestampInvalid, "finds that the stream has not reached the %s event; synchronise first", which)
	default:
		return e.mark, nil
	}
}
