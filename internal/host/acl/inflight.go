package acl

import (
	"slices"

	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
	"github.com/simtbox/simtbox/wasmrt"
)

// MaxInFlight is how many unsynchronised copies of pinned memory are watched at once.
const MaxInFlight = 256

// hostUse is an access to pinned memory: rows of width bytes, a pitch apart,
// from start to end. A pitch of 0 means one row.
type hostUse struct {
	start, end   uint64
	width, pitch uint64
	writes       bool
	verb         say.Phrase
	buffer       *pinnedBuffer
	call         wasmrt.Call
	// mark follows the work, or is nil if the host does it at once.
	mark *wasmrt.Mark
}

func (u *hostUse) touches(start, end uint64) bool {
	if start = max(start, u.start); start >= min(end, u.end) {
		return false
	}
	if u.pitch == 0 {
		return true
	}
	column := (start - u.start) % u.pitch
	return column < u.width || start-column+u.pitch < end
}

func (u *hostUse) conflicts(other *hostUse) bool {
	if !u.writes && !other.writes || !u.touches(other.start, other.end) {
		return false
	}
	if other.pitch == 0 {
		return true
	}
	for row := other.start; row < other.end; row += other.pitch {
		if u.touches(row, row+other.width) {
			return true
		}
	}
	return false
}

// takeConflict finds unsynchronised work that races with a use, and stops watching it.
func (r *Runtime) takeConflict(use *hostUse) *hostUse {
	for i, earlier := range r.inFlight {
		if earlier.conflicts(use) && !earlier.mark.Awaited() && (use.mark == nil || !earlier.mark.Precedes(use.mark)) {
			r.inFlight = slices.Delete(r.inFlight, i, i+1)
			return earlier
		}
	}
	return nil
}

func (u *hostUse) race(who say.Sayer, later *hostUse, stack []report.Location) report.Finding {
	message := say.F("%s %s byte %d of %s, which an unsynchronised %s %s", who, later.verb,
		max(u.start, later.start)-u.buffer.address, describe(u.buffer.size(), u.buffer.allocatedAt), u.call.Name, u.verb)
	return Finding(report.Race, message, stack, noteAt("the host has not waited for this call's stream", u.call.Where)...)
}

// checkHostUse looks for a race between this call and earlier asynchronous ones.
func (t *Thread) checkHostUse(use hostUse) {
	if !t.config.Check {
		return
	}
	if earlier := t.takeConflict(&use); earlier != nil {
		t.device.Report(earlier.race(t.subject, &use, t.stack()))
	}
	if use.mark != nil {
		t.forgetAwaited()
		t.inFlight = append(t.inFlight[max(len(t.inFlight)+1-MaxInFlight, 0):], &use)
	}
}

func (r *Runtime) forgetAwaited() {
	r.inFlight = slices.DeleteFunc(r.inFlight, func(use *hostUse) bool { return use.mark.Awaited() })
}

// Span is the host's addresses that an asynchronous copy is using.
type Span struct {
	Start, End uint64
	Writes     bool
}

// Watched shows where an access of the host's could race with an asynchronous
// copy. That changes only in a call or in Access, and not while show runs.
func (r *Runtime) Watched(show func([]Span)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.forgetAwaited()
	spans := make([]Span, len(r.inFlight))
	for i, use := range r.inFlight {
		spans[i] = Span{use.start, use.end, use.writes}
	}
	show(spans)
}

// Access judges a load or store of the host's.
func (r *Runtime) Access(address, size uint64, writes bool, stack func() []report.Location) {
	use := &hostUse{start: address, end: address + size, writes: writes, verb: accessVerb(writes)}
	r.mu.Lock()
	earlier := r.takeConflict(use)
	r.mu.Unlock()
	if earlier != nil {
		r.device.Report(earlier.race(say.Phrase("the host"), use, stack()))
	}
}

func accessVerb(writes bool) say.Phrase { return report.OpOf(writes).Verb() }
