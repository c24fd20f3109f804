package cores

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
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
	working sync.WaitGroup

	mu sync.Mutex
	// resident counts the cores that have been asked for. None joins once the run is closed.
	resident int
	closed   bool
	outcome  *stop
	warned   map[int]bool
}

// all runs the blocks on the caller's goroutine and on as many more as help.
func (r *run) all() (*report.Finding, error) {
	r.resident = 1
	for range min(uint64(cap(r.pool.tokens)), r.Grid.Count()) - 1 {
		r.addCore()
	}
	r.pool.room <- struct{}{}
	r.work(<-r.pool.tokens, true)
	r.mu.Lock()
	r.closed = true
	r.mu.Unlock()
	r.working.Wait()
	return r.result()
}

// addCore lets one more block start, if the chip has room for it.
func (r *run) addCore() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.resident >= max(machine.ResidentBlocks, cap(r.pool.tokens)) || r.dealt.Load() >= r.Grid.Count() {
		return
	}
	select {
	case r.pool.room <- struct{}{}:
		r.resident++
		go r.help()
	default:
	}
}

// help joins the run, unless that has ended meanwhile: a short launch should
// not have to wait for a sleeping processor to wake.
func (r *run) help() {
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
	release, err := c.prepare()
	if err != nil {
		// The launch can do with fewer cores, unless its blocks wait for each other.
		if first {
			r.end(&stop{finding: r.AtKernel(report.Limit, report.Error, err.Error())})
		} else if r.code.Waits {
			r.warn(noSite, func() report.Finding { return r.FewerResidents(err) })
		}
		return
	}
	defer release()
	for from, count := r.deal(); count > 0 && !r.stopped.Load(); from, count = r.deal() {
		start := machine.Now()
		if outcome := c.runBlocks(from, count); outcome != nil {
			r.end(outcome)
			return
		}
		r.observer.BlocksRan(r.Launch, c.token, from, count, start, machine.Now())
	}
}

// deal takes the next blocks. Chunks are small enough to show progress, and
// shrink towards the end so that the cores finish together.
func (r *run) deal() (from, count uint64) {
	const chunksPerCore, largest = 16, 1 << 20
	total, cores := r.Grid.Count(), uint64(cap(r.pool.tokens))
	for {
		from = r.dealt.Load()
		if from >= total {
			return 0, 0
		}
		count = max(min(total/(chunksPerCore*cores), (total-from)/(2*cores), largest), 1)
		if r.code.Waits {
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
	r.stopped.Store(true)
	if outcome != overtaken && (r.outcome == nil || outcome.precedes(r.outcome)) {
		r.outcome = outcome
	}
}

const noSite = -1

// warn reports a site's warning the first time that it arises.
func (r *run) warn(site int, finding func() report.Finding) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.warned == nil {
		r.warned = map[int]bool{}
	}
	if !r.warned[site] {
		r.warned[site] = true
		warning := finding()
		warning.Severity = report.Warning
		r.Device.Report(warning)
	}
}
