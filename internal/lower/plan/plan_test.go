package plan_test

import (
	"testing"

	"github.com/simtbox/simtbox/internal/lower/opt"
	"github.com/simtbox/simtbox/internal/lower/plan"
	"github.com/simtbox/simtbox/internal/lower/ssa/ssatest"
	"github.com/simtbox/simtbox/internal/wasm"
)

// planned gives a kernel with a thread t, a number n and the address a = p + 4t. Width 0 leaves the choice to the plan.
func planned(t *testing.T, width int, text string) (*ssatest.Kernel, *plan.Flow) {
	t.Helper()
	k := ssatest.Parse(t, wasm.I32, "entry: t = thread; p = setting #4096; n = setting #4104; offset = i32.shl t 2; a = i32.add p offset;"+text)
	k.Config.Width = width
	flow := plan.Segments(k.Unit)
	k.Has(nil)
	return k, flow
}

func TestSegmentsEndWhereThreadsMustWait(t *testing.T) {
	for text, segments := range map[string]int{
		"i32.store a t; i32.store p t":                           1,
		"i32.store a t; barrier; i32.store p t":                  2,
		"x = i32.atomic.rmw.add p t; y = i32.atomic.rmw.add a t": 1,
		"x = i32.atomic.load p; i32.atomic.store a x":            3,
	} {
		if _, flow := planned(t, 16, text); len(flow.Segments) != segments {
			t.Errorf("%s: got %d segments", text, len(flow.Segments))
		}
	}
}

func TestShapes(t *testing.T) {
	k, flow := planned(t, 16, "x = i32.load a; y = i32.load p; warp = i32.shr_u t 5; peer = i32.xor t 4; square = i32.mul t t")
	stride, regular := flow.Of(k.Values["a"]).Stride()
	k.Expect(regular && stride == 4, "the addresses are consecutive")
	k.Expect(flow.Of(k.Values["y"]).IsUniform() && flow.Of(k.Values["warp"]).IsUniform(), "a group shares its warp, and a load from one address")
	k.Expect(flow.Of(k.Values["x"]).Varying && flow.Of(k.Values["square"]).Varying, "a square, and what each lane loads, vary")
	k.Expect(flow.Of(k.Values["peer"]).Offset(1) == 5, "t ^ 4 has fixed offsets")
}

func TestLanesPartOnlyAtAConditionThatDiffersWithinAGroup(t *testing.T) {
	for limit, together := range map[string]bool{"32": true, "33": false, "n": false} {
		k, flow := planned(t, 16, "ok = i32.lt_u t "+limit+"; if ok then done; then: i32.store a t; jump done; done: return")
		k.Expect(flow.Together(k.Blocks["then"]) == together && flow.Together(k.Blocks["done"]), "lanes part as expected at t < "+limit+", and rejoin")
	}
}

func TestOnlyALoopThatStridesFarIsTheTeams(t *testing.T) {
	for step, loops := range map[string]int{"n": 1, "4096": 1, "256": 0} {
		_, flow := planned(t, 16, "jump head; head: b = phi a next; x = i32.load b; next = i32.add b "+step+"; if x head done; done: return")
		if len(flow.TeamLoops) != loops {
			t.Errorf("a step of %s gives %d loops of the team", step, len(flow.TeamLoops))
		}
	}
}

func TestWarpsTakeTurnsOnlyIfALoopMayWait(t *testing.T) {
	for load, waits := range map[string]bool{"i32.atomic.load": true, "i32.load": false} {
		k, flow := planned(t, 16, "jump head; head: x = "+load+" p; if x done head; done: return")
		k.Expect(flow.ByWarp == waits && k.Program.Waits == waits, "only an atomic load waits")
	}
}

func TestALoopStillSpinsIfARowInItOnlyReads(t *testing.T) {
	for store, spins := range map[string]int{"": 1, "i32.store b i": 0} {
		k := ssatest.Parse(t, wasm.I32, `entry: t = thread; p = setting #4096; n = setting #4104; far = i32.shl t 10; row = i32.add p far; jump poll
			poll: fence 1; jump head; head: i = phi 0 next; sum = phi 0 total; more = i32.lt_s i n; if more body test
			body: bytes = i32.shl i 2; b = i32.add row bytes; x = i32.load b; total = i32.add sum x; `+store+`; next = i32.add i 1; jump head
			test: if sum done poll; done: return`)
		k.Code.Hybrid = true
		opt.TurnRows(k.Code)
		if flow := plan.Segments(k.Unit); len(k.Code.Rows) != 1 || len(flow.Spins) != spins {
			t.Errorf("with %q there are %d rows and %d spins", store, len(k.Code.Rows), len(flow.Spins))
		}
	}
}

func TestWidthFollowsTheCost(t *testing.T) {
	for text, width := range map[string]int{
		"x = f32.load a; y = f32.mul x x; f32.store a y": 16,
		"x = i64.load a; jump head; head: y = phi i64 x z; z = i64.div_u y y; more = i64.ne z 0; if more head done; done: return": 1,
	} {
		if _, flow := planned(t, 0, text); flow.Width != width {
			t.Errorf("%s: got the width %d", text, flow.Width)
		}
	}
}

func TestWholeGroupsNeedNoMasksInATeamsLoop(t *testing.T) {
	for limit, full := range map[string]bool{"65536": true, "65537": false} {
		k, flow := planned(t, 16, `jump head; head: i = phi t next; more = i32.lt_u i `+limit+`; if more body done
			body: bytes = i32.shl i 2; b = i32.add p bytes; i32.store b t; next = i32.add i 4096; jump head; done: return`)
		k.Expect(len(flow.TeamLoops) == 1 && flow.IsFull(k.Blocks["body"]) == full, "a group parts only at a limit between its lanes")
	}
}
