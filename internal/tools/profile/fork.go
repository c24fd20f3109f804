package profile

import "github.com/simtbox/simtbox/internal/interp"

// Counts add up in any order, so a worker has a launch of its own that is added to the whole after each wave.

// equipment is what a worker keeps from one launch to the next.
type equipment struct {
	plans modulePlans
	cores []*core
}

func (p *Profiler) fork(whole *launch, worker *interp.Execution) interp.Hooks {
	kept, _ := p.workers.LoadOrStore(worker.Worker(), &equipment{plans: modulePlans{}})
	own := kept.(*equipment)
	l := newLaunch(worker.Launch, own.plans.of(worker.Module), own.cores)
	l.worker, own.cores = worker, nil
	hooks := l.hooks()
	hooks.Kept = func() { whole.absorb(l) }
	hooks.Dismissed = func() {
		for _, c := range l.cores {
			l.retire(c)
		}
		own.cores = l.cores
	}
	return hooks
}

// absorb takes over all that a worker has counted.
func (l *launch) absorb(worker *launch) {
	if !worker.counted {
		return
	}
	for _, t := range worker.tallies {
		worker.shareOut(t)
		t.runs, t.lanes, t.branches, t.divergent = 0, 0, 0, 0
	}
	for at, theirs := range worker.lines {
		ours := l.lineAt(at)
		ours.counts.add(&theirs.counts)
		ours.join(theirs.pipeUse)
		theirs.counts, theirs.pipeUse = counts{}, pipeUse{}
		for kind, s := range theirs.worst {
			if worst := ours.worst[kind]; s != nil && (worst == nil || s.badness > worst.badness || s.badness == worst.badness && s.order < worst.order) {
				ours.worst[kind] = s
			}
		}
	}
	for core := range worker.busy {
		for i, n := range worker.busy[core] {
			l.busy[core][i] += n
		}
	}
	clear(worker.busy[:])
	l.reached, worker.reached = append(l.reached, worker.reached...), worker.reached[:0]
	l.ended, l.talks, worker.ended = l.ended+worker.ended, l.talks || worker.talks, 0
	l.total[ubPeakBytes], worker.counted = max(l.total[ubPeakBytes], worker.total[ubPeakBytes]), false
}
