package trace

import (
	"sync"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
)

// taskObserver is what a Recorder and a Stream share. Its mutex guards them too.
type taskObserver struct {
	machine.NoObserver
	mutex sync.Mutex
	open  openTasks
	// ended takes each complete task, under the mutex.
	ended func(Task)
}

// TaskStarted implements machine.Observer.
func (o *taskObserver) TaskStarted(task *machine.Task) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.open.start(task)
}

// Transferring implements machine.Observer.
func (o *taskObserver) Transferring(task *machine.Task, transfer machine.Transfer) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.open.addBytes(task, transfer.Size)
}

// TaskEnded implements machine.Observer.
func (o *taskObserver) TaskEnded(task *machine.Task) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if ended, ok := o.open.end(task); ok {
		o.ended(ended)
	}
}

// HostCalled implements machine.Observer.
func (o *taskObserver) HostCalled(name string, start int64, where func() report.Location) {
	place := where()
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.ended(o.open.call(name, start, place))
}

// Closed ends the tasks that a fault or a timeout cut short.
func (o *taskObserver) Closed(bool) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for _, task := range o.open.rest() {
		o.ended(task)
	}
}
