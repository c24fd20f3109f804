package profile

import (
	"math/bits"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/wasm"
)

// transfer is an access as the source has it, which the chip makes in pieces.
type transfer struct {
	*interp.Access
	warp         *interp.Warp
	line         *line
	starts       *interp.Register
	whole, piece uint32
}

// structCopy is one side of a copy that mark_access has announced. WebAssembly
// cuts it up in another way than the chip does.
type structCopy struct {
	starts      interp.Register
	size, align uint32
	// moved counts the bytes that have been seen, all by accesses of one kind.
	moved uint32
	kind  interp.AccessKind
}

func (c *core) expectCopy(w *interp.Warp, call *interp.Call) {
	lane := w.Active.First()
	size, align := uint32(call.Args[1].At(lane)), uint32(call.Args[2].At(lane))
	const largest = 1 << 12
	if size <= largest && align > 0 && align&(align-1) == 0 {
		c.copies = append(c.copies, structCopy{starts: *call.Args[0], size: size, align: align})
	}
}

// copyOf finds the announced copy that an access is part of, or gives nil.
func (c *core) copyOf(a *interp.Access) *structCopy {
	lane := a.Mask.First()
	for i := range c.copies {
		s := &c.copies[i]
		if a.Address(lane).Sub(s.starts.Address(lane)) < uint64(s.size) && (s.moved == 0 || s.moved < s.size && s.kind == a.Kind) {
			return s
		}
	}
	return nil
}

func (l *launch) accessed(w *interp.Warp, a *interp.Access) {
	c := l.cores[w.Block.Core]
	if c.pipes != nil {
		c.pipes.touch(w, a)
	}
	if w.Block.IsCopy() {
		return
	}
	t := transfer{Access: a, warp: w, line: l.lineOf(w), starts: a.Addresses, whole: a.Size, piece: a.Size}
	if s := c.copyOf(a); s != nil && a.Kind <= interp.Store {
		first := s.moved == 0
		s.moved, s.kind = s.moved+a.Size, a.Kind
		if !first {
			return
		}
		t.starts, t.whole, t.piece = &s.starts, s.size, min(s.align, widestAccess)
	}
	var global, shared, local interp.Mask
	for _, part := range a.Parts {
		address := a.Address(part.Mask.First())
		if part.Object != nil && (part.Object.Internal || part.Object.OfScalar) {
			continue // the chip has these in registers
		}
		if _, onStack := w.Block.StackOwner(address); onStack {
			local |= part.Mask
		} else if address-w.Block.Shared < machine.SharedWindowSize {
			shared |= part.Mask
		} else if !w.Block.Execution.IsArgument(part.Object) { // the chip does not fetch those from global memory
			global |= part.Mask
		}
	}
	if !w.Block.Execution.HasThreads() {
		// How the library goes about the Unified Buffer says nothing of the chip.
		shared, local = 0, 0
	}
	if a.Kind >= interp.Exchange {
		l.atomic(c, &t, global, shared)
		return
	}
	if local != 0 {
		l.count(c, t.line, localAccesses, 1)
	}
	for offset := uint64(0); offset < uint64(t.whole); offset += uint64(t.piece) {
		if global != 0 {
			l.globalAccess(c, &t, global, offset)
		}
		if shared != 0 {
			l.sharedAccess(c, &t, shared, offset)
		}
	}
}

// touchedBy gives the addresses and the size of a warp's access, as one range if it is one.
func (l *launch) touchedBy(starts *interp.Register, mask interp.Mask, offset uint64, size uint32) ([]uint64, uint32) {
	if bytes, ok := wholeRange(starts, mask, size); ok {
		l.addresses[0] = starts.At(0) + offset
		return l.addresses[:1], bytes
	}
	return gather(&l.addresses, starts, mask, offset), size
}

// linesOf gives the lines that some accesses touch, until the next call, and counts the bytes.
func (l *launch) linesOf(addresses []uint64, size uint32) (lines []uint64, bytes uint32) {
	l.touched, bytes = coalesce(l.touched[:0], sorted(addresses), size)
	return l.touched, bytes
}

