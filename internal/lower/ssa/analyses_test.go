package ssa_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/lower/ssa/ssatest"
	"github.com/simtbox/simtbox/internal/wasm"
)

// loop counts i from a start while a condition holds.
func loop(t *testing.T, start, condition, next string) *ssatest.Kernel {
	k := ssatest.Parse(t, wasm.I32, `entry: t = thread; n = setting #4096; jump head
		head: i = phi `+start+` next; more = `+condition+`; if more body done
		body: bytes = i32.shl i 2; back = i32.sub n bytes; x = i32.load back; next = `+next+`; jump head
		done: return`)
	ssa.ShapeLoops(k.Code)
	return k
}

func TestRangesOfCounters(t *testing.T) {
	for _, c := range []struct {
		start, condition, next string
		want                   ssa.Range
	}{
		{"t", "i32.lt_s i 768", "i32.add i 256", ssa.Range{Min: 0, Max: 767}},
		{"128", "i32.gt_s i 0", "i32.shr_s i 1", ssa.Range{Min: 1, Max: 128}},
		{"9", "i32.ge_s i 0", "i32.add i -1", ssa.Range{Min: 0, Max: 9}},
		{"0", "i32.lt_s i n", "i32.add i 1", ssa.Range{Min: 0, Max: math.MaxInt32 - 1}},
		// These can overflow.
		{"0", "i32.lt_s i n", "i32.add i 2", ssa.Range{Min: math.MinInt32, Max: math.MaxInt32 - 1}},
		{"0", "i32.ne i 9", "i32.add i 2", ssa.AllOf(wasm.I32)},
	} {
		k := loop(t, c.start, c.condition, c.next)
		if got := ssa.FindRanges(k.Code).At(k.Values["i"], k.Blocks["body"]); got != c.want {
			t.Errorf("%v: got %v", c, got)
		}
	}
}

func TestAGuardHoldsOnlyBehindIt(t *testing.T) {
	k := ssatest.Parse(t, wasm.I32, `entry: t = thread; before = i32.add t -1; if t then done; then: jump done; done: return`)
	ranges := ssa.FindRanges(k.Code)
	for block, least := range map[string]int64{"entry": -1, "then": 0, "done": -1} {
		if got := ranges.At(k.Values["before"], k.Blocks[block]); got != (ssa.Range{Min: least, Max: ssatest.Threads - 2}) {
			t.Errorf("in %s: got %v", block, got)
		}
	}
}

func TestInduction(t *testing.T) {
	for _, c := range []struct {
		condition, next  string
		step             ssa.Step
		trips            int
		counter, counted bool
	}{
		{"i32.lt_s i 6", "i32.add i 2", ssa.Step{Size: -8}, 4, true, true},
		{"i32.lt_s i 6", "i32.add n i", ssa.Step{Unknown: true}, 0, true, true},
		{"i32.lt_s i 6", "i32.shl i 1", ssa.Step{Unknown: true}, 4, false, true},
		{"i32.lt_s i 6", "i32.add i x", ssa.Step{Unknown: true}, 0, false, false},
	} {
		k := loop(t, "1", c.condition, c.next)
		induction := ssa.InductionOf(k.Code, k.Code.Loops[0])
		_, counter := ssa.CounterOf(k.Values["i"])
		step := induction.Step(k.Values["back"])
		if step.Unknown {
			step.Size = 0
		}
		if step != c.step || induction.Trips(100) != c.trips || counter != c.counter || induction.IsCounted() != c.counted {
			t.Errorf("%v: got %v, %d, %v, %v", c, step, induction.Trips(100), counter, induction.IsCounted())
		}
	}
}

func TestSpaces(t *testing.T) {
	for _, c := range []struct {
		text           string
		private, outer bool
	}{
		{"a = i32.add s t", true, false},
		{"a = i32.add p t", false, true},
		{"a = select s p t", false, false},
		{"x = i32.load p; a = i32.add s x", true, false},
		{"end = i32.add s t; length = i32.sub end s; a = i32.add p length", false, true},
		{"distance = i32.sub p s; a = i32.add s distance", false, false},
		{"i32.store p s; a = i32.load p", false, false},
		{"i32.store p s; x = i32.load p; distance = i32.sub p x; a = i32.add s distance", false, false},
		{"publish s 0; x = peer t; distance = i32.sub x p; a = i32.add p distance", false, false},
		{"i32.store p s; a = i32.add s t", true, false},
	} {
		k := ssatest.Parse(t, wasm.I32, fmt.Sprintf("entry: t = thread; p = setting #4096; s = setting #%d; %s; return", abi.StateShared, c.text))
		if spaces, a := ssa.FindSpaces(k.Code), k.Values["a"]; spaces.IsPrivate(a) != c.private || spaces.IsOuter(a) != c.outer {
			t.Errorf("%s: private is %v, and outer %v", c.text, spaces.IsPrivate(a), spaces.IsOuter(a))
		}
	}
}
