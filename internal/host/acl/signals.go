package acl

import (
	"cmp"
	"slices"

	"github.com/simtbox/simtbox/wasmrt"
)

// maxRecords bounds the records that a signal keeps for later waits.
const maxRecords = 4096

// signal is a flag in the device, which a record sets and a reset clears, and which a stream can wait for before the
// record is queued. The order of the host's calls decides which record a wait is for.
type signal struct {
	// records are those that no reset has used up. All but the first were behind a gate when they were queued.
	records []*wasmrt.Mark
	// rounds has the waits for each record to come.
	rounds []round
}

type round struct {
	gates []*wasmrt.Gate
	// reset is set if a reset follows the waits, and so uses their record up.
	reset bool
}

// dropOverwritten forgets the records that a later one may follow at any time.
func (s *signal) dropOverwritten() {
	for len(s.records) > 1 && !s.records[1].Held() || len(s.records) > maxRecords {
		s.records = s.records[1:]
	}
}

// dropAbandoned forgets the waits that have ended without a record.
func (s *signal) dropAbandoned() {
	for len(s.rounds) > 0 {
		first := &s.rounds[0]
		for len(first.gates) > 0 && !first.gates[0].Closed() {
			first.gates = first.gates[1:]
		}
		if len(first.gates) > 0 {
			return
		}
		s.rounds = s.rounds[1:]
	}
}

func (t *Thread) recordSignal(s *signal, mark *wasmrt.Mark) {
	s.dropAbandoned()
	var first round
	if len(s.rounds) > 0 {
		first, s.rounds = s.rounds[0], s.rounds[1:]
	}
	t.unlocked(func() {
		first.gates = slices.DeleteFunc(first.gates, func(g *wasmrt.Gate) bool { return g.Open(mark) })
	})
	if len(first.gates) > 0 {
		s.rounds = slices.Insert(s.rounds, 0, first)
	}
	if !first.reset || len(first.gates) > 0 {
		s.records = append(s.records, mark)
		s.dropOverwritten()
	}
}

// awaitSignal makes a stream wait. A timeout counts only if the record never comes, since the device's time is not the chip's.
func (t *Thread) awaitSignal(s *signal, waiting *stream, seconds uint32) {
	if s.dropOverwritten(); len(s.records) > 0 {
		t.awaitMark(waiting, s.records[0])
		return
	}
	var gate *wasmrt.Gate
	t.unlocked(func() { gate = waiting.Gate(seconds > 0, t.call()) })
	// Another thread may have queued the record meanwhile.
	if len(s.records) > 0 {
		mark := s.records[0]
		t.unlocked(func() { gate.Open(mark) })
		return
	}
	if s.dropAbandoned(); len(s.rounds) == 0 || s.rounds[len(s.rounds)-1].reset {
		s.rounds = append(s.rounds, round{})
	}
	last := &s.rounds[len(s.rounds)-1]
	last.gates = append(last.gates, gate)
}

func (t *Thread) awaitMark(waiting *stream, mark *wasmrt.Mark) {
	t.unlocked(func() { waiting.After(mark, t.call()) })
}

func (s *signal) reset() {
	if len(s.records) > 0 {
		s.records = s.records[1:]
	} else if len(s.rounds) > 0 {
		s.rounds[len(s.rounds)-1].reset = true
	}
}

func (t *Thread) queueRecord(s *stream) (mark *wasmrt.Mark) {
	t.unlocked(func() { mark = s.Record(t.call()) })
	return mark
}

// A notify is a signal that each wait resets.

func (t *Thread) createNotify(a arguments) *failure {
	const deviceUseOnly, maxNotifies = 1, 65535
	switch failed := t.result(a[0]); {
	case failed != nil:
		return failed
	case a[1] == deviceUseOnly:
		return unsupported("asks for a notify of the AI CPU")
	case a[1] != 0:
		return misuse(runtimeParamInvalid, "is given %#x, which is no ACL_NOTIFY_ flag", a[1])
	case len(t.notifies.live) >= maxNotifies:
		return misuse(noNotifyResource, "finds all %d notifies in use", maxNotifies)
	}
	return t.putPointer(a[0], t.notifies.add(&signal{}))
}

func (t *Thread) destroyNotify(a arguments) *failure { return t.notifies.destroy(a[0], t.where) }
func (t *Thread) getNotifyID(a arguments) *failure   { return putID(t, &t.notifies, a) }

func (t *Thread) recordNotify(a arguments) *failure {
	notify, noNotify := t.notifies.find(a[0])
	s, noStream := t.openStream(a[1])
	failed := cmp.Or(noNotify, noStream)
	if failed == nil {
		t.recordSignal(notify, t.queueRecord(s))
	}
	return failed
}

func (t *Thread) awaitNotify(a arguments) *failure {
	notify, noNotify := t.notifies.find(a[0])
	s, noStream := t.openStream(a[1])
	failed := cmp.Or(noNotify, noStream)
	if failed == nil {
		t.awaitSignal(notify, s, uint32(a[2]))
		notify.reset()
	}
	return failed
}
