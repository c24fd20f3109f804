// Package cores runs launches as compiled code: it lowers a kernel for the
// block's shape, and deals the blocks to one wazero instance per core.
package cores

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/simtbox/simtbox/internal/lower"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
)

// ErrDeclined means that nothing ran, and that the launch needs the interpreter.
var ErrDeclined = lower.ErrDeclined

// Pool is the cores of one device. It has more simulated cores than may run at
// once, so that blocks can wait for each other. One runs while it holds a token.
type Pool struct {
	// Tune, if set before the first launch, changes how kernels are lowered.
	Tune func(*lower.Config)

	memory *machine.Memory
	// tokens has the numbers of the processors that are free.
	tokens chan int
	// room has an element for each core that is in use.
	room chan struct{}
	programs

	mu    sync.Mutex
	idle  []*core
	cores [abi.MaxCores]*core
	made  int
}

// New makes a pool in which the given number of blocks run at once.
func New(memory *machine.Memory, cores int) *Pool {
	p := &Pool{memory: memory, tokens: make(chan int, min(cores, abi.MaxCores)), room: make(chan struct{}, abi.MaxCores)}
	for token := range cap(p.tokens) {
		p.tokens <- token
	}
	return p
}

// Run runs a launch to its end, or to the fault that ends it. The end of ctx is
// a timeout fault. Several launches may run at once.
func (p *Pool) Run(ctx context.Context, launch *machine.Launch, observer machine.Observer) (*report.Finding, error) {
	code, err := p.compiled(ctx, launch)
	if errors.Is(err, errStillCompiling) {
		return atKernel(launch, report.Timeout, fmt.Sprintf("kernel %s had not yet started", launch.Kernel.Name)), nil
	} else if err != nil {
		return nil, err
	}
	defer p.release(code)
	r := &run{Launch: launch, pool: p, ctx: ctx, code: code, observer: observer}
	return r.all()
}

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
	p.cores[p.made] = c
	p.made++
	return c
}

func (p *Pool) giveCore(c *core) {
	p.mu.Lock()
	defer p.mu.Unlock()
	c.run, p.idle = nil, append(p.idle, c)
	<-p.room
}
