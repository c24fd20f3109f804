package interp

import "math/bits"

// golden spreads numbers over the high bits of a product.
const golden = 0x9e3779b97f4a7c15

// random is SplitMix64. A schedule must not change with Go's own generators.
type random uint64

func newRandom(seed, salt uint64) random { return random(Mix(Mix(seed) + salt)) }

// Mix is the finaliser of SplitMix64.
func Mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func (r *random) next() uint64 {
	*r += golden
	return Mix(uint64(*r))
}

func (r *random) below(n int) int { return int(r.next() % uint64(n)) }

// shuffle is an order of a grid's blocks that takes no memory.
type shuffle struct {
	// count is the number of blocks to run, from first on.
	first, count uint64
	// key is 0 for index order.
	key uint64
}

func newShuffle(seed, salt, count uint64) shuffle {
	if seed == 0 {
		return shuffle{count: count}
	}
	r := newRandom(seed, salt)
	return shuffle{count: count, key: r.next() | 1}
}

// at gives the block in the given place. It is a Feistel network over the next
// power of four, applied until the result is in range.
func (s shuffle) at(place uint64) uint64 {
	if s.key == 0 {
		return s.first + place
	}
	const rounds = 6
	half := (bits.Len64(s.count-1) + 1) / 2
	for mask := uint64(1)<<half - 1; ; {
		left, right := place>>half, place&mask
		for round := range uint64(rounds) {
			left, right = right, left^Mix(s.key+round<<32+right)&mask
		}
		place = left<<half | right
		if place < s.count {
			return s.first + place
		}
	}
}
