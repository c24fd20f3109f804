package vectors_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// precedence is negative if a comes before b. NaN comes first in either direction.
func precedence(k *kind, a, b uint64, descends bool) int {
	if order := k.compare(a, b); order == 2 {
		return cmp.Compare(k.compare(b, b), k.compare(a, a))
	} else if descends {
		return -order
	}
	return k.compare(a, b)
}

func sortedPositions(k *kind, values []uint64, descends bool) []int {
	positions := make([]int, len(values))
	for i := range positions {
		positions[i] = i
	}
	slices.SortStableFunc(positions, func(a, b int) int { return precedence(k, values[a], values[b], descends) })
	return positions
}

func TestSorts(t *testing.T) {
	var trials []trial
	for i, k := range numbers {
		count, descends := 1+47*i, i%2 == 1
		config := map[bool]string{true: ", false, descending"}[descends]
		trials = append(trials, trial{code: typed(k, "auto d = D($); auto c = C(uint32_t); Sort<$%s>(d, c, A($), B(uint8_t), %d)", config, count), prepare: inputs(k, count), want: func(m buffer) {
			for to, from := range sortedPositions(k, m.a.list(k, count), descends) {
				m.d.set(k, to, m.a.get(k, from))
				m.c.set(u32, to, uint64(from))
			}
		}})
	}
	for _, index := range []*kind{i32, u64} {
		trials = append(trials, trial{code: typed(index, "Sort(D(int16_t), C($), A(int16_t), B($), 333)"), prepare: inputs(i16, 333), want: func(m buffer) {
			for to, from := range sortedPositions(i16, m.a.list(i16, 333), false) {
				m.d.set(i16, to, m.a.get(i16, from))
				m.c.set(index, to, m.b.get(index, from))
			}
		}})
	}
	for _, k := range floats {
		records := func(code string, run int) {
			trials = append(trials, trial{code: typed(k, "%s", code), prepare: inputs(k, 160), want: func(m buffer) {
				for start := 0; start < 160; start += run {
					for to, from := range sortedPositions(k, m.a.list(k, 160)[start:][:run], true) {
						m.d.set(u64, start+to, m.a.get(k, start+from)|m.b.get(u32, start+from)<<32)
					}
				}
			}})
		}
		records("Sort32(D($), A($), B(uint32_t), 5)", 32)
		records("auto c = C($); Sort<$, false>(D($), A($), B(uint32_t), c, 5)", 32)
		records("LocalTensor<$> scores, c = C($); Concat(scores, A($), c, 10); Sort<$, true>(D($), scores, B(uint32_t), c, 5)", 160)
		trials = append(trials, trial{code: typed(k, "Extract(D($), C(uint32_t), A($)[GetSortOffset<$>(4)], 5); B(uint32_t)(0) = GetSortLen<$>(7)"), want: func(m buffer) {
			m.d.fill(k, 160, func(i int) uint64 { return m.a.get(u64, 4+i) })
			m.c.fill(u32, 160, func(i int) uint64 { return m.a.get(u64, 4+i) >> 32 })
			m.b.set(u32, 0, uint64(7*64/k.bits))
		}})
	}
	try(t, append(trials, trial{code: "auto d = D(int32_t); Sort(d, A(int32_t), 500)", prepare: inputs(i32, 500), want: func(m buffer) {
		for to, from := range sortedPositions(i32, m.a.list(i32, 500), false) {
			m.d.set(i32, to, m.a.get(i32, from))
		}
	}}))
}

