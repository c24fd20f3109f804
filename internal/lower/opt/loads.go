package opt

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
)

// region is the part of memory that an access may touch.
type region int

const (
	// privateRegion is the block's own memory, and outerRegion the rest.
	privateRegion region = iota
	outerRegion
	regions
	anyRegion = regions
)

// version stands for the content of each region: the last thing that may have changed it.
type version [regions]any

// loadKey is equal for loads that must give the same value.
type loadKey struct {
	address *ir.Value
	op      ir.Op
	version version
}

// loadSharer finds the loads whose value is known, because nothing can have
// changed it that the thread is ordered after.
type loadSharer struct {
	spaces *ssa.Spaces
	known  map[loadKey]knownLoad
	// versions has each block's at its end, by index.
	versions []version
}

// knownLoad is a value that was loaded or stored in a block, and so is known wherever that
// dominates.
type knownLoad struct {
	value *ir.Value
	since *ir.Block
}

// ShareLoads removes repeated loads, and takes from a loop's header those that never change.
func ShareLoads(f *ssa.Function) {
	ssa.ShapeLoops(f)
	s := loadSharer{ssa.FindSpaces(f), map[loadKey]knownLoad{}, make([]version, len(f.Blocks))}
	changes := map[*ir.Loop]version{}
	for v := range f.All {
		for loop := v.Block.Loop; loop != nil && ssa.HasEffect(v); loop = loop.Parent {
			changes[loop] = s.after(v, changes[loop])
		}
	}
	for _, b := range f.Blocks[1:] {
		now := s.versions[b.Preds[0].Index]
		for r := range regions {
			differs := func(pred *ir.Block) bool { return s.versions[pred.Index][r] != now[r] }
			if b.IsHeader() && changes[b.Loop][r] != nil || !b.IsHeader() && slices.ContainsFunc(b.Preds, differs) {
				now[r] = b
			}
		}
		b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool {
			now = s.share(v, now)
			if !b.IsHeader() || !ssa.IsLoad(v) || !ssa.IsInvariant(v, b.Loop) || s.keyOf(v, changes[b.Loop]).version != (version{}) {
				return false
			}
			v.Block = ssa.Preheader(b.Loop)
			v.Block.Values = append(v.Block.Values, v)
			return true
		})
		s.versions[b.Index] = now
	}
	f.RemoveCopies()
}

func (s *loadSharer) regionOf(address *ir.Value) region {
	switch {
	case s.spaces.IsPrivate(address):
		return privateRegion
	case s.spaces.IsOuter(address):
		return outerRegion
	}
	return anyRegion
}

// after gives the version that follows v. Any effect but a plain store may order the thread
// after another's stores, and so changes every region.
func (s *loadSharer) after(v *ir.Value, now version) version {
	if !ssa.HasEffect(v) || ir.MayTrap(v.Op) {
		return now
	}
	for r := range regions {
		if !ssa.IsStore(v) || s.regionOf(v.Args[0]) == r || s.regionOf(v.Args[0]) == anyRegion {
			now[r] = v
		}
	}
	return now
}

// keyOf leaves out the version of a region that the access cannot touch.
func (s *loadSharer) keyOf(access *ir.Value, now version) loadKey {
	if r := s.regionOf(access.Args[0]); r != anyRegion {
		now[1-r] = nil
	}
	return loadKey{access.Args[0], access.Op, now}
}

// share replaces a load whose value is known, and learns from those that stay and from stores.
func (s *loadSharer) share(v *ir.Value, now version) version {
	now = s.after(v, now)
	switch {
	case ssa.IsLoad(v):
		key := s.keyOf(v, now)
		if old, ok := s.known[key]; ok && old.since.Dominates(v.Block) {
			v.Become(old.value)
		} else {
			s.known[key] = knownLoad{v, v.Block}
		}
	case ssa.IsStore(v) && ssa.AccessSize(v) == uint64(v.Args[1].Type.Size()):
		key := s.keyOf(v, now)
		key.op = ssa.PlainLoad(v.Args[1].Type, uint8(ssa.AccessSize(v)), false)
		s.known[key] = knownLoad{v.Args[1], v.Block}
	}
	return now
}
