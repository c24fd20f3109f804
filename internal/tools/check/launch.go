package check

import (
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/tools/check/pipework"
)

// launch watches one launch.
type launch struct {
	*Checker
	*launchRecord
	execution *interp.Execution
	// blocks is by core.
	blocks  [machine.ResidentBlocks]*block
	targets map[*interp.Object]*target
	// recent spares most lookups in targets.
	recent [16]*target
	// fork is set in a worker's view of the launch. dispatches and named stand for those of workers' blocks that are kept.
	fork       *fork
	dispatches []*machine.Launch
	named      map[objectName]*interp.Object
	search     raceSearch
	habits
	// overlapping are the parameters that could break a promise of __restrict__.
	overlapping []pointerParam
	// pipes is nil unless the kernel is hybrid.
	pipes *pipework.Launch
	// pieces are the valid parts of the access under way.
	pieces []piece
	room   [interp.WarpSize]piece
	// tolerated are its lanes that have left a tolerant object.
	tolerated interp.Mask
}

// target is a buffer as one object of a launch reaches it.
type target struct {
	*buffer
	object *interp.Object
	// standIn is what buffer is part of in a worker, and seenIn the latest stretch that has used the object.
	standIn *standIn
	seenIn  *stretch
	// ofStructs tells that the object's elements may have padding.
	ofStructs bool
	// The rest holds while the buffer has had this many changes.
	asOf int
	// contested tells that a launch that is not ordered before this one has touched the buffer.
	contested bool
	// rivals are the transfers that are not.
	rivals []transfer
}

// block is what is known of a resident block.
type block struct {
	// born is a stamp before all its accesses, which no other block has.
	born stamp
	// resumed starts its present run of stamps, and barrier follows its latest barrier.
	resumed, barrier stamp
	warps            []warp
	shared           []*sharedMemory
	stacks           contents
	// threads is the launch, or a dispatch whose threads are named as the latest one's. That one has functionStacks.
	threads        *machine.Launch
	functionStacks contents
	// invalidated tells that scalar code has not loaded from global memory since it invalidated its cache.
	invalidated bool
	core        pipework.Core
	// scatters tells that the vector function has stored to addresses without a pattern.
	scatters bool
	blockHandovers
	// cache is by line, and cacheFills numbers the lines as they enter it.
	cache      map[machine.Address]cachedLine
	cacheFills uint32
	// These stay empty in most kernels.
	footprints   footprints
	brokePromise bool
	nans         *nans
	ancestries   map[*ir.Value]*ancestry
}

type sharedMemory struct {
	contents
	history
	part storage
	// born is that of the block whose contents these are.
	born stamp
}

type warp struct {
	warpHandovers
	signals []signal
	ended   []endedLocal
	calls   []*restrictedCall
	// gaveNaN are those of the lanes in a math function that gave it one.
	inMathFunction, gaveNaN interp.Mask
}

// piece is the lanes of an access that stay within one object.
type piece struct {
	object *interp.Object
	lanes  interp.Mask
	// base is the address of the first byte of contents and history.
	base     machine.Address
	contents *contents
	// history is nil for local memory, and target for all but global memory.
	history *history
	target  *target
}

// offset is how far into contents and history a lane's access lies.
func (p *piece) offset(a *interp.Access, lane int) uint64 { return a.Address(lane).Sub(p.base) }

// Watch implements interp.Tool.
func (c *Checker) Watch(execution *interp.Execution) interp.Hooks {
	l := c.launches[execution.Launch]
	c.sites = execution
	l.order = execution.Order()
	hooks := l.watch(execution, c.habitsOf(execution.Launch))
	l.markUnsetMembers()
	// A worker could not learn what other launches have published.
	if len(c.channels) == 0 {
		hooks.Fork, hooks.WaveStarted = l.forkFor, c.keepLogsInBudget
	}
	return hooks
}

func (l *launch) watch(execution *interp.Execution, h habits) interp.Hooks {
	l.execution, l.habits, l.overlapping = execution, h, overlappingParams(execution)
	l.taintUnsetArguments()
	hooks := interp.Hooks{
		BlockStarted: l.blockStarted, BlockEnded: l.blockEnded, Released: l.released,
		Accessing: l.accessing, Accessed: l.accessed, Called: l.called, Misused: l.misused,
		Faulted: l.failed, DispatchStarted: l.dispatchStarted, DispatchEnded: l.dispatchEnded, Met: l.allMet,
		Probed: l.probed, MadeNaN: l.madeNaN, Foresee: l.foresee,
	}
	if execution.Kernel.Hybrid {
		hooks.MovingRow = l.movingRow
		hooks.Piped, l.pipes = l.piped, pipework.NewLaunch(l.reportOfPipes)
	}
	if l.communicates || l.recurses {
		hooks.Enter = l.entered
	}
	return hooks
}

