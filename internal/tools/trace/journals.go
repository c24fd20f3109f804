package trace

import (
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/pipes"
	"github.com/simtbox/simtbox/internal/report"
)

const (
	// maxPipeCalls is for a whole file, and a launch may have half of what is left.
	maxPipeCalls = 50_000
	// Fewer blocks are kept if each would get fewer calls than this.
	leastBlockCalls = 256
)

// pipeRecords has the journals of hybrid launches.
type pipeRecords struct {
	// journals are those of launches that have ended, in that order.
	journals                       []journal
	callsLeft                      int
	omittedBlocks, omittedLaunches uint64
}

type journal struct {
	*pipes.Journal
	launch *machine.Launch
}

// startJournal gives the number of blocks that there is no room for.
func (p *pipeRecords) startJournal(launch *machine.Launch) (omitted uint64) {
	if !launch.Kernel.Hybrid {
		return 0
	}
	room := p.callsLeft / 2
	blocks := min(launch.Grid.Count(), uint64(room/leastBlockCalls))
	if blocks > 0 {
		kept := &pipes.Journal{Blocks: make([]pipes.Log, blocks), Limit: room / int(blocks)}
		launch.Journal, p.callsLeft = kept, p.callsLeft-kept.Limit*int(blocks)
	} else {
		p.omittedLaunches++
	}
	p.omittedBlocks += launch.Grid.Count() - blocks
	return launch.Grid.Count() - blocks
}

// LaunchEnded implements machine.Observer.
func (r *Recorder) LaunchEnded(_ *machine.Task, launch *machine.Launch, _ *report.Launch) {
	kept, ok := launch.Journal.(*pipes.Journal)
	if !ok {
		return
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, log := range kept.Blocks {
		r.callsLeft += kept.Limit - len(log.Calls) - 1 // the block has a slice too
	}
	r.journals = append(r.journals, journal{kept, launch})
}
