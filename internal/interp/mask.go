package interp

import (
	"iter"
	"math/bits"

	"github.com/simtbox/simtbox/hostabi"
)

// WarpSize is the number of lanes in a warp.
const WarpSize = hostabi.WarpSize

// laneBits masks a lane's number, which spares an array of lanes its bounds check.
const laneBits = WarpSize - 1

// Mask has a bit for each lane of a warp.
type Mask uint32

// AllLanes is the mask of a whole warp.
const AllLanes = ^Mask(0)

// Lane is the mask of one lane.
func Lane(lane int) Mask { return 1 << (lane & laneBits) }

// Has reports whether the lane is in the mask.
func (m Mask) Has(lane int) bool { return m&Lane(lane) != 0 }

// Count is the number of lanes.
func (m Mask) Count() int { return bits.OnesCount32(uint32(m)) }

// First is the lowest lane of a mask that is not empty.
func (m Mask) First() int { return bits.TrailingZeros32(uint32(m)) & laneBits }

// Lanes yields the lanes, lowest first.
func (m Mask) Lanes() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := m; rest != 0; rest &= rest - 1 {
			if !yield(bits.TrailingZeros32(uint32(rest)) & laneBits) {
				return
			}
		}
	}
}

// IsRun reports whether no lane is missing between the lowest and the highest.
func (m Mask) IsRun() bool { return (m+m&-m)&m == 0 }

// span gives the lowest lane, and the one after the highest.
func (m Mask) span() (low, past int) { return m.First(), bits.Len32(uint32(m)) }
