package check

import "math/bits"

// class is a kind of access, as far as races go.
type class uint8

const (
	plainWrite class = iota
	plainRead
	atomicWrite
	atomicRead
	classes
)

// planeSet has two bits for each class, one for each of its planes.
type planeSet uint8

func (c class) planes() planeSet { return 3 << (2 * c) }
func (c class) writes() bool     { return c == plainWrite || c == atomicWrite }

func (s planeSet) first() int { return bits.TrailingZeros8(uint8(s)) & 7 }

// conflicts has the planes that each class can race with.
var conflicts = [classes]planeSet{
	plainWrite:  0xff,
	plainRead:   plainWrite.planes() | atomicWrite.planes(),
	atomicWrite: plainWrite.planes() | plainRead.planes(),
	atomicRead:  plainWrite.planes(),
}

const pageCells = 256

// plane has one cell for each grain of a page.
type plane [pageCells]cell

// page remembers, for each grain and class, two accesses that nothing orders.
// Two are enough where only barriers and streams order: whatever races with
// any access then races with one of the two that are farthest apart. Planes
// exist once they are used, and most pages need one or two.
type page struct {
	// hot is nil unless the page has planes, and packed replaces those of one that has not been used for long.
	hot     *planes
	packed  *packedPage
	present planeSet
	// unpacks counts how often it has been unpacked in the launch whose first stamp ends in unpackedIn.
	unpacks    uint8
	unpackedIn uint16
}

type planes [2 * classes]*plane

type packedPage struct {
	bytes []byte
	// runs stand for its size in the budget. The bytes depend on the numbers of sites, and so on timing.
	runs int
}

// groupPages is how many pages are made at a time.
const groupPages = 64

type group [groupPages]page

// pageTable has groups of pages. A group is nil until one of its pages is used,
// so the history of a large buffer costs only where kernels have been.
type pageTable []*group

// find gives a page, or nil if its group does not exist.
func (t pageTable) find(index uint64) *page {
	if group := t[index/groupPages]; group != nil {
		return &group[index%groupPages]
	}
	return nil
}

// used yields the pages that have planes, with their indices.
func (t pageTable) used(yield func(uint64, *page) bool) {
	for g, group := range t {
		for i := 0; group != nil && i < groupPages; i++ {
			if group[i].present != 0 && !yield(uint64(g*groupPages+i), &group[i]) {
				return
			}
		}
	}
}

// history is the accesses to one object. Its grain is the widest that all of them fit.
type history struct {
	size uint64
	// shift is the logarithm of the grain.
	shift uint8
	pages pageTable
	// groups has the indices of those that exist.
	groups  []uint64
	backlog backlog
	// latest has the stamp of each class's latest access.
	latest   [classes]stamp
	packable bool
}

func (h *history) pageCount() uint64 { return h.size>>h.shift/pageCells + 1 }

// page gives a page, and makes its group if need be.
func (s *shadow) page(h *history, index uint64) *page {
	if at := &h.pages[index/groupPages]; *at == nil {
		*at, h.groups = s.spareGroups.take(), append(h.groups, index/groupPages)
	}
	return h.pages.find(index)
}

// refineGrain gives a history a finer grain, or its first.
func (s *shadow) refineGrain(h *history, shift uint8) {
	coarse, by := h.pages, h.shift-shift
	h.shift, h.groups = shift, nil
	h.pages = make(pageTable, (h.pageCount()+groupPages-1)/groupPages)
	for i, old := range coarse.used {
		var cells [2 * classes]plane
		present := s.take(old, &cells)
		for fine := i << by; fine < min((i+1)<<by, h.pageCount()); fine++ {
			s.makeRoom()
			for rest := present; rest != 0; rest &= rest - 1 {
				from, to := &cells[rest.first()], s.addPlane(h, s.page(h, fine), rest.first())
				for at := range to {
					to[at] = from[(fine*pageCells+uint64(at))>>by%pageCells]
				}
			}
		}
	}
}

// each visits the cells of some planes in a range of bytes, until visit gives false.
func (h *history) each(start, end uint64, which planeSet, visit func(offset uint64, c cell, of class) bool) {
	var unpacked [2 * classes]plane
	for first, past := start>>h.shift, (end+1<<h.shift-1)>>h.shift; first < past && h.pages != nil; first = (first/pageCells + 1) * pageCells {
		p := h.pages.find(first / pageCells)
		if p == nil {
			continue
		}
		if p.packed != nil {
			unpack(p.packed.bytes, p.present, func(i int) *plane { return &unpacked[i] })
		}
		for rest := p.present & which; rest != 0; rest &= rest - 1 {
			cells := &unpacked[rest.first()]
			if p.hot != nil {
				cells = p.hot[rest.first()]
			}
			for i := first; i < past && i/pageCells == first/pageCells; i++ {
				if c := cells[i%pageCells]; c != 0 && !visit(max(i<<h.shift, start), c, class(rest.first()/2)) {
					return
				}
			}
		}
	}
}
