package check

import (
	"slices"
	"unsafe"

	"github.com/simtbox/simtbox/internal/interp"
)

// An access that cannot race with any earlier one is only noted in a log. Most logs are thrown away unread,
// at a barrier or once the host has waited. One is entered into its history if a rival may have come.

// sharedLogBytes bounds the log of an array in shared memory.
const sharedLogBytes = 1 << 20

// touch is an access as a history needs it.
type touch struct {
	// offsets are from the start of the history, and count only if the access is regular.
	offsets interp.Pattern
	// laneZero is its cell for lane 0.
	laneZero cell
	touchKind
}

type touchKind struct {
	lanes interp.Mask
	// grain is the logarithm of what divides its size and its offsets.
	size, grain uint8
	class       class
	// An access that supersedes has seen the earlier ones of its class, and stands for them.
	regular, supersedes bool
}

// phase is a block between two barriers.
type phase struct{ born, barrier stamp }

// log has accesses in their order. One that continues a progression of its site takes a byte.
type log struct {
	// floor is the stamp below which all is ordered before them. shift is added to their own stamps.
	floor, shift stamp
	launch       *launchRecord

	// codes has the number of the predictor that foretells each, or a mark that the next of another list comes.
	codes     []uint8
	touches   []touch
	phases    []phase
	irregular []interp.Lanes
}

const (
	predictorCount = 16
	nextTouch      = predictorCount + iota
	nextPhase
)

// predictor expects the accesses of a site to go on by the same steps.
type predictor struct {
	last touch
	// seen is false until last is of the present block.
	seen       bool
	offsetStep uint64
	cellStep   cell
}

// predictors are chosen by an access's place in the code, and not by its site's number, which depends on timing.
type predictors [predictorCount]predictor

func (p *predictor) advance() {
	p.last.offsets.Base += p.offsetStep
	p.last.laneZero += p.cellStep
}

func (p *predictor) learn(t *touch) {
	p.offsetStep, p.cellStep = t.offsets.Base-p.last.offsets.Base, t.laneZero-p.last.laneZero
	if !p.seen {
		p.offsetStep, p.cellStep = 0, 0
	}
	p.last, p.seen = *t, true
}

func (p *predictor) foretells(t *touch) bool {
	last := &p.last
	return p.seen && t.offsets.Base == last.offsets.Base+p.offsetStep && t.laneZero == last.laneZero+p.cellStep &&
		t.touchKind == last.touchKind && t.offsets.Step == last.offsets.Step && t.offsets.Jump == last.offsets.Jump && t.offsets.RowShift == last.offsets.RowShift
}

func (all *predictors) startBlock() {
	for i := range all {
		all[i].seen = false
	}
}

// logWriter appends to a log.
type logWriter struct {
	*log
	predictors
	phase phase
}

// add gives the bytes that it has taken. The addresses less base are the offsets of an irregular access.
func (w *logWriter) add(t *touch, now phase, place uint32, addresses *interp.Register, base uint64) (bytes int) {
	if w.phase != now {
		if w.phase.born != now.born {
			w.startBlock()
		}
		w.phase, w.phases, w.codes, bytes = now, append(w.phases, now), append(w.codes, nextPhase), 1+int(unsafe.Sizeof(now))
	}
	number := uint8(place * 0x9e3779b1 >> 28)
	if !t.regular {
		t.offsets = interp.Stepping(base, 0)
		w.irregular, bytes = append(w.irregular, *addresses.Bits()), bytes+int(unsafe.Sizeof(interp.Lanes{}))
	}
	if p := &w.predictors[number]; p.foretells(t) {
		p.advance()
	} else {
		p.learn(t)
		w.touches, w.codes, bytes = append(w.touches, *t), append(w.codes, nextTouch), bytes+1+int(unsafe.Sizeof(*t))
	}
	w.codes = append(w.codes, number)
	return bytes + 1
}

// logPlace is a place in a log at which a block starts.
type logPlace struct{ codes, touches, phases, irregular int }

func (l *log) end() logPlace {
	return logPlace{len(l.codes), len(l.touches), len(l.phases), len(l.irregular)}
}

func (l *log) from(m logPlace) *log {
	return &log{l.floor, l.shift, l.launch, l.codes[m.codes:], l.touches[m.touches:], l.phases[m.phases:], l.irregular[m.irregular:]}
}

