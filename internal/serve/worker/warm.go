package worker

import (
	"slices"
	"sync"
	"time"

	"github.com/simtbox/simtbox/internal/serve/queue"
)

const (
	// freezeAfter is how long a child is idle before it is frozen. Freezing wakes
	// all its threads twice, which launches in quick succession should not pay for.
	freezeAfter = 100 * time.Millisecond
	// filesInterval is how often the files of a child whose jobs are all brief are measured.
	filesInterval = time.Second
	// toolMemoryShare bounds what earlier launches can take of a later one's limit.
	toolMemoryShare = 4
)

// WarmLimits bound the children that wait for further launches.
type WarmLimits struct {
	Children int
	Time     time.Duration
	// Memory is for all of them together.
	Memory queue.Size
}

// DefaultWarmLimits are those of a worker without flags.
var DefaultWarmLimits = WarmLimits{Children: 16, Time: 30 * time.Second, Memory: queue.GiB}

// affinity is what the launches of one child have in common.
type affinity struct {
	client string
	// A launch has either the id of a module or the digest of its source.
	module string
	source digest
	// limits are those that a child applies to itself for good.
	limits queue.Limits
}

// affinityOf reports false for a job that needs a child of its own.
func affinityOf(job *queue.Job) (affinity, bool) {
	if job.Kind != queue.KindLaunch || job.Client == "" {
		return affinity{}, false
	}
	a := affinity{client: job.Client, module: job.Request.Module, limits: job.Limits}
	if a.limits.RunTime = 0; a.module == "" {
		a.source = sourceDigest(job)
	}
	return a, true
}

// warmChildren are idle between the launches of one module by one client.
type warmChildren struct {
	limits WarmLimits
	ending sync.WaitGroup

	mu sync.Mutex
	// idle has the longest idle first.
	idle []*idleChild
}

type idleChild struct {
	*process
	affinity affinity
	scratch  queue.Size
	memory   queue.Size
	frozen   bool
	timer    *time.Timer
}

// take gives the child that was used last, so that a surplus expires, or nil.
func (w *warmChildren) take(wanted affinity) *process {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, c := range slices.Backward(w.idle) {
		if c.affinity == wanted {
			if w.remove(c); c.frozen {
				c.Thaw()
			}
			return c.process
		}
	}
	return nil
}

// keep takes over a child whose launch has ended well, and whose files may take up scratch.
func (w *warmChildren) keep(p *process, a affinity, scratch queue.Size) {
	c := &idleChild{process: p, affinity: a, scratch: scratch}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.idle = append(w.idle, c)
	w.after(c, min(freezeAfter, w.limits.Time), w.freeze)
	w.measure(c, time.Since(p.filesMeasured) > filesInterval)
}

// freeze leaves a child, even one that its job has taken over, no way to use more than was measured.
func (w *warmChildren) freeze(c *idleChild) {
	c.Freeze()
	c.frozen = true
	w.after(c, w.limits.Time-freezeAfter, w.end)
	w.measure(c, true)
}

// after does something to a child, if it is still idle by then.
func (w *warmChildren) after(c *idleChild, wait time.Duration, do func(*idleChild)) {
	c.timer = time.AfterFunc(wait, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if slices.Contains(w.idle, c) {
			do(c)
		}
	})
}

// measure ends the child if it is too large, and then the oldest until the rest are within the limits.
func (w *warmChildren) measure(c *idleChild, filesToo bool) {
	if filesToo {
		c.filesMeasured = time.Now()
	}
	c.memory = queue.Size(c.Memory())
	if c.memory > min(w.limits.Memory, c.affinity.limits.ToolMemory/toolMemoryShare) || filesToo && c.ScratchExceeds(uint64(c.scratch)) {
		w.end(c)
	}
	for len(w.idle) > w.limits.Children || w.memory() > w.limits.Memory {
		w.end(w.idle[0])
	}
}

func (w *warmChildren) memory() (total queue.Size) {
	for _, c := range w.idle {
		total += c.memory
	}
	return total
}

func (w *warmChildren) remove(c *idleChild) {
	c.timer.Stop()
	w.idle = slices.DeleteFunc(w.idle, func(other *idleChild) bool { return other == c })
}

func (w *warmChildren) end(c *idleChild) {
	w.remove(c)
	w.ending.Go(func() { c.Close() })
}

// usage gives the number of idle children, and their memory.
func (w *warmChildren) usage() (int, queue.Size) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.idle), w.memory()
}

func (w *warmChildren) close() {
	w.mu.Lock()
	for len(w.idle) > 0 {
		w.end(w.idle[0])
	}
	w.mu.Unlock()
	w.ending.Wait()
}
