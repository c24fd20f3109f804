package profile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/report"
)

// counter is an index into the table below.
type counter int

// Counters before firstOptional are in every report, even when they are zero.
const (
	globalAccesses counter = iota
	globalLines
	globalLinesIdeal
	ubufAccesses
	ubufPasses
	branches
	divergentBranches
	barriers
	atomics
	instructions
	activeLanes
	estimatedCost

	globalLinesExcess
	globalBytes
	cacheHits
	cacheMisses
	l2Lines
	l2Waits
	ubufConflicts
	localAccesses
	atomicQueue
	ubufAtomicPasses
	divisions
	vfCalls
	copyInBytes
	copyOutBytes
	ubPeakBytes
	copies
	smallCopies
	serialCopies
	smallestCopyBytes
	largestCopyBytes
	vectorLanes
	vectorLanesIdle
	pipeAllBarriers
	numCounters

	firstOptional = globalLinesExcess
	// Only hybrid launches have those from firstHybrid on.
	firstHybrid = vfCalls
)

var counterNames = [numCounters]string{
	globalAccesses:    "global_accesses",     // loads and stores of global memory, of at most 8 bytes a lane
	globalLines:       "global_lines",        // the distinct 128-byte lines of each, summed
	globalLinesIdeal:  "global_lines_ideal",  // the fewest lines that could hold the same bytes
	ubufAccesses:      "ubuf_accesses",       // loads and stores of shared memory
	ubufPasses:        "ubuf_passes",         // their conflict degrees, summed
	branches:          "branches",            // conditional branches in the user's code
	divergentBranches: "divergent_branches",  // those that parted the active lanes
	barriers:          "barriers",            // arrivals of a warp at a barrier
	atomics:           "atomics",             // atomic operations on any memory
	instructions:      "instructions",        // instructions that compute or access memory
	activeLanes:       "active_lanes",        // the lanes of each, summed; at best 32 times instructions
	estimatedCost:     "estimated_cost",      // ranks variants of a kernel, and is not a time
	globalLinesExcess: "global_lines_excess", // global_lines less global_lines_ideal
	globalBytes:       "global_bytes",        // the distinct bytes of each global access, summed
	cacheHits:         "cache_hits",          // lines that a load found in the data cache
	cacheMisses:       "cache_misses",        // lines that a load looked for there in vain
	l2Lines:           "l2_lines",            // lines that missed the cache, skipped it or were stored
	l2Waits:           "l2_waits",            // loads that needed at least one line from L2
	ubufConflicts:     "ubuf_conflicts",      // ubuf_passes less ubuf_accesses
	localAccesses:     "local_accesses",      // loads and stores of a thread's stack
	atomicQueue:       "atomic_queue",        // operations that queue at the busiest global line; not a sum
	ubufAtomicPasses:  "ubuf_atomic_passes",  // the most lanes at one address in each shared atomic, summed
	divisions:         "divisions",           // integer divisions and remainders by a variable
	vfCalls:           "vf_calls",            // calls of the user's vector functions
	copyInBytes:       "copy_in_bytes",       // bytes that copies read from global memory
	copyOutBytes:      "copy_out_bytes",      // bytes that copies write there
	ubPeakBytes:       "ub_peak_bytes",       // the most of the Unified Buffer that one core has; not a sum
	copies:            "copies",              // calls that copy to or from global memory
	smallCopies:       "small_copies",        // those that move less than smallCopy
	serialCopies:      "serial_copies",       // those that reuse their line's buffer, and so take turns with the work on it
	smallestCopyBytes: "smallest_copy_bytes", // not a sum
	largestCopyBytes:  "largest_copy_bytes",  // not a sum
	vectorLanes:       "vector_lanes",        // the lanes of each repeat of a vector operation, and of each register operation with a mask
	vectorLanesIdle:   "vector_lanes_idle",   // those that a count or a mask leaves out
	pipeAllBarriers:   "pipe_all_barriers",   // the program's own barriers of all pipes
}

func (c counter) String() string { return counterNames[c] }

// Counters lists the names of the counters.
func Counters() []string { return slices.Clone(counterNames[:]) }

// CheckCounter says whether a name is a counter's.
func CheckCounter(name string) error {
	if slices.Contains(counterNames[:], name) {
		return nil
	}
	return fmt.Errorf("%q is not a counter; use one of %s", name, strings.Join(counterNames[:], ", "))
}

type counts [numCounters]uint64

func (c *counts) add(other *counts) {
	for i, n := range other {
		c[i] = counter(i).join(c[i], n)
	}
}

// join gives the count of two parts together.
func (c counter) join(a, b uint64) uint64 {
	switch {
	case c == smallestCopyBytes && a != 0 && b != 0:
		return min(a, b)
	case c == largestCopyBytes || c == ubPeakBytes:
		return max(a, b)
	}
	return a + b
}

// Add joins the counters of a launch or a line to those of others.
func Add(sum, more report.Counters) {
	for name, n := range more {
		sum[name] = counter(slices.Index(counterNames[:], name)).join(sum[name], n)
	}
}

// report names the counts, but for those from optional on that are zero.
func (c *counts) report(optional counter) report.Counters {
	named := report.Counters{}
	for i, n := range c {
		if n > 0 || counter(i) < optional {
			named[counterNames[i]] = n
		}
	}
	return named
}
