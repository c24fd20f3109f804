package opt_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/lower/opt"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/lower/ssa/ssatest"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/wasm"
)

type counts = ssatest.Counts

// start gives a 32-bit kernel its thread t, a pointer p, a number n and its shared window s.
var start = fmt.Sprintf("entry: t = thread; p = setting #4096; n = setting #4104; s = setting #%d;", abi.StateShared)

func parse(t *testing.T, text string) *ssatest.Kernel {
	t.Helper()
	return ssatest.Parse(t, wasm.I32, start+text)
}

// loopUpTo is a loop whose counter i has the body's address a = p + 4i.
func loopUpTo(limit, body string) string {
	return `jump head
		head: i = phi 0 next; more = i32.lt_s i ` + limit + `; if more body done
		body: offset = i32.shl i 2; a = i32.add p offset;` + body + `; next = i32.add i 1; jump head
		done: return`
}

// inlined gives a kernel that calls function 0 twice, after inlining.
func inlined(t *testing.T, callee string) *ssatest.Kernel {
	function := func(text string) *ir.Func {
		f := ssatest.Parse(t, wasm.I32, text).Code.Func
		f.Params = []ir.Type{wasm.I32}
		return f
	}
	k := ssatest.Parse(t, wasm.I32, "entry: return")
	k.Code, k.Module.Funcs = ssa.NewFunction("k"), []*ir.Func{function(callee)}
	k.Kernel.Func = function("entry: call 0; call 0; return")
	opt.Inline(k.Unit)
	return k
}

func TestInlineCopiesEachCall(t *testing.T) {
	k := inlined(t, "entry: i32.store 64 1; return")
	k.Has(counts{"call": 0, "i32.store": 2})
	k.Expect(k.Err == nil && k.PaddedThreads == ssatest.Threads, "the kernel is accepted, without padding")
}

func TestInlineDeclinesRecursion(t *testing.T) {
	if err := inlined(t, "entry: call 0; return").Err; !errors.Is(err, ssa.ErrDeclined) {
		t.Errorf("got %v", err)
	}
}

func TestBindReplacesImportsButBarriers(t *testing.T) {
	k := parse(t, "size = block_dim 0; x = shuffle_xor t 1 32; barrier; memory.fill p 0 8; i32.store size x; return")
	opt.Bind(k.Unit)
	k.Has(counts{"block_dim": 0, "shuffle_xor": 0, "publish": 1, "cut": 1, "barrier": 1, "memory.fill": 0, "i32.store": 3, "loop": 0})
	k.Expect(ssa.IsConstOf(k.Values["size"].Resolve(), ssatest.Threads), "the block's size is a constant")
}

func TestSimplifyFoldsSharesAndDrops(t *testing.T) {
	k := parse(t, `x = i32.mul t 8; y = i32.mul t 8; unused = i32.xor t n; never = i32.gt_u t 1000; if never dead live
		dead: i32.store p 1; jump live
		live: i32.store x y; return`)
	opt.Simplify(k.Code)
	k.Has(counts{"i32.mul": 0, "i32.shl": 1, "i32.xor": 0, "if": 0, "i32.store": 1})
}

func TestSimplifyKeepsTrapsAndTheOrderOfFloats(t *testing.T) {
	k := parse(t, "unused = i32.div_s t n; unread = i32.load n; x = f32.load p; y = f32.add x 0x3f800000; z = f32.add y 0x3f800000; f32.store p z; return")
	opt.Simplify(k.Code)
	k.Has(counts{"i32.div_s": 1, "i32.load": 1, "f32.add": 2})
}

func TestHoistMovesOnlyWhatIsInvariantAndCannotTrap(t *testing.T) {
	k := parse(t, loopUpTo("n", "product = i32.mul t n; quotient = i32.div_s t n; x = i32.load p"))
	opt.Hoist(k.Code)
	k.Has(counts{"loop": 1})
	for name, stays := range map[string]bool{"product": false, "quotient": true, "x": true, "a": true} {
		k.Expect(k.Values[name].Block.Loop != nil == stays, fmt.Sprint(name, " stays in the loop: ", stays))
	}
}

func TestHoistInnermostLeavesOuterLoops(t *testing.T) {
	k := parse(t, `jump outer
		outer: jump inner
		inner: product = i32.mul t n; x = i32.load product; if x inner after
		after: y = i32.load p; if y outer done
		done: return`)
	opt.HoistInnermost(k.Code)
	k.Has(counts{"loop": 2})
	k.Expect(k.Values["product"].Block.Loop == k.Blocks["outer"].Loop, "the product leaves the inner loop alone")
}

