package opt_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/lower/opt"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/lower/ssa/ssatest"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/wasm"
)

func TestConstantsReplaceSettingsAndWholeWordsOfStructs(t *testing.T) {
	k := ssatest.Parse(t, wasm.I64, fmt.Sprintf(`entry: n = setting #4104; other = setting #4112; block = block_index
		distance = setting #4100; wide = i64.extend_i32_u distance; a = i64.add wide %d; b = i64.add a 4; c = i64.add a 2
		both = i64.load a; beyond = i64.load b; across = i32.load c; return`, machine.DeviceBase+8))
	k.Config.Classes = abi.Classes([]abi.Class{abi.LowerWindow})
	k.Config.Constants = abi.Constants("").With(abi.Input{Setting: abi.StateGrid}, 10).With(abi.Input{Setting: 4104}, 7).
		With(abi.Input{Setting: abi.StateArgs, Word: 3}, 1).With(abi.Input{Setting: abi.StateArgs, Word: 4}, 2)
	opt.PlaceConstants(k.Unit)
	k.Has(counts{"setting": 2, "i64.load": 1, "i32.load": 1})
	k.Expect(ssa.IsConstOf(k.Values["n"].Resolve(), 7) && ssa.IsConstOf(k.Values["both"].Resolve(), 2<<32|1), "the known values are in place")
	k.Expect(k.Code.RangeOf(k.Values["block"]) == ssa.Range{Max: 9}, "the grid bounds the block's index")
}

func TestShrinkNeedsARangeThatFits(t *testing.T) {
	for limit, wide := range map[string]int{"4000000": 0, "0x200000000": 1} {
		k := parse(t, `first = i64.extend_i32_u t; jump head
			head: i = phi i64 first next; more = i64.lt_s i `+limit+`; if more body done
			body: q = i64.div_s i 1000; x = f32.convert_i64_s i; f32.store p x; low = i32.wrap_i64 q; i32.store p low; next = i64.add i 64; jump head
			done: return`)
		opt.ShrinkIntegers(k.Code)
		opt.Simplify(k.Code)
		k.Has(counts{"i64.add": wide, "i64.lt_s": wide, "i64.div_s": wide, "f32.convert_i64_s": wide, "i32.div_u": 1 - wide})
	}
}

func TestShrinkSettlesComparisonsAndFindsWideProducts(t *testing.T) {
	k := parse(t, `q = i32.div_u n 100; whole = i32.mul q 100; rest = i32.sub n whole; sure = i32.lt_u rest 100; open = i32.lt_u rest 99
		i32.store p sure; i32.store p open; x = i64.extend_i32_u n; product = i64.mul x 0xd2511f53; high = i64.shr_u product 32; i64.store p high; return`)
	opt.ShrinkIntegers(k.Code)
	opt.Simplify(k.Code)
	k.Has(counts{"i32.lt_u": 0, "i32.lt_s": 1, "mul_high": 1, "i64.mul": 0})
}

func TestAWindowIsCountedUnlessItMayWrapAround(t *testing.T) {
	for centre, loops := range map[string]int{"t": 0, "n": 1} {
		k := parse(t, `first = i32.add `+centre+` -1; last = i32.add `+centre+` 1; jump head
			head: i = phi first next; more = i32.le_s i last; if more body done
			body: i32.store p i; next = i32.add i 1; jump head
			done: return`)
		opt.CountWindows(k.Code)
		opt.UnrollLoops(k.Code)
		k.Has(counts{"loop": loops, "i32.store": 3 - 2*loops})
	}
}

func TestStoresInBothArmsMergeBesideAnEarlyReturn(t *testing.T) {
	for other, stores := range map[string]int{"4": 1, "8": 2} {
		k := parse(t, `inside = i32.lt_s t n; if inside work done
			work: x = i32.load s; if x left right
			left: a = i32.add p 4; i32.store a x; jump done
			right: b = i32.add p `+other+`; i32.store b t; jump done
			done: return`)
		opt.FlattenBranches(k.Code)
		k.Has(counts{"i32.store": stores, "if": stores})
	}
}

// rowOf is a loop over the thread's own row of p, whose element is at a.
func rowOf(body string) string {
	return `row = i32.mul t 4000; own = i32.add p row; jump head
		head: i = phi 0 next; sum = phi 0 total; more = i32.lt_s i n; if more body done
		body: offset = i32.shl i 2; a = i32.add own offset; x = i32.load a;` + body + `; next = i32.add i 1; jump head
		done: return`
}

