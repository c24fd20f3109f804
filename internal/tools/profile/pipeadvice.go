package profile

import (
	"fmt"
	"math/bits"
	"strings"

	"github.com/simtbox/simtbox/internal/machine"
)

const (
	// These are for each block that a line copies in.
	manySmallCopies  = 16
	manySerialCopies = 2
	// More flags than this are no plainer than the barrier.
	mostFlags = 2
)

func (a adviser) onSmallCopies() string {
	small, all := a.counts[smallCopies], a.counts[copies]
	if small < manySmallCopies*a.copyingBlocks || 2*small <= all {
		return ""
	}
	return fmt.Sprintf("%d of %d copies move less than %d bytes, and each has a fixed cost; copy larger tiles, or many rows in one call with blockCount",
		small, all, smallCopy)
}

func (a adviser) onBuffering() string {
	serial, all := a.counts[serialCopies], a.counts[copies]
	if serial < manySerialCopies*a.copyingBlocks || 2*serial < all || serial == 0 {
		return ""
	}
	return fmt.Sprintf("%d of %d copies reuse one buffer and take turns with the work on it; let two buffers alternate, as with InitBuffer(queue, 2, size), so that the two overlap",
		serial, all)
}

func (a adviser) onBarrier() string {
	if a.counts[pipeAllBarriers] == 0 || !a.knowsOrder || bits.OnesCount16(uint16(a.orders)) > mostFlags {
		return ""
	}
	var calls []string
	for from := range machine.Pipes {
		for to := range machine.Pipes {
			switch {
			case a.orders&pairOf(from, to) == 0:
			case from == to:
				calls = append(calls, fmt.Sprintf("PipeBarrier<PIPE_%v>", from))
			default:
				calls = append(calls, fmt.Sprintf("SetFlag and WaitFlag of %v_%v", from, to))
			}
		}
	}
	const problem = "PIPE_ALL stops scalar code and empties every pipe; in this launch "
	if len(calls) == 0 {
		return problem + "it can be left out"
	}
	return problem + "it can be replaced by " + strings.Join(calls, ", and ")
}
