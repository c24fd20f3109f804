package acl

import (
	"cmp"
	"maps"
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/simtbox/simtbox/internal/host/tape"
	"github.com/simtbox/simtbox/internal/say"
	"github.com/simtbox/simtbox/wasmrt"
)

const maxEvents = 65536

// The flags of an event. The vendor's headers have no name for the one that aclrtCreateEvent gives.
const (
	eventSync = 1 << iota
	eventProgress
	eventSyncAfterRecord
	eventTimeLine
	eventDeviceOnly
	eventExternal
	eventIPC
)

type event struct {
	flags uint32
	// ex is set for an event of aclrtCreateEventExWithFlag.
	ex bool
	// mark is the latest record, if there is one.
	mark *wasmrt.Mark
	// signal is set for an event of aclrtCreateEventWithFlag with ACL_EVENT_SYNC.
	signal *signal
	// waits has the end of each stream's latest wait.
	waits map[*stream]*wasmrt.Mark
}

func (t *Thread) createEvent(a arguments) *failure {
	return t.addEvent(a[0], &event{flags: eventSyncAfterRecord | eventTimeLine | eventProgress}, 0)
}

func (t *Thread) createEventWithFlag(a arguments) *failure {
	e := &event{flags: uint32(a[1])}
	if e.flags&eventSync != 0 {
		e.signal = &signal{}
	}
	return t.addEvent(a[0], e, eventDeviceOnly|eventExternal)
}

func (t *Thread) createEventEx(a arguments) *failure {
	return t.addEvent(a[0], &event{flags: uint32(a[1]), ex: true}, eventIPC)
}

// addEvent takes the flags for other uses that the call knows, each of which must stand alone.
func (t *Thread) addEvent(result uint64, e *event, special uint32) *failure {
	switch failed := t.result(result); {
	case failed != nil:
		return failed
	case bits.OnesCount32(e.flags) == 1 && e.flags&special != 0:
		return unsupported("asks for an event of a graph, of the AI CPU or of several processes")
	case e.flags == 0 || e.flags >= eventDeviceOnly:
		return misuse(runtimeParamInvalid, "is given the flags %#x; use ACL_EVENT_SYNC, ACL_EVENT_TIME_LINE or ACL_EVENT_CAPTURE_STREAM_PROGRESS", e.flags)
	case len(t.events.live) >= maxEvents:
		return misuse(noEventResource, "finds all %d events in use", maxEvents)
	}
	e.waits = map[*stream]*wasmrt.Mark{}
	return t.putPointer(result, t.events.add(e))
}

func (t *Thread) destroyEvent(a arguments) *failure { return t.events.destroy(a[0], t.where) }
func (t *Thread) getEventID(a arguments) *failure   { return putID(t, &t.events, a) }

func (t *Thread) countFreeEvents(a arguments) *failure {
	return t.put(a[0], 4, uint64(maxEvents-len(t.events.live)))
}

func (t *Thread) eventAndStream(eventHandle, streamHandle uint64) (*event, *stream, *failure) {
	e, noEvent := t.events.find(eventHandle)
	s, noStream := t.openStream(streamHandle)
	return e, s, cmp.Or(noEvent, noStream)
}

// checkUse takes the flag of a record or a wait, which is 1 within a graph.
func checkUse(flag uint64) *failure {
	switch flag {
	case 0:
		return nil
	case 1:
		return misuse(streamNotCaptured, "is given the flag for a stream that a graph is captured from")
	}
	return misuse(invalidParam, "is given the flag %#x; use 0", flag)
}

// recordEvent takes (event, stream, flag).
func (t *Thread) recordEvent(a arguments) *failure {
	e, s, failed := t.eventAndStream(a[0], a[1])
	if failed = cmp.Or(failed, checkUse(a[2])); failed != nil {
		return failed
	}
	if e.mark = t.queueRecord(s); e.signal != nil {
		t.recordSignal(e.signal, e.mark)
	}
	return nil
}

