package lower

import (
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

func touchesMemory(v *ir.Value) bool {
	return isLoad(v) || isStore(v) || v.Op == opStateLoad || v.Op == opStateStore
}

func accessEnd(v *ir.Value) uint64 {
	switch v.Op {
	case opStateLoad:
		return v.Aux + uint64(v.Type.Size())
	case opStateStore:
		return v.Aux + uint64(v.Args[1].Type.Size())
	}
	return v.Aux + accessSize(v)
}

// farthestAccesses gives, for the first access from each base, a later one that
// reaches further. Once wazero has checked that one, it checks none of the others.
func farthestAccesses(order []*ir.Value) map[*ir.Value]*ir.Value {
	first, farthest := map[*ir.Value]*ir.Value{}, map[*ir.Value]*ir.Value{}
	for _, v := range order {
		if v.Op == opHost {
			clear(first)
		} else if !touchesMemory(v) || isConst(v.Args[0]) {
			continue
		} else if leader := first[v.Args[0]]; leader == nil {
			first[v.Args[0]] = v
		} else if far := farthest[leader]; accessEnd(v) > accessEnd(leader) && (far == nil || accessEnd(v) > accessEnd(far)) {
			farthest[leader] = v
		}
	}
	return farthest
}

// probe makes wazero check an access's bounds. It drops the load itself.
func (e *emitter) probe(access *ir.Value) {
	e.get(access.Args[0])
	e.markTrap(access)
	e.code.Op(wasm.I32Load8U, 0, uint32(accessEnd(access)-1))
	e.code.Op(wasm.Drop)
}
