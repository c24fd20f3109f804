package check

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/simtbox/simtbox/internal/machine/pages"
)

const (
	planeSize = int(unsafe.Sizeof(plane{}))
	// hotPlanes and packedBytes are the budgets for all histories together.
	hotPlanes   = 512 << 20 / planeSize
	packedBytes = 192 << 20
	slabPlanes  = 4 << 20 / planeSize
	// A page is dropped, not packed, if that saves less than this factor, or if
	// one launch needs it again this often: random accesses would spend all their time here.
	leastSaving = 3
	maxUnpacks  = 8
)

// shadow owns the memory of histories. Planes live outside Go's heap, which the
// collector would let grow to twice their size. When they reach their budget
// the oldest pages are packed: regular accesses leave long runs of equal steps.
type shadow struct {
	hotBudget, packedBudget int
	// lost is called when a page is dropped.
	lost func()

	slabs  [][]byte
	unused []plane
	free   []*plane
	// queue has the pages of buffers in the order in which they got planes, and some that have none.
	queue       []*page
	hot, packed int
	scratch     []byte
}

func (s *shadow) newPlane() *plane {
	s.hot++
	if last := len(s.free) - 1; last >= 0 {
		p := s.free[last]
		*p, s.free = plane{}, s.free[:last]
		return p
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
	if p.present == 0 && h.packable {
		s.queue = append(s.queue, p)
	}
	p.planes[i], p.present = s.newPlane(), p.present|1<<i
	return p.planes[i]
}

func (s *shadow) freePlanes(p *page) {
	for i, cells := range p.planes {
		if cells != nil {
			s.free, s.hot, p.planes[i] = append(s.free, cells), s.hot-1, nil
		}
	}
}

func (s *shadow) drop(p *page) {
	s.freePlanes(p)
	s.packed -= len(p.packed)
	p.present, p.packed = 0, nil
}

// take empties a page into the given planes, and tells which it had.
func (s *shadow) take(p *page, into *[2 * classes]plane) planeSet {
	present := p.present
	if p.packed != nil {
		unpack(p.packed, present, func(i int) *plane { return &into[i] })
	}
	for i, cells := range p.planes {
		if cells != nil {
			into[i] = *cells
		}
	}
	s.drop(p)
	return present
}

func (s *shadow) release(h *history) {
	for _, p := range h.pages.used {
		s.drop(p)
	}
	h.pages = nil
	if len(s.queue) > 2*s.hot+pageCells {
		s.queue = slices.DeleteFunc(s.queue, func(p *page) bool { return p.present == 0 })
	}
}

func (s *shadow) close() {
	for _, slab := range s.slabs {
		_ = pages.Release(slab) // it fails only for what is not a mapping
	}
	*s = shadow{}
}

// makeRoom keeps to the budget. It may take the planes of any buffer's page.
func (s *shadow) makeRoom() {
	for s.hot > s.hotBudget && len(s.queue) > 0 {
		p := s.queue[0]
		s.queue = s.queue[1:]
		if p.present != 0 && p.packed == nil && !s.packPage(p) {
			s.drop(p)
			s.lost()
		}
	}
}

func (s *shadow) packPage(p *page) bool {
	if p.unpacks >= maxUnpacks {
		return false
	}
	s.scratch = s.scratch[:0]
	size := 0
	for rest := p.present; rest != 0; rest &= rest - 1 {
		s.scratch, size = pack(s.scratch, p.planes[rest.first()]), size+planeSize
	}
	if len(s.scratch) > size/leastSaving || s.packed+len(s.scratch) > s.packedBudget {
		return false
	}
	s.freePlanes(p)
	p.packed, s.packed = slices.Clone(s.scratch), s.packed+len(s.scratch)
	return true
}

// unpackPage gives a packed page its planes again.
func (s *shadow) unpackPage(p *page, launch stamp) {
	if p.unpackedIn != uint16(launch) {
		p.unpackedIn, p.unpacks = uint16(launch), 0
	}
	unpack(p.packed, p.present, func(i int) *plane {
		p.planes[i] = s.newPlane()
		return p.planes[i]
	})
	s.packed, s.queue = s.packed-len(p.packed), append(s.queue, p)
	p.packed = nil
	p.unpacks++
}

// pack appends a plane as runs, each a length less one and the step between its cells.
func pack(to []byte, cells *plane) []byte {
	var previous cell
	for start := 0; start < pageCells; {
		step, end := cells[start]-previous, start+1
		for end < pageCells && cells[end]-cells[end-1] == step {
			end++
		}
		to = binary.AppendVarint(append(to, byte(end-start-1)), int64(step))
		previous, start = cells[end-1], end
	}
	return to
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
