package pipework

import (
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

func (op *operation) Say() say.Text { return op.kind.Noun(op.function) }

// where words an operation's pipe, and the round of the loop that issued it.
func (op *operation) where(hasRounds bool) say.Text {
	if hasRounds && op.round > 0 {
		return say.F("pipe %v, round %d", op.pipe, op.round)
	}
	return say.F("pipe %v", op.pipe)
}

// pipeFinding starts a finding at a call or an access of a pipe.
func (c *Core) pipeFinding(kind report.Kind, pipe machine.Pipe, site *interp.Site, message say.Text) report.Finding {
	finding := c.scalar.Execution.Finding(kind, message, site.Stack(), c.scalar.Index, -1)
	finding.Pipe = pipe.String()
	return finding
}

// elementAt names a byte as a touch knows it.
func (c *Core) elementAt(t *touch, address machine.Address) say.Text {
	start := t.object.Start
	if t.object.Space == interp.Shared {
		start += c.scalar.Shared
	}
	return t.object.ElementAround(int64(address.Sub(start)))
}

// addPipeRace reports a race at a later touch, and at most once for each pair of lines.
func (c *Core) addPipeRace(later, earlier *touch, message func(other say.Text) say.Text) {
	c.launch.report(Key{report.Race, later.site, earlier.site}, func() report.Finding {
		here, there := later.site.Location(), earlier.site.Location()
		finding := c.pipeFinding(report.Race, later.by.pipe, later.site, message(interp.At(there, here)))
		finding.Notes = report.AddNote(nil, there, "%v %s it here, on pipe %v", earlier.by, earlier.class.verb(), earlier.by.pipe)
		if finding.Op = report.OpOf(later.class.writes); len(finding.Notes) > 0 {
			finding.Notes[0].Op = report.OpOf(earlier.class.writes)
		}
		for _, op := range []*operation{earlier.by, later.by} {
			if op.function != "" {
				finding.Notes = report.AddNote(finding.Notes, op.site.Location(), "%s is called here", op.function)
			}
		}
		finding.Notes = append(finding.Notes, later.object.Notes()...)
		return finding
	})
}

// reportPipeRace words the two in the order of their issue, whichever ran first.
func (c *Core) reportPipeRace(later, earlier *touch, address machine.Address) {
	if earlier.by.order > later.by.order {
		later, earlier = earlier, later
	}
	c.addPipeRace(later, earlier, func(line say.Text) say.Text {
		named, hasRounds := later, later.by.round > 1 || earlier.by.round > 1
		if named.object.Name == "" {
			named = earlier
		}
		return say.F("%v of block %v (%s) %s %s, which %v%s (%s) %s, and nothing orders the two; %s",
			later.by, c.scalar.Index, later.by.where(hasRounds), later.class.verb(), c.elementAt(named, address),
			earlier.by, line, earlier.by.where(hasRounds), earlier.class.verb(), c.remedy(later, earlier))
	})
}

func (c *Core) reportExposedRace(later *touch, earlier *exposedLayer, address machine.Address) {
	c.addPipeRace(later, &earlier.touch, func(line say.Text) say.Text {
		return say.F("%v of block %v (%s) %s %s, which %v of block %v%s (%s) %s, and that block passed its flag without waiting for the pipe; put %s before the flag",
			later.by, c.scalar.Index, later.by.where(false), later.class.verb(), c.elementAt(later, address),
			earlier.by, earlier.block, line, earlier.by.where(false), earlier.class.verb(), flagCalls(earlier.by.pipe, machine.Scalar))
	})
}

func flagCalls(from, to machine.Pipe) say.Text {
	return say.F("SetFlag<HardEvent::%[1]v_%[2]v>(id) and WaitFlag<HardEvent::%[1]v_%[2]v>(id)", from, to)
}

// remedy gives the calls that would order two touches.
func (c *Core) remedy(later, earlier *touch) say.Text {
	from, to := earlier.by.pipe, later.by.pipe
	if from == to {
		return say.F("put PipeBarrier<PIPE_%v>() between them", from)
	}
	calls := say.F("put %s between them", flagCalls(from, to))
	switch ofQueue := c.buffers[bufferOf(later.object)] != nil; {
	case !ofQueue || from == machine.Scalar || to == machine.Scalar:
		return calls
	case from == machine.CopyIn || to == machine.CopyOut:
		return say.F("pass the tensor through its queue's EnQue and DeQue, or %s", calls)
	}
	return say.F("call FreeTensor after the tensor's last use and take it again with AllocTensor, or %s", calls)
}
