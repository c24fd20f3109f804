package opt_test

import (
	"testing"

	"github.com/simtbox/simtbox/internal/lower/opt"
	"github.com/simtbox/simtbox/internal/lower/ssa/ssatest"
	"github.com/simtbox/simtbox/internal/wasm"
)

// narrowed gives a 64-bit kernel with a pointer p into the window, a pointer q of which nothing is known, and a number n.
func narrowed(t *testing.T, text string) *ssatest.Kernel {
	t.Helper()
	k := ssatest.Parse(t, wasm.I64, `entry: t = thread; n = setting #4112; q = setting i64 #4104
		distance = setting #4100; wide = i64.extend_i32_u distance; p = i64.add wide 0x80000000;`+text)
	k.InLowerWindow(4100)
	opt.NarrowAddresses(k.Unit)
	opt.Simplify(k.Code)
	for _, store := range k.All("i32.store") {
		k.Expect(store.Args[0].Type == wasm.I32, "each address has 32 bits")
	}
	return k
}

// storeAt stores to the int at a signed index from a pointer.
func storeAt(pointer, index string) string {
	v := pointer + index
	return ";" + v + "_wide = i64.extend_i32_s " + index + ";" + v + "_bytes = i64.shl " + v + "_wide 2;" +
		v + " = i64.add " + pointer + " " + v + "_bytes; i32.store " + v + " t;"
}

func TestNarrowChecksWhatRangesDoNotProve(t *testing.T) {
	loop := func(limit string) string {
		return "jump head; head: i = phi t next; more = i32.lt_s i " + limit + "; if more body done; body:" + storeAt("p", "i") + "next = i32.add i 64; jump head; done: return"
	}
	for name, c := range map[string]struct {
		text   string
		checks int
	}{
		"the thread's index":     {storeAt("p", "t"), 0},
		"a masked index":         {"i = i32.and n 0xffff" + storeAt("p", "i"), 0},
		"a guarded index":        {"ok = i32.lt_u n 1000; if ok then done; then:" + storeAt("p", "n") + "jump done; done: return", 0},
		"a guard on one side":    {"ok = i32.lt_s n 1000; if ok then done; then:" + storeAt("p", "n") + "jump done; done: return", 1},
		"a loop with a limit":    {loop("768"), 0},
		"a loop without one":     {loop("n"), 1},
		"any index":              {storeAt("p", "n"), 1},
		"neighbours":             {"i = i32.add n 1; j = i32.add n -7" + storeAt("p", "i") + storeAt("p", "n") + storeAt("p", "j"), 1},
		"an index far from that": {"i = i32.add n 0x40000000" + storeAt("p", "n") + storeAt("p", "i"), 2},
		"a check in one arm":     {"i = i32.add n 1; if t then done; then:" + storeAt("p", "n") + "jump done; done:" + storeAt("p", "i"), 2},
		"any pointer":            {storeAt("q", "t"), 1},
		"a constant of 2^32":     {"a = i64.add p 0x100000000; i32.store a t", 1},
	} {
		t.Run(name, func(t *testing.T) { narrowed(t, c.text).Has(counts{"check": c.checks}) })
	}
}

func TestNarrowLeavesNoWideArithmeticForOneIndex(t *testing.T) {
	k := narrowed(t, storeAt("p", "n"))
	k.Has(counts{"i64.add": 0, "i64.shl": 0, "i64.extend_i32_s": 0})
	check := k.All("check")[0]
	k.Expect(len(check.Args) == 1 && check.Args[0] == k.Values["n"] && k.Code.Checks[check.Aux].Terms == nil, "the index itself is tested")
}

func TestNarrowCountsBesideASteppingPointer(t *testing.T) {
	k := narrowed(t, storeAt("p", "t")+"jump head; head: a = phi i64 pt next; x = i32.load a; next = i64.add a 4096; if x head done; done: return")
	k.Has(counts{"phi": 1, "check": 1})
	k.Expect(k.All("phi")[0].Args[0] == k.Code.Constant(wasm.I64, 0), "the loop counts from 0, alike in all lanes")
}

func TestNarrowLeavesShortPointersAlone(t *testing.T) {
	k := parse(t, "offset = i32.shl n 2; a = i32.add p offset; i32.store a t; return")
	before := k.String()
	opt.NarrowAddresses(k.Unit)
	k.Expect(k.String() == before, "nothing has changed")
}
