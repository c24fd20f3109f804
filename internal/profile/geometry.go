package profile

import (
	"slices"

	"github.com/simtbox/simtbox/internal/interp"
)

// The shape of the chip's memories.
const (
	lineSize = 128
	// Shared memory behaves as 32 banks of 8-byte words.
	wordSize = 8
	numBanks = 32
	// widestAccess is the most that one lane moves in one instruction.
	widestAccess = 8
)

// sorted orders the addresses of a warp's lanes in place. Most are in order already.
func sorted(addresses []uint32) []uint32 {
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
func coalesce(lines, addresses []uint32, size uint32) (_ []uint32, bytes uint32) {
	var end, nextLine uint64
	for _, address := range addresses {
		start := max(uint64(address), end)
		end = uint64(address) + uint64(size)
		bytes += uint32(end - start)
		for nextLine = max(nextLine, start/lineSize); nextLine*lineSize < end; nextLine++ {
			lines = append(lines, uint32(nextLine))
		}
	}
	return lines, bytes
}

func linesFor(bytes uint32) uint32 { return (bytes + lineSize - 1) / lineSize }

// conflictDegree is the largest number of distinct words in one bank, for
// accesses of size bytes at sorted addresses.
func conflictDegree(addresses []uint32, size uint32) int {
	if addresses[len(addresses)-1]-addresses[0]+size <= (numBanks-1)*wordSize {
		return 1
	}
	var words [numBanks]uint8
	var next uint32
	for _, address := range addresses {
		for next = max(next, address/wordSize); next*wordSize < address+size; next++ {
			words[next%numBanks]++
		}
	}
	return int(slices.Max(words[:]))
}

// mostAtOneAddress is the longest run of equal addresses, which are sorted.
func mostAtOneAddress(addresses []uint32) int {
	most, start := 0, 0
	for i, address := range addresses {
		if address != addresses[start] {
			start = i
		}
		most = max(most, i-start+1)
	}
	return most
}

// lanes is a value for each lane of a warp.
type lanes = [interp.WarpSize]uint32

// gather copies the values of a mask's lanes to the start of into, adding an offset.
func gather(into *lanes, values *interp.Register, mask interp.Mask, offset uint32) []uint32 {
	count := 0
	for lane := range mask.Lanes() {
		into[count] = uint32(values.Bits[lane]) + offset
		count++
	}
	return into[:count]
}
