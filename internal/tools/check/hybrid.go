package check

import (
	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/pipes"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/tools/check/pipework"
)

// The rules for threads take a vector function's start and end for barriers, and
// scalar code and copies as ordered with all else in their block. Package pipework judges those.

// hasThreads is false for scalar code and copies.
func hasThreads(w *interp.Warp) bool { return !w.Block.IsScalar() && !w.Block.IsCopy() }

func (l *launch) dispatchStarted(started *interp.Block) {
	b, e := l.blocks[started.Core], started.Execution
	for len(b.warps) < len(started.Warps) {
		b.warps = append(b.warps, warp{})
	}
	for i := range b.warps {
		b.warps[i].signals = b.warps[i].signals[:0]
	}
	// A turn tells how to name its threads.
	if named := e.HasThreads(); b.threads.Of == nil || b.threads.HasThreads() != named || named && b.threads.Block != e.Block {
		b.threads, l.running = e.Launch, nil
	}
	b.functionStacks = newContents(uint64(started.StackStride) * uint64(e.Threads))
	b.scatters = false
	l.released(started, nil)
}

// mayCollide reports whether an access to the Unified Buffer can race within its vector function.
// The lanes of a vector operation are no threads of the user's, and only scatters bring them together.
func (b *block) mayCollide(w *interp.Warp, a *interp.Access) bool {
	if w.Block.Execution.HasThreads() {
		return true
	}
	scatters := a.Kind != interp.Load && (!a.Regular || a.Lowest == a.Highest && a.Mask.Count() > 1)
	b.scatters = b.scatters || scatters
	return scatters
}

func (l *launch) dispatchEnded(ended *interp.Block) { l.released(ended, nil) }

func (l *launch) reportOfPipes(key pipework.Key, word func() report.Finding) {
	l.report(findingKey{kind: key.Kind, warning: key.Kind != report.Race, site: key.Site, other: key.Other}, 1, word)
	if key.Kind == report.Race {
		l.racingSites[key.Site], l.racingSites[key.Other] = true, true
	}
}

func (l *launch) touchPiece(w *interp.Warp, b *block, a *interp.Access, p *piece) {
	if p.history != nil && !p.object.Constant && b.core.Touch(w, a, p.object, p.lanes) {
		p.forgetStale(w)
	}
}

func (p *piece) forgetStale(w *interp.Warp) {
	p.contents.undefine(p.object.Address(w, 0).Sub(p.base), p.object.Size)
}

func (l *launch) piped(scalar *interp.Block, stage pipes.Stage, work *interp.PipeWork) {
	if !l.blocks[scalar.Core].core.Piped(stage, work) || len(l.pieces) == 0 || l.pieces[0].target != nil {
		return
	}
	// The latest access was the last store of that garbage.
	p := &l.pieces[0]
	for row := range work.Rows {
		if to, _ := work.Row(row); to >= p.base && to.Sub(p.base)+work.Length <= p.contents.size {
			p.contents.undefine(to.Sub(p.base), work.Length)
		}
	}
}

// allMet orders all that the launch has done before all that it will do.
func (l *launch) allMet() {
	l.met = l.tick()
	l.pipes.AllMet()
}

func (b *block) stacksOf(of *interp.Block) *contents {
	if of.Execution.Of != nil {
		return &b.functionStacks
	}
	return &b.stacks
}

// storage is a part of the shared window. The arrays of different vector functions may have the same bytes, but not their contents.
type storage struct {
	start machine.Address
	size  uint64
	line  int
}

// storageOf gives the part that an object lies in. In a hybrid kernel all that follows
// the static arrays is one, since buffers there overlap.
func (l *launch) storageOf(object *interp.Object) storage {
	static := machine.Address(l.started.Kernel.StaticShared)
	switch {
	case object.Start < static:
		return storage{object.Start, object.Size, object.Where.Line}
	case l.started.Kernel.Hybrid:
		return storage{start: static, size: uint64(machine.UsableBuffer - static)}
	}
	return storage{start: object.Start, size: object.Size}
}

// checkPipeOrder is checkOrder for scalar code and copies.
func (l *launch) checkPipeOrder(w *interp.Warp, b *block, a *interp.Access, p *piece) {
	wrote, write, read := p.lanes, plainWrite, plainRead
	if a.Kind != interp.Store {
		wrote &= a.Wrote()
	}
	scalar := w.Block.IsScalar()
	fresh := scalar && a.Kind == interp.Load && (w.Uncached != 0 || p.target != nil && b.invalidated)
	if fresh {
		b.invalidated = false
	}
	if a.Atomic || fresh {
		write, read = atomicWrite, atomicRead
	}
	if scalar && (a.Atomic || fresh || a.Kind == interp.Store && p.target != nil && l.managesCache()) {
		l.handOverForBlock(w, b, a, p, wrote)
	}
	if p.target != nil {
		l.findRaces(w, b, a, p, write, wrote)
		l.findRaces(w, b, a, p, read, p.lanes&^wrote)
	}
}

// managesCache reports whether scalar code may pass on flags as the chip's manual has it: one
// block stores and cleans its cache, and another invalidates its own before each load.
func (l *launch) managesCache() bool {
	return l.started.Kernel.Calls(hostabi.CacheInvalidate) || l.started.Kernel.Calls(hostabi.CacheInvalidateAll)
}

// passesFlag reports whether two conflicting accesses are such a store and such a load.
func (r *raceSearch) passesFlag(earlier cell, of class) bool {
	return earlier.thread() == pipeThreads && r.w.Block.IsScalar() && max(of, r.class) == atomicRead && r.managesCache()
}

// handOverForBlock lets scalar code release all that its block has done, and learn for all of it.
func (l *launch) handOverForBlock(w *interp.Warp, b *block, a *interp.Access, p *piece, wrote interp.Mask) {
	state, now := &b.warps[0], l.tick()
	if wrote != 0 && p.target != nil {
		b.core.Release()
		l.release(b, state, l.node(knowledge{made: now, block: b.born, barrier: now, lanes: w.Active, parents: [2]*knowledge{b.known}}), true)
	}
	l.handOver(w, b, a, p, wrote)
	b.known = l.union(b.known, state.known[0])
}

// tolerate gives the lanes of a load that stay within a tolerant object, and notes the others.
func (l *launch) tolerate(w *interp.Warp, a *interp.Access, part interp.Part) interp.Mask {
	inside := within(w, a, part)
	l.tolerated |= part.Mask &^ inside
	return inside
}

// taintTolerated makes the bytes undefined that a load has taken from outside its object.
func (l *launch) taintTolerated(w *interp.Warp, a *interp.Access) {
	origins := make([]interp.Origin, 0, l.tolerated.Count())
	for lane := range l.tolerated.Lanes() {
		origin := w.Origin(interp.UnwrittenMemory, lane)
		origin.Object, origin.Size = a.Object(lane), a.Size
		origin.Offset = origin.Object.Offset(w, lane, a.Address(lane))
		var outside uint8
		for i := range int64(a.Size) {
			if uint64(origin.Offset+i) >= origin.Object.Size {
				outside |= 1 << i
			}
		}
		origins = append(origins, origin)
		a.Result.SetTaint(lane, interp.Taint{Bits: byteBits(outside), Origin: &origins[len(origins)-1]})
	}
}
