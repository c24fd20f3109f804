package profile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/data/values"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// longQueue is the number of atomics at one line from which they outlast a launch's own cost many times.
const longQueue = 256

// adviser says what to change in one line.
type adviser struct {
	*line
	source string
	launch *machine.Launch
	// total is the whole launch's.
	total      *counts
	knowsOrder bool
}

func (a adviser) advise() report.Advised {
	return report.Advise(
		a.onBanks(), a.onLines(), a.onAtomics(), a.onDivergence(), a.onDivisions(),
		a.onSmallCopies(), a.onBuffering(), a.onBarrier(),
	)
}

func (a adviser) onBanks() say.Text {
	s := a.worst[sharedAccess]
	if s == nil || s.badness < 2 {
		return say.Text{}
	}
	problem := say.F("%s has a %d-way bank conflict", a.spelling(s), s.badness)
	size, unit := s.element()
	if row := s.rowLength(); row > 0 {
		if padded, ok := bestPadding(s, size, row); ok {
			return say.F("%s; pad rows to %d %s", problem, padded, unit)
		}
	}
	if stride, even := s.stride(); even && stride%size == 0 {
		if padded, ok := bestPadding(s, size, stride/size); ok {
			return say.F("%s; its lanes are %d %s apart, and %d would avoid it", problem, stride/size, unit, padded)
		}
	}
	return say.F("%s; spread a warp's lanes over the 32 banks of 8 bytes", problem)
}

// bestPadding gives the shortest longer row that frees the access of conflicts.
// It must do so in the neighbouring columns too, which other warps take.
func bestPadding(s *sample, size, row uint32) (uint32, bool) {
	base := slices.Min(s.Addresses)
	if s.object != nil {
		base = min(base, uint64(s.object.Start))
	}
	for padding := uint32(1); padding*size <= numBanks*wordSize; padding++ {
		worst := 0
		for shift := uint32(0); shift < wordSize; shift += size {
			moved := make([]uint64, len(s.Addresses))
			for i, address := range s.Addresses {
				moved[i] = address + uint64(shift) + (address-base)/uint64(row*size)*uint64(padding*size)
			}
			worst = max(worst, conflictDegree(moved, s.Size))
		}
		if worst == 1 {
			return row + padding, true
		}
	}
	return 0, false
}

func (a adviser) onLines() say.Text {
	s := a.worst[globalAccess]
	if s == nil {
		return say.Text{}
	}
	name := a.spelling(s)
	size, unit := s.element()
	stride, even := s.stride()
	lines, bytes := coalesce(nil, sorted(slices.Clone(s.Addresses)), s.Size)
	problem := say.F("%s touches %d lines of 128 bytes where %d would do", name, len(lines), linesFor(bytes))
	switch dense := even && stride == s.Size; {
	case s.whole > s.Size && s.Size < widestAccess && s.whole%(2*s.Size) == 0 && stride == s.whole:
		return say.F("%s moves %d bytes in %d pieces, for its alignment is %d; declare its type alignas(%d)",
			name, s.whole, s.whole/s.Size, s.Size, min(s.whole&-s.whole, widestAccess))
	case 4*a.counts[globalLines] < 5*a.counts[globalLinesIdeal] || s.badness == 0:
		if dense && s.Size < 4 && len(s.Addresses) == hostabi.WarpSize {
			return say.F("%s uses %d bytes of each 128-byte line; let each thread take %d %s in one access",
				name, bytes, 4/s.Size, unit)
		}
		return say.Text{}
	case s.whole > s.Size && stride == s.whole:
		return say.F("%s moves %d bytes in %d pieces, each over the same lines; a thread moves at most 8 bytes at once, so prefer elements of that size",
			name, s.whole, s.whole/s.Size)
	case dense:
		return say.F("%s; start each warp at a multiple of 128 bytes, not %d past one", problem, slices.Min(s.Addresses)%machine.LineSize)
	case even && stride == size:
		return say.F("%s; keep each member of the struct in an array of its own", problem)
	case even && stride%size == 0:
		return say.F("%s; its lanes are %d %s apart, so let neighbouring threads take neighbouring elements, or go through a tile in shared memory",
			problem, stride/size, unit)
	case a.launch.Block[0] < hostabi.WarpSize && a.launch.Block.Count() > uint64(a.launch.Block[0]):
		return say.F("%s; a warp spans several rows of the block, so make blockDim.x 32, not %d, and let x run along memory", problem, a.launch.Block[0])
	}
	return say.F("%s; bring the elements that a warp takes closer together", problem)
}