func TestOnlyALoopOfIndependentRoundsIsTurned(t *testing.T) {
	const independent = "; total = i32.add sum 0"
	for body, rows := range map[string]int{
		"i32.store a x" + independent: 1,
		"j = i32.and x 255; b = i32.add s j; y = i32.load b; i32.store a y" + independent: 1,
		"b = i32.add s x; y = i32.load b; i32.store a y" + independent:                    0,
		"i32.store a x; i32.store p x" + independent:                                      0,
		"i32.store a x; barrier" + independent:                                            0,
		"total = i32.add sum x; i32.store a total":                                        0,
	} {
		k := parse(t, rowOf(body))
		opt.Simplify(k.Code)
		opt.TurnRows(k.Code)
		k.Has(counts{"row": rows, "loop": 1})
		for _, round := range k.Code.Rows {
			k.Expect(round.Verify() == nil && len(round.Loops) == 0, "the round is a function without the loop")
		}
	}
}

func TestOnlyATotalThatIgnoresItsOrderIsTurned(t *testing.T) {
	for body, rows := range map[string]int{
		"total = i32.add x sum":                                              1,
		"total = i32.sub sum x":                                              1,
		"total = i32.xor sum x; i32.store a i":                               1,
		"one = i32.add sum 1; total = select one sum x":                      1,
		"less = i32.lt_s sum x; total = select x sum less":                   1,
		"total = select 7 sum x":                                             1,
		"less = i32.lt_s sum x; total = select i sum less":                   0,
		"less = i32.lt_s sum x; total = i32.add x less":                      0,
		"total = i32.lt_s sum x":                                             0,
		"less = i32.lt_s sum x; total = select x sum less; i32.store a less": 0,
		"less = i32.lt_s sum x; most = select x sum less; above = i32.gt_u most i; total = select i most above": 0,
		"set = select 7 sum x; total = select 8 set i":                                                          0,
		"total = i32.sub x sum":                                                       0,
		"total = i32.mul sum x":                                                       0,
		"both = i32.add sum x; total = i32.xor both i":                                0,
		"both = i32.add sum x; total = i32.add both sum":                              0,
		"both = i32.add sum x; total = select both i x":                               0,
		"both = i32.add sum x; total = select both sum sum":                           0,
		"b = i32.add s x; y = i32.load b; total = i32.add sum y":                      0,
		"b = i32.add s sum; y = i32.load b; total = i32.add sum y":                    0,
		"far = i32.shl i 9; b = i32.add s far; y = i32.load b; total = i32.add sum y": 0,
	} {
		k := parse(t, rowOf(body))
		opt.TurnRows(k.Code)
		k.Has(counts{"row": rows, "loop": 1})
	}
}

// gathers reads three times at an index x, which is enough to repay a second version.
const gathers = `; offset = i32.shl x 2; a = i32.add p offset; b = i32.add s offset; c = i32.add n offset
	u = i32.load a; v = i32.load b; w = i32.load c; uv = i32.add u v; all = i32.add uv w; i32.store a all; return`

func TestRunsGetASecondVersionIfTheyMostlyKeepTogether(t *testing.T) {
	for index, versions := range map[string]int{
		"x = i32.rem_u t n":                                            1,
		"x = i32.div_s t n":                                            1,
		"i = i32.add t n; x = i32.and i 1023":                          1,
		"i = i32.add t n; low = i32.lt_s i 0; x = select 0 i low":      1,
		"high = mul_high t n; i = i32.add high t; x = i32.shr_u i p":   1,
		"x = i32.rem_u t 7":                                            0,
		"x = i32.mul t t":                                              0,
		"i32.store p t; x = i32.rem_u t n":                             0,
		"y = i32.atomic.load p; i32.atomic.store p y; x = i32.mul y y": 0,
		"high = mul_high t n; i = i32.xor high t; x = i32.shr_u i p":   0,
		"barrier; x = i32.rem_u t n":                                   1,
	} {
		k := parse(t, index+gathers)
		opt.VersionRuns(k.Unit)
		k.Has(counts{"is_full": versions, "barrier": strings.Count(index, "barrier")})
	}
}

func TestAQuotientAndItsRemainderShareTheirTests(t *testing.T) {
	k := parse(t, "q = i32.div_u t n; r = i32.rem_u t n; row = i32.mul q 77; x = i32.add row r"+gathers)
	opt.VersionRuns(k.Unit)
	// The group is full, its run does not wrap around, and it ends in the row where it starts.
	k.Has(counts{"if": 3, "i32.div_u": 2, "i32.rem_u": 1})
}

