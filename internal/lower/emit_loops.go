package lower

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// loopExits is where a loop goes on, and the values that are used from there on.
type loopExits struct {
	targets []*ir.Block
	values  []*ir.Value
}

func findExits(f *function) map[*ir.Loop]*loopExits {
	exits := map[*ir.Loop]*loopExits{}
	for _, loop := range f.Loops {
		exits[loop] = &loopExits{}
	}
	type escape struct {
		v    *ir.Value
		loop *ir.Loop
	}
	seen := map[escape]bool{}
	for _, b := range f.Blocks {
		for _, next := range b.Succs {
			for loop := b.Loop; !loop.Contains(next); loop = loop.Parent {
				if e := exits[loop]; !slices.Contains(e.targets, next) {
					e.targets = append(e.targets, next)
				}
			}
		}
		eachUseAt(b, func(use **ir.Value, at *ir.Block) {
			for v, loop := *use, (*use).Block.Loop; !loop.Contains(at); loop = loop.Parent {
				if !seen[escape{v, loop}] {
					seen[escape{v, loop}], exits[loop].values = true, append(exits[loop].values, v)
				}
			}
		})
	}
	return exits
}

// bypass adds branches around a loop that are never taken. wazero counts all
// that a loop's header dominates as part of the loop, and would keep the loop's
// inputs in registers for the rest of the function.
func (e *emitter) bypass(loop *ir.Loop, exits *loopExits) {
	for _, target := range exits.targets {
		e.code.Const(i32, 0)
		e.open(wasm.If, label{})
		for _, v := range slices.Concat(exits.values, target.Phis) {
			e.get(e.f.constant(v.Type, 0))
			e.code.Op(wasm.LocalSet, e.local(v))
		}
		e.branch(loop.Header, target)
		e.close()
	}
}
