package weave_test

import (
	"testing"

	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/lower/opt"
	"github.com/simtbox/simtbox/internal/lower/plan"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/lower/ssa/ssatest"
	"github.com/simtbox/simtbox/internal/lower/weave"
	"github.com/simtbox/simtbox/internal/wasm"
)

type counts = ssatest.Counts

var (
	vectorLoad  = ssa.OpName(wasm.V128Load)
	vectorStore = ssa.OpName(wasm.V128Store)
	bitmask     = ssa.OpName(wasm.I32x4Bitmask)
	groupMask   = ssa.OpName(wasm.I8x16Bitmask)
	firstLane   = ssa.OpName(wasm.V128Load32Zero)
)

// woven gives the code for groups of 16 lanes, from a thread's with its index t, a number n and the address a = p + 4t.
func woven(t *testing.T, text string, checks ...ssa.Check) *ssatest.Kernel {
	t.Helper()
	k := ssatest.Parse(t, wasm.I32, "entry: t = thread; p = setting #4096; n = setting #4104; offset = i32.shl t 2; a = i32.add p offset;"+text)
	k.Config.Width, k.Code.Checks = 16, checks
	weave.Kernel(k.Unit, plan.Segments(k.Unit))
	opt.Simplify(k.Code)
	return k
}

func TestAccessesFollowTheShapeOfTheirAddresses(t *testing.T) {
	woven(t, "x = i32.load a; i32.store a x").Has(counts{vectorLoad: 4, vectorStore: 4, "i32.load": 0, "i32.store": 0})
	woven(t, "x = i32.load p; i32.store a x").Has(counts{vectorLoad: 0, "i32.load": 1})
	woven(t, "b = i32.mul t t; x = i32.load b; i32.store a x").Has(counts{vectorLoad: 0, firstLane: 4, "f32.load": 12})
	// Addresses from memory may be a run, or all the same, or seem so at their ends.
	woven(t, "b = i32.load a; x = i32.load b; i32.store a x").Has(counts{vectorLoad: 4 + 4, firstLane: 4, "f32.load": 12 + 1 + 1})
	woven(t, "b = i32.mul t 3; x = i32.load8_u b; i32.store a x").Has(counts{vectorLoad: 4, "i32.load8_u": 0})
}

func TestOnlyAStoreUnderAMaskHasASlowPath(t *testing.T) {
	woven(t, "if n then done; then: i32.store a t; jump done; done: return").Has(counts{vectorStore: 4, "i32.store": 0, groupMask: 0})
	// A group that is cut still stores its whole quads at once.
	woven(t, "x = i32.mul t t; if x then done; then: i32.store a t; jump done; done: return").Has(counts{vectorStore: 4 + 4, "i32.store": 1, groupMask: 1})
	// Data picks these lanes, so a loop over them would be mispredicted.
	woven(t, "x = i32.load a; if x then done; then: i32.store a t; jump done; done: return").Has(counts{vectorStore: 4, "i32.store": 16, groupMask: 1})
}

func TestWhatCrossesABarrierIsSavedUnlessItIsCheap(t *testing.T) {
	for value, want := range map[string]int{"i32.load a": 4, "i32.add t n": 0} {
		k, saved := woven(t, "x = "+value+"; barrier; i32.store a x"), 0
		for _, store := range k.All("state_store") {
			if store.Aux >= abi.FrameStart {
				saved++
			}
		}
		if saved != want {
			t.Errorf("%s: %d vectors are saved in\n%s", value, saved, k)
		}
	}
}

func TestLanesWithOneBaseShareAScalarCheck(t *testing.T) {
	check := ssa.Check{Limits: ssa.Range{Min: -1000, Max: 1000}, Tolerance: 100}
	woven(t, "i = i32.add t n; check i", check).Has(counts{"fault_if": 1, bitmask: 0})
	woven(t, "i = i32.load a; check i", check).Has(counts{"fault_if": 1, bitmask: 1})
}
