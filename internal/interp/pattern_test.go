package interp

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// randomRegister gives a value of any form, mostly near an edge of its type.
func randomRegister(random *rand.Rand, t ir.Type, rowShift uint8) *Register {
	edges := edgeValues(t)
	edge := func() uint64 {
		return (edges[random.IntN(len(edges))] + uint64(random.IntN(3)*(random.IntN(81)-40))) & t.AllOnes()
	}
	step := func() int32 {
		return []int32{0, 1, 1, -1, 4, -16, 1000, 1 << 27, -1 << 31, random.Int32()}[random.IntN(10)]
	}
	r, width := &Register{}, form(0)
	if t == wasm.I32 {
		width = short
	}
	switch kind := random.IntN(5); {
	case kind < 2:
		r.fill(edge())
	case kind == 2 || t != wasm.I32 && t != wasm.I64:
		for lane := range WarpSize {
			r.overwrite()[lane] = edge()
		}
	case kind == 3:
		r.setPattern(Stepping(edge(), step()), width)
	default:
		r.setPattern(Pattern{edge(), steps{step(), step(), rowShift}}, width)
	}
	return r
}

func TestEveryWayToComputeAgreesWithEval(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	w := &Warp{Active: AllLanes, execution: &Execution{}}
	for op := wasm.I32Eqz; op <= wasm.I64Extend32S; op++ {
		agreesWithEval(t, random, w, op)
	}
	agreesWithEval(t, random, w, wasm.I32TruncSatF32S)
	agreesWithEval(t, random, w, ir.Narrow)
}

func agreesWithEval(t *testing.T, random *rand.Rand, w *Warp, op ir.Op) {
	info := op.Info()
	if op == ir.Narrow {
		info = wasm.I32WrapI64.Info()
	}
	o, kept := operationOf(&ir.Value{Op: op, Type: info.Result, Args: make([]*ir.Value, len(info.Params))}), 0
	for range 3000 {
		rowShift := uint8(random.IntN(5))
		a, b, result := randomRegister(random, info.Params[0], rowShift), &Register{}, &Register{}
		if b.fill(0); len(info.Params) == 2 {
			b = randomRegister(random, info.Params[1], rowShift)
		}
		if ir.MayTrap(op) {
			b.fill(max(b.lanes[0]%sign32, 1))
		}
		noNaN := w.compute(&o, result, a, b)
		kept += int(truth(result.form&patterned != 0 && a.form&uniform == 0))
		written := *result
		for lane, got := range written.Bits() {
			want, _ := ir.Eval(op, a.At(lane), b.At(lane))
			if got != result.At(lane) || noNaN && isNaN(info.Result, got) || got != want && (!isNaN(info.Result, want) || !isNaN(info.Result, got) || got > info.Result.AllOnes()) {
				t.Fatalf("lane %d of %s(%+v, %+v) is %#x, want %#x", lane, op, a.pattern(), b.pattern(), got, want)
			}
		}
	}
	if (kept > 0) != (o.rule != noRule) {
		t.Errorf("%s keeps %d patterns", op, kept)
	}
}

func TestAnAccessKnowsItsAddresses(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	for range 20000 {
		r := randomRegister(random, []ir.Type{wasm.I32, wasm.I64}[random.IntN(2)], uint8(random.IntN(5)))
		a := Access{Addresses: r, Mask: []Mask{AllLanes, Mask(random.Uint32() | 1<<random.IntN(32)), 7 << random.IntN(32)}[random.IntN(3)]}
		a.survey()
		lowest, highest := a.Address(a.Mask.First()), a.Address(a.Mask.First())
		for lane := range a.Mask.Lanes() {
			address := a.Address(lane)
			lowest, highest = min(lowest, address), max(highest, address)
			if a.Regular && a.Pattern.At(lane) != uint64(address) || address&(a.AnyBits&-a.AnyBits-1) != 0 {
				t.Fatalf("lane %d of %+v is at %#x", lane, a, address)
			}
		}
		if a.Lowest != lowest || a.Highest != highest {
			t.Fatalf("%+v goes from %#x to %#x", a, lowest, highest)
		}
	}
}

func TestLanesAreBlendedLoadedAndStored(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 12))
	for range 200 {
		inside, outside, mask := randomRegister(random, wasm.I32, 2).Bits(), randomRegister(random, wasm.I32, 2).Bits(), Mask(random.Uint32())
		var blended, loaded Lanes
		var memory words
		blendLanes(&blended, inside, outside, mask)
		changed, again := storeWords(&memory, &blended), storeWords(&memory, &blended)
		loadWords(&loaded, &memory)
		for lane, got := range loaded {
			if want := []*Lanes{outside, inside}[mask>>lane&1][lane]; got != want || nonzeroLanes(&loaded).Has(lane) != (want != 0) {
				t.Fatalf("lane %d is %#x, want %#x", lane, got, want)
			}
		}
		if again || changed != (loaded != Lanes{}) {
			t.Fatalf("storing %v changes memory: %v, and again: %v", loaded, changed, again)
		}
	}
}

func TestAScreenPassesOnlyWhatIsInOrder(t *testing.T) {
	random, passed := rand.New(rand.NewPCG(13, 14)), map[screenKind]int{}
	for range 100000 {
		of := []ir.Type{wasm.I32, wasm.I64}[random.IntN(2)]
		s := screen{screenKind(1 + random.IntN(4)), uint8(8 * of.Size()), random.Uint64N(100)}
		a, b, lanes := randomRegister(random, of, 3), randomRegister(random, of, 3), Mask(random.Uint32())>>random.IntN(32)
		if !s.passes(a, b, lanes) {
			continue
		}
		passed[s.kind]++
		for lane := range lanes.Lanes() {
			x, y := big.NewInt(Signed(a.At(lane), int(s.width))), big.NewInt(Signed(b.At(lane), int(s.width)))
			fits := func(n *big.Int) bool { return n.IsInt64() && n.Int64() == Signed(uint64(n.Int64()), int(s.width)) }
			if !map[screenKind]bool{
				screensSum: fits(new(big.Int).Add(x, y)) && fits(new(big.Int).Sub(x, y)), screensProduct: fits(new(big.Int).Mul(x, y)),
				screensFirst: a.At(lane) < s.limit, screensSecond: b.At(lane) < s.limit,
			}[s.kind] {
				t.Fatalf("%+v passes %v and %v", s, x, y)
			}
		}
	}
	if len(passed) != 4 {
		t.Errorf("only these pass any: %v", passed)
	}
}

func TestAllHoldsWithoutVectors(t *testing.T) {
	had := hasVectors
	defer func() { hasVectors = had }()
	hasVectors = false
	TestEveryWayToComputeAgreesWithEval(t)
	TestAnAccessKnowsItsAddresses(t)
	TestLanesAreBlendedLoadedAndStored(t)
	TestAScreenPassesOnlyWhatIsInOrder(t)
}
