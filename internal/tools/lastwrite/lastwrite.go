// Package lastwrite finds what last writes each of a few elements of global memory in a launch.
package lastwrite

import (
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
)

// Element is a few bytes of a buffer.
type Element struct {
	Address machine.Address
	Size    uint64
	// Last has no Site until something has written one of them.
	Last Write
}

// Write is one lane's store or atomic update, or a part of a copy.
type Write struct {
	// Launch is the dispatch, in a hybrid kernel.
	Launch *machine.Launch
	Site   *interp.Site
	Block  machine.Dim3
	Thread int
	// order is the block's place in the schedule.
	order uint64
}

// Finder is a tool. Its elements must be in place before the launch starts.
type Finder struct{ Elements []Element }

// Watch implements interp.Tool.
func (f *Finder) Watch(*interp.Execution) interp.Hooks {
	hooks := f.watching(func(i int, w Write) { f.Elements[i].Last = w })
	hooks.Fork = f.fork
	return hooks
}

// fork settles by the schedule's order between blocks of one wave, which may all update an element atomically.
func (f *Finder) fork(*interp.Execution) interp.Hooks {
	seen := make([]Write, len(f.Elements))
	hooks := f.watching(func(i int, w Write) { seen[i] = w })
	hooks.Kept = func() {
		for i, w := range seen {
			if last := &f.Elements[i].Last; w.Site != nil && w.order >= last.order {
				*last = w
			}
		}
	}
	hooks.Dismissed = func() { clear(seen) }
	return hooks
}

func (f *Finder) watching(wrote func(element int, w Write)) interp.Hooks {
	return interp.Hooks{
		Accessed: func(w *interp.Warp, a *interp.Access) {
			for i := range f.Elements {
				e, size := &f.Elements[i], uint64(a.Size)
				if !e.overlaps(a.Lowest, a.Highest.Sub(a.Lowest)+size) {
					continue
				}
				for lane := range a.Wrote().Lanes() {
					if b := w.Block; e.overlaps(a.Address(lane), size) {
						wrote(i, Write{b.Execution.Launch, w.Site(), b.Index, w.Thread(lane), b.Scalar().Order})
					}
				}
			}
		},
		MovingRow: func(_ *interp.Warp, row *interp.Row) bool {
			for i := range f.Elements {
				if f.Elements[i].overlaps(row.Sides[1].Start, row.Size) {
					return false
				}
			}
			return true
		},
	}
}

func (e *Element) overlaps(start machine.Address, size uint64) bool {
	return e.Address.Sub(start) < size || start.Sub(e.Address) < e.Size
}