func TestMerges(t *testing.T) {
	var trials []trial
	// The queues lie end to end in A. A merge that suspends puts its counts in C.
	one := func(k *kind, call string, lengths []int, repeats int, suspends bool) {
		starts, total := [5]int{}, 0
		for i, length := range lengths {
			total += length
			starts[i+1] = total
		}
		order := func(a, b uint64) int { return precedence(k, a&k.all(), b&k.all(), true) }
		all := append(slices.Clone(lengths), 9, 9)
		code := fmt.Sprintf("const auto at = [&](int i) { return A($)[GetSortOffset<$>(i)]; }; MrgSortSrcList<$> list(at(0), at(%d), at(%d), at(%d)); "+
			"const uint16_t lengths[] = {%d, %d, %d, %d}; %s", starts[1], starts[2], starts[3], all[0], all[1], all[2], all[3], call)
		trials = append(trials, trial{code: typed(k, "%s", code), prepare: func(m buffer, random *rand.Rand) {
			for queue := range repeats * len(lengths) {
				records := m.a[8*(queue/len(lengths)*total+starts[queue%len(lengths)]):]
				list := records.list(u64, lengths[queue%len(lengths)])
				for i := range list {
					list[i] = list[i]&^k.all() | k.any(random)
				}
				slices.SortFunc(list, order)
				records.fill(u64, len(list), func(i int) uint64 { return list[i] })
			}
		}, want: func(m buffer) {
			for repeat := range repeats {
				records, taken := m.a[8*repeat*total:].list(u64, total), [4]int{}
				scores := make([]uint64, total)
				for i, record := range records {
					scores[i] = record & k.all()
				}
				for to, from := range sortedPositions(k, scores, true) {
					m.d.set(u64, repeat*total+to, records[from])
					queue := slices.IndexFunc(starts[:], func(start int) bool { return start > from }) - 1
					if taken[queue]++; suspends && taken[queue] == lengths[queue] {
						m.c.fill(u32, 4, func(i int) uint64 { return uint64(taken[i]) })
						break
					}
				}
			}
		}})
	}
	const counts = "; for (int i = 0; i < 4; ++i) C(uint32_t)(i) = taken[i]"
	for _, k := range floats {
		one(k, "MrgSort(D($), list, {lengths, false, 15, 3})", []int{32, 32, 32, 32}, 3, false)
		one(k, "MrgSort(D($), list, {lengths, false, 15, 2})", []int{7, 0, 61, 33}, 1, false)
		one(k, "uint32_t taken[4]; MrgSort<$>(D($), list, lengths, taken, 3, 1)", []int{45, 13}, 1, false)
		one(k, "uint32_t taken[4]; MrgSort<$, true>(D($), list, lengths, taken, 7, 1)"+counts, []int{45, 13, 90}, 1, true)
		one(k, "uint16_t taken[4]; MrgSort(D($), list, {lengths, true, 15, 1}); GetMrgSortResult(taken[0], taken[1], taken[2], taken[3])"+counts, []int{5, 40, 3, 70}, 1, true)
	}
	try(t, trials)
}

func TestTopK(t *testing.T) {
	var trials []trial
	type shape struct {
		inner, n, k            int
		largest, small, naming bool
		finished               int
	}
	// There are three rows.
	one := func(k *kind, types, scratch string, s shape) {
		code := typed(k, "TopK<$%s>(D($), C(int32_t), A($), B(int32_t), B(bool)[4096], %s%d, TopkTiling(), {3, %d, %d}, %t)", types, scratch, s.k, s.inner, s.n, s.largest || scratch != "")
		trials = append(trials, trial{code: code, prepare: func(m buffer, random *rand.Rand) {
			inputs(k, 3*s.inner)(m, random)
			m.b[4096:].fill(u8, 3, func(row int) uint64 { return bit(row+1 == s.finished) })
		}, want: func(m buffer) {
			valueBytes, indexBytes, names := (s.k*k.bits+255)/256*32, (s.k+7)/8*32, 0
			if s.small {
				valueBytes, indexBytes, names = s.k*k.bits/8, s.k*4, s.inner
			}
			for row := range 3 {
				values := m.a.list(k, 3*s.inner)[row*s.inner:][:s.n]
				for to, from := range sortedPositions(k, values, s.largest)[:s.k] {
					index := uint64(from)
					if row+1 == s.finished {
						index = uint64(s.n)
					} else if s.naming {
						index = m.b.get(u32, row*names+from)
					}
					m.d[row*valueBytes:].set(k, to, values[from])
					m.c[row*indexBytes:].set(u32, to, index)
				}
			}
		}})
	}
	for _, k := range floats {
		one(k, "", "", shape{inner: 160, n: 150, k: 21, largest: true})
		one(k, ", true, true", "", shape{inner: 64, n: 33, k: 33, naming: true, finished: 2})
		one(k, ", true, false, false, TopKMode::TOPK_NSMALL", "", shape{inner: 32, n: 31, k: 5, largest: true, small: true, naming: true})
	}
	for _, k := range numbers {
		one(k, ", false, false, false, TopKMode::TOPK_NORMAL, smallest", "B(uint8_t), ", shape{inner: 96, n: 96, k: 11})
	}
	try(t, trials)
}
