package session

import (
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
)

// observers tells each of its members of every event, in order.
type observers []machine.Observer

func (all observers) Allocated(allocation *machine.Allocation) {
	for _, o := range all {
		o.Allocated(allocation)
	}
}

func (all observers) Freed(allocation *machine.Allocation, task *machine.Task) {
	for _, o := range all {
		o.Freed(allocation, task)
	}
}

func (all observers) TaskStarted(task *machine.Task) {
	for _, o := range all {
		o.TaskStarted(task)
	}
}

func (all observers) TaskEnded(task *machine.Task) {
	for _, o := range all {
		o.TaskEnded(task)
	}
}

func (all observers) Transferring(task *machine.Task, transfer machine.Transfer) {
	for _, o := range all {
		o.Transferring(task, transfer)
	}
}

func (all observers) Uploaded(task *machine.Task, to machine.Address, data []byte) {
	for _, o := range all {
		o.Uploaded(task, to, data)
	}
}

func (all observers) LaunchStarted(task *machine.Task, launch *machine.Launch) {
	for _, o := range all {
		o.LaunchStarted(task, launch)
	}
}

func (all observers) BlocksRan(launch *machine.Launch, core int, first, count uint64, start, end int64) {
	for _, o := range all {
		o.BlocksRan(launch, core, first, count, start, end)
	}
}

func (all observers) LaunchEnded(task *machine.Task, launch *machine.Launch, entry *report.Launch) {
	for _, o := range all {
		o.LaunchEnded(task, launch, entry)
	}
}

func (all observers) HostCalled(name string, start int64, where func() report.Location) {
	for _, o := range all {
		o.HostCalled(name, start, where)
	}
}

func (all observers) Closed(completed bool) {
	for _, o := range all {
		o.Closed(completed)
	}
}
