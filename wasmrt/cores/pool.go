// Package cores runs the launches of a plain run on all processors. It lowers a
// kernel for the block's shape and deals the blocks to one wazero instance per
// core, or to one interpreter per core where compiled code cannot be used.
package cores

import (
	"context"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/lower"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// ErrDeclined means that nothing ran, and that the launch needs Interpret.
var ErrDeclined = lower.ErrDeclined

// Pool is the cores of one device. It has more simulated cores than may run at
// once, so that blocks can wait for each other. One runs while it holds a token.
type Pool struct {
	// OnCompiling, if set, brackets each wait for the compiler.
	OnCompiling func() (done func())
	// OutsideWindow, if set, gives the size of the buffers that compiled code cannot reach.
	OutsideWindow func() uint64

	compiler *Compiler
	memory   *machine.Memory
	// tokens has the numbers of the processors that are free.
	tokens chan int
	// room has an element for each core that is in use.
	room chan struct{}
	// meetings has an element for each further launch that could have all the chip's cores at once.
	meetings chan struct{}
	loaded   cache[loadedKey, *loaded]
	stalls

	mu   sync.Mutex
	idle []*core
	made int
}

// New makes a pool in which the given number of blocks run at once.
func New(compiler *Compiler, memory *machine.Memory, cores int) *Pool {
	p := &Pool{compiler: compiler, memory: memory, tokens: make(chan int, min(cores, abi.MaxCores)), room: make(chan struct{}, abi.MaxCores)}
	p.Stir()
	for token := range cap(p.tokens) {
		p.tokens <- token
	}
	p.meetings = make(chan struct{}, abi.MaxCores/machine.ResidentBlocks)
	for range cap(p.meetings) {
		p.meetings <- struct{}{}
	}
	return p
}

// Run runs a launch to its end, or to the fault that ends it. The end of ctx is
// a timeout fault. Several launches may run at once.
func (p *Pool) Run(ctx context.Context, launch *machine.Launch, observer machine.Observer) (*report.Finding, error) {
	if err := declineHybrid(launch); err != nil {
		return nil, err
	}
	classes, constants, charge := abi.Classify(launch, 0), abi.Constants(""), func(time.Duration) {}
	// Scalar code spends its time in the functions that it calls.
	if !launch.Kernel.Hybrid {
		constants, charge = p.compiler.specialise(launch, classes)
	}
	held := p.load(launch, variantOf(launch, classes, constants))
	defer p.loaded.release(held)
	code := held.value
	if !p.awaitCode(ctx, code) {
		return notStarted(launch), nil
	}
	if err := p.refusal(code); err != nil {
		return nil, err
	}
	if code.RecordsEnd > 0 {
		// The interpreter keeps its calls outside the device.
		_, release, err := launch.Device.Scratch(uint32(code.RecordsEnd) + 2*machine.SharedWindowSize)
		if err != nil {
			return nil, say.Errorf("%w: it is recursive, and there is %s", ErrDeclined, say.Cause(err))
		}
		release()
	}
	if launch.Kernel.Calls(hostabi.SyncAll) {
		if !await(ctx, p.meetings) {
			return notStarted(launch), nil
		}
		defer func() { p.meetings <- struct{}{} }()
	}
	r := newRun(ctx, p, launch, observer)
	r.code = code
	defer r.releaseFunctions()
	defer r.releaseRivals()
	defer p.waiting.Delete(launch)
	defer func(start time.Time) { charge(time.Since(start)) }(time.Now())
	return r.all()
}

// beyondWindow is the ErrDeclined of code that may need some of so many bytes.
type beyondWindow uint64

func (b beyondWindow) Error() string { return b.Say().Message }

func (b beyondWindow) Say() say.Text {
	return say.F("%s of buffers lie outside the 2 GiB that compiled code reaches, and the kernel may use them", humanize.IBytes(uint64(b)))
}

func (beyondWindow) Unwrap() error { return ErrDeclined }

// refusal tells why code that is ready cannot run now.
func (p *Pool) refusal(code *loaded) error {
	if code.err == nil && code.Roams && p.OutsideWindow != nil {
		if outside := p.OutsideWindow(); outside > 0 {
			return beyondWindow(outside)
		}
	}
	return code.err
}

// awaitCode reports false if ctx ends before the code is compiled.
func (p *Pool) awaitCode(ctx context.Context, code *loaded) bool {
	if code.isReady() {
		return true
	}
	if p.OnCompiling != nil {
		defer p.OnCompiling()()
	}
	return await(ctx, code.ready)
}

// await reports false if ctx ends first.
func await(ctx context.Context, event <-chan struct{}) bool {
	select {
	case <-event:
		return true
	case <-ctx.Done():
		return false
	}
}

func notStarted(launch *machine.Launch) *report.Finding {
	return launch.AtKernel(report.Timeout, report.Error, say.F("kernel %s had not yet started", launch.Kernel.Name))
}

// Close releases the instances. No launch may be running.
func (p *Pool) Close() { p.loaded.clear() }

// takeCore needs a place in room.
func (p *Pool) takeCore() *core {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		c := p.idle[last]
		p.idle = p.idle[:last]
		return c
	}
	c := &core{number: p.made}
	c.threads, c.scalar = c.newRunner(p.memory, 0), c.newRunner(p.memory, abi.ScalarState)
	p.made++
	return c
}

func (p *Pool) giveCore(c *core) {
	p.mu.Lock()
	defer p.mu.Unlock()
	c.run, p.idle = nil, append(p.idle, c)
	<-p.room
}
