package check

import (
	"slices"
	"sync"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
)

// A worker has a checker of its own, which applies every rule to its blocks but reports nothing: at the
// first finding it gives up the wave, and the launch's checker finds the same in series. Blocks
// that are kept have not touched each other's bytes, so their accesses to buffers are only logged.

// fork is what a worker's launch has beyond the launch's own.
type fork struct {
	whole *launch
	// standIns have no accesses but the running block's, and count as initialised.
	standIns map[*machine.Allocation]*standIn
	// stretches wait to be kept. The running block belongs to the last, and its successor would have order next.
	stretches []*stretch
	next      uint64
	// touched has the buffers that the running block has.
	touched []*standIn
}

type standIn struct {
	buffer
	real   *buffer
	writer logWriter
	// use is that of the latest stretch that has one, and start the place in its log of the latest block.
	use   *use
	born  stamp
	start logPlace
}

// stretch is consecutive blocks of the launch.
type stretch struct {
	first, past stamp
	turns       []blockTurn
	uses        []*use
	// objects are those by which its blocks have reached buffers, in the order in which they first did.
	objects []*interp.Object
}

// use is what a stretch has done to a buffer.
type use struct {
	of      *stretch
	real    *buffer
	log     *log
	bytes   int
	classes [classes]bool
	layout  *interp.Object
}

// spareShadows keeps those of workers from one launch to the next.
type spareShadows struct {
	sync.Mutex
	all []*shadow
}

func (s *spareShadows) take() *shadow {
	s.Lock()
	defer s.Unlock()
	if len(s.all) == 0 {
		return newShadow()
	}
	last := s.all[len(s.all)-1]
	s.all = s.all[:len(s.all)-1]
	return last
}

// forkFor implements the Fork hook.
func (l *launch) forkFor(worker *interp.Execution) interp.Hooks {
	c := newChecker(func(report.Finding) {}, l.spare.take())
	c.sites, c.shadow.lost = worker, worker.GiveUp
	own := c.newLaunch(l.launchRecord)
	own.fork = &fork{whole: l, standIns: map[*machine.Allocation]*standIn{}}
	hooks := own.watch(worker, l.habits)
	hooks.Kept, hooks.Dismissed = own.kept, own.dismissed
	return hooks
}

func (f *fork) standInFor(allocation *machine.Allocation) *standIn {
	s := f.standIns[allocation]
	if s == nil {
		real := f.whole.bufferOf(allocation)
		s = &standIn{real: real, buffer: buffer{
			Allocation: allocation, contents: contents{size: real.contents.size}, history: history{size: real.contents.size, packable: true},
			users: slices.Clone(real.users), transfers: real.transfers, freedBy: real.freedBy,
		}}
		f.standIns[allocation] = s
	}
	return s
}

// startForkedBlock comes before the block gets a stamp.
func (l *launch) startForkedBlock(order uint64) {
	f := l.fork
	if len(f.stretches) == 0 || order != f.next {
		l.endStretch()
		f.stretches = append(f.stretches, &stretch{first: l.now})
	}
	f.next = order + 1
}

func (l *launch) endStretch() {
	if all := l.fork.stretches; len(all) > 0 && all[len(all)-1].past == 0 {
		last := all[len(all)-1]
		last.past, last.turns, l.turns, l.foundUntil = l.now, l.turns, nil, 0
	}
}

// noteUse makes a buffer one of the running block's.
func (l *launch) noteUse(t *target) {
	f := l.fork
	s, current := t.standIn, f.stretches[len(f.stretches)-1]
	if t.seenIn != current {
		t.seenIn, current.objects = current, append(current.objects, t.object)
	}
	if s.use == nil || s.use.of != current {
		s.use = &use{of: current, real: s.real, log: newLog()}
		s.writer.log, current.uses = s.use.log, append(current.uses, s.use)
	}
	if born := l.blocks[0].born; s.born != born {
		s.born, s.start, f.touched = born, s.writer.end(), append(f.touched, s)
	}
}

