package profile

import (
	"slices"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
)

// The shape of the chip's memories.
const (
	// Shared memory behaves as 32 banks of 8-byte words.
	wordSize = 8
	numBanks = 32
	// widestAccess is the most that one lane moves in one instruction.
	widestAccess = 8
)

// sorted orders the addresses of a warp's lanes in place. Most are in order already.
func sorted(addresses []uint64) []uint64 {
	for i := 1; i < len(addresses); i++ {
		if addresses[i] < addresses[i-1] {
			slices.Sort(addresses)
			break
		}
	}
	return addresses
}

// coalesce takes accesses of size bytes at sorted addresses. It appends the
// lines that they touch, and counts the distinct bytes.
func coalesce(lines, addresses []uint64, size uint32) (_ []uint64, bytes uint32) {
	var end, nextLine uint64
	for _, address := range addresses {
		start := max(address, end)
		end = address + uint64(size)
		bytes += uint32(end - start)
		for nextLine = max(nextLine, start/machine.LineSize); nextLine*machine.LineSize < end; nextLine++ {
			lines = append(lines, nextLine)
		}
	}
	return lines, bytes
}

func linesFor(bytes uint32) uint32 { return (bytes + machine.LineSize - 1) / machine.LineSize }

// conflictDegree is the largest number of distinct words in one bank, for
// accesses of size bytes. It may reorder the addresses.
func conflictDegree(addresses []uint64, size uint32) int {
	lowest, highest := addresses[0], addresses[0]
	for _, address := range addresses {
		lowest, highest = min(lowest, address), max(highest, address)
	}
	if (highest+uint64(size)-1)/wordSize-lowest/wordSize < numBanks {
		return 1
	}
	var words [numBanks]uint8
	var next uint64
	for _, address := range sorted(addresses) {
		for next = max(next, address/wordSize); next*wordSize < address+uint64(size); next++ {
			words[next%numBanks]++
		}
	}
	return int(slices.Max(words[:]))
}

// mostAtOneAddress counts the commonest of a warp's addresses.
func mostAtOneAddress(addresses []uint64) int {
	// An open hash table, of one more than the index of an address's first lane.
	var first [128]uint8
	var counts [interp.WarpSize + 1]uint8
	most := uint8(0)
	for i, address := range addresses {
		slot := uint32(address) * golden >> 25
		for first[slot] != 0 && addresses[first[slot]-1] != address {
			slot = (slot + 1) % uint32(len(first))
		}
		if first[slot] == 0 {
			first[slot] = uint8(i + 1)
		}
		counts[first[slot]]++
		most = max(most, counts[first[slot]])
	}
	return int(most)
}

// golden spreads numbers over the high bits of a hash.
const golden = 0x9e3779b1

// wholeRange tells whether the lanes of a full warp touch one range of bytes
// with no gaps, by all having one address or each the next. Most accesses do.
func wholeRange(addresses *interp.Register, mask interp.Mask, size uint32) (bytes uint32, ok bool) {
	if p, ok := addresses.Pattern(); ok {
		return uint32(p.Step)*(interp.WarpSize-1) + size, mask == interp.AllLanes && p.Jump == 0 && (p.Step == 0 || p.Step == int32(size))
	}
	bits := addresses.Bits()
	stride := bits[1] - bits[0]
	if mask != interp.AllLanes || stride != 0 && stride != uint64(size) {
		return 0, false
	}
	var others uint64
	for lane := 2; lane < len(bits); lane += 2 {
		others |= ((bits[lane] - bits[lane-1]) ^ stride) | ((bits[lane+1] - bits[lane]) ^ stride)
	}
	return uint32(stride)*(interp.WarpSize-1) + size, others == 0
}

// lanes is a value for each lane of a warp.
type lanes = [interp.WarpSize]uint64

// gather copies the values of a mask's lanes to the start of into, adding an offset.
func gather(into *lanes, values *interp.Register, mask interp.Mask, offset uint64) []uint64 {
	bits := values.Bits()
	if mask == interp.AllLanes {
		for lane := range into {
			into[lane] = bits[lane] + offset
		}
		return into[:]
	}
	count := 0
	for lane := range mask.Lanes() {
		into[count] = bits[lane] + offset
		count++
	}
	return into[:count]
}