func TestAQuotientByAConstantIsAProduct(t *testing.T) {
	for _, divisor := range []uint32{3, 7, 641, 1000, 1<<31 - 1, 1<<31 + 1, 1<<32 - 2} {
		for _, x := range []uint32{0, divisor - 1, divisor, 1<<32 - 1, (1<<32 - 1) / divisor * divisor, (1<<32-1)/divisor*divisor - 1} {
			k := parse(t, fmt.Sprintf("q = i32.div_u %d %d; i32.store p q; return", x, divisor))
			opt.ExpandRemainders(k.Code)
			k.Expect(ssa.IsConstOf(k.Values["q"].Resolve(), uint64(x/divisor)), fmt.Sprint(x, " / ", divisor, " is exact"))
		}
	}
	k := parse(t, "q = i32.div_u n 7; i32.store p q; return")
	opt.ExpandRemainders(k.Code)
	k.Has(counts{"i32.div_u": 0, "i64.mul": 1})
}

func TestAStrideIsCountedIfAllThreadsTakeTheSameRounds(t *testing.T) {
	for end, stores := range map[int]int{256: 4, 250: 1, 64 * 9: 1} {
		k := parse(t, fmt.Sprintf(`first = i32.and t 63; jump head
			head: i = phi first next; more = i32.lt_s i %d; if more body done
			body: i32.store p i; next = i32.add i 64; jump head
			done: return`, end))
		opt.CountWindows(k.Code)
		opt.UnrollLoops(k.Code)
		k.Has(counts{"i32.store": stores})
	}
}

func TestAWalkOfFixedRoundsDropsTheExitsThatItCannotTake(t *testing.T) {
	for end, exits := range map[int]int{400: 1, 401: 2} {
		k := parse(t, fmt.Sprintf(`jump head
			head: i = phi 0 next; more = i32.lt_s i %d; if more body done
			body: a = i32.add p i; x = i32.load8_u a; next = i32.add i 1; jump head
			done: return`, end))
		opt.UnrollWalks(k.Code)
		opt.Simplify(k.Code)
		k.Has(counts{"if": exits, "i32.load8_u": 4})
	}
}

func TestALoopThatOnlyCountsBitsIsOneInstruction(t *testing.T) {
	for round, want := range map[string]counts{
		"less = i32.add x -1; rest = i32.and x less":                {"loop": 0, "i32.popcnt": 1},
		"rest = i32.shr_u x 1":                                      {"loop": 0, "i32.clz": 1},
		"rest = i32.shr_s x 1":                                      {"loop": 1},
		"less = i32.add x -1; rest = i32.and x less; i32.store p x": {"loop": 1},
	} {
		k := parse(t, `jump head
			head: x = phi n rest; count = phi 0 next; if x body done
			body: `+round+`; next = i32.add count 1; jump head
			done: i32.store p count; return`)
		opt.CountBits(k.Code)
		opt.UnrollLoops(k.Code)
		k.Has(want)
	}
}

func TestCoordinatesJoinOnlyAtThePitchOfTheirRows(t *testing.T) {
	for pitch, divisions := range map[string]int{"72": 0, "76": 1} {
		k := parse(t, `q = i32.div_u n 18; r = i32.rem_u n 18; row = i32.mul q `+pitch+`; start = i32.add p row
			column = i32.shl r 2; a = i32.add start column; i32.store a t; return`)
		opt.JoinCoordinates(k.Code)
		opt.Simplify(k.Code)
		k.Has(counts{"i32.div_u": divisions, "i32.rem_u": divisions})
	}
}

func TestARoundHandsOnWhatTheNextWouldLoad(t *testing.T) {
	for _, c := range []struct {
		end, stores string
		phis        int
	}{
		{"100", "i32.store b y", 2},
		{"n", "i32.store b y", 1},
		{"100", "i32.store a y", 1},
		{"100", "i32.store8 b y", 1},
		{"100", "i32.store b y; i32.store s y", 1},
	} {
		k := parse(t, `jump head
			head: i = phi 0 next; more = i32.lt_s i `+c.end+`; if more body done
			body: a = i32.add p i; b = i32.add a 4; x = i32.load a; y = i32.add x t; `+c.stores+`; next = i32.add i 4; jump head
			done: return`)
		opt.CarryStores(k.Code)
		k.Has(counts{"phi": c.phis, "i32.load": 1})
	}
}

func TestAShrunkPhiKeepsItsTypeIfItsOperandsTurnOutEqual(t *testing.T) {
	k := parse(t, `factor = i64.extend_i32_u t; jump head
		head: x = phi i64 0 next; next = i64.mul x factor; y = i64.add x factor; i64.store p y; if n head done
		done: return`)
	opt.ShrinkIntegers(k.Code)
	k.Expect(k.Code.Verify() == nil, "each operand has the type that its operation takes")
}