func (a adviser) onAtomics() say.Text {
	s := a.worst[globalAtomic]
	if s == nil || a.counts[atomicQueue] < longQueue {
		return say.Text{}
	}
	return say.F("%d atomics queue at one 128-byte line of %s; combine them in the warp or in shared memory first, and let one thread of each block go to global memory",
		a.counts[atomicQueue], s.name())
}

func (a adviser) onDivergence() say.Text {
	divergent, all := a.counts[divergentBranches], a.counts[branches]
	idle := hostabi.WarpSize*a.total[instructions] - a.total[activeLanes]
	if 4*divergent <= all || 6*idle < a.total[activeLanes] {
		return say.Text{}
	}
	return say.F("%d of %d branches split the warp, which then runs both sides; give neighbouring threads the same path or trip count", divergent, all)
}

func (a adviser) onDivisions() say.Text {
	if weights := weightsFor(a.launch); 4*a.counts[divisions]*weights[divisions] <= a.total.work(&weights) {
		return say.Text{}
	}
	return say.F("division by a variable is much of this kernel's work; make the divisor a constant, or multiply and shift instead")
}

// spelling quotes the access from the line, such as "tile[x][y]", if only one
// fits. Otherwise it names the object.
func (a adviser) spelling(s *sample) say.Text {
	var found []string
	for start := 0; s.Object != "" && start < len(a.source); start++ {
		rest := a.source[start:]
		if !strings.HasPrefix(rest, s.Object+"[") || start > 0 && isWordByte(a.source[start-1]) {
			continue
		}
		if text := subscripted(rest, len(s.Object)); text != "" && !slices.Contains(found, text) {
			found = append(found, text)
		}
	}
	if len(found) == 1 {
		return say.Name(found[0])
	}
	return say.F(map[string]say.Phrase{"read": "the read of %s", "write": "the write of %s", "atomic": "the atomic of %s"}[s.Op], s.name())
}

func isWordByte(b byte) bool {
	return b == '_' || b >= '0' && b <= '9' || b|0x20 >= 'a' && b|0x20 <= 'z'
}

// subscripted gives text up to the end of the brackets that start at open, if that is near.
func subscripted(text string, open int) string {
	const longest = 48
	depth := 0
	for i := open; i < min(len(text), longest); i++ {
		switch text[i] {
		case '[':
			depth++
		case ']':
			depth--
			if depth == 0 && !strings.HasPrefix(text[i+1:], "[") {
				return text[:i+1]
			}
		}
	}
	return ""
}

// adviseOnShape is about the launch as a whole.
func adviseOnShape(launch *machine.Launch) (advice []say.Text) {
	blocks, threads := launch.Grid.Count(), launch.Block.Count()
	if blocks <= machine.Cores/2 && threads >= 1024 {
		advice = append(advice, say.F("the launch uses only %d of the chip's %d cores; use more and smaller blocks", blocks, machine.Cores))
	}
	if blocks >= 8*machine.Cores {
		advice = append(advice, say.F("each of the %d blocks takes time to start, and a core holds one at a time; let %d large blocks loop over the data", blocks, machine.Cores))
	}
	if spare := -threads % hostabi.WarpSize; threads > 1 && 8*spare > threads {
		advice = append(advice, say.F("a block of %d threads leaves %d lanes of its last warp idle; use a multiple of 32", threads, spare))
	}
	return advice
}

func (s *sample) name() say.Text {
	return cmp.Or(say.Name(s.Object), map[string]say.Phrase{"global": "global memory", "shared": "shared memory"}[s.Space].Say())
}

// element gives the size of the object's elements, and their name in the plural.
func (s *sample) element() (size uint32, unit say.Phrase) {
	if s.object == nil || s.object.ElementType() == nil || s.object.ElementType().Size == 0 {
		return s.Size, "elements"
	}
	t := s.object.ElementType()
	plurals := map[string]say.Phrase{"float32": "floats", "float16": "halves", "int32": "ints"}
	return t.Size, cmp.Or(plurals[values.ScalarOf(t).DType()], "elements")
}

// rowLength is the last dimension of an array that has several, and otherwise 0.
func (s *sample) rowLength() uint32 {
	if s.object == nil {
		return 0
	}
	shape := values.Shape(s.object.Types(), s.object.Type)
	if len(shape) == 0 || len(shape) == 1 && !s.object.Unsized {
		return 0
	}
	return shape[len(shape)-1]
}

// stride is the distance between neighbouring lanes, if it is the same for all and not zero.
func (s *sample) stride() (stride uint32, even bool) {
	addresses := sorted(slices.Clone(s.Addresses))
	for i := 1; i < len(addresses); i++ {
		stride = uint32(addresses[1] - addresses[0])
		if addresses[i]-addresses[i-1] != uint64(stride) {
			return 0, false
		}
	}
	return stride, stride > 0
}
