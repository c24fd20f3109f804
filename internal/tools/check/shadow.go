package check

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/simtbox/simtbox/internal/machine/pages"
)

const (
	planeSize = int(unsafe.Sizeof(plane{}))
	// These three are the budgets for all histories together.
	hotPlanes  = 512 << 20 / planeSize
	packedRuns = 24 << 20
	logBytes   = 24 << 20
	// Pages beyond the youngPages that have last got planes are packed if that is easy.
	youngPages = 4096
	slabPlanes = 4 << 20 / planeSize
)

// effort is how hard to try to pack a page: up to so many runs for each plane, and
// unless one launch has needed it again so often. Random accesses would spend all their time on it.
type effort struct {
	runs    int
	unpacks uint8
}

var easy, lastResort = effort{pageCells / 8, 3}, effort{pageCells / 2, 8}

// spares keeps values for reuse.
type spares[T any] []*T

// take gives a zero value.
func (s *spares[T]) take() *T {
	last := len(*s) - 1
	if last < 0 {
		return new(T)
	}
	spare := (*s)[last]
	*s, *spare = (*s)[:last], *new(T)
	return spare
}

// shadow owns the memory of histories. Planes live outside Go's heap, which the
// collector would let grow to twice their size. Older pages are
// packed: regular accesses leave long runs of equal steps.
type shadow struct {
	hotBudget, packedBudget, logBudget int
	// lost is called when a page is dropped.
	lost func()

	slabs       [][]byte
	unused      []plane
	free        spares[plane]
	spareGroups spares[group]
	sparePlanes spares[planes]
	// young has the pages of buffers in the order in which they got planes, and old
	// those that were not easy to pack. Both have some that have lost their planes since.
	young, old          []*page
	hot, packed, logged int
	scratch             []byte
}

func newShadow() *shadow {
	return &shadow{hotBudget: hotPlanes, packedBudget: packedRuns, logBudget: logBytes}
}

func (s *shadow) newPlane() *plane {
	s.hot++
	if len(s.free) > 0 {
		return s.free.take()
	}
	if len(s.unused) == 0 {
		s.unused = s.newSlab()
	}
	p := &s.unused[0]
	s.unused = s.unused[1:]
	return p
}

func (s *shadow) newSlab() []plane {
	slab, err := pages.Reserve(uint64(slabPlanes * planeSize))
	if err != nil {
		return make([]plane, slabPlanes)
	}
	pages.SetDense(slab, len(s.slabs) > 0)
	s.slabs = append(s.slabs, slab)
	return unsafe.Slice((*plane)(unsafe.Pointer(&slab[0])), slabPlanes)
}

func (s *shadow) addPlane(h *history, p *page, i int) *plane {
	if p.hot == nil {
		if p.hot = s.sparePlanes.take(); h.packable {
			s.young = append(s.young, p)
		}
	}
	p.hot[i], p.present = s.newPlane(), p.present|1<<i
	return p.hot[i]
}

func (s *shadow) freePlanes(p *page) {
	if p.hot == nil {
		return
	}
	for rest := p.present; rest != 0; rest &= rest - 1 {
		s.free, s.hot = append(s.free, p.hot[rest.first()]), s.hot-1
	}
	s.sparePlanes, p.hot = append(s.sparePlanes, p.hot), nil
}

func (s *shadow) drop(p *page) {
	s.freePlanes(p)
	if p.packed != nil {
		s.packed -= p.packed.runs
	}
	p.present, p.packed = 0, nil
}

// take empties a page into the given planes, and tells which it had.
func (s *shadow) take(p *page, into *[2 * classes]plane) planeSet {
	present := p.present
	if p.packed != nil {
		unpack(p.packed.bytes, present, func(i int) *plane { return &into[i] })
	}
	for rest := present; rest != 0 && p.hot != nil; rest &= rest - 1 {
		into[rest.first()] = *p.hot[rest.first()]
	}
	s.drop(p)
	return present
}

func (s *shadow) release(h *history) {
	for _, p := range h.pages.used {
		s.drop(p)
	}
	s.discard(h)
	h.pages, h.groups = nil, nil
	if len(s.old) > 2*s.hot+pageCells {
		s.old = slices.DeleteFunc(s.old, func(p *page) bool { return p.hot == nil })
	}
}

// empty is release for the only history whose pages are queued, which is soon used again.
func (s *shadow) empty(h *history) {
	for _, index := range h.groups {
		pages := h.pages[index]
		for i := range pages {
			if pages[i].present != 0 {
				s.drop(&pages[i])
			}
		}
		h.pages[index], s.spareGroups = nil, append(s.spareGroups, pages)
	}
	h.groups, s.young, s.old = h.groups[:0], s.young[:0], s.old[:0]
}

func (s *shadow) close() {
	for _, slab := range s.slabs {
		_ = pages.Release(slab) // it fails only for what is not a mapping
	}
	*s = shadow{}
}

func (s *shadow) isCrowded() bool { return len(s.young) > youngPages || s.hot > s.hotBudget }

// makeRoom keeps to the budget. It may take the planes of any buffer's page.
func (s *shadow) makeRoom() {
	for s.isCrowded() && len(s.young)+len(s.old) > 0 {
		var p *page
		if len(s.young) > youngPages || len(s.old) == 0 {
			if p, s.young = s.young[0], s.young[1:]; p.hot != nil && !s.packPage(p, easy) {
				s.old = append(s.old, p)
			}
		} else if p, s.old = s.old[0], s.old[1:]; p.hot != nil && !s.packPage(p, lastResort) {
			s.drop(p)
			s.lost()
		}
	}
}

func (s *shadow) packPage(p *page, most effort) bool {
	if p.unpacks >= most.unpacks {
		return false
	}
	s.scratch = s.scratch[:0]
	total := 0
	for rest := p.present; rest != 0; rest &= rest - 1 {
		var runs int
		s.scratch, runs = pack(s.scratch, p.hot[rest.first()])
		total += runs
	}
	if total > most.runs*bits.OnesCount8(uint8(p.present)) || s.packed+total > s.packedBudget {
		return false
	}
	s.freePlanes(p)
	p.packed, s.packed = &packedPage{slices.Clone(s.scratch), total}, s.packed+total
	return true
}

// unpackPage gives a packed page its planes again.
func (s *shadow) unpackPage(h *history, p *page, launch stamp) {
	if p.unpackedIn != uint16(launch) {
		p.unpackedIn, p.unpacks = uint16(launch), 0
	}
	unpack(p.packed.bytes, p.present, func(i int) *plane { return s.addPlane(h, p, i) })
	s.packed, p.packed = s.packed-p.packed.runs, nil
	p.unpacks++
}

// pack appends a plane as runs, each a length less one and the step between its cells.
func pack(to []byte, cells *plane) (_ []byte, runs int) {
	var previous cell
	for start := 0; start < pageCells; runs++ {
		step, end := cells[start]-previous, start+1
		for end < pageCells && cells[end]-cells[end-1] == step {
			end++
		}
		to = binary.AppendVarint(append(to, byte(end-start-1)), int64(step))
		previous, start = cells[end-1], end
	}
	return to, runs
}

func unpack(packed []byte, present planeSet, into func(i int) *plane) {
	for ; present != 0; present &= present - 1 {
		var value cell
		for cells := into(present.first())[:]; len(cells) > 0; {
			length := int(packed[0]) + 1
			step, n := binary.Varint(packed[1:])
			for i := range cells[:length] {
				value += cell(step)
				cells[i] = value
			}
			cells, packed = cells[length:], packed[1+n:]
		}
	}
}
