package pipework

import (
	"slices"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/pipes"
)

// A flag that scalar code passes to another block stands for all that its own block has done. That is
// wrong for the work of its pipes that it has not waited for, which is therefore exposed to the others.

// exposure is a block's part in that.
type exposure struct {
	// unreleased has the patches of global memory that its pipes have touched since its latest flag.
	unreleased map[*patch]bool
	// released is what scalar code knew at that flag.
	released *pipes.Clock
}

// exposedLayer holds until its block passes a flag after waiting for it.
type exposedLayer struct {
	layer
	block    machine.Dim3
	released *pipes.Clock
}

func (c *Core) noteUnreleased(t *touch, p *patch) {
	if c.unreleased != nil && t.by.pipe != machine.Scalar && t.object.Allocation != nil {
		c.unreleased[p] = true
	}
}

// Release comes when scalar code writes such a flag.
func (c *Core) Release() {
	c.Flush()
	if c.released == nil {
		// Most blocks never do, and so keep no list.
		c.released, c.unreleased = &pipes.Clock{}, map[*patch]bool{}
		for _, p := range c.patches {
			c.unreleased[p] = true
		}
	}
	*c.released = *c.order.Known(machine.Scalar)
	for len(c.deferred) > 0 {
		c.contest(c.deferred[0].object.Allocation)
	}
	for p := range c.unreleased {
		others := slices.DeleteFunc(c.launch.exposed[p.start], func(e exposedLayer) bool { return e.released == c.released })
		for _, one := range p.layers {
			if op := one.by; one.object.Allocation != nil && op.pipe != machine.Scalar && op.order > c.released[op.pipe] && !op.talks {
				others = append(others, exposedLayer{one, c.scalar.Index, c.released})
			}
		}
		if delete(c.launch.exposed, p.start); len(others) > 0 {
			c.launch.exposed[p.start] = others
		}
	}
	clear(c.unreleased)
}

func (c *Core) checkExposed(s *stripes) {
	t := &s.touch
	c.visit(s, func(p *patch, bytes *byteSet) {
		for _, e := range c.launch.exposed[p.start] {
			if at, overlaps := e.bytes.firstShared(bytes); overlaps && e.released != c.released && e.by.order > e.released[e.by.pipe] && t.conflicts(&e.touch) {
				c.reportExposedRace(t, &e, p.start.Add(at))
			}
		}
	})
}
