package profile

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
)

// Config describes a Profiler.
type Config struct {
	Budgets []Budget
	// Sources reads the user's files. It may be nil.
	Sources func(file string) ([]byte, error)
}

// Profiler is a tool and an observer, which adds counters to each launch of the report.
type Profiler struct {
	machine.NoObserver
	config  Config
	running map[*machine.Launch]*launch
	plans   modulePlans
	sources report.Sources
	// latest lets the launches of a loop share their part of the report.
	latest map[*ir.Kernel]*launch
	// cores are kept from one launch to the next, for their buffers.
	cores []*core
	// workers has the equipment of each, by its number.
	workers sync.Map
}

// New makes a profiler for one run.
func New(config Config) *Profiler {
	return &Profiler{
		config: config, running: map[*machine.Launch]*launch{}, plans: modulePlans{},
		sources: report.NewSources(config.Sources), latest: map[*ir.Kernel]*launch{},
	}
}

// Watch implements interp.Tool.
func (p *Profiler) Watch(e *interp.Execution) interp.Hooks {
	l := newLaunch(e.Launch, p.plans.of(e.Module), p.cores)
	p.running[e.Launch], p.cores = l, nil
	hooks := l.hooks()
	hooks.Fork = func(worker *interp.Execution) interp.Hooks { return p.fork(l, worker) }
	return hooks
}

func (l *launch) hooks() interp.Hooks {
	return interp.Hooks{
		BlockStarted: l.blockStarted, BlockEnded: l.blockEnded, Released: l.released,
		Enter: l.enter, Branch: l.branch, Accessed: l.accessed, Called: l.called,
		DispatchStarted: l.dispatchStarted, DispatchEnded: l.dispatchEnded, Piped: l.piped, Masked: l.masked,
	}
}

// LaunchEnded implements machine.Observer.
func (p *Profiler) LaunchEnded(_ *machine.Task, ended *machine.Launch, entry *report.Launch) {
	l := p.running[ended]
	if l == nil {
		return
	}
	delete(p.running, ended)
	l.finish()
	p.cores = l.cores
	if previous := p.latest[l.Kernel]; previous != nil && previous.countsEqual(l) {
		l.entry = previous.entry
	} else {
		l.entry = p.describe(l)
	}
	p.latest[l.Kernel] = l
	entry.Counters, entry.CostTerms, entry.Lines, entry.Advised = l.entry.Counters, l.entry.CostTerms, l.entry.Lines, l.entry.Advised
	for _, budget := range p.config.Budgets {
		if finding, over := budget.overrun(entry, l.Declaration()); over {
			finding.Test = l.Test
			l.Device.Report(finding)
		}
	}
}

func (l *launch) countsEqual(other *launch) bool {
	return l.Grid == other.Grid && l.Block == other.Block && slices.Equal(l.Args, other.Args) && l.total == other.total && l.knowsOrder() == other.knowsOrder() &&
		maps.Equal(l.terms, other.terms) && maps.EqualFunc(l.lines, other.lines, func(a, b *line) bool { return a.counts == b.counts && a.pipeUse == b.pipeUse })
}

func (p *Profiler) describe(l *launch) report.Launch {
	optional := firstHybrid
	if l.Kernel.Hybrid {
		optional = numCounters
	}
	entry := report.Launch{Counters: l.total.report(optional), CostTerms: l.terms, Lines: []report.Line{}}
	entry.Advised = report.Advise(append(adviseOnShape(l.Launch), adviseOnWaits(l.Shape(), l.terms, l.total[estimatedCost]))...)
	for at, line := range l.lines {
		if at.line == 0 || line.counts == (counts{}) {
			continue
		}
		source := p.sources.Text(report.Location{File: at.file, Line: at.line})
		described := report.Line{
			File: at.file, Line: at.line, Source: source, Counters: line.counts.report(firstOptional),
			Advised: adviser{line, source, l.Launch, &l.total, l.knowsOrder()}.advise(),
		}
		for _, s := range line.worst {
			if s != nil {
				described.Samples = append(described.Samples, s.Sample)
			}
		}
		entry.Lines = append(entry.Lines, described)
	}
	slices.SortFunc(entry.Lines, func(a, b report.Line) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	return entry
}
