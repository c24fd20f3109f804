// Package wasmrt is the simulated device: its memory, the kernel modules loaded
// into it, and the streams that run copies and launches in order. An Engine
// keeps compiled code from one Device to the next.
//
// In a plain run each stream works on a goroutine of its own, and kernels run
// as compiled code on all cores. In a seeded run the host's own calls drive the
// streams, one task at a time, so that the order depends on the seed alone.
//
// To compile and run programs, use the root package, which wires this one up.
package wasmrt

import (
	"cmp"
	"context"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
)

// Config describes a device. The zero value gives a plain run on all cores.
type Config struct {
	// Engine keeps compiled code for later devices. Without it, the device has its own.
	Engine *Engine
	// Cores is how many blocks run at once.
	Cores int
	// Seed makes the run a seeded one.
	Seed *uint64
	// MaxBlocks is the largest grid; the default is machine.DefaultMaxBlocks.
	MaxBlocks uint64
	// MemoryLimit bounds the bytes that are allocated at one time. The
	// default is the machine's memory.
	MemoryLimit uint64
	// Foreign makes addresses start at 0, as a module from another compiler needs.
	Foreign bool
	// Output gets what kernels print, unless TakeOutput has taken it.
	Output   io.Writer
	Findings report.Sink
	Observer machine.Observer
	// OnCompiling, if set, is called when a launch starts to wait for its code, and its result when that has ended.
	OnCompiling func() (done func())
	// Tools watch the warps of a seeded run.
	Tools []interp.Tool
}

func (c Config) withDefaults() Config {
	if c.Cores <= 0 {
		c.Cores = runtime.GOMAXPROCS(0)
	}
	c.MaxBlocks = cmp.Or(c.MaxBlocks, machine.DefaultMaxBlocks)
	c.MemoryLimit = MemoryLimit(c.MemoryLimit)
	if c.Engine == nil {
		c.Engine = &Engine{}
	}
	if c.Output == nil {
		c.Output = io.Discard
	}
	if c.Findings == nil {
		c.Findings = func(report.Finding) {}
	}
	if c.Observer == nil {
		c.Observer = machine.NoObserver{}
	}
	return c
}

// Device is one simulated chip. Its methods may be called from any goroutine.
type Device struct {
	config Config
	ctx    context.Context
	memory *machine.Memory
	heap   *heap
	output printBuffer
	executors
	// idleWorkers has a receiver for each goroutine that has no stream to run.
	idleWorkers chan *Stream
	test        atomic.Value
	stopWaking  func() bool

	// mu guards the rest, and the streams. A seeded run holds it while tasks
	// work, which is what puts the observer's calls in one order.
	mu sync.Mutex
	// changed is signalled when a task has ended or needs the host.
	changed sync.Cond
	// order shuffles the streams. It is nil in a plain run and under seed 0.
	order *rand.Rand
	// streams has each stream at its ID less one; idle lists the destroyed
	// ones, and busy those that have tasks.
	streams, idle, busy []*Stream
	// gates are those that are queued and not open.
	gates []*Gate
	// host is what the host's next call is ordered after.
	host                        machine.Clock
	hostThreads, threadsRunning atomic.Bool
	// pauses counts the turns after which a kernel had more to do.
	pauses      int64
	launched    int
	launches    launchList
	interrupted bool
	failure     error
}

// New makes a device. When ctx ends, running kernels stop with a timeout
// finding and queued work is dropped.
func New(ctx context.Context, config Config) (*Device, error) {
	config = config.withDefaults()
	memory, err := mapMemory(config)
	if err != nil {
		return nil, err
	}
	d := &Device{
		config: config, ctx: ctx, memory: memory, host: machine.Clock{},
		heap:        newHeap(memory, config.MemoryLimit),
		idleWorkers: make(chan *Stream),
		output:      printBuffer{overflow: config.Output},
	}
	d.changed.L = &d.mu
	// Streams that stand at gates have no kernel to notice the end.
	d.stopWaking = context.AfterFunc(ctx, d.wakeWaiters)
	d.startExecutors()
	if config.Seed != nil && *config.Seed != 0 {
		d.order = rand.New(rand.NewPCG(*config.Seed, streamOrderSalt)) //nolint:gosec // a schedule, not a secret
	}
	return d, nil
}

// streamOrderSalt sets the streams' random numbers apart from others of the seed.
const streamOrderSalt = 0x5354524d

// Seed gives the seed of a seeded run.
func (d *Device) Seed() (seed uint64, seeded bool) {
	if d.config.Seed == nil {
		return 0, false
	}
	return *d.config.Seed, true
}

func (d *Device) seeded() bool { return d.config.Seed != nil }

// Report passes a finding on to the device's sink.
func (d *Device) Report(finding report.Finding) {
	finding.Count = max(finding.Count, 1)
	finding.Test = cmp.Or(finding.Test, d.Test())
	d.config.Findings(finding)
}

// Interrupted reports whether the end of the run's context has stopped a
// kernel, whose timeout finding then says where the time went.
func (d *Device) Interrupted() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.interrupted
}

// ExpectHostThreads tells the device that several host threads use it. A wait
// for stalled kernels is then no deadlock, since another thread may free them.
func (d *Device) ExpectHostThreads() { d.hostThreads.Store(true) }

// SetHostThreadsRunning says whether the host has other threads just now. They
// may free stalled kernels too, even if they have made no call yet.
func (d *Device) SetHostThreadsRunning(running bool) { d.threadsRunning.Store(running) }

func (d *Device) hostHasThreads() bool { return d.hostThreads.Load() || d.threadsRunning.Load() }

// Drain empties the streams at the end of a program. If it completed, work that
// it did not wait for is finished; otherwise that work is stopped. It reports
// whether all was completed.
func (d *Device) Drain(completed bool) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, s := range d.streams {
		s.dropHostCalls()
		if !completed || s.overdue || slices.ContainsFunc(d.gates, func(g *Gate) bool { return g.holds(s.clock) }) {
			s.abandon()
		}
	}
	return d.wait(func() bool { return len(d.busy) == 0 }, Forever) == nil && completed
}

// Close drains and releases the device. An error means that the simulator itself has failed.
func (d *Device) Close(completed bool) error {
	completed = d.Drain(completed)
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, s := range d.streams {
		s.cancel(errAbandoned)
	}
	d.stopWaking()
	close(d.idleWorkers)
	d.output.flush()
	d.config.Observer.Closed(completed)
	d.stopExecutors()
	d.heap.giveAllBack()
	return cmp.Or(d.failure, unmapMemory(d.memory, d.heap.reached))
}
