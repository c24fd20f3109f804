package profile

import (
	"cmp"
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/pipes"
)

const (
	// A copy of fewer bytes than smallCopy does not fill two registers.
	smallCopy = 512
	// maxBacklog is how far scalar code may run ahead of a call that does not end, before the block's order is given up.
	maxBacklog = 1 << 17
)

// pipework follows the pipes of one block. A call is judged once it has ended and all it touches is
// known, and then in the order of pipes.Serial, so that the seed has no say.
type pipework struct {
	launch *launch
	serial pipes.Serial[facts]
	// backlog has the calls from the first that has not ended.
	backlog []*call
	givenUp bool
	// running is by pipe. That of scalar code is its next call.
	running [machine.Pipes]*call
	// padding and beginsCopy are for the next call, as the library has marked it.
	padding, beginsCopy bool
	// copyLine and copyBytes are those of the source's latest copy.
	copyLine  *line
	copyBytes uint64
	copiers   map[*line]*copier
	buffering buffering
	barriers  barrierNeeds
	global    reaches
}

type call = pipes.Work[facts]

// facts is what the profile knows of a call.
type facts struct {
	line *line
	// beginsCopy marks the first piece of a copy of the source.
	beginsCopy, ownBarrier, ended bool
	// before is what scalar code has touched since its last call, and touched what the work has.
	before, touched footprint
}

// pipeUse is what advice needs of a line beside its counts.
type pipeUse struct {
	// copyingBlocks counts those in which it copies.
	copyingBlocks uint64
	// orders has what its barrier is needed for.
	orders pipePairs
}

func (u *pipeUse) join(other pipeUse) {
	u.copyingBlocks += other.copyingBlocks
	u.orders |= other.orders
}

func newPipework(l *launch) *pipework {
	p := &pipework{launch: l, copiers: map[*line]*copier{}}
	p.running[machine.Scalar] = &call{}
	p.serial.Visit = func(stage pipes.Stage, c, _ *call) {
		p.buffering.visit(stage, c, p.copiers)
		p.barriers.visit(stage, c)
		if stage == pipes.Ended {
			p.global.add(c.Origin.before)
			p.global.add(c.Origin.touched)
		}
	}
	return p
}

func (p *pipework) mark(event hostabi.TensorEvent) {
	switch event {
	case hostabi.CopyBegins:
		p.endCopy()
		p.beginsCopy = true
	case hostabi.Padding:
		p.padding = true
	case hostabi.OwnBarrier:
		p.running[machine.Scalar].Origin.ownBarrier = true
	default:
	}
}

func (p *pipework) follow(stage pipes.Stage, work *interp.PipeWork) {
	if work.Import == hostabi.AwaitMemory {
		return // one precedes each element that scalar code takes from a tensor, and orders no pipe
	}
	if stage == pipes.Issued {
		p.issue(work)
	}
	if p.givenUp = p.givenUp || len(p.backlog) > maxBacklog; p.givenUp {
		p.backlog, p.launch.talks = nil, true
	}
	if p.givenUp || stage == pipes.Issued {
		return
	}
	i, _ := slices.BinarySearchFunc(p.backlog, work.Order, func(c *call, order uint64) int { return cmp.Compare(c.Order, order) })
	c := p.backlog[i]
	if stage == pipes.Started {
		p.running[work.Pipe] = c
		return
	}
	for c.Origin.ended = true; len(p.backlog) > 0 && p.backlog[0].Origin.ended; p.backlog = p.backlog[1:] {
		p.serial.Take(p.backlog[0])
	}
}

func (p *pipework) issue(work *interp.PipeWork) {
	c := p.running[machine.Scalar]
	c.Call, p.running[machine.Scalar], p.backlog = work.Call, &call{}, append(p.backlog, c)
	c.Packed, c.Origin.ownBarrier = nil, c.Origin.ownBarrier && work.Pipe == machine.Scalar
	switch {
	case c.Origin.ownBarrier:
		c.Origin.line = p.launch.lineOfSite(work.Origin.Site())
		c.Origin.line.counts[pipeAllBarriers]++
	case !work.Occupies() || work.Pipe == machine.Vector || p.padding:
	case work.Pipe == machine.CopyOut:
		p.countCopy(c, work.Origin.Site(), copyOutBytes)
	case !work.Fills:
		p.countCopy(c, work.Origin.Site(), copyInBytes)
	}
	p.padding = false
}

// countCopy takes one of the pieces that the library makes of a copy.
func (p *pipework) countCopy(c *call, site *interp.Site, direction counter) {
	at := p.launch.lineOfSite(site)
	if p.beginsCopy || at != p.copyLine {
		p.endCopy()
		p.copyLine, p.beginsCopy, c.Origin.beginsCopy = at, false, true
		if p.copiers[at] == nil {
			p.copiers[at] = &copier{}
			at.copyingBlocks++
		}
	}
	c.Origin.line = at
	at.counts[direction] += c.Length * c.Rows
	p.copyBytes += c.Length * c.Rows
}

func (p *pipework) endCopy() {
	if p.copyLine == nil {
		return
	}
	one := counts{copies: 1, smallestCopyBytes: p.copyBytes, largestCopyBytes: p.copyBytes}
	if p.copyBytes < smallCopy {
		one[smallCopies] = 1
	}
	p.copyLine.counts.add(&one)
	p.copyLine, p.copyBytes = nil, 0
}

func (p *pipework) touch(w *interp.Warp, a *interp.Access) {
	if p.givenUp {
		return
	}
	pipe := w.Block.Execution.Pipe
	into := &p.running[pipe].Origin.touched
	if pipe == machine.Scalar {
		into = &p.running[pipe].Origin.before
	}
	for _, part := range a.Parts {
		if o := part.Object; o != nil && o.Space != interp.Local && !o.Internal && !o.OfScalar && !o.Constant {
			into.add(w, a, o)
			// Threads that add up a result tell nothing, and nor do those that meet in the Unified Buffer.
			tells := a.Kind != interp.Update || a.Observed
			p.launch.talks = p.launch.talks || a.Atomic && (pipe == machine.Scalar || !w.Block.IsCopy() && o.Space == interp.Global && tells)
		}
	}
}

func (p *pipework) end() {
	p.launch.reached = append(p.launch.reached, p.global...)
	p.launch.ended++
}