// each visits the accesses. One that is irregular comes with addresses, from which its offsets' Base must be taken.
func (l *log) each(visit func(t *touch, now phase, addresses *interp.Lanes)) {
	var all predictors
	var now phase
	touches, phases, irregular := l.touches, l.phases, l.irregular
	for i := 0; i < len(l.codes); i++ {
		switch l.codes[i] {
		case nextPhase:
			if phases[0].born != now.born {
				all.startBlock()
			}
			now, phases = phases[0], phases[1:]
			continue
		case nextTouch:
			i++
			all[l.codes[i]].learn(&touches[0])
			touches = touches[1:]
		default:
			all[l.codes[i]].advance()
		}
		var addresses *interp.Lanes
		t := &all[l.codes[i]].last
		if !t.regular {
			addresses, irregular = &irregular[0], irregular[1:]
		}
		visit(t, now, addresses)
	}
}

// backlog is the accesses that a history has yet to take in.
type backlog struct {
	logs []*log
	// writer appends to the last of them, unless its log is nil.
	writer *logWriter
	bytes  int
}

// open gives the writer for accesses of a launch with a floor.
func (b *backlog) open(launch *launchRecord, floor stamp) *logWriter {
	if b.writer == nil {
		b.writer = &logWriter{}
	}
	if w := b.writer; w.log == nil || w.floor != floor || w.launch != launch {
		w.log, w.phase = &log{floor: floor, launch: launch}, phase{}
		b.logs = append(b.logs, w.log)
	}
	return b.writer
}

// adopt appends a log that a worker has written.
func (b *backlog) adopt(written *log, bytes int) {
	b.logs, b.bytes = append(b.logs, written), b.bytes+bytes
	if b.writer != nil {
		b.writer.log = nil
	}
}

// discard forgets all, and keeps the memory of the log that is being written.
func (s *shadow) discard(h *history) {
	b := &h.backlog
	if h.packable {
		s.logged -= b.bytes
	}
	clear(b.logs)
	b.logs, b.bytes = b.logs[:0], 0
	if w := b.writer; w != nil && w.log != nil {
		w.codes, w.touches, w.phases, w.irregular, w.phase = w.codes[:0], w.touches[:0], w.phases[:0], w.irregular[:0], phase{}
		b.logs = append(b.logs, w.log)
	}
}

// catchUp enters a history's backlog.
func (c *Checker) catchUp(h *history) {
	if h.backlog.bytes == 0 {
		return
	}
	for _, l := range h.backlog.logs {
		if l.launch == nil || !c.isSettled(l.launch.task) {
			c.enter(h, l, false)
		}
	}
	c.shadow.discard(h)
	if h.packable {
		h.backlog = backlog{} // a buffer's log may be large
	}
}

// enter records a log's accesses in a history. If asked, it reports whether any has met one that barriers do not order.
func (c *Checker) enter(h *history, l *log, searches bool) (clashes bool) {
	r := raceSearch{launch: &launch{Checker: c}, history: h, floor: l.floor.firstCell(), since: l.floor}
	l.each(func(t *touch, now phase, addresses *interp.Lanes) {
		r.touch, r.addresses, r.base = *t, addresses, t.offsets.Base
		r.laneZero += l.shift.firstCell()
		r.born, r.barrier = (now.born + l.shift).firstCell(), (now.barrier + l.shift).firstCell()
		var rivals planeSet
		if r.own = r.born; searches {
			r.floor, rivals = r.born, conflicts[t.class]
		}
		r.run(rivals)
	})
	return r.clashed
}

// keepLogsInBudget first throws away those that nothing can race with any more.
func (c *Checker) keepLogsInBudget() {
	if c.shadow.logged <= c.shadow.logBudget {
		return
	}
	c.dropSettledLogs()
	for i := 0; i < len(c.logging) && c.shadow.logged > c.shadow.logBudget/2; i++ {
		c.catchUp(&c.logging[i].history)
	}
}

func (c *Checker) dropSettledLogs() {
	c.logging = slices.DeleteFunc(c.logging, func(b *buffer) bool {
		if slices.ContainsFunc(b.backlog.logs, func(l *log) bool { return !c.isSettled(l.launch.task) }) {
			return false
		}
		c.shadow.discard(&b.history)
		b.backlog, b.listed = backlog{}, false
		return true
	})
}

// noteLogging lists a buffer that has a backlog.
func (c *Checker) noteLogging(b *buffer) {
	if !b.listed {
		b.listed, c.logging = true, append(c.logging, b)
	}
}
