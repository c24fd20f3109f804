package profile

import (
	"fmt"
	"math/bits"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/say"
)

const (
	// These are for each block that a line copies in.
	manySmallCopies  = 16
	manySerialCopies = 2
	// More flags than this are no plainer than the barrier.
	mostFlags = 2
)

func (a adviser) onSmallCopies() say.Text {
	small, all := a.counts[smallCopies], a.counts[copies]
	if small < manySmallCopies*a.copyingBlocks || 2*small <= all {
		return say.Text{}
	}
	return say.F("%d of %d copies move less than %d bytes, and each has a fixed cost; copy larger tiles, or many rows in one call with blockCount",
		small, all, smallCopy)
}

func (a adviser) onBuffering() say.Text {
	serial, all := a.counts[serialCopies], a.counts[copies]
	if serial < manySerialCopies*a.copyingBlocks || 2*serial < all || serial == 0 {
		return say.Text{}
	}
	return say.F("%d of %d copies reuse one buffer and take turns with the work on it; let two buffers alternate, as with InitBuffer(queue, 2, size), so that the two overlap",
		serial, all)
}

func (a adviser) onBarrier() say.Text {
	if a.counts[pipeAllBarriers] == 0 || !a.knowsOrder || bits.OnesCount16(uint16(a.orders)) > mostFlags {
		return say.Text{}
	}
	var calls []say.Text
	for from := range machine.Pipes {
		for to := range machine.Pipes {
			switch {
			case a.orders&pairOf(from, to) == 0:
			case from == to:
				calls = append(calls, say.Name(fmt.Sprintf("PipeBarrier<PIPE_%v>", from)))
			default:
				calls = append(calls, say.F("SetFlag and WaitFlag of %v_%v", from, to))
			}
		}
	}
	const problem say.Phrase = "PIPE_ALL stops scalar code and empties every pipe"
	if len(calls) == 0 {
		return say.F("%s; in this launch it can be left out", problem)
	}
	return say.F("%s; in this launch it can be replaced by %s", problem, say.Join(calls, ", and "))
}
