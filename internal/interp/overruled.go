package interp

import (
	"maps"
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/wasm"
)

// In unset && false, the branch on the left side decides nothing. To know that, a
// lane tries both ways without taking either, through code that only computes and reads.

// maxTrialSteps bounds the blocks that the trial of one branch looks at, and maxTrialValues the work for one value.
const maxTrialSteps, maxTrialValues = 32, 1024

// way is a path from the branch. Its last block has not been entered.
type way []*ir.Block

func (p way) next() *ir.Block { return p[len(p)-1] }

func (p way) then(b *ir.Block) way { return append(slices.Clip(p), b) }

// goesRound reports whether the last edge goes back to a loop's header.
func (p way) goesRound() bool { return p.next().Index <= p[len(p)-2].Index }

// order is that in which a warp would go on with the ways.
func (p way) order() int {
	if p.goesRound() {
		return 2*int(p.next().Loop.Last.Index) + 1
	}
	return 2 * int(p.next().Index)
}

// trial is one lane's look ahead.
type trial struct {
	*Warp
	lane int
}

// mayBeOverruled leaves out the branches that choose between two computed values by one condition, which are common.
func (d *detour) mayBeOverruled() bool {
	isConstant := func(v *ir.Value) bool { return v.Op == ir.Const }
	return !d.chooses || d.join == nil || d.branchesAgain ||
		slices.ContainsFunc(d.decided, func(v *ir.Value) bool { return v.Op == ir.Phi && slices.ContainsFunc(v.Args, isConstant) })
}

// overruled gives the lanes that come to the same place with the same values, whichever way they take at a branch.
func (w *Warp) overruled(branch *ir.Block, lanes Mask) (found Mask) {
	for lane := range lanes.Lanes() {
		if (trial{w, lane}).waysMeet([]way{{branch, branch.Succs[0]}, {branch, branch.Succs[1]}}) {
			found |= Lane(lane)
		}
	}
	return found
}

func (t trial) waysMeet(ways []way) bool {
	for range maxTrialSteps {
		slices.SortStableFunc(ways, func(a, b way) int { return a.order() - b.order() })
		first, last := ways[0], ways[len(ways)-1]
		if first.order() == last.order() && first.next() == last.next() {
			return !slices.ContainsFunc(ways[1:], func(other way) bool { return !t.agree(first, other) })
		}
		b := first.next()
		shows := func(v *ir.Value) bool {
			if v.Op != ir.Call {
				return leavesTrace(v)
			}
			_, known := t.value(v, first)
			return !known
		}
		if first.goesRound() || len(b.Succs) == 0 || slices.ContainsFunc(b.Values, shows) {
			return false
		}
		ways[0] = first.then(b.Succs[0])
		if b.Kind != ir.If {
			continue
		}
		if condition, known := t.value(b.Control, first); !known {
			ways = append(ways, first.then(b.Succs[1]))
		} else if condition == 0 {
			ways[0] = first.then(b.Succs[1])
		}
	}
	return false
}

func leavesTrace(v *ir.Value) bool { return hasEffect(v) && !v.CanTrap() && !onlyLoads(v) }

func onlyLoads(v *ir.Value) bool {
	class := v.Op.Info().Class
	return class == wasm.Load || class == wasm.AtomicLoad || v.Calls(hostabi.MarkAccess) || v.Calls(hostabi.CacheHint)
}

// agree reports whether two ways bring the same values to the block at which they meet.
func (t trial) agree(p, q way) bool {
	join := p.next()
	p, q = p[:len(p)-1], q[:len(q)-1]
	return !slices.ContainsFunc(join.Phis, func(phi *ir.Value) bool {
		u, v := phi.Args[join.PredIndex(p.next())], phi.Args[join.PredIndex(q.next())]
		if t.frame.function.placed[phi.ID] == 0 || u == v && !slices.Contains(p[1:], u.Block) {
			return false
		}
		x, knownX := t.value(u, p)
		y, knownY := t.value(v, q)
		return !knownX || !knownY || x != y
	})
}