func (l *launch) blockStarted(started *interp.Block) {
	b := l.blocks[started.Core]
	if b == nil {
		b = &block{
			warps: make([]warp, len(started.Warps)), cache: map[machine.Address]cachedLine{},
			stacks: newContents(uint64(started.StackStride) * uint64(l.execution.Threads)),
		}
		l.blocks[started.Core] = b
	}
	if l.fork != nil {
		l.startForkedBlock(started.Order)
	}
	b.born = l.tick()
	b.resumed, l.latest = b.born, b
	b.barrier, b.threads, b.invalidated, l.running = b.born, l.started, false, nil
	if b.forgetHandovers(); started.IsScalar() {
		b.core.Start(l.pipes, started)
	}
	clear(b.cache)
	b.footprints, b.brokePromise, b.nans = nil, false, nil
	for i := range b.warps {
		b.warps[i].signals, b.warps[i].ended = b.warps[i].signals[:0], b.warps[i].ended[:0]
	}
}

func (l *launch) blockEnded(ended *interp.Block) {
	stacks, top := &l.blocks[ended.Core].stacks, l.execution.Kernel.StackSize
	clear(stacks.taints)
	if 8*ended.StackUsed > top {
		stacks.forget()
	}
	for thread := 0; thread < l.execution.Threads && stacks.missing != stacks.size && ended.StackUsed > 0; thread++ {
		stacks.undefine(uint64(thread)*uint64(ended.StackStride)+uint64(top-ended.StackUsed), uint64(ended.StackUsed))
	}
	if ended.IsScalar() {
		l.blocks[ended.Core].core.End()
	}
	if l.fork != nil {
		l.endForkedBlock()
	}
}

func (l *launch) releaseBlocks() {
	for _, b := range l.blocks {
		for i := 0; b != nil && i < len(b.shared); i++ {
			l.shadow.release(&b.shared[i].history)
		}
	}
}

// blockOf gives a warp's block, and makes it the one whose stamps are being issued.
func (l *launch) blockOf(w *interp.Warp) *block {
	b := l.blocks[w.Block.Core]
	if l.running != b {
		l.resume(b, l.launchRecord, w.Block.Order)
	}
	return b
}

func (l *launch) released(released *interp.Block, divergence *report.Finding) {
	if divergence != nil {
		divergence.Severity = report.Error
	}
	b := l.blocks[released.Core]
	b.barrier = l.tick()
	l.shareAtBarrier(b)
}

func (l *launch) accessing(w *interp.Warp, a *interp.Access) {
	b := l.blockOf(w)
	l.pieces, l.tolerated = l.pieces[:0], 0
	for _, part := range a.Parts {
		if part.Object != nil && part.Object.Tolerant && a.Kind == interp.Load {
			part.Mask = l.tolerate(w, a, part)
		}
		if lanes := l.checkAddresses(w, a, part); lanes != 0 && !part.Object.Internal {
			l.pieces = l.room[:len(l.pieces)+1]
			p := &l.pieces[len(l.pieces)-1]
			if l.locate(p, w, b, part.Object, lanes); l.fork != nil && p.target != nil && !l.admit(a, p) {
				l.pieces = l.pieces[:0]
				l.execution.GiveUp()
				return
			}
		}
	}
	for i := 0; i < len(l.pieces) && l.pipes != nil; i++ {
		l.touchPiece(w, b, a, &l.pieces[i])
	}
	// A store is judged while memory still has the value that it replaces.
	for i := 0; i < len(l.pieces) && a.Kind == interp.Store; i++ {
		l.checkOrder(w, b, a, &l.pieces[i])
		l.stored(w, b, a, &l.pieces[i])
	}
	for i := 0; i < len(l.pieces) && (l.overlapping != nil || b.nans != nil); i++ {
		l.checkKernelsPromise(w, b, a, &l.pieces[i])
		l.followNaNs(w, b, a, &l.pieces[i])
	}
}

func (l *launch) accessed(w *interp.Warp, a *interp.Access) {
	b := l.blocks[w.Block.Core]
	for i := 0; i < len(l.pieces) && a.Kind != interp.Store; i++ {
		l.checkOrder(w, b, a, &l.pieces[i])
		l.loaded(w, b, a, &l.pieces[i])
	}
	if l.tolerated != 0 {
		l.taintTolerated(w, a)
	}
}

// checkOrder applies the rules of ordering to a piece.
func (l *launch) checkOrder(w *interp.Warp, b *block, a *interp.Access, p *piece) {
	switch {
	case p.history == nil:
	case !hasThreads(w):
		l.checkPipeOrder(w, b, a, p)
	case p.target == nil && l.pipes != nil && !b.mayCollide(w, a):
	case a.Atomic, l.countsAsVolatile(w, b, a, p.lanes):
		l.tick()
		wrote := a.Wrote() & p.lanes
		l.handOver(w, b, a, p, wrote)
		l.checkSignals(w, &b.warps[w.Index], a, p.lanes, wrote)
		l.findRaces(w, b, a, p, atomicWrite, wrote)
		l.findRaces(w, b, a, p, atomicRead, p.lanes&^wrote)
	case a.Kind == interp.Store:
		l.findRaces(w, b, a, p, plainWrite, p.lanes)
	default:
		l.findRaces(w, b, a, p, plainRead, p.lanes)
		if l.communicates && p.target != nil && l.fork == nil {
			l.fillCache(w, b, a, p.lanes)
		}
	}
}

