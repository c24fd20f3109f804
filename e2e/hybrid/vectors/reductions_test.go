package vectors_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func moderateInputs(k *kind) func(buffer, *rand.Rand) {
	return func(m buffer, random *rand.Rand) {
		m.a.fill(k, areaSize*8/k.bits, func(int) uint64 { return k.moderate(random) })
	}
}

// treeSum adds neighbours until one number is left.
func treeSum(k *kind, terms []uint64) uint64 {
	for len(terms) > 1 {
		sums := make([]uint64, (len(terms)+1)/2)
		for i := range sums {
			sums[i] = add(k, terms[2*i], append(terms, 0)[2*i+1], 0)
		}
		terms = sums
	}
	return terms[0]
}

// counterSum is ReduceSum where it is given a count: from one to four repeats are first added lane by lane.
func counterSum(k *kind, terms []uint64) uint64 {
	if len(terms) < k.lanes() || len(terms) > 4*k.lanes() {
		return treeSum(k, terms)
	}
	for i := k.lanes(); i < len(terms); i++ {
		terms[i%k.lanes()] = add(k, terms[i%k.lanes()], terms[i], 0)
	}
	return treeSum(k, terms[:k.lanes()])
}

// firstExtreme gives the first NaN, or else the first element that none exceeds in the wanted direction.
func firstExtreme(k *kind, terms []uint64, wanted int) (value, index uint64) {
	for i, term := range terms {
		if k.compare(term, term) == 2 {
			return term, uint64(i)
		} else if term != terms[index] && extreme(wanted)(k, term, terms[index], 0) == term {
			index = uint64(i)
		}
	}
	return terms[index], index
}

// terms lists every lane of the repeats, with `neutral` in those that the mask drops.
func (m mask) terms(k *kind, from area, step strides, neutral uint64) (terms []uint64) {
	for i := range m.repeatCount(k.lanes()) * k.lanes() {
		terms = append(terms, neutral)
		if repeat, lane := i/k.lanes(), i%k.lanes(); m.has(k.lanes(), repeat, lane) {
			terms[i] = from.get(k, step.index(k, repeat, lane))
		}
	}
	return terms
}

var directions = []struct {
	name, kind string
	wanted     int
}{{"Max", "MAX", 1}, {"Min", "MIN", -1}}

func (k *kind) furthest(direction int) uint64 {
	if k.isFloat() {
		return k.of(math.Inf(direction))
	}
	return k.clamp(new(big.Int).Lsh(big.NewInt(int64(direction)), 64))
}

func TestWholeReductions(t *testing.T) {
	var trials []trial
	for _, k := range []*kind{f16, f32, i32, u32, i64, u64} {
		counts := []int{1, k.lanes() - 1, k.lanes() + 1, 4 * k.lanes(), 4*k.lanes() + 1, 23*k.lanes() + 5, 32 * k.lanes()}
		code := ""
		for i, count := range counts {
			code += fmt.Sprintf("ReduceSum(D($)[%d], A($), C($), %d); ", i, count)
		}
		trials = append(trials, trial{typed(k, "%sD($)(9) = GetReduceRepeatSumSpr<$>(); ReduceSum(A($), A($), A($), 700)", code), moderateInputs(k), func(m buffer) {
			m.d.fill(k, len(counts), func(i int) uint64 { return counterSum(k, m.a.list(k, counts[i])) })
			m.d.set(k, 9, m.d.get(k, len(counts)-1))
			m.a.set(k, 0, counterSum(k, m.a.list(k, 700)))
		}, k, 0})
	}
	for i, k := range []*kind{f16, f32, i16, u16, i32, u32, i64, u64} {
		for _, direction := range directions {
			for j, prepare := range []func(buffer, *rand.Rand){inputs(k, 999), moderateInputs(k)} {
				count := 999 - 13*j - i
				code := typed(k, "Reduce%[1]s(D($), A($), C($), 5); Reduce%[1]s(A($), A($), A($), %d, true)", direction.name, count)
				trials = append(trials, trial{code, prepare, func(m buffer) {
					few, _ := firstExtreme(k, m.a.list(k, 5), direction.wanted)
					value, index := firstExtreme(k, m.a.list(k, count), direction.wanted)
					m.d.set(k, 0, few)
					m.a.set(k, 0, value)
					m.a.set(k, 1, index)
				}, k, 0})
			}
		}
	}
	for i, picked := range append(ownMasks, mask{"", "50", "true", 300, 0, func(lane int) bool { return lane < 50 }}) {
		step := strides{1, 9 * (1 - i/4)}
		for _, k := range floats {
			direction := directions[i%2]
			code := typed(k, "%sReduceSum(D($), A($), C($), %s, %d, %d); Reduce%s(D($)[2], A($), C($), %[2]s, %d, %d, true)",
				picked.before, picked.argument, picked.repeats, step.repeat, direction.name)
			trials = append(trials, trial{code, moderateInputs(k), func(m buffer) {
				if terms := picked.terms(k, m.a, step, 0); picked.total != 0 {
					m.d.set(k, 0, counterSum(k, terms[:picked.total]))
				} else {
					m.d.set(k, 0, treeSum(k, terms))
				}
				value, index := firstExtreme(k, picked.terms(k, m.a, step, k.furthest(-direction.wanted)), direction.wanted)
				m.d.set(k, 2, value)
				m.d.set(k, 3, index)
			}, nil, 0})
		}
	}
	try(t, append(trials, trial{"SetCtrlSpr<48, 48>(0); ReduceSum(D(half), A(half), C(half), 4)", func(m buffer, _ *rand.Rand) {
		m.a.fill(f16, 4, func(i int) uint64 { return f16.of([]float64{50000, 50000, -32768, 0}[i]) })
	}, func(m buffer) { m.d.set(f16, 0, f16.of(65504-32768)) }, nil, 0}))
}

