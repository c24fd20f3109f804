package check

import (
	"maps"
	"slices"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// Undefined bytes may be copied to global memory. They become a bug when they
// turn out to be a result: the host fetches them, or nothing else reads their buffer.

// undefinedCopy is the latest copy of undefined bytes into a buffer.
type undefinedCopy struct {
	launch *launchRecord
	block  stamp
	warp   int
	when   stamp
	// read tells that the buffer has been read since, so that it may be scratch.
	read bool
}

func (l *launch) undefinedCopyBy(w *interp.Warp, b *block) undefinedCopy {
	return undefinedCopy{launch: l.launchRecord, block: b.born, warp: w.Index, when: l.now}
}

// readBy ignores the reads of other threads that only work on the buffer in place.
func (s *undefinedCopy) readBy(launch *launchRecord, b *block, w *interp.Warp) {
	s.read = s.read || launch != s.launch || b.born == s.block && (w.Index == s.warp || b.barrier > s.when)
}

func (c *Checker) reportUnreadCopies(b *buffer) {
	if !b.undefinedCopy.read {
		c.reportUndefinedCopies(b, 0, b.Size, nil)
	}
}

// reportUndefinedCopies reports the undefined values that kernels have copied into a
// range, and then takes them for defined.
func (c *Checker) reportUndefinedCopies(b *buffer, start, size uint64, fetch *machine.Task) {
	var words []uint64
	if len(b.taints) <= int(size/taintWord) {
		words = slices.Sorted(maps.Keys(b.taints))
	} else {
		for word := start / taintWord; word*taintWord < start+size; word++ {
			words = append(words, word)
		}
	}
	for _, word := range words {
		t, known := b.taints[word]
		from, to := max(word*taintWord, start), min((word+1)*taintWord, start+size)
		if !known || from >= to || b.undefinedAt(from, to-from) == 0 {
			continue
		}
		b.set(from, to-from, 0)
		key := useKey(t.taint, t.site)
		key.warning = t.significance == optional
		if !c.repeated(key, 1) {
			use := findingAt(t.launch, t.site, t.block, t.thread)
			who := t.launch.Who(t.launch.Grid.At(t.block), t.thread)
			finding := wordUse(use, who, t.taint, say.F("reaches %s", t.object.Element(int64(t.offset), t.size)))
			if fetch != nil {
				finding.Notes = note(finding.Notes, fetch.Where, "it is copied to the host here")
			}
			c.hold(key, 1, finding)
		}
	}
}

// checkDownload looks at the bytes that a copy takes to the host. To fetch more
// than was written is common in correct programs, so that is only a warning.
func (c *Checker) checkDownload(task *machine.Task, b *buffer, start, size uint64) {
	if b.missing == 0 {
		return
	}
	c.reportUndefinedCopies(b, start, size, task)
	if c.faulted {
		return
	}
	first, count := b.countUndefined(start, size)
	if count == 0 || count < size && (b.alias == nil || significanceOf(b.alias, first, 1) != essential) {
		return
	}
	if key := (findingKey{kind: report.Uninitialized, warning: true, call: task.Where}); !c.repeated(key, 1) {
		c.hold(key, 1, report.Finding{
			Kind: report.Uninitialized, Location: task.Where, Notes: note(nil, b.Where, "the buffer is allocated here"),
			Text: say.F("%d of the %s that %s takes to the host were never written, starting at %s",
				count, say.Count(int(size), "byte"), task.Name, b.element(first, 1)),
		})
	}
}
