package worker

import (
	"time"

	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/serve/queue"
)

const (
	// overtime lets a run that has met its time limit say on which line it was.
	overtime = 2 * time.Second
	// argumentRate is the bytes of JSON that are read into buffers in a second, at least.
	argumentRate = 8 << 20
	// answerTime is for putting the largest answer into JSON.
	answerTime = 15 * time.Second
	// compileScratch holds the compiler's intermediate files.
	compileScratch = 512 * queue.MiB
)

// bound is a limit that the parent enforces, with the finding of a child that passes it.
type bound[T any] struct {
	limit   T
	finding report.Finding
}

// bounds are all that a child is held to.
type bounds struct {
	// phases has the time for each phase that the child goes through.
	phases          []bound[time.Duration]
	memory, scratch bound[queue.Size]
}

func compileBounds(limits queue.Limits) bounds {
	return bounds{
		phases: []bound[time.Duration]{{limits.CompileTime, queue.LimitFinding(report.Timeout,
			"compiling passed the time limit of %v (--max-compile-time)", limits.CompileTime)}},
		memory: bound[queue.Size]{limits.CompileMemory, queue.LimitFinding(report.Limit,
			"compiling passed the memory limit of %v (--max-compile-memory)", limits.CompileMemory)},
		scratch: bound[queue.Size]{compileScratch, queue.LimitFinding(report.Limit,
			"the compiler's files passed their limit of %v", compileScratch)},
	}
}

// runBounds has three phases: loading the module, running, and answering.
func runBounds(t *task) bounds {
	job := &t.Job
	limits, runTime := job.Limits, job.Limits.RunTime+overtime
	for _, argument := range job.Request.KernelArgs {
		runTime += time.Duration(len(argument)) * time.Second / argumentRate
	}
	memory := limits.HostMemory + limits.DeviceMemory + limits.ToolMemory
	return bounds{
		phases: []bound[time.Duration]{
			compileBounds(limits).phases[0],
			{runTime, queue.LimitFinding(report.Timeout, "the time limit of %v was reached", limits.RunTime)},
			{answerTime, queue.LimitFinding(report.Timeout, "writing the answer passed the time limit of %v", answerTime)},
		},
		memory: bound[queue.Size]{memory, queue.LimitFinding(report.Limit,
			"the job passed its memory limit of %v (--max-host-memory, --max-device-memory and --max-tool-memory together)", memory)},
		scratch: scratchBound(t),
	}
}

// scratchBound leaves room for the inputs, which other limits have bounded.
func scratchBound(t *task) bound[queue.Size] {
	const entrySize, ownEntries = 4 * queue.KiB, 4
	job := &t.Job
	limit := job.Limits.Scratch + ownEntries*entrySize
	for _, data := range job.Request.Inputs {
		limit += max(queue.Size(len(data)), entrySize)
	}
	return bound[queue.Size]{limit, queue.LimitFinding(report.Limit,
		"the program's files passed the limit of %v (--max-scratch)", job.Limits.Scratch)}
}
