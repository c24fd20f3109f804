package search

import (
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/pipes"
	"github.com/simtbox/simtbox/internal/report"
)

// maxWrites bounds the writes that are kept of a block, to about 100 MB.
const maxWrites = 1 << 21

// writes is a tool and an observer that lists, within one launch, the writes of
// a block, and the last to each byte of a page.
type writes struct {
	machine.NoObserver
	launch int
	block  uint64
	page   machine.Address
	stop   func()

	started *machine.Launch
	ofBlock []write
	last    [pageSize]write
	final   [pageSize]byte
	pipes   pipeLog
}

// Watch implements interp.Tool.
func (l *writes) Watch(e *interp.Execution) interp.Hooks {
	if e.Index != l.launch {
		return interp.Hooks{}
	}
	l.started = e.Launch
	keep := func(one *write) {
		if one.block == l.block && len(l.ofBlock) < maxWrites {
			l.ofBlock = append(l.ofBlock, *one)
		}
		for at := one.address; !one.shared && at/pageSize == l.page && at.Sub(one.address) < uint64(one.size); at++ {
			l.last[at%pageSize] = *one
		}
	}
	l.pipes.byKey = map[useKey]*use{}
	return interp.Hooks{
		Accessed: func(w *interp.Warp, a *interp.Access) {
			if eachWrite(w, a, keep); e.Kernel.Hybrid && w.Block.Linear == l.block {
				l.pipes.accessed(w, a)
			}
		},
		Piped: func(b *interp.Block, stage pipes.Stage, work *interp.PipeWork) {
			if b.Linear == l.block {
				l.pipes.piped(stage, work)
			}
		},
	}
}

// LaunchEnded implements machine.Observer.
func (l *writes) LaunchEnded(_ *machine.Task, launch *machine.Launch, _ *report.Launch) {
	if launch.Index == l.launch {
		data, _ := launch.Memory.Slice(l.page*pageSize, pageSize)
		copy(l.final[:], data)
		l.stop()
	}
}

// writer is a thread of a block, whose writes have one order under all seeds. Each pipe has its own.
type writer struct {
	pipe   machine.Pipe
	thread uint16
}

func (w *write) writer() writer { return writer{w.launch.Pipe, w.thread} }

// firstParting gives the first of b's writes that its thread does not make at
// that point in a, and what the thread writes there instead, if anything.
func firstParting(a, b []write) (inA, inB *write) {
	byThread := map[writer][]*write{}
	for i := range a {
		byThread[a[i].writer()] = append(byThread[a[i].writer()], &a[i])
	}
	for i := range b {
		expected := byThread[b[i].writer()]
		switch {
		case len(expected) > 0 && expected[0].key() != b[i].key():
			return expected[0], &b[i]
		case len(expected) > 0:
			byThread[b[i].writer()] = expected[1:]
		case len(a) < maxWrites:
			return nil, &b[i]
		}
	}
	return nil, nil
}
