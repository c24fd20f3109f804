package profile

import (
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
)

func (l *launch) dispatchStarted(b *interp.Block) {
	l.cores[b.Core].makeRoom(b)
	if b.Execution.IsUsers() {
		l.lineOf(b.Warps[0]).counts[vfCalls]++
	}
}

func (l *launch) dispatchEnded(b *interp.Block) { l.drain(l.cores[b.Core]) }

// copied counts the side of a copy that is in global memory.
func (l *launch) copied(w *interp.Warp, a *interp.Access) {
	bytes := uint64(a.Mask.Count()) * uint64(a.Size)
	switch pipe := w.Block.Execution.Pipe; {
	case pipe == machine.CopyIn && a.Kind == interp.Load:
		l.lineOf(w).counts[copyInBytes] += bytes
	case pipe == machine.CopyOut && a.Kind != interp.Load:
		l.lineOf(w).counts[copyOutBytes] += bytes
	}
}
