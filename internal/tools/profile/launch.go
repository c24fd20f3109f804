package profile

import (
	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
)

// launch is the counting of one launch.
type launch struct {
	*machine.Launch
	plans   *plans
	weights counts
	lines   map[place]*line
	// numbered has each line at its number, and bySite at the IDs of its sites.
	numbered, bySite []*line
	tallies          map[tallyKey]*tally
	// recent spares most lookups in tallies.
	recent [256]*tally
	// cores is by interp.Block.Core.
	cores []*core
	// busy is the work that each of the chip's cores would get.
	busy [machine.Cores]workload
	// addresses and touched are reused from one access to the next.
	addresses lanes
	touched   []uint64

	// worker is set in a worker's view of the launch, and counted if that has run a block since it was last absorbed.
	worker  *interp.Execution
	counted bool

	// ended counts the blocks of a hybrid kernel that have, and talks tells that one has used memory to keep an order.
	ended uint64
	talks bool
	// reached has what each of them has touched of global memory.
	reached reaches

	total counts
	terms report.Counters
	entry report.Launch
}

// line is a source line within a launch.
type line struct {
	number uint32
	counts counts
	worst  [numSampleKinds]*sample
	// queues has the atomics of this line, by the line of global memory that they go to.
	queues map[uint64]queue
	pipeUse
}

// tally counts the runs of a basic block, which finish shares out to its lines.
type tally struct {
	tallyKey
	plan *plan
	// instructions and divisions are those of one run.
	instructions, divisions          uint64
	runs, lanes, branches, divergent uint64
}

type tallyKey struct {
	code *ir.Block
	// caller is set for a plan that is borrowed.
	caller *line
}

func newLaunch(started *machine.Launch, plans *plans, spare []*core) *launch {
	return &launch{
		Launch: started, plans: plans, weights: weightsFor(started), cores: spare,
		lines: map[place]*line{}, tallies: map[tallyKey]*tally{},
	}
}

func (l *launch) lineAt(at place) *line {
	if l.lines[at] == nil {
		l.lines[at] = &line{number: uint32(len(l.numbered))}
		l.numbered = append(l.numbered, l.lines[at])
	}
	return l.lines[at]
}

func (l *launch) lineOf(w *interp.Warp) *line { return l.lineOfSite(w.Site()) }

func (l *launch) lineOfSite(site *interp.Site) *line {
	if site.ID >= len(l.bySite) {
		l.bySite = append(l.bySite, make([]*line, site.ID+1-len(l.bySite))...)
	}
	if l.bySite[site.ID] == nil {
		l.bySite[site.ID] = l.lineAt(placeOf(site.Location()))
	}
	return l.bySite[site.ID]
}

// count adds to a line's counter, and to the work of the block on a core.
func (l *launch) count(c *core, at *line, which counter, n uint64) {
	at.counts[which] += n
	c.counts[which] += n
}

func (l *launch) blockStarted(b *interp.Block) {
	for len(l.cores) <= b.Core {
		l.cores = append(l.cores, &core{})
	}
	l.counted = true
	l.cores[b.Core].start(b, cacheLines(l.SharedBytes()))
	if b.IsScalar() {
		l.cores[b.Core].pipes = newPipework(l)
	}
}

func (l *launch) blockEnded(b *interp.Block) {
	l.retire(l.cores[b.Core])
	if b.IsScalar() {
		l.total[ubPeakBytes] = max(l.total[ubPeakBytes], uint64(b.Usage()))
		l.cores[b.Core].pipes.end()
	}
}

func (l *launch) retire(c *core) {
	l.drain(c)
	if c.pipes != nil {
		c.pipes.endCopy()
	}
	for i, which := range weighted {
		l.busy[c.block%machine.Cores][i] += c.counts[which] * l.weights[which]
		c.counts[which] = 0
	}
}

func (l *launch) released(b *interp.Block, _ *report.Finding) { l.drain(l.cores[b.Core]) }

func (l *launch) enter(w *interp.Warp, code *ir.Block, _ int) {
	t := l.tallyOf(w, code)
	t.runs++
	if w.Block.Execution.HasThreads() {
		t.lanes += uint64(w.Active.Count())
	} else {
		t.lanes += interp.WarpSize
	}
	c := l.cores[w.Block.Core]
	c.counts[instructions] += t.instructions
	c.counts[divisions] += t.divisions
	c.copies = c.copies[:0]
}

func (l *launch) branch(w *interp.Warp, code *ir.Block, taken interp.Mask) {
	t := l.tallyOf(w, code)
	t.branches++
	if taken != 0 && taken != w.Active {
		t.divergent++
	}
}

func (l *launch) tallyOf(w *interp.Warp, code *ir.Block) *tally {
	recent := &l.recent[uint8(code.ID)]
	if t := *recent; t != nil && t.code == code && (t.caller == nil || t.caller == l.lineOf(w)) {
		return t
	}
	key, plan := tallyKey{code: code}, l.plans.of(w.Func(), code)
	if plan.borrowed {
		key.caller = l.lineOf(w)
	}
	*recent = l.tallies[key]
	if *recent == nil {
		*recent = &tally{tallyKey: key, plan: plan}
		for _, part := range plan.parts {
			(*recent).instructions += part.instructions
			(*recent).divisions += part.divisions
		}
		l.tallies[key] = *recent
	}
	return *recent
}

func (l *launch) called(w *interp.Warp, call *interp.Call) {
	switch c := l.cores[w.Block.Core]; call.Import {
	case hostabi.Barrier:
		if w.Block.Execution.HasThreads() {
			l.count(c, l.lineOf(w), barriers, 1)
		}
	case hostabi.MarkAccess:
		c.expectCopy(w, call)
	case hostabi.MarkTensor, hostabi.UBBuffer:
		l.calledLibrary(c, w, call)
	case hostabi.CacheInvalidate:
		lines, _ := l.linesOf(l.touchedBy(call.Args[0], w.Active, 0, 1))
		l.request(c, w, l.lineOf(w), dropLines, lines)
	case hostabi.CacheInvalidateAll:
		l.request(c, w, l.lineOf(w), dropAll, nil)
	default:
	}
}

// finish works out the counters that are not counted as they occur.
func (l *launch) finish() {
	for _, c := range l.cores {
		l.retire(c) // a fault leaves blocks unfinished
	}
	for _, t := range l.tallies {
		l.shareOut(t)
	}
	for _, line := range l.numbered {
		c := &line.counts
		c[globalLinesExcess], c[ubufConflicts] = c[globalLines]-c[globalLinesIdeal], c[ubufPasses]-c[ubufAccesses]
		l.total.add(c)
	}
	l.talks, l.reached = l.talks || l.reached.passData(), nil
	l.estimate()
}

func (l *launch) shareOut(t *tally) {
	lineAt := func(at place) *line {
		if at == (place{}) {
			return t.caller
		}
		return l.lineAt(at)
	}
	for _, part := range t.plan.parts {
		c := &lineAt(part.place).counts
		c[instructions] += t.runs * part.instructions
		c[activeLanes] += t.lanes * part.instructions
		c[divisions] += t.runs * part.divisions
	}
	if at := t.plan.branch; at != nil {
		c := &lineAt(*at).counts
		c[branches] += t.branches
		c[divergentBranches] += t.divergent
	}
}
