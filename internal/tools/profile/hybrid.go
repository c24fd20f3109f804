package profile

import (
	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/pipes"
)

func (l *launch) dispatchStarted(b *interp.Block) {
	l.cores[b.Core].makeRoom(b)
	if b.Execution.IsUsers() {
		l.lineOf(b.Warps[0]).counts[vfCalls]++
	}
}

func (l *launch) dispatchEnded(b *interp.Block) { l.drain(l.cores[b.Core]) }

func (l *launch) piped(scalar *interp.Block, stage pipes.Stage, work *interp.PipeWork) {
	l.cores[scalar.Core].pipes.follow(stage, work)
}

func (l *launch) masked(w *interp.Warp, used, lanes *interp.Register) {
	all := uint64(uint32(lanes.At(w.Active.First())))
	idle := all
	for lane := range w.Active.Lanes() {
		idle -= min(uint64(uint32(used.At(lane))), idle)
	}
	c := &l.lineOf(w).counts
	c[vectorLanes] += all
	c[vectorLanesIdle] += idle
}

func (l *launch) calledLibrary(c *core, w *interp.Warp, call *interp.Call) {
	switch {
	case !w.Block.IsScalar():
	case call.Import == hostabi.MarkTensor:
		c.pipes.mark(hostabi.TensorEvent(call.Args[0].At(0)))
	case call.Result.Object().Size > 0:
		buffer, peak := call.Result.Object(), &l.lineOf(w).counts[ubPeakBytes]
		*peak = max(*peak, uint64(buffer.Start)+buffer.Size)
	}
}

// knowsOrder reports whether all that the launch's barriers order has been seen: every block
// has ended, and none may have told another, or a running function, that some work is done.
func (l *launch) knowsOrder() bool {
	return l.ended == l.Grid.Count() && !l.talks &&
		!l.Kernel.Calls(hostabi.SyncAll) && !l.Kernel.Calls(hostabi.CacheInvalidate) && !l.Kernel.Calls(hostabi.CacheInvalidateAll)
}