// locate makes p the piece of some lanes in an object.
func (l *launch) locate(p *piece, w *interp.Warp, b *block, object *interp.Object, lanes interp.Mask) {
	p.object, p.lanes, p.base, p.history, p.target = object, lanes, object.Start, nil, nil
	switch {
	case object.OfScalar:
		p.base, p.contents = w.Block.Scalar().Stacks, &b.stacks
	case object.Space == interp.Local:
		p.base, p.contents = w.Block.Stacks, b.stacksOf(w.Block)
	case object.Space == interp.Shared:
		memory := b.sharedAt(l.storageOf(object))
		p.base, p.contents, p.history = w.Block.Shared+memory.part.start, &memory.contents, &memory.history
	default:
		p.target = l.targetOf(object)
		p.contents, p.history = &p.target.contents, &p.target.history
	}
}

func (b *block) sharedAt(part storage) *sharedMemory {
	for _, memory := range b.shared {
		if memory.part != part {
			continue
		}
		if memory.born != b.born {
			memory.born = b.born
			memory.forget()
		}
		return memory
	}
	b.shared = append(b.shared, &sharedMemory{newContents(part.size), history{size: part.size}, part, b.born})
	return b.shared[len(b.shared)-1]
}

func (l *launch) targetOf(object *interp.Object) *target {
	recent := &l.recent[uint64(object.Start)*0x9e3779b97f4a7c15>>60]
	t := *recent
	if t == nil || t.object != object {
		if t = l.targets[object]; t == nil {
			t = l.newTarget(object)
		}
		*recent = t
	}
	if t.asOf != t.changes {
		l.findUnorderedTasks(t)
	}
	return t
}

func (l *launch) newTarget(object *interp.Object) *target {
	t := &target{object: object, asOf: -1}
	if l.fork != nil {
		t.standIn = l.fork.standInFor(object.Allocation)
		t.buffer = &t.standIn.buffer
	} else {
		t.buffer = l.bufferOf(object.Allocation)
	}
	if l.targets[object] = t; object.Type != nil {
		t.alias, t.ofStructs = object, !holdsNumbers(object)
	}
	return t
}

// bufferOf takes a buffer that it does not know for one that was freed long ago.
func (c *Checker) bufferOf(allocation *machine.Allocation) *buffer {
	if known := c.buffers[allocation]; known != nil {
		return known
	}
	return &buffer{Allocation: allocation, freedBy: &machine.Task{}}
}

// findUnorderedTasks finds the other tasks that have touched a buffer and are not ordered before the launch.
func (l *launch) findUnorderedTasks(t *target) {
	if !slices.Contains(t.users, l.launchRecord) {
		t.users = slices.DeleteFunc(t.users, func(user *launchRecord) bool { return user.task.Stream == l.task.Stream })
		t.users = append(t.users, l.launchRecord)
		t.changes++
	}
	t.asOf = t.changes
	t.contested = slices.ContainsFunc(t.users, func(user *launchRecord) bool { return !precedes(user.task, l.task) })
	t.rivals = t.rivals[:0]
	for _, other := range t.transfers {
		if !precedes(other.task, l.task) {
			t.rivals = append(t.rivals, other)
		}
	}
}

func (l *launch) called(w *interp.Warp, call *interp.Call) {
	switch b := l.blocks[w.Block.Core]; call.Import {
	case hostabi.Fence:
		if w.Block.IsScalar() {
			return // each of its atomic writes counts as fenced
		}
		l.fence(w, b, call.Args[0].At(w.Active.First()) != 0)
	case hostabi.GroupSync:
		if b.scatters || w.Block.Execution.HasThreads() {
			l.checkGroups(w, call.Args[0])
			l.syncGroups(w, b, call.Args[0])
		}
	case hostabi.Shuffle, hostabi.ShuffleUp, hostabi.ShuffleDown, hostabi.ShuffleXor:
		l.checkShuffle(w, call)
	case hostabi.Reduce:
		l.watchReduction(w, call)
	case hostabi.MarkAccess:
		l.checkWideAccess(w, call)
	case hostabi.MarkTensor:
		if w.Block.IsScalar() {
			b.core.Mark(w, call)
		}
	case hostabi.MarkTolerant:
		b.core.LoadsRegister(call.Args[0].Address(w.Active.First()))
	case hostabi.MarkLocal:
		for lane := range w.Active.Lanes() {
			b.stacksOf(w.Block).undefine(call.Args[0].Address(lane).Sub(w.Block.Stacks), call.Args[1].At(lane))
		}
	case hostabi.Print:
		l.checkPrinted(w, b, call)
	case hostabi.CacheInvalidate:
		b.invalidated = b.invalidated || w.Block.IsScalar()
		for lane := range w.Active.Lanes() {
			delete(b.cache, call.Args[0].Address(lane)/machine.LineSize)
		}
	case hostabi.CacheInvalidateAll:
		b.invalidated = b.invalidated || w.Block.IsScalar()
		clear(b.cache)
	}
}