func (l *launch) globalAccess(c *core, t *transfer, mask interp.Mask, offset uint64) {
	lines, bytes := l.linesOf(l.touchedBy(t.starts, mask, offset, t.piece))
	counts := &t.line.counts
	counts[globalAccesses]++
	counts[globalBytes] += uint64(bytes)
	counts[globalLinesIdeal] += uint64(linesFor(bytes))
	l.count(c, t.line, globalLines, uint64(len(lines)))
	t.offerSample(globalAccess, mask, offset, len(lines)-int(linesFor(bytes)))

	kind := load
	if t.Kind == interp.Store {
		kind = store
	}
	// A volatile load has to be fresh, so it cannot come from the cache.
	if t.warp.Uncached&mask != 0 || t.Atomic && kind == load {
		kind += uncachedLoad - load
	}
	l.request(c, t.warp, t.line, kind, lines)
}

func (l *launch) sharedAccess(c *core, t *transfer, mask interp.Mask, offset uint64) {
	degree := conflictDegree(l.touchedBy(t.starts, mask, offset-uint64(t.warp.Block.Shared), t.piece))
	t.line.counts[ubufAccesses]++
	l.count(c, t.line, ubufPasses, uint64(degree))
	t.offerSample(sharedAccess, mask, offset, degree)
}

func (l *launch) atomic(c *core, t *transfer, global, shared interp.Mask) {
	t.line.counts[atomics]++
	if shared != 0 {
		l.count(c, t.line, ubufAtomicPasses, uint64(mostAtOneAddress(gather(&l.addresses, t.starts, shared, 0))))
	}
	if global == 0 {
		return
	}
	if l.worker != nil {
		l.worker.GiveUp() // which access is the sample depends on all that have queued before it
	}
	if t.line.queues == nil {
		t.line.queues = map[uint64]queue{}
	}
	for rest := sorted(gather(&l.addresses, t.starts, global, 0)); len(rest) > 0; {
		memoryLine, count := rest[0]/machine.LineSize, 1
		for count < len(rest) && rest[count]/machine.LineSize == memoryLine {
			count++
		}
		added := queue{uint64(count), uint64(count) * atomicWork}
		if isPlainAdd(t.Instruction) && !t.Observed {
			most := uint64(mostAtOneAddress(rest[:count]))
			added = queue{most, most * plainAddWork}
		}
		longer := t.line.queues[memoryLine].plus(added)
		t.line.queues[memoryLine] = longer
		t.offerSample(globalAtomic, global, 0, bits.Len64(longer.operations))
		rest = rest[count:]
	}
}

// isPlainAdd tells the atomic that has a faster instruction if its result is not used.
func isPlainAdd(v *ir.Value) bool {
	return v.Op == wasm.I32AtomicRMWAdd || v.Calls(hostabi.Atomic) && hostabi.CombineOp(v.Args[2].Aux) == hostabi.AddInt
}

type sampleKind int

const (
	globalAccess sampleKind = iota
	sharedAccess
	globalAtomic
	numSampleKinds
)

// sample is the worst access of its kind on a line. Badness is the lines too
// many, the conflict degree, or the order of magnitude of a queue.
type sample struct {
	report.Sample
	object  *interp.Object
	whole   uint32
	badness int
	// order is that of its block.
	order uint64
}

func (t *transfer) offerSample(kind sampleKind, mask interp.Mask, offset uint64, badness int) {
	if worst := t.line.worst[kind]; worst != nil && badness <= worst.badness {
		return
	}
	s := &sample{object: t.Object(mask.First()), whole: t.whole, badness: badness, order: t.warp.Block.Order, Sample: report.Sample{
		Space: "global", Op: [...]string{"read", "write", "atomic"}[min(t.Kind, interp.Exchange)],
		Block: t.warp.Block.Linear, Warp: t.warp.Index, Mask: uint32(mask), Size: t.piece,
	}}
	if kind == sharedAccess {
		s.Space, offset = "shared", offset-uint64(t.warp.Block.Shared)
	}
	if s.object != nil {
		s.Object = s.object.Name
	}
	s.Addresses = gather(new(lanes), t.starts, mask, offset)
	t.line.worst[kind] = s
}
