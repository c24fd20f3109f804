package lower

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
)

// ErrDeclined is wrapped by the error for a valid kernel that only the interpreter can run.
var ErrDeclined = errors.New("the kernel cannot be compiled")

// Config is what the code is specialised for.
type Config struct {
	Block machine.Dim3
	// LastBlock is at least as large as any block's index on any axis.
	LastBlock uint32
	// Base and Pages describe the machine.Memory.
	Base, Pages uint32
	// Addresses are the machine.Module's.
	Addresses []uint32

	// Width, if set, is the number of lanes in a group: 1, 4, 8 or 16.
	Width int
	// Skip names optional passes that are not to run.
	Skip []string
	// Verify checks the code after each pass.
	Verify bool
	// Dump, if set, gets a listing after each pass.
	Dump io.Writer
}

// Threads is the size of a block.
func (c *Config) Threads() int { return int(c.Block.Count()) }

// compiler is the state that the passes share.
type compiler struct {
	module  *ir.Module
	kernel  *ir.Kernel
	config  *Config
	program *Program
	f       *function
	// paddedThreads rounds the block up to whole groups or warps.
	paddedThreads int
	err           error
}

func (c *compiler) decline(format string, args ...any) {
	c.err = cmp.Or(c.err, fmt.Errorf("%w: %s", ErrDeclined, fmt.Sprintf(format, args...)))
}

// newUnit starts the lowering of a kernel.
func newUnit(module *ir.Module, kernel *ir.Kernel, config *Config) *compiler {
	return &compiler{module: module, kernel: kernel, config: config, program: NewProgram(), f: newFunction(kernel.Name)}
}

// maxValues bounds a kernel's size once inlined, since compiling cannot be cancelled.
const maxValues = 200_000
