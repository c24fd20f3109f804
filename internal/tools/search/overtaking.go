package search

import (
	"slices"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/pipes"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
	"github.com/simtbox/simtbox/internal/tools/extent"
)

// The bounds of what is kept of a block's pipes. Later work is not looked at.
const (
	maxUses      = 1 << 15
	maxUseRanges = 1 << 21
)

// use is what one line of one piece of a pipe's work does to one object.
type use struct {
	useKey
	launch *machine.Launch
	site   *interp.Site
	object *interp.Object
	// bytes are device addresses, or offsets into the Unified Buffer.
	bytes  extent.Set
	ranges []extent.Range
}

// useKey is equal in two runs for the same use.
type useKey struct {
	// order is the call's. Scalar code has that of its next call.
	order  uint64
	pipe   machine.Pipe
	where  report.Location
	start  machine.Address
	shared bool
	kind   interp.AccessKind
}

// pipeLog lists the uses of a hybrid kernel's block as they begin.
type pipeLog struct {
	uses   []*use
	byKey  map[useKey]*use
	orders [machine.Pipes]uint64
	// ranges is about how many all the uses hold.
	ranges int
}

func (l *pipeLog) piped(stage pipes.Stage, work *interp.PipeWork) {
	switch stage {
	case pipes.Issued:
		l.orders[machine.Scalar] = work.Order + 1
	case pipes.Started:
		l.orders[work.Pipe] = work.Order
	default:
	}
}

func (l *pipeLog) accessed(w *interp.Warp, a *interp.Access) {
	launch := w.Block.Execution.Launch
	for _, part := range a.Parts {
		o := part.Object
		// Atomic and volatile accesses are meant to come in any order.
		if a.Atomic || o == nil || o.Internal || o.OfScalar || o.Space != interp.Global && o.Space != interp.Shared || l.ranges > maxUseRanges {
			continue
		}
		key := useKey{l.orders[launch.Pipe], launch.Pipe, w.Site().Location(), o.Start, o.Space == interp.Shared, a.Kind}
		u := l.byKey[key]
		if u == nil {
			if len(l.uses) == maxUses {
				continue
			}
			u = &use{useKey: key, launch: launch, site: w.Site(), object: o}
			l.uses, l.byKey[key] = append(l.uses, u), u
		}
		var base machine.Address
		if key.shared {
			base = w.Block.Shared
		}
		l.ranges -= u.bytes.Len()
		u.bytes.AddLanes(a, part.Mask, base)
		l.ranges += u.bytes.Len()
	}
}

// conflict gives the first byte that two uses on different pipes share, if one of them writes it.
func conflict(a, b *use) (address machine.Address, found bool) {
	if a.pipe == b.pipe || a.shared != b.shared || a.kind == interp.Load && b.kind == interp.Load {
		return 0, false
	}
	for _, u := range []*use{a, b} {
		if u.ranges == nil {
			u.ranges = u.bytes.Ranges(maxUseRanges)
			// A register is loaded whole, even where its buffer ends.
			if last := &u.ranges[len(u.ranges)-1]; u.object.Tolerant {
				last.End = max(min(last.End, u.object.Start.Add(u.object.Size)), last.Start)
			}
		}
	}
	return extent.FirstShared(a.ranges, b.ranges)
}

// firstOvertaking gives the first use in b that comes before a conflicting one which it follows in a, and that one.
func firstOvertaking(a, b *pipeLog) (overtaker, overtaken *use, address machine.Address) {
	// behind has the uses that a has begun up to the latest one looked at, and b has not.
	var behind []*use
	rest := a.uses
	for _, u := range b.uses {
		own := a.byKey[u.useKey]
		if own == nil {
			continue
		}
		i := slices.Index(behind, own)
		for ; i < 0; rest = rest[1:] {
			if rest[0] == own {
				i = len(behind)
			}
			if b.byKey[rest[0].useKey] != nil {
				behind = append(behind, rest[0])
			}
		}
		for _, other := range behind[:i] {
			if address, found := conflict(u, b.byKey[other.useKey]); found {
				return u, b.byKey[other.useKey], address
			}
		}
		behind = slices.Delete(behind, i, i+1)
	}
	return nil, nil, 0
}

func (u *use) Say() say.Text {
	return say.F("%s on pipe %v", u.launch.WorkKind().Noun(u.launch.Kernel.Name), u.pipe)
}

// blameOvertaking explains a difference by two pipes that come to the same memory in either order, and reports whether there are such.
func blameOvertaking(finding *report.Finding, seeds [2]uint64, listed [2]*writes) bool {
	later, earlier, address := firstOvertaking(&listed[0].pipes, &listed[1].pipes)
	if later == nil {
		return false
	}
	if later.order < earlier.order {
		later, earlier, seeds = earlier, later, [2]uint64{seeds[1], seeds[0]}
	}
	named := later.object
	if named.Name == "" {
		named = earlier.object
	}
	element := named.ElementAround(int64(address.Sub(named.Start)))
	block := later.launch.Grid.At(listed[0].block)
	place(finding, later.launch, later.site, block, -1)
	finding.Notes = report.AddNote([]report.Note{
		{Text: say.F("the first work that they order differently, in block %v of launch %d:", block, later.launch.Index)},
		{Text: say.F("with --seed %d, %v %s %s after %v%s %s it, and with --seed %d before",
			seeds[0], later, later.kind.Verb(), element, earlier, interp.At(earlier.where, later.where), earlier.kind.Verb(), seeds[1])},
	}, earlier.where, "%v %s it here, and pipe %v does not wait for that; `simtbox check` names the call that is missing", earlier, earlier.kind.Verb(), later.pipe)
	return true
}