// value works out what a lane would have once it has been through all blocks of a way.
func (t trial) value(v *ir.Value, through way) (bits uint64, known bool) {
	budget := maxTrialValues
	var of func(v *ir.Value) (uint64, bool)
	of = func(v *ir.Value) (uint64, bool) {
		at := slices.Index(through, v.Block)
		switch budget--; {
		case budget < 0:
			return 0, false
		case v.Op == ir.Const:
			return v.Aux, true
		case at <= 0:
			r := t.frame.registers[t.frame.function.placed[v.ID]]
			return r.At(t.lane), !r.Undefined.Has(t.lane)
		case v.Op == ir.Phi:
			return of(v.Args[v.Block.PredIndex(through[at-1])])
		}
		return t.compute(v, of, &budget)
	}
	return of(v)
}

// call works out a function's result, which is known only if its way there leaves no trace.
func (t trial) call(f *ir.Func, arguments []uint64, budget *int) (bits uint64, known bool) {
	values := map[*ir.Value]uint64{}
	of := func(v *ir.Value) (uint64, bool) {
		switch v.Op {
		case ir.Const:
			return v.Aux, true
		case ir.Param:
			return arguments[v.Aux], true
		}
		bits, known := values[v]
		return bits, known
	}
	keep := func(in map[*ir.Value]uint64, v *ir.Value, bits uint64, known bool) {
		if delete(in, v); known {
			in[v] = bits
		}
	}
	for b := f.Blocks[0]; b.Kind != ir.Trap && *budget > 0; {
		*budget -= 1 + len(b.Values)
		for _, v := range b.Values {
			bits, known := t.compute(v, of, budget)
			if keep(values, v, bits, known); !known && leavesTrace(v) {
				return 0, false
			}
		}
		if b.Control != nil {
			if bits, known = of(b.Control); !known {
				return 0, false
			}
		}
		if b.Kind == ir.Return {
			return bits, true
		}
		next, after := b.Succs[truth(b.Kind == ir.If && bits == 0)], maps.Clone(values)
		for _, phi := range next.Phis {
			bits, known := of(phi.Args[next.PredIndex(b)])
			keep(after, phi, bits, known)
		}
		b, values = next, after
	}
	return 0, false
}

func (t trial) compute(v *ir.Value, of func(*ir.Value) (uint64, bool), budget *int) (bits uint64, known bool) {
	operands := make([]uint64, max(len(v.Args), 2))
	for i, arg := range v.Args {
		operand, isKnown := of(arg)
		if operands[i] = operand; !isKnown {
			return 0, false
		}
	}
	switch info := v.Op.Info(); {
	case v.Op == ir.Call:
		return t.call(t.execution.Module.Funcs[v.Aux], operands, budget)
	case v.Op == ir.Address:
		return uint64(t.execution.static(int(v.Aux)).Address(t.Warp, t.lane)), true
	case v.Op == ir.Intrinsic && isPlace(hostabi.Import(v.Aux)):
		var axis, place Register
		axis.fill(operands[0])
		t.givePlace(hostabi.Import(v.Aux), &place, &axis)
		return place.At(t.lane), true
	case v.Op == wasm.Select:
		return operands[truth(operands[2] == 0)], true
	case info.Class == wasm.Numeric:
		return ir.Eval(v.Op, operands[0], operands[1])
	case info.Class == wasm.Load || info.Class == wasm.AtomicLoad:
		if t.hooks.Foresee != nil {
			bits, known = t.hooks.Foresee(t.Warp, t.lane, machine.Address(operands[0]), uint32(info.Size))
		}
		if extend := extensions[v.Op]; extend != 0 {
			bits, _ = ir.Eval(extend, bits, 0)
		}
	}
	return bits, known
}

// testsSwap reports whether an instruction compares what a compare-and-swap found with
// what it looked for. That tells whether it wrote, whatever unset bits the word has.
func testsSwap(v *ir.Value) bool {
	if v.Op != wasm.I32Eq && v.Op != wasm.I32Ne && v.Op != wasm.I64Eq && v.Op != wasm.I64Ne {
		return false
	}
	isSwapOf := func(swap, expected *ir.Value) bool {
		return swap.Op.Info().Class == wasm.CompareExchange && swap.Args[1] == expected
	}
	return isSwapOf(v.Args[0], v.Args[1]) || isSwapOf(v.Args[1], v.Args[0])
}