func (t *Thread) resetEvent(a arguments) *failure {
	const needed say.Phrase = "needs an event from aclrtCreateEventWithFlag with ACL_EVENT_SYNC"
	switch e, _, failed := t.eventAndStream(a[0], a[1]); {
	case failed != nil:
		return failed
	case e.signal != nil:
		e.mark = nil
		e.signal.reset()
	case e.ex || e.flags&eventSyncAfterRecord == 0:
		return misuse(notSupported, needed)
	default:
		t.warn("%s, and does nothing", needed)
	}
	return nil
}

func (t *Thread) streamWaitEvent(a arguments) *failure {
	a[2] = uint64(t.settings.waitSeconds)
	return t.streamWaitEventWithFlag(a)
}

func (t *Thread) streamWaitEventWithTimeout(a arguments) *failure {
	if seconds := int32(a[2]); seconds < 0 {
		return misuse(runtimeParamInvalid, "is given a timeout of %d s; 0 means none", seconds)
	}
	return t.streamWaitEventWithFlag(a)
}

// streamWaitEventWithFlag takes (stream, event, seconds, flag).
func (t *Thread) streamWaitEventWithFlag(a arguments) *failure {
	e, s, failed := t.eventAndStream(a[1], a[0])
	switch failed = cmp.Or(failed, checkUse(a[3])); {
	case failed != nil:
		return failed
	case e.flags&(eventSync|eventSyncAfterRecord) == 0:
		return misuse(notSupported, "is given an event that was made without ACL_EVENT_SYNC")
	case e.signal != nil:
		t.awaitSignal(e.signal, s, uint32(a[2]))
	case e.mark != nil:
		t.awaitMark(s, e.mark)
	case !e.ex:
		return misuse(runtimeParamInvalid, "is given an event of aclrtCreateEvent that has not been recorded")
	}
	e.waits[s] = s.Mark()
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

func (t *Thread) queryEventStatus(a arguments) *failure {
	e, failed := t.events.find(a[0])
	if failed != nil {
		return failed
	}
	if e.mark == nil {
		return t.putFlag(a[1], e.ex)
	}
	return t.putFlag(a[1], t.passed(e.mark))
}

// olderEvent finds an event for the two older queries, which give 0 for complete.
func (t *Thread) olderEvent(handle uint64) (*event, *failure) {
	e, failed := t.events.find(handle)
	if failed == nil && e.ex {
		return nil, misuse(notSupported, "is given an event of aclrtCreateEventExWithFlag; use aclrtQueryEventStatus")
	}
	return e, failed
}

func (t *Thread) queryEvent(a arguments) *failure {
	e, failed := t.olderEvent(a[0])
	if failed != nil {
		return failed
	}
	return t.putFlag(a[1], e.mark != nil && !t.passed(e.mark))
}

func (t *Thread) queryEventWaits(a arguments) *failure {
	e, failed := t.olderEvent(a[0])
	if failed != nil {
		return failed
	}
	// A seeded run must ask in the same order each time.
	streams := slices.SortedFunc(maps.Keys(e.waits), func(a, b *stream) int { return cmp.Compare(a.handle, b.handle) })
	return t.putFlag(a[1], slices.ContainsFunc(streams, func(s *stream) bool { return !t.passed(e.waits[s]) }))
}

func (t *Thread) getTimestamp(a arguments) *failure {
	mark, failed := t.timedMark(a[0], "the given event")
	if failed != nil {
		return failed
	}
	return t.put(a[1], 8, uint64(time.Duration(t.config.Tape.Pass(tape.ElapsedTime, mark.Time())).Microseconds()))
}

func (t *Thread) elapsedTime(a arguments) *failure {
	start, noStart := t.timedMark(a[1], "the start event")
	end, noEnd := t.timedMark(a[2], "the end event")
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

func (t *Thread) timedMark(handle uint64, which say.Phrase) (*wasmrt.Mark, *failure) {
	switch e, failed := t.events.find(handle); {
	case failed != nil:
		return nil, failed
	case e.flags&eventTimeLine == 0:
		return nil, misuse(timestampInvalid, "finds that %s was made without ACL_EVENT_TIME_LINE", which)
	case e.mark == nil:
		return nil, misuse(runtimeInternalError, "finds that %s has not been recorded", which)
	case !e.mark.Reached():
		return nil, misuse(timestampInvalid, "finds that the stream has not reached %s; synchronise first", which)
	default:
		return e.mark, nil
	}
}
