package process

import (
	"sync/atomic"

	"github.com/simtbox/simtbox/internal/host/acl"
)

// board is the start of the arena, where simtbox shows things to all of the
// program's threads. Nothing that simtbox does depends on what it holds.
type board struct {
	flags     uint32
	copyCount atomic.Uint32
	// callsMade counts the unanswered launches that have been made.
	callsMade atomic.Uint64
	// busy covers all of the copies.
	busy   boardSpan
	copies [acl.MaxInFlight]struct {
		boardSpan
		writes uint64
	}
}

type boardSpan struct{ start, end uint64 }

// The flags of the board.
const (
	boardConfined = 1 << iota
	boardLimited
	boardSeeded
	boardRecords
	boardPlays
	boardListsWrites
	boardMirrors // GmAlloc has been called
	boardChecks
)

func (b *board) showCopies(spans []acl.Span) {
	var busy boardSpan
	for i, span := range spans {
		copied := &b.copies[i]
		if copied.boardSpan, copied.writes = (boardSpan{span.Start, span.End}), 0; span.Writes {
			copied.writes = 1
		}
		if i == 0 {
			busy = copied.boardSpan
		}
		busy = boardSpan{min(busy.start, span.Start), max(busy.end, span.End)}
	}
	b.busy = busy
	b.copyCount.Store(uint32(len(spans)))
}
