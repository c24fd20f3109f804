package lower

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
)

// scheduler orders the values of blocks so that few vectors are live at once.
type scheduler struct {
	// escapes marks, by ID, the values that are used outside their block or at its end.
	escapes []bool
	// marks and lastUse are scratch space by ID.
	marks   []bool
	lastUse []int32
}

func newScheduler(f *function) *scheduler {
	s := &scheduler{make([]bool, f.NumValues), make([]bool, f.NumValues), make([]int32, f.NumValues)}
	for _, b := range f.Blocks {
		b.EachUse(func(user *ir.Value, use **ir.Value) {
			if user == nil || user.Op == ir.Phi || (*use).Block != b {
				s.escapes[(*use).ID] = true
			}
		})
	}
	return s
}

// order gives the block's values as they were woven, which has the vectors of
// one operation side by side, or else each as late as it can be.
func (s *scheduler) order(b *ir.Block) []*ir.Value {
	if late := s.late(b); s.excess(late) < s.excess(b.Values) {
		return late
	}
	return b.Values
}

func (s *scheduler) late(b *ir.Block) []*ir.Value {
	order := make([]*ir.Value, 0, len(b.Values))
	var place func(v *ir.Value)
	place = func(v *ir.Value) {
		if v.Block != b || v.Op == ir.Phi || s.marks[v.ID] {
			return
		}
		s.marks[v.ID] = true
		for _, arg := range v.Args {
			place(arg)
		}
		order = append(order, v)
	}
	var loads, stateLoads []*ir.Value
	for _, v := range b.Values {
		switch {
		case isLoad(v):
			loads = append(loads, v)
		case v.Op == opStateLoad:
			stateLoads = append(stateLoads, v)
		case !isPure(v):
			for _, arg := range v.Args {
				place(arg)
			}
			// Loads stay before whatever could change what they read.
			if v.Op == opStateStore {
				stateLoads = slices.DeleteFunc(stateLoads, func(load *ir.Value) bool {
					if placeOf(load) == placeOf(v) {
						place(load)
					}
					return s.marks[load.ID]
				})
			} else {
				for _, load := range loads {
					place(load)
				}
				loads = nil
			}
			place(v)
		}
	}
	for _, v := range b.Values {
		if s.escapes[v.ID] {
			place(v)
		}
	}
	return order
}

// excess sums, over the operations, the live vectors for which there is no register.
func (s *scheduler) excess(order []*ir.Value) (total int) {
	for i, v := range order {
		for _, arg := range v.Args {
			s.lastUse[arg.ID] = int32(i)
		}
	}
	live := 0
	for i, v := range order {
		for _, arg := range v.Args {
			if arg.Type == v128 && arg.Block == v.Block && arg.Op != ir.Phi && s.lastUse[arg.ID] == int32(i) && !s.escapes[arg.ID] {
				live, s.lastUse[arg.ID] = live-1, -1
			}
		}
		if v.Type == v128 {
			live++
		}
		total += max(live-registers, 0)
	}
	return total
}
