package trace

import (
	"github.com/simtbox/simtbox/internal/machine"
)

// What a trace file may hold, which keeps it to some tens of megabytes.
const (
	maxTasks = 100_000
	// Past maxSpans, a launch gets one span for each core.
	maxSpans = 100_000
)

// Recorder is an observer that keeps a run's timeline for WriteChrome.
type Recorder struct {
	taskObserver

	tasks          []Task
	omitted        int
	launches       map[int]*launchRecord
	spans          int
	memory         []memorySample
	omittedSamples int
	inUse          uint64
	pipeRecords
}

type launchRecord struct {
	kernel      string
	grid, block machine.Dim3
	spanList
	omittedBlocks uint64
}

type memorySample struct {
	time  float64
	bytes uint64
}

// NewRecorder starts the timeline now.
func NewRecorder() *Recorder {
	r := &Recorder{launches: map[int]*launchRecord{}}
	r.callsLeft = maxPipeCalls
	r.open, r.ended = newOpenTasks(), r.keep
	return r
}

// Allocated implements machine.Observer.
func (r *Recorder) Allocated(allocation *machine.Allocation) { r.sampleMemory(allocation, true) }

// Freed implements machine.Observer.
func (r *Recorder) Freed(allocation *machine.Allocation, _ *machine.Task) {
	r.sampleMemory(allocation, false)
}

func (r *Recorder) sampleMemory(allocation *machine.Allocation, added bool) {
	if allocation.Internal {
		return
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if added {
		r.inUse += allocation.Size
	} else {
		r.inUse -= allocation.Size
	}
	if len(r.memory) < maxTasks {
		r.memory = append(r.memory, memorySample{r.open.now(), r.inUse})
	} else {
		r.omittedSamples++
	}
}

func (r *Recorder) keep(task Task) {
	if len(r.tasks) < maxTasks {
		r.tasks = append(r.tasks, task)
	} else {
		r.omitted++
	}
}

// LaunchStarted implements machine.Observer.
func (r *Recorder) LaunchStarted(task *machine.Task, launch *machine.Launch) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.open.setLaunch(task, launch.Index)
	omitted := r.startJournal(launch)
	if len(r.tasks) < maxTasks {
		r.launches[launch.Index] = &launchRecord{kernel: launch.Kernel.Name, grid: launch.Grid, block: launch.Block, omittedBlocks: omitted}
	}
}

// BlocksRan implements machine.Observer.
func (r *Recorder) BlocksRan(launch *machine.Launch, core int, first, count uint64, start, end int64) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if record := r.launches[launch.Index]; record != nil && count > 0 {
		before := len(record.spans)
		record.add(r.open.span(core, first, count, start, end), before+maxSpans-r.spans)
		r.spans += len(record.spans) - before
	}
}
