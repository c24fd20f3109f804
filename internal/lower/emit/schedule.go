package emit

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// scheduler orders the values of blocks so that few vectors are live at once.
type scheduler struct {
	// escapes marks, by ID, the values that are used outside their block or at its end.
	escapes []bool
	// marks and lastUse are scratch space by ID.
	marks   []bool
	lastUse []int32
}

func newScheduler(f *ssa.Function) *scheduler {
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

// order gives the block's values. As they were woven, the vectors of one
// operation stand side by side, overlap best and share their constants. If that
// needs too many registers, two results are computed at a time, or else one.
func (s *scheduler) order(b *ir.Block) []*ir.Value {
	best, least := b.Values, s.excess(b.Values)
	if least == 0 {
		return best
	}
	late, ends := s.late(b)
	pairs := s.inPairs(b, late, ends)
	if excess := s.excess(pairs); excess < least {
		best, least = pairs, excess
	}
	// One result at a time waits for each of its steps, which is worse than a spill or so.
	if s.excess(late)+len(late) < least {
		return late
	}
	return best
}

// inPairs puts each two neighbouring parts of an order back as they were woven.
func (s *scheduler) inPairs(b *ir.Block, order []*ir.Value, ends []int) []*ir.Value {
	for i, v := range b.Values {
		s.lastUse[v.ID] = int32(i)
	}
	order, start := slices.Clone(order), 0
	for i := 1; i < len(ends); i += 2 {
		slices.SortFunc(order[start:ends[i]], func(x, y *ir.Value) int { return int(s.lastUse[x.ID] - s.lastUse[y.ID]) })
		start = ends[i]
	}
	return order
}

// late computes each value only when a result needs it. It also gives the ends
// of the parts that lead up to one vector result.
func (s *scheduler) late(b *ir.Block) (order []*ir.Value, ends []int) {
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
		if v.Type == wasm.V128 && s.escapes[v.ID] || v.Type == wasm.Void && len(v.Args) == 2 && v.Args[1].Type == wasm.V128 {
			ends = append(ends, len(order))
		}
	}
	var loads, stateLoads []*ir.Value
	for _, v := range b.Values {
		switch {
		case ssa.IsLoad(v):
			loads = append(loads, v)
		case v.Op == ssa.OpStateLoad:
			stateLoads = append(stateLoads, v)
		case v.Op == ssa.OpFaultIf:
			// It changes nothing that a load reads.
			place(v)
		case !ssa.IsPure(v):
			for _, arg := range v.Args {
				place(arg)
			}
			// Loads stay before whatever could change what they read.
			if v.Op == ssa.OpStateStore {
				stateLoads = slices.DeleteFunc(stateLoads, func(load *ir.Value) bool {
					if ssa.StatePlace(load) == ssa.StatePlace(v) {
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
	// A load whose result is not used may still fault.
	for _, load := range loads {
		place(load)
	}
	return order, ends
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
			if arg.Type == wasm.V128 && arg.Block == v.Block && arg.Op != ir.Phi && s.lastUse[arg.ID] == int32(i) && !s.escapes[arg.ID] {
				live, s.lastUse[arg.ID] = live-1, -1
			}
		}
		if v.Type == wasm.V128 {
			live++
		}
		total += max(live-ssa.Registers, 0)
	}
	return total
}
