package pipework

import (
	"slices"
	"sort"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// maxTenures is how far a buffer's calls may be ahead of the work that uses it.
const maxTenures = 2048

// queues is what the library has told of its buffers and copies.
type queues struct {
	buffers       map[place]*queueBuffer
	writesGarbage bool
}

// queueBuffer is one that AllocTensor has given out.
type queueBuffer struct {
	// tenures are in the order of their calls, and begun numbers the latest in which work has touched it.
	tenures      []tenure
	count, begun int
	lastBy       *operation
}

// tenure is the time from a call of AllocTensor or FreeTensor until the next.
type tenure struct {
	number int
	// after is the count of the pipes' calls at its start.
	after uint64
	freed bool
	site  *interp.Site
}

// place tells a buffer of ub_buffer from others, whatever name it is seen by.
type place struct {
	start        machine.Address
	size         uint64
	line, column int
}

func bufferOf(object *interp.Object) place {
	return place{object.Start, object.Size, object.Where.Line, object.Where.Column}
}

// Mark takes a call of mark_tensor.
func (c *Core) Mark(w *interp.Warp, call *interp.Call) {
	switch event, address, value := hostabi.TensorEvent(call.Args[0].At(0)), call.Args[1].Address(0), call.Args[2].At(0); event {
	case hostabi.TensorAllocated, hostabi.TensorFreed:
		if object := w.ObjectNear(address); object != nil && object.Taken {
			c.startTenure(object, tenure{after: c.order.Calls(), freed: event == hostabi.TensorFreed, site: w.Site()})
		}
	case hostabi.CountRounded:
		if lost := value % 32; lost != 0 {
			c.launch.report(Key{report.APIMisuse, w.Site(), nil}, func() report.Finding {
				return w.Finding(report.APIMisuse, 0, say.F("DataCopy is asked for %s, but moves whole blocks of 32, and so leaves out the last %d; use DataCopyPad",
					say.Count(int(value), "byte"), lost))
			})
		}
	case hostabi.Garbage:
		c.writesGarbage = value != 0
	}
}

func (c *Core) startTenure(object *interp.Object, next tenure) {
	if c.buffers == nil {
		c.buffers = map[place]*queueBuffer{}
	}
	b := c.buffers[bufferOf(object)]
	if b == nil {
		b = &queueBuffer{}
		c.buffers[bufferOf(object)] = b
	}
	if len(b.tenures) == 2*maxTenures {
		b.tenures = slices.Delete(b.tenures, 0, maxTenures)
	}
	if last := len(b.tenures) - 1; next.freed && last >= 0 && b.tenures[last].freed {
		c.reportFreed(next.site, machine.Scalar, b.tenures[last].site, func(freed say.Text) say.Text {
			return say.F("block %v frees a tensor again after its FreeTensor%s; free it once for each AllocTensor", c.scalar.Index, freed)
		})
	}
	b.count++
	next.number = b.count
	b.tenures, c.current[machine.Scalar] = append(b.tenures, next), nil
}

// useBuffer judges a touch by what the queue had done with the buffer when the work was issued.
func (c *Core) useBuffer(t touch) (stale bool) {
	b := c.buffers[bufferOf(t.object)]
	if b == nil || b.lastBy == t.by {
		return false
	}
	b.lastBy = t.by
	i := sort.Search(len(b.tenures), func(i int) bool { return b.tenures[i].after >= t.by.order }) - 1
	if i < 0 {
		return false
	}
	switch now := b.tenures[i]; {
	case now.freed:
		c.reportFreed(t.site, t.by.pipe, now.site, func(freed say.Text) say.Text {
			return say.F("%v of block %v %s a tensor after its FreeTensor%s, when its queue may give the buffer out again; free it after its last use",
				t.by, c.scalar.Index, t.class.verb(), freed)
		})
	case now.number > b.begun:
		b.begun, stale = now.number, true
	}
	return stale
}

func (c *Core) reportFreed(use *interp.Site, pipe machine.Pipe, free *interp.Site, message func(freed say.Text) say.Text) {
	c.launch.report(Key{report.UseAfterFree, use, free}, func() report.Finding {
		finding := c.pipeFinding(report.UseAfterFree, pipe, use, message(interp.At(free.Location(), use.Location())))
		finding.Notes = report.AddNote(nil, free.Location(), "it is freed here")
		return finding
	})
}
