// Package cores runs the launches of a plain run on all processors. It lowers a
// kernel for the block's shape and deals the blocks to one wazero instance per
// core, or to one interpreter per core where compiled code cannot be used.
package cores

import (
	"context"
	"fmt"
	"sync"

	"github.com/simtbox/simtbox/internal/lower"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
)

// ErrDeclined means that nothing ran, and that the launch needs Interpret.
var ErrDeclined = lower.ErrDeclined

// Pool is the cores of one device. It has more simulated cores than may run at
// once, so that blocks can wait for each other. One runs while it holds a token.
type Pool struct {
	compiler *Compiler
	memory   *machine.Memory
	// tokens has the numbers of the processors that are free.
	tokens chan int
	// room has an element for each core that is in use.
	room   chan struct{}
	loaded cache[loadedKey, *loaded]

	mu   sync.Mutex
	idle []*core
	made int
}

// New makes a pool in which the given number of blocks run at once.
func New(compiler *Compiler, memory *machine.Memory, cores int) *Pool {
	p := &Pool{compiler: compiler, memory: memory, tokens: make(chan int, min(cores, abi.MaxCores)), room: make(chan struct{}, abi.MaxCores)}
	for token := range cap(p.tokens) {
		p.tokens <- token
	}
	return p
}

// Run runs a launch to its end, or to the fault that ends it. The end of ctx is
// a timeout fault. Several launches may run at once.
func (p *Pool) Run(ctx context.Context, launch *machine.Launch, observer machine.Observer) (*report.Finding, error) {
	held := p.load(launch)
	defer p.loaded.release(held)
	code := held.value
	select {
	case <-code.ready:
	case <-ctx.Done():
		return launch.AtKernel(report.Timeout, report.Error, fmt.Sprintf("kernel %s had not yet started", launch.Kernel.Name)), nil
	}
	if code.err != nil {
		return nil, code.err
	}
	r := &run{Launch: launch, pool: p, ctx: ctx, code: code, observer: observer}
	return r.all()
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
	c := &core{number: p.made, state: p.memory.Mapping[p.made*abi.StateSize:][:abi.StateSize]}
	c.ctx = context.WithValue(context.Background(), coreKey{}, c)
	p.made++
	return c
}

func (p *Pool) giveCore(c *core) {
	p.mu.Lock()
	defer p.mu.Unlock()
	c.run, p.idle = nil, append(p.idle, c)
	<-p.room
}