// admit precedes an access to a buffer. It reports false for one that only the launch's own checker can follow.
func (l *launch) admit(a *interp.Access, p *piece) bool {
	t, s := p.target, p.target.standIn
	if t.contested || a.Data != nil && a.Data.Undefined&p.lanes != 0 {
		return false
	}
	l.noteUse(t)
	if s.real.missing == 0 {
		return true
	}
	real := piece{base: p.base, lanes: p.lanes, contents: &s.real.contents}
	switch {
	case real.allDefined(a):
		return true
	case a.Kind == interp.Store:
		if t.ofStructs {
			s.use.layout = p.object
		}
		return true
	case a.IsRun() && l.execution.HasWritten(a.Lowest, a.Highest.Sub(a.Lowest)+uint64(a.Size)):
		return true
	}
	for lane := range p.lanes.Lanes() {
		if real.contents.undefinedAt(p.offset(a, lane), uint64(a.Size)) != 0 && !l.execution.HasWritten(a.Address(lane), uint64(a.Size)) {
			return false
		}
	}
	return true
}

// endForkedBlock looks for races among the block's own accesses to buffers.
func (l *launch) endForkedBlock() {
	f := l.fork
	sound := len(l.seen) == 0 && len(l.channels) == 0 && !l.faulted
	for _, s := range f.touched {
		if sound && l.execution.Revisits(s.Allocation) {
			own := s.writer.from(s.start)
			sound = !l.enter(&s.history, &own, true)
			l.shadow.empty(&s.history)
		}
	}
	if f.touched = f.touched[:0]; !sound {
		l.execution.GiveUp()
	}
}

// kept hands the next stretch over to the launch's own checker.
func (l *launch) kept() {
	l.endStretch()
	next, whole := l.fork.stretches[0], l.fork.whole
	l.fork.stretches = l.fork.stretches[1:]
	shift := whole.now - next.first
	whole.now, whole.running, whole.latest = next.past+shift, nil, nil
	for _, turn := range next.turns {
		turn.first, turn.born, turn.threads = turn.first+shift, turn.born+shift, whole.threadsLike(turn.threads)
		whole.turns = append(whole.turns, turn)
	}
	for _, object := range next.objects {
		whole.targetOf(whole.sameObject(object))
	}
	for _, u := range next.uses {
		b := u.real
		u.log.floor, u.log.shift, u.log.launch = whole.bufferFloor(), shift, whole.launchRecord
		b.backlog.adopt(u.log, u.bytes)
		whole.shadow.logged += u.bytes
		whole.noteLogging(b)
		for class, used := range u.classes {
			if used {
				b.latest[class] = whole.now
			}
		}
		if u.layout != nil {
			b.layout = u.layout
		}
		b.undefinedCopy.read = b.undefinedCopy.read || b.taints != nil && (u.classes[plainRead] || u.classes[atomicRead])
		u.of = nil
	}
	if len(l.fork.stretches) == 0 {
		l.defineWritten()
	}
}

func (l *launch) defineWritten() {
	for _, s := range l.fork.standIns {
		if s.real.missing > 0 {
			for start, size := range l.execution.Written(s.Allocation) {
				s.real.define(start.Sub(s.Address), size)
			}
		}
	}
}

// sameObject gives one object for those of all workers that name a buffer alike.
func (l *launch) sameObject(object *interp.Object) *interp.Object {
	key := objectName{object.Allocation, object.Name, object.Type, object.Shift}
	if l.named[key] == nil {
		if l.named == nil {
			l.named = map[objectName]*interp.Object{}
		}
		l.named[key] = object
	}
	return l.named[key]
}

type objectName struct {
	buffer *machine.Allocation
	name   string
	of     *hostabi.Type
	shift  uint64
}

// threadsLike gives the launch or a dispatch of it for a worker's, which holds on to the worker.
func (l *launch) threadsLike(workers *machine.Launch) *machine.Launch {
	if workers.Of == nil {
		return l.started
	}
	i := slices.IndexFunc(l.dispatches, func(d *machine.Launch) bool { return d.Kernel == workers.Kernel && d.Block == workers.Block })
	if i < 0 {
		i, l.dispatches = len(l.dispatches), append(l.dispatches, l.started.Dispatch(workers.Pipe, workers.Kernel, workers.Block))
	}
	return l.dispatches[i]
}

func (l *launch) dismissed() {
	l.releaseBlocks()
	spare := &l.fork.whole.spare
	spare.Lock()
	defer spare.Unlock()
	l.shadow.lost, spare.all = nil, append(spare.all, l.shadow)
}
