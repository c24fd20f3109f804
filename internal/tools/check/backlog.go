package check

import (
	"slices"
	"sync"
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
	codes   []uint8
	touches []touch
	strides []stride
	phases  []phase
	// The addresses of irregular accesses fill the chunks from place firstIrregular up to irregular.
	chunks                    []*chunk
	firstIrregular, irregular int
}

const chunkSize = 16

type chunk [chunkSize]interp.Lanes

func (l *log) addresses(place int) *interp.Lanes { return &l.chunks[place/chunkSize][place%chunkSize] }

// push is append that doubles even a large slice, since most are soon thrown away.
func push[T any](to []T, value T) []T {
	if len(to) == cap(to) {
		to = slices.Grow(to, max(len(to), 32))
	}
	return append(to, value)
}

const (
	predictorCount = 32
	nextTouch      = predictorCount + iota
	nextStride
	nextPhase
)

// stride leads from one access of a site to the next.
type stride struct {
	offset uint64
	cell   cell
}

// predictor expects the accesses of a site to go on by the same steps.
type predictor struct {
	last touch
	stride
}

func (p *predictor) advance() {
	p.last.offsets.Base += p.offset
	p.last.laneZero += p.cell
}

// predictors are chosen by an access's place in the code, and not by its site's number, which depends on timing.
type predictors [predictorCount]predictor

// logWriter appends to a log.
type logWriter struct {
	*log
	predictors
	// primed has a bit for each of those that has seen an access of the present block.
	primed uint32
	phase  phase
}

// add gives the bytes that it has taken. The addresses less base are the offsets of an irregular access.
func (w *logWriter) add(t *touch, now phase, place uint32, addresses *interp.Register, base uint64) (bytes int) {
	if w.phase != now {
		if w.phase.born != now.born {
			w.primed = 0
		}
		w.phase, w.phases, w.codes, bytes = now, push(w.phases, now), push(w.codes, nextPhase), 1+int(unsafe.Sizeof(now))
	}
	number := uint8(place * 0x9e3779b1 >> 27)
	if !t.regular {
		t.offsets = interp.Stepping(base, 0)
		if w.irregular%chunkSize == 0 {
			w.chunks = append(w.chunks, spareChunks.Get().(*chunk))
		}
		*w.addresses(w.irregular) = *addresses.Bits()
		w.irregular, bytes = w.irregular+1, bytes+int(unsafe.Sizeof(interp.Lanes{}))
	}
	p := &w.predictors[number]
	last := &p.last
	switch step := (stride{t.offsets.Base - last.offsets.Base, t.laneZero - last.laneZero}); {
	case w.primed>>number&1 == 0 || t.touchKind != last.touchKind || !t.offsets.StepsLike(last.offsets):
		*p, w.primed = predictor{last: *t}, w.primed|1<<number
		w.touches, w.codes, bytes = push(w.touches, *t), push(w.codes, nextTouch), bytes+1+int(unsafe.Sizeof(*t))
	case step != p.stride:
		p.stride, w.strides, w.codes, bytes = step, push(w.strides, step), push(w.codes, nextStride), bytes+1+int(unsafe.Sizeof(step))
	}
	p.advance()
	w.codes = push(w.codes, number)
	return bytes + 1
}

// logPlace is a place in a log at which a block starts.
type logPlace struct{ codes, touches, strides, phases, irregular int }

func (l *log) end() logPlace {
	return logPlace{len(l.codes), len(l.touches), len(l.strides), len(l.phases), l.irregular}
}

func (l *log) from(m logPlace) log {
	return log{l.floor, l.shift, l.launch, l.codes[m.codes:], l.touches[m.touches:], l.strides[m.strides:], l.phases[m.phases:], l.chunks, m.irregular, l.irregular}
}

// each visits the accesses. One that is irregular comes with addresses, from which its offsets' Base must be taken.
func (l *log) each(all *predictors, visit func(t *touch, now phase, addresses *interp.Lanes)) {
	var now phase
	touches, strides, phases, irregular := l.touches, l.strides, l.phases, l.firstIrregular
	for i := 0; i < len(l.codes); i++ {
		switch l.codes[i] {
		case nextPhase:
			now, phases = phases[0], phases[1:]
			continue
		case nextTouch:
			i++
			all[l.codes[i]], touches = predictor{last: touches[0]}, touches[1:]
		case nextStride:
			i++
			all[l.codes[i]].stride, strides = strides[0], strides[1:]
		}
		p := &all[l.codes[i]]
		p.advance()
		var addresses *interp.Lanes
		if !p.last.regular {
			addresses, irregular = l.addresses(irregular), irregular+1
		}
		visit(&p.last, now, addresses)
	}
}

// These keep the memory of logs that were thrown away.
var (
	spareLogs   = sync.Pool{New: func() any { return &log{} }}
	spareChunks = sync.Pool{New: func() any { return &chunk{} }}
)

func newLog() *log { return spareLogs.Get().(*log) }

func (l *log) recycle() {
	for _, c := range l.chunks {
		spareChunks.Put(c)
	}
	clear(l.chunks)
	*l = log{codes: l.codes[:0], touches: l.touches[:0], strides: l.strides[:0], phases: l.phases[:0], chunks: l.chunks[:0]}
	spareLogs.Put(l)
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
		w.log, w.phase = newLog(), phase{}
		w.floor, w.launch = floor, launch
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

// discard throws away a history's backlog.
func (s *shadow) discard(h *history) {
	b := &h.backlog
	if h.packable {
		s.logged -= b.bytes
	}
	for _, l := range b.logs {
		l.recycle()
	}
	clear(b.logs)
	if b.logs, b.bytes = b.logs[:0], 0; b.writer != nil {
		b.writer.log = nil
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
}

// logReader is what entering a log needs.
type logReader struct {
	search raceSearch
	predictors
}

// enter records a log's accesses in a history. If asked, it reports whether any has met one that barriers do not order.
func (c *Checker) enter(h *history, l *log, searches bool) (clashes bool) {
	if c.reader == nil {
		c.reader = &logReader{search: raceSearch{launch: &launch{Checker: c}}}
	}
	r := &c.reader.search
	r.history, r.floor, r.since, r.clashed = h, l.floor.firstCell(), l.floor, false
	l.each(&c.reader.predictors, func(t *touch, now phase, addresses *interp.Lanes) {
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
