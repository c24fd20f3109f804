package cores

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/pipes"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// run is a launch under way.
type run struct {
	*machine.Launch
	pool     *Pool
	ctx      context.Context
	code     *loaded
	observer machine.Observer
	// dealt counts the blocks that cores have taken.
	dealt   atomic.Uint64
	stopped atomic.Bool
	// over is closed when a hybrid run is stopped.
	over    chan struct{}
	working sync.WaitGroup
	meeting pipes.Meeting
	lineup  *lineup

	mu sync.Mutex
	// resident counts the cores that have been asked for. None joins once the run is closed.
	resident int
	closed   bool
	outcome  *stop
	warned   map[warning]bool
	// functions has the code of the vector functions that have been called.
	functions map[*ir.Kernel]*functionCode
	// declined is why one of them could not be compiled.
	declined error
	// rivals has the other entrants of the code's contest that have been asked for.
	rivals map[int]*entry[*loaded]
	trial  *trial
	// stalls has the latest of each core of a hybrid run, and departed counts the residents that have left.
	stalls   map[int]stall
	departed int
}

func newRun(ctx context.Context, pool *Pool, launch *machine.Launch, observer machine.Observer) *run {
	r := &run{Launch: launch, pool: pool, ctx: ctx, observer: observer}
	if launch.Kernel.Hybrid {
		r.over, r.functions, r.stalls = make(chan struct{}), map[*ir.Kernel]*functionCode{}, map[int]stall{}
		r.lineup = newLineup(launch.Grid.Count())
	}
	return r
}

// all runs the blocks on the caller's goroutine and on as many more as help.
func (r *run) all() (*report.Finding, error) {
	r.resident = 1
	r.pool.room <- struct{}{}
	r.work(<-r.pool.tokens, true)
	r.depart()
	r.mu.Lock()
	r.closed = true
	r.mu.Unlock()
	r.working.Wait()
	return r.result()
}

func (r *run) maxResident() int { return max(machine.ResidentBlocks, cap(r.pool.tokens)) }

// addCore lets one more block start, if the chip has room for it. It reports false if only the pool had none.
func (r *run) addCore() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.resident >= r.maxResident() || r.dealt.Load() >= r.Grid.Count() {
		return true
	}
	select {
	case r.pool.room <- struct{}{}:
		r.resident++
		go r.help()
		return true
	default:
		return false
	}
}

// help joins the run, unless that has ended meanwhile: a short launch should
// not have to wait for a sleeping processor to wake.
func (r *run) help() {
	defer r.depart()
	token := <-r.pool.tokens
	r.mu.Lock()
	late := r.closed
	if !late {
		r.working.Add(1)
		defer r.working.Done()
	}
	r.mu.Unlock()
	if late {
		<-r.pool.room
		r.pool.tokens <- token
		return
	}
	r.work(token, false)
}

// work runs blocks on one core until none is left. It needs a place in the pool's room.
func (r *run) work(token int, first bool) {
	c := r.pool.takeCore()
	c.run, c.token = r, token
	defer func() {
		r.pool.tokens <- c.token
		r.pool.giveCore(c)
	}()
	main := c.threads
	if r.Kernel.Hybrid {
		main = c.scalar
	}
	release, err := main.prepare()
	if err != nil {
		if r.Kernel.Hybrid {
			r.lineup.end()
		}
		// The launch can do with fewer cores, unless its blocks wait for each other.
		if first || r.Kernel.Calls(hostabi.SyncAll) {
			r.end(&stop{finding: r.AtKernel(report.Limit, report.Error, say.Cause(err))})
		} else if r.code.Waits {
			r.warn(warning{}, func() report.Finding { return r.FewerResidents(err) })
		}
		return
	}
	defer release()
	// Only now, or a helper could take the room that the first core cannot do without.
	if first {
		for range min(uint64(cap(r.pool.tokens)), r.Grid.Count()) - 1 {
			r.addCore()
		}
	}
	runBlocks := main.runBlocks
	if r.Kernel.Hybrid {
		runBlocks = c.prepareHybrid().runBlock
		defer c.hybrid.release()
	}
	for {
		turn := r.nextTurn()
		from, count := r.deal(turn.trial != nil)
		if count == 0 || r.stopped.Load() {
			return
		}
		main.code = turn.code
		start := machine.Now()
		if outcome := runBlocks(from, count); outcome != nil {
			r.end(outcome)
			return
		}
		end := machine.Now()
		r.observer.BlocksRan(r.Launch, c.token, from, count, start, end)
		r.endTurn(turn, count, time.Duration(end-start))
	}
}

// chunk is a number of blocks that is small enough to show progress, or to be lost on a slow challenger.
func (r *run) chunk(onTrial bool) uint64 {
	const chunksPerCore, turnsPerChunk, largest = 16, 4, 1 << 20
	count := min(r.Grid.Count()/(chunksPerCore*uint64(cap(r.pool.tokens))), largest)
	if onTrial {
		count /= turnsPerChunk
	}
	return max(count, 1)
}

// deal takes the next blocks. Chunks shrink towards the end, so that the cores finish together.
func (r *run) deal(onTrial bool) (from, count uint64) {
	total, cores := r.Grid.Count(), uint64(cap(r.pool.tokens))
	for {
		from = r.dealt.Load()
		if from >= total {
			return 0, 0
		}
		count = max(min(r.chunk(onTrial), (total-from)/(2*cores)), 1)
		if r.code.Waits || r.Kernel.Hybrid {
			count = 1
		}
		if r.dealt.CompareAndSwap(from, from+count) {
			return from, count
		}
	}
}

// end stops the run. Of several faults, that of the lowest block counts.
func (r *run) end(outcome *stop) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.stopped.Swap(true) && r.over != nil {
		close(r.over)
	}
	if outcome != overtaken && (r.outcome == nil || outcome.precedes(r.outcome)) {
		r.outcome = outcome
	}
}

// warning is a site of some code, or none.
type warning struct {
	code *loaded
	site int
}

// warn reports a site's warning the first time that it arises.
func (r *run) warn(site warning, finding func() report.Finding) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.warned == nil {
		r.warned = map[warning]bool{}
	}
	if !r.warned[site] {
		r.warned[site] = true
		found := finding()
		found.Severity = report.Warning
		r.Device.Report(found)
	}
}
