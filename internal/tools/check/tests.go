package check

import (
	"slices"

	"github.com/simtbox/simtbox/internal/machine"
)

// TaskStarted implements machine.Observer. A test's findings are not held to
// the end of a long program, only until the host has waited for all work.
func (c *Checker) TaskStarted(task *machine.Task) {
	c.test = task.Test
	if task.Stream != machine.Host {
		c.latestTasks[task.Stream] = task.Sequence
		return
	}
	for stream, sequence := range c.latestTasks {
		if task.After[stream] < sequence {
			return
		}
	}
	if task.Test != "" {
		c.releaseSettled()
	}
}

// releaseSettled keeps holding what is explained, and counts further occurrences of the rest.
func (c *Checker) releaseSettled() {
	c.held = slices.DeleteFunc(c.held, func(key findingKey) bool {
		if c.explained(key) {
			return false
		}
		c.seen[key].held, c.unflushed = false, append(c.unflushed, c.seen[key])
		return true
	})
	c.flush()
}
