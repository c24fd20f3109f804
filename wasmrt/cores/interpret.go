package cores

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
)

// stallPause is how long an interpreter rests when all its blocks wait for another's.
const stallPause = 50 * time.Microsecond

// Interpret is Run for a launch that cannot be compiled. Each processor has an
// interpreter of its own, and they share out the blocks.
func (p *Pool) Interpret(ctx context.Context, launch *machine.Launch, observer machine.Observer) (*report.Finding, error) {
	r := newRun(ctx, p, launch, observer)
	interpreters := int(min(uint64(cap(p.tokens)), launch.Grid.Count()))
	dealer := interp.NewDealer(interpreters)
	r.resident = interpreters
	defer p.waiting.Delete(launch)
	for number := range interpreters - 1 {
		r.working.Go(func() { r.interpretShare(dealer, number+1) })
	}
	r.interpretShare(dealer, 0)
	r.working.Wait()
	return r.result()
}

// onProcessor tells the observer which processor has run a block, as compiled code does.
type onProcessor struct {
	machine.Observer
	token int
}

func (o *onProcessor) BlocksRan(launch *machine.Launch, _ int, first, count uint64, start, end int64) {
	o.Observer.BlocksRan(launch, o.token, first, count, start, end)
}

func (r *run) interpretShare(dealer *interp.Dealer, number int) {
	defer r.depart()
	defer func() {
		if cause := recover(); cause != nil {
			r.end(&stop{err: fmt.Errorf("BUG: interpreting %s: %v\n%s", r.Kernel.Name, cause, debug.Stack())})
		}
	}()
	processor := &onProcessor{Observer: r.observer}
	execution := interp.New(interp.Config{Concurrent: true}).Start(r.Launch, processor)
	defer execution.Close()
	execution.Share(dealer)
	// Other launches get the processor between turns.
	turn := func() (interp.Progress, *report.Finding) {
		processor.token = <-r.pool.tokens
		defer func() { r.pool.tokens <- processor.token }()
		return execution.Run(r.ctx)
	}
	var watched watch
	for !r.stopped.Load() {
		progress, fault := turn()
		if r.Kernel.Hybrid && r.pool.look(&watched, execution.OnlyRepeated()) {
			r.noteStall(number, stall{epoch: watched.idleIn, finding: execution.Stall()})
		}
		switch {
		case fault != nil:
			r.end(&stop{finding: fault})
		case progress == interp.Finished:
			return
		case progress == interp.Stalled:
			time.Sleep(stallPause)
		}
	}
}
