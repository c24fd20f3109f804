package profile

import (
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/pipes"
)

// buffering finds the serial copies: each has the buffer that its line had last time, follows all the
// work on that so far, and precedes the next. That work is the vector pipe's, or else the copies out.
type buffering struct {
	order pipes.Ordering
	// latest is the Order of each pipe's last work that touched memory.
	latest pipes.Clock
	// suspects has, by pipe, the copies that are serial if its next work follows them.
	suspects [machine.Pipes][]*call
}

// copier is a line's latest copy in a block.
type copier struct {
	buffer extent
	order  uint64
}

func (b *buffering) visit(stage pipes.Stage, c *call, copiers map[*line]*copier) {
	b.order.Follow(stage, &c.Call)
	if stage != pipes.Started || len(c.Origin.touched) == 0 {
		return
	}
	follows := b.order.Known(c.Pipe)
	for _, suspect := range b.suspects[c.Pipe] {
		if follows[suspect.Pipe] >= suspect.Order {
			suspect.Origin.line.counts[serialCopies]++
		}
	}
	b.suspects[c.Pipe], b.latest[c.Pipe] = b.suspects[c.Pipe][:0], c.Order
	if !c.Origin.beginsCopy {
		return
	}
	last, buffer, user := copiers[c.Origin.line], c.Origin.touched.inBuffer(), machine.Vector
	if b.latest[user] < last.order && c.Pipe == machine.CopyIn {
		user = machine.CopyOut
	}
	if last.buffer.overlaps(&buffer) && b.latest[user] > last.order && follows[user] >= b.latest[user] {
		b.suspects[user] = append(b.suspects[user], c)
	}
	*last = copier{buffer, c.Order}
}
