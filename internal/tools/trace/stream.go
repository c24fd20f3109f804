package trace

import (
	"slices"
	"sync"
	"time"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
)

// What one batch of events may hold. Whatever comes on top is summed up, so a
// slow receiver gets coarser events, not more of them.
const (
	batchInterval    = 50 * time.Millisecond
	launchesPerBatch = 64
	spansPerLaunch   = 64
	tasksPerBatch    = 256
)

// Stream is an observer that sends batches of events from a goroutine of its
// own. The device never waits for the receiver, except for the last batch.
type Stream struct {
	taskObserver
	send       func(Event)
	stop, done chan struct{}
	stopOnce   sync.Once

	// running has the launches that were announced and have not ended.
	running map[int]*progress
	batch   batch
	cores   Cores
}

type progress struct {
	launch      int
	done, total uint64
	fresh       spanList
}

type batch struct {
	launches []Launch
	advanced []*progress
	tasks    Tasks
	// counted tells that the totals of the cores have changed.
	counted bool
}

// NewStream starts a stream, which runs until Closed is called.
func NewStream(send func(Event)) *Stream {
	s := &Stream{
		send: send, stop: make(chan struct{}), done: make(chan struct{}),
		running: map[int]*progress{},
	}
	s.open, s.ended = newOpenTasks(), s.keep
	go s.sendBatches()
	return s
}

func (s *Stream) sendBatches() {
	defer close(s.done)
	ticker := time.NewTicker(batchInterval)
	defer ticker.Stop()
	for last := false; !last; {
		select {
		case <-ticker.C:
		case <-s.stop:
			last = true
		}
		for _, event := range s.takeBatch(last) {
			s.send(event)
		}
	}
}

func (s *Stream) takeBatch(last bool) []Event {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var events []Event
	for _, launch := range s.batch.launches {
		events = append(events, launch)
	}
	for _, p := range s.batch.advanced {
		events = append(events, Blocks{Type: BlocksEvent, Launch: p.launch, Done: p.done, Total: p.total, Spans: p.fresh.spans})
		p.fresh = spanList{}
	}
	if cores := s.cores; s.batch.counted || last && cores.Blocks != nil {
		cores.Type, cores.Blocks, cores.Final = CoresEvent, slices.Clone(cores.Blocks), last
		events = append(events, cores)
	}
	if tasks := s.batch.tasks; len(tasks.Tasks) > 0 {
		tasks.Type = TasksEvent
		events = append(events, tasks)
	}
	s.batch = batch{}
	return events
}

func (s *Stream) keep(task Task) {
	if tasks := &s.batch.tasks; len(tasks.Tasks) < tasksPerBatch {
		tasks.Tasks = append(tasks.Tasks, task)
	} else {
		tasks.Omitted++
	}
}

// LaunchStarted implements machine.Observer.
func (s *Stream) LaunchStarted(task *machine.Task, launch *machine.Launch) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.open.setLaunch(task, launch.Index)
	if len(s.batch.launches) == launchesPerBatch {
		s.cores.OmittedLaunches++
		return
	}
	s.running[launch.Index] = &progress{launch: launch.Index, total: launch.Grid.Count()}
	s.batch.launches = append(s.batch.launches, Launch{
		Type: LaunchEvent, Launch: launch.Index, Shape: launch.Shape(), Stream: int(task.Stream), Start: s.open.now(),
	})
}

// BlocksRan implements machine.Observer.
func (s *Stream) BlocksRan(launch *machine.Launch, core int, first, count uint64, start, end int64) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for len(s.cores.Blocks) <= core {
		s.cores.Blocks = append(s.cores.Blocks, 0)
	}
	s.cores.Blocks[core] += count
	s.batch.counted = true
	p := s.running[launch.Index]
	if p == nil || count == 0 {
		return
	}
	if len(p.fresh.spans) == 0 {
		s.batch.advanced = append(s.batch.advanced, p)
	}
	p.done += count
	p.fresh.add(s.open.span(core, first, count, start, end), spansPerLaunch)
}

// LaunchEnded implements machine.Observer.
func (s *Stream) LaunchEnded(_ *machine.Task, launch *machine.Launch, _ *report.Launch) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	delete(s.running, launch.Index)
}

// Closed sends the last batch and waits for it. It may be called more than once.
func (s *Stream) Closed(completed bool) {
	s.taskObserver.Closed(completed)
	s.stopOnce.Do(func() { close(s.stop) })
	<-s.done
}
