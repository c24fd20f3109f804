package replay

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/tools/extent"
)

const (
	// maxSpans is how many a step has for each kind of access to a buffer. More become one that is Sparse.
	maxSpans = 32
	// maxSpanBytes is the size of the Unified Buffer, so that a step lacks no bytes of that.
	maxSpanBytes = machine.UsableBuffer
)

// footprint is what the open step does in one way to one buffer.
type footprint struct {
	op     Op
	buffer *interp.Object
	extent.Set
}

// hasSpans tells the warps whose lanes are the library's business.
func hasSpans(w *interp.Warp) bool {
	e := w.Block.Execution
	return e.Of != nil && !e.HasThreads()
}

func (r *recorder) addToSpans(a *interp.Access, part interp.Part) {
	op, buffer := opOf(a.Kind), part.Object
	i := slices.IndexFunc(r.open.footprints, func(f footprint) bool {
		return f.op == op && f.buffer.Space == buffer.Space && f.buffer.Start == buffer.Start && f.buffer.Size == buffer.Size
	})
	if i < 0 {
		i, r.open.footprints = len(r.open.footprints), append(r.open.footprints, footprint{op: op, buffer: buffer})
	}
	r.open.footprints[i].AddLanes(a, part.Mask, 0)
}

// closeSpans gives the open step its spans: what it reads, and then what it writes.
func (r *recorder) closeSpans() {
	footprints := r.open.footprints
	r.open.footprints = nil
	slices.SortStableFunc(footprints, func(a, b footprint) int {
		order := []Op{Read, Write, Atomic}
		return cmp.Compare(slices.Index(order, a.op), slices.Index(order, b.op))
	})
	for i := range footprints {
		f := &footprints[i]
		for _, run := range f.Ranges(maxSpans) {
			if f.buffer.Tolerant && f.op == Read {
				// A register is loaded whole, even where its buffer ends.
				run.End = min(run.End, r.block.Shared+f.buffer.Start.Add(f.buffer.Size))
			}
			for run.Start < run.End {
				run.Start = r.addSpan(f, run)
			}
		}
	}
}

// addSpan adds as much of a run as has one name, and gives where that ends.
func (r *recorder) addSpan(f *footprint, run extent.Range) machine.Address {
	o := r.objectOf(nil, f.buffer, run.Start, run.End)
	if o == nil {
		return run.End
	}
	base := o.base(r.block.Warps[0], 0)
	if end := base.Add(o.size); end > run.Start && o.Function != "" {
		run.End = min(run.End, end)
	}
	span := Span{Op: f.op, Object: o.index, Offset: int64(run.Start.Sub(base)), Size: run.End.Sub(run.Start), Sparse: f.Sparse}
	if span.Size <= maxSpanBytes && r.values < 2*maxValues && (f.op != Read || o.Space != Shared) {
		data, _ := r.execution.Memory.Slice(run.Start, span.Size)
		span.Bytes = bytes.Clone(data)
	}
	r.open.kept.Spans = append(r.open.kept.Spans, span)
	r.values += 4 + len(span.Bytes)/4
	return run.End
}