func TestGroupReductions(t *testing.T) {
	var trials []trial
	step := strides{2, 17}
	// Each repeat's results are three times their size apart. write gets a group and its place in D.
	one := func(k *kind, call string, group int, neutral uint64, write func(m buffer, at int, terms []uint64)) {
		picked := ownMasks[len(trials)%len(ownMasks)]
		trials = append(trials, trial{code: typed(k, picked.before+call, picked.argument, picked.repeats), prepare: moderateInputs(k), want: func(m buffer) {
			terms, perRepeat := picked.terms(k, m.a, step, neutral), k.lanes()/group
			for i := range len(terms) / group {
				write(m, i/perRepeat*3*perRepeat+i%perRepeat, terms[i*group:][:group:group])
			}
		}})
	}
	const newer, older = "(D($), A($), %s, %d, 3, 2, 17", "(D($), A($), %[2]d, %[1]s, 3, 2, 17"
	for _, k := range []*kind{f16, f32, i32, u32} {
		sum := func(m buffer, at int, terms []uint64) { m.d.set(k, at, treeSum(k, terms)) }
		one(k, "ReduceRepeat<ReduceType::SUM>"+newer+")", k.lanes(), 0, sum)
		one(k, "WholeReduceSum<$>"+newer+")", k.lanes(), 0, sum)
		if k.isFloat() {
			one(k, "ReduceDataBlock<ReduceType::SUM>"+newer+")", k.lanes()/8, 0, sum)
			one(k, "BlockReduceSum"+older+")", k.lanes()/8, 0, sum)
			one(k, "ReducePairElem<ReduceType::SUM>"+newer+")", 2, 0, sum)
			one(k, "PairReduceSum"+older+")", 2, 0, sum)
		}
	}
	for _, pair := range [][2]*kind{{i32, i16}, {u32, u16}} {
		to, k := pair[0], pair[1]
		one(k, "ReduceRepeat<ReduceType::SUM>(D("+to.name+"), A($), %s, %d, 3, 2, 17)", 128, 0, func(m buffer, at int, terms []uint64) {
			sum := 0.0
			for _, term := range terms {
				sum += k.value(term)
			}
			m.d.set(to, at, to.of(sum))
		})
	}
	for i, k := range []*kind{f16, f32, i16, u16, i32, u32} {
		direction := directions[i%2]
		extremes := func(call string, group int, write func(d area, at int, value, index uint64)) {
			one(k, call, group, k.furthest(-direction.wanted), func(m buffer, at int, terms []uint64) {
				value, index := firstExtreme(k, terms, direction.wanted)
				write(m.d, at, value, index)
			})
		}
		onlyValue := func(d area, at int, value, _ uint64) { d.set(k, at, value) }
		repeat := "ReduceRepeat<ReduceType::" + direction.kind + ">" + newer
		extremes("WholeReduce"+direction.name+newer+")", k.lanes(), func(d area, at int, value, index uint64) { d.set(k, 2*at, value); d.set(k, 2*at+1, index) })
		extremes(repeat+", ReduceOrder::ORDER_INDEX_VALUE)", k.lanes(), func(d area, at int, value, index uint64) { d.set(k, 2*at, index); d.set(k, 2*at+1, value) })
		extremes(repeat+", ReduceOrder::ORDER_ONLY_INDEX)", k.lanes(), func(d area, at int, _, index uint64) { d.set(u32, at, index) })
		extremes(repeat+", ReduceOrder::ORDER_ONLY_VALUE)", k.lanes(), onlyValue)
		if k.isFloat() {
			extremes("ReduceDataBlock<ReduceType::"+direction.kind+">"+newer+")", k.lanes()/8, onlyValue)
			extremes("BlockReduce"+direction.name+older+")", k.lanes()/8, onlyValue)
		}
	}
	try(t, append(trials,
		trial{code: "WholeReduceSum(A(float), A(float), 8, 200, 1, 1, 1)", prepare: moderateInputs(f32), want: func(m buffer) {
			m.a.fill(f32, 200, func(i int) uint64 { return treeSum(f32, m.a[32*i:].list(f32, 8)) })
		}},
		trial{code: "RepeatReduceSum(D(float), A(float), 5, 64, 0, 1, 0, 8)", prepare: moderateInputs(f32), want: func(m buffer) {
			m.d.set(f32, 0, treeSum(f32, m.a[4*256:].list(f32, 64)))
		}},
	))
}
