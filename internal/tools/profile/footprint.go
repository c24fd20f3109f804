package profile

import (
	"cmp"
	"slices"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
)

// extent is the bytes of one memory from the first to the last that are read, or written.
type extent struct {
	// memory is nil for the Unified Buffer.
	memory     *machine.Allocation
	start, end machine.Address
	writes     bool
}

func (e *extent) overlaps(other *extent) bool {
	return e.memory == other.memory && e.start < other.end && other.start < e.end
}

func (e *extent) widen(other *extent) {
	e.start, e.end = min(e.start, other.start), max(e.end, other.end)
}

// footprint is what a piece of work touches of each object.
type footprint []objectExtent

type objectExtent struct {
	extent
	object *interp.Object
}

func (f *footprint) add(w *interp.Warp, a *interp.Access, object *interp.Object) {
	touched := extent{object.Allocation, a.Lowest, a.Highest.Add(uint64(a.Size)), a.Kind != interp.Load}
	if object.Tolerant || len(a.Parts) > 1 {
		start := object.Address(w, 0)
		touched.start, touched.end = max(touched.start, start), min(touched.end, start.Add(object.Size))
	}
	for i := range *f {
		if known := &(*f)[i]; known.object == object && known.writes == touched.writes {
			known.widen(&touched)
			return
		}
	}
	*f = append(*f, objectExtent{touched, object})
}

// inBuffer is a copy's side in the Unified Buffer.
func (f footprint) inBuffer() extent {
	for _, e := range f {
		if e.memory == nil {
			return e.extent
		}
	}
	return extent{}
}

// reaches has, for a block, one extent of each allocation in global memory.
type reaches []reach

type reach struct {
	extent
	reads bool
}

func (all *reaches) add(touched footprint) {
	for _, e := range touched {
		if e.memory == nil {
			continue
		}
		i := slices.IndexFunc(*all, func(r reach) bool { return r.memory == e.memory })
		if i < 0 {
			i, *all = len(*all), append(*all, reach{extent: e.extent})
		}
		r := &(*all)[i]
		r.widen(&e.extent)
		r.reads, r.writes = r.reads || !e.writes, r.writes || e.writes
	}
}

// passData reports whether, of the reaches of many blocks, one may read what another writes.
func (all reaches) passData() bool {
	slices.SortFunc(all, func(a, b reach) int { return cmp.Compare(a.start, b.start) })
	var read, written machine.Address
	for _, r := range all {
		if r.reads && r.start < written || r.writes && r.start < read {
			return true
		}
		if r.reads {
			read = max(read, r.end)
		}
		if r.writes {
			written = max(written, r.end)
		}
	}
	return false
}
