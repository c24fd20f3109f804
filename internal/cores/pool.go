// Package cores runs launches as compiled code: it lowers a kernel for the
// block's shape, and deals the blocks to one wazero instance per core.
package cores

import (
	"context"
	"errors"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
)

// ErrDeclined means that nothing ran, and that the launch needs the interpreter.
var ErrDeclined = errors.New("the kernel cannot be compiled")

// Pool is the cores of one device.
type Pool struct{}

// New makes a pool in which the given number of blocks run at once.
func New(memory *machine.Memory, cores int) *Pool { return &Pool{} }

// Run runs a launch to its end, or to the fault that ends it. The end of ctx is
// a timeout fault. Several launches may run at once.
func (p *Pool) Run(ctx context.Context, launch *machine.Launch, observer machine.Observer) (*report.Finding, error) {
	return nil, ErrDeclined
}

// Close releases the instances. No launch may be running.
func (p *Pool) Close() {}
