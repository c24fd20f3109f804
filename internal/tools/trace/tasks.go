package trace

import (
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
)

// openTasks gathers what is learnt about each task between its start and its end.
type openTasks struct {
	origin int64
	tasks  map[*machine.Task]*Task
	// ofHost is the host's last task, which the call that made it will stand for.
	ofHost *Task
}

func newOpenTasks() openTasks {
	return openTasks{origin: machine.Now(), tasks: map[*machine.Task]*Task{}}
}

// milliseconds puts a reading of machine.Now on the events' scale.
func (o *openTasks) milliseconds(now int64) float64 {
	return float64(now-o.origin) / 1e6
}

func (o *openTasks) now() float64 { return o.milliseconds(machine.Now()) }

func (o *openTasks) start(task *machine.Task) {
	where := report.OutsideHeaders(task.Where)
	o.tasks[task] = &Task{Name: task.Name, Stream: int(task.Stream), Start: o.now(), File: where.File, Line: where.Line}
}

func (o *openTasks) addBytes(task *machine.Task, size uint64) {
	if open := o.tasks[task]; open != nil {
		open.Bytes += size
	}
}

func (o *openTasks) setLaunch(task *machine.Task, index int) {
	if open := o.tasks[task]; open != nil {
		open.Launch = &index
	}
}

// end gives a task that is complete, if there is one.
func (o *openTasks) end(task *machine.Task) (Task, bool) {
	open := o.tasks[task]
	if open == nil {
		return Task{}, false
	}
	delete(o.tasks, task)
	open.End = o.now()
	if task.Stream == machine.Host {
		// An earlier one came of no call, as the copies of a launch without host code do.
		open, o.ofHost = o.ofHost, open
		if open == nil {
			return Task{}, false
		}
	}
	return *open, true
}

// call gives the task of a call that has returned.
func (o *openTasks) call(name string, start int64, where report.Location) Task {
	where = report.OutsideHeaders(where)
	call := Task{Name: name, Start: o.milliseconds(start), End: o.now(), File: where.File, Line: where.Line}
	if work := o.ofHost; work != nil && work.Start >= call.Start {
		call.Bytes, o.ofHost = work.Bytes, nil
	}
	return call
}

// rest ends what a fault or a timeout has cut short, and gives all that is held back.
func (o *openTasks) rest() (rest []Task) {
	for task := range o.tasks {
		if ended, ok := o.end(task); ok {
			rest = append(rest, ended)
		}
	}
	if o.ofHost != nil {
		rest, o.ofHost = append(rest, *o.ofHost), nil
	}
	return rest
}

func (o *openTasks) span(core int, first, count uint64, start, end int64) Span {
	return Span{
		Core: core, First: first, Last: first + count - 1, Count: count,
		Start: o.milliseconds(start), End: o.milliseconds(end),
	}
}

// absorb widens the span to sum up another of the same core.
func (s *Span) absorb(other Span) {
	s.First, s.Last = min(s.First, other.First), max(s.Last, other.Last)
	s.Start, s.End = min(s.Start, other.Start), max(s.End, other.End)
	s.Count += other.Count
}

// spanList keeps spans apart while they are few, and from then on adds each to
// the last one of its core.
type spanList struct {
	spans      []Span
	lastOfCore map[int]int
}

func (l *spanList) add(span Span, keptApart int) {
	if i, seen := l.lastOfCore[span.Core]; seen && len(l.spans) >= keptApart {
		l.spans[i].absorb(span)
		return
	}
	if l.lastOfCore == nil {
		l.lastOfCore = map[int]int{}
	}
	l.lastOfCore[span.Core] = len(l.spans)
	l.spans = append(l.spans, span)
}
