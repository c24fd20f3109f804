package emit

import (
	"cmp"
	"math"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/wasm"
)

// maxLookahead is how far past an access a probe may be, for one that may never be made.
const maxLookahead = 1 << 10

func isStateAccess(v *ir.Value) bool { return v.Op == ssa.OpStateLoad || v.Op == ssa.OpStateStore }

// accessEnd is the static offset just past an access.
func accessEnd(v *ir.Value) uint64 {
	switch v.Op {
	case ssa.OpStateLoad:
		return v.Aux + uint64(v.Type.Size())
	case ssa.OpStateStore:
		return v.Aux + uint64(v.Args[1].Type.Size())
	}
	return v.Aux + ssa.AccessSize(v)
}

// farthestAccesses gives, for the first of several accesses from one base, the one
// that reaches furthest. Once wazero has checked that one, it checks none of the
// others. Guarded says that memory goes on for a while after any valid address.
func farthestAccesses(f *ssa.Function, orders [][]*ir.Value, guarded bool) map[*ir.Value]*ir.Value {
	type base struct {
		address *ir.Value
		ofState bool
		// since is the last join, at which wazero forgets what it has checked.
		since *ir.Block
	}
	leaders, farthest, joins := map[base]*ir.Value{}, map[*ir.Value]*ir.Value{}, make([]*ir.Block, len(f.Blocks))
	for i, b := range f.Blocks {
		joins[i] = b
		if len(b.Preds) == 1 && b.Preds[0].Loop.Contains(b) {
			joins[i] = joins[b.Preds[0].Index]
		}
		// sure marks this block's leaders since its last call, which could end the launch.
		sure := map[*ir.Value]bool{}
		for _, v := range orders[i] {
			if v.Op == ssa.OpHost {
				clear(sure)
			}
			if _, isField := fieldOf(v); isField || !ssa.IsLoad(v) && !ssa.IsStore(v) && !isStateAccess(v) || ssa.IsConst(v.Args[0]) {
				continue
			}
			key := base{v.Args[0], isStateAccess(v), joins[i]}
			leader := leaders[key]
			covers := sure[leader] || leader != nil && leader.Block.Dominates(b) &&
				(key.ofState || guarded && accessEnd(v) <= accessEnd(leader)+maxLookahead)
			if !covers {
				leaders[key], sure[v] = v, true
			} else if far := cmp.Or(farthest[leader], leader); accessEnd(v) > accessEnd(far) {
				farthest[leader] = v
			} else {
				farthest[leader] = far
			}
		}
	}
	return farthest
}

// probe makes wazero check the bounds of the far access, unless that comes first anyway.
// It drops the load itself.
func (e *emitter) probe(leader, far *ir.Value) {
	// After a join, wazero takes the first reading of a local for another value than the rest.
	e.get(far.Args[0])
	e.code.Op(wasm.Drop)
	if far == leader {
		return
	}
	e.get(far.Args[0])
	if e.Config.Base != 0 && accessEnd(far)-accessEnd(leader) <= abi.MaxSpan {
		// With guards it fails only if the leader is astray too.
		e.markTrap(leader)
	} else {
		e.markTrap(far)
	}
	e.code.Op(wasm.I32Load8U, 0, uint32(accessEnd(far)-1))
	e.code.Op(wasm.Drop)
}

// faultIf traps with an access, so that the host has one way to learn of a bad address.
// The fault is the else, which wazero lays out last. It never returns, so no join follows.
func (e *emitter) faultIf(v *ir.Value) {
	e.code.Open(wasm.Block)
	e.condition(v.Args[0], v.Block, true)
	e.code.Open(wasm.If)
	e.code.Op(wasm.Br, 1)
	e.code.Op(wasm.End)
	e.markTrap(v)
	e.code.Const(wasm.I32, math.MaxUint32)
	e.code.Op(wasm.I32Load8U, 0, machine.EngineSize)
	e.code.Op(wasm.Unreachable)
	e.code.Op(wasm.End)
}