func TestShortcutsSkipASettledBranch(t *testing.T) {
	const text = `if n second join
		second: x = i32.load p; jump join
		join: both = phi 0 x; if both then done
		then: i32.store p %s; jump done
		done: return`
	// The phi has to stay if more than the branch uses it.
	for stored, phis := range map[string]int{"1": 0, "both": 1} {
		k := parse(t, fmt.Sprintf(text, stored))
		opt.TakeShortcuts(k.Code)
		k.Has(counts{"phi": phis, "if": 2, "i32.load": 1})
	}
}

func TestUnrollCopiesOnlyShortCountedLoops(t *testing.T) {
	for limit, want := range map[string]counts{
		"3":    {"loop": 0, "i32.store": 3, "if": 0},
		"1000": {"loop": 1, "i32.store": 1},
		"n":    {"loop": 1, "i32.store": 1},
	} {
		k := parse(t, loopUpTo(limit, "i32.store a i"))
		opt.UnrollLoops(k.Code)
		k.Has(want)
	}
}

func TestLoadsAreSharedUntilSomethingMayChangeThem(t *testing.T) {
	for between, loads := range map[string]int{
		"":                1,
		"i32.store s 1":   1,
		"i32.store n 1":   2,
		"barrier":         2,
		"i32.store p 1":   1,
		"i32.store16 p 1": 2,
	} {
		k := parse(t, "x = i32.load p;"+between+"; y = i32.load p; i32.store x y; return")
		opt.ShareLoads(k.Code)
		k.Has(counts{"i32.load": loads})
	}
}

func TestLoadsTakeAReloadedAddressForAnySpace(t *testing.T) {
	for stored, loads := range map[string]int{"t": 2, "s": 3} {
		k := parse(t, "i32.store16 n "+stored+"; q = i32.load n; x = i32.load s; i32.store q 1; y = i32.load s; i32.store x y; return")
		opt.ShareLoads(k.Code)
		k.Has(counts{"i32.load": loads})
	}
}

func TestFlattenSpeculatesOnlyWhatIsHarmless(t *testing.T) {
	for arm, want := range map[string]counts{
		"x = i32.mul t t":   {"if": 0, "select": 1},
		"x = i32.load p":    {"if": 1, "select": 0},
		"x = i32.div_s t n": {"if": 1, "select": 0},
	} {
		k := parse(t, "if n then join; then:"+arm+"; jump join; join: y = phi n x; i32.store p y; return")
		opt.FlattenBranches(k.Code)
		k.Has(want)
	}
}

func TestWalksAreRepeatedWithTheirExits(t *testing.T) {
	for body, rounds := range map[string]int{
		"i32.store p i; x = i32.load a":        4,
		"i32.store a i":                        1, // a row
		"far = i32.mul a 100; i32.store far i": 1,
		"i32.store a i; barrier":               1,
	} {
		k := parse(t, loopUpTo("n", body))
		opt.UnrollWalks(k.Code)
		k.Has(counts{"loop": 1, "i32.store": rounds, "if": rounds})
	}
}

func TestRemaindersBecomeDivisions(t *testing.T) {
	k := parse(t, "x = i32.rem_s t n; y = i32.rem_u x p; i32.store p y; return")
	opt.ExpandRemainders(k.Code)
	// Only the signed one needs a guard against -1.
	k.Has(counts{"i32.rem_s": 0, "i32.rem_u": 0, "i32.div_s": 1, "i32.div_u": 1, "select": 1})
}

func TestOffsetsMoveIntoAccessesOnlyBetweenGuards(t *testing.T) {
	for base, offset := range map[uint32]uint64{machine.DeviceBase: 8, 0: 0} {
		k := parse(t, "near = i32.add p 8; far = i32.add p 0x100000; x = i32.load near; y = i32.load far; return")
		k.Config.Base = base
		opt.FoldOffsets(k.Unit)
		k.Has(counts{"i32.load": 2})
		x, y := k.Values["x"], k.Values["y"]
		k.Expect(x.Aux == offset && x.Args[0] == k.Values["p"] == (offset != 0), fmt.Sprint("the near access has the offset ", offset))
		k.Expect(y.Aux == 0 && y.Args[0] != k.Values["p"], "the far access keeps its address")
	}
}

func TestSplatsInLoopsBecomeSwizzles(t *testing.T) {
	splat, swizzle := ssa.OpName(wasm.I32x4Splat), ssa.OpName(wasm.I8x16Swizzle)
	k := parse(t, "before = "+splat+" v128 n; state_store p before;"+loopUpTo("n", "inside = "+splat+" v128 i; state_store p inside"))
	opt.SeparateSplats(k.Code)
	k.Has(counts{splat: 1, swizzle: 1})
	k.Expect(k.All(splat)[0].Block.Loop == nil, "the splat before the loop stays")
}
