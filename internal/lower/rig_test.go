package lower_test

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"testing"
	"time"

	"github.com/simtbox/simtbox/internal/debuginfo"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/machine/pages"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
	"github.com/simtbox/simtbox/wasmrt/cores"
)

// rig is the least of a device that both executors can run on.
type rig struct {
	t        testing.TB
	memory   *machine.Memory
	module   *machine.Module
	free     uint32
	scratch  chan uint32
	findings chan report.Finding
}

const (
	rigSize     = 320 << 20
	scratchSize = 24 << 20
)

var patience = flag.Duration("patience", time.Minute, "how long a launch may take")

var errNoRoom = errors.New("no room")

func newRig(t testing.TB, module *ir.Module) *rig { return newRigOfSize(t, module, rigSize) }

func newRigOfSize(t testing.TB, module *ir.Module, size uint64) *rig {
	mapping, err := pages.Reserve(machine.EngineSize + size)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = pages.Release(mapping) })
	r := &rig{t: t, memory: &machine.Memory{Base: machine.DeviceBase, Mapping: mapping}, scratch: make(chan uint32, 8), findings: make(chan report.Finding, 100)}
	if module.Foreign {
		r.memory.Base = 0
	}
	r.free = uint32(r.memory.Base) + machine.GuardSize
	r.module = &machine.Module{Module: module, Lines: debuginfo.New(module.Binary)}
	for _, object := range module.Description.Objects {
		address := r.allocate(object.Size)
		r.module.Addresses = append(r.module.Addresses, machine.Address(address))
		for _, segment := range module.Binary.Data {
			if offset := uint64(object.Address) - segment.Offset.Bits; offset < uint64(len(segment.Bytes)) {
				copy(r.bytes(address, object.Size), segment.Bytes[offset:])
			}
		}
	}
	for range cap(r.scratch) {
		r.scratch <- r.allocate(scratchSize)
	}
	return r
}

func (r *rig) allocate(size uint32) uint32 {
	address := r.free
	r.free += (size + 8191) &^ 4095
	return address
}

func (r *rig) bytes(address, size uint32) []byte {
	data, ok := r.memory.Slice(machine.Address(address), uint64(size))
	if !ok {
		r.t.Fatalf("%d bytes at %#x are not on the device", size, address)
	}
	return data
}

func (r *rig) Scratch(size uint32) (machine.Address, func(), error) {
	if size > scratchSize || len(r.scratch) == 0 {
		return 0, nil, errNoRoom
	}
	address := <-r.scratch
	return machine.Address(address), func() { r.scratch <- address }, nil
}

func (r *rig) Print(_, _ machine.Address, _ uint32) say.Text  { return say.Text{} }
func (r *rig) Allocation(machine.Address) *machine.Allocation { return nil }

func (r *rig) Report(finding report.Finding) {
	select {
	case r.findings <- finding:
	default:
	}
}

func (r *rig) launch(name string, grid, block machine.Dim3, args ...uint64) *machine.Launch {
	for _, kernel := range r.module.Kernels {
		if kernel.Name == name {
			return &machine.Launch{Module: r.module, Kernel: kernel, Grid: grid, Block: block, Args: args, Memory: r.memory, Device: r}
		}
	}
	r.t.Fatalf("there is no kernel %s", name)
	return nil
}

func (r *rig) interpret(launch *machine.Launch) (fault *report.Finding) {
	execution := interp.New(interp.Config{}).Start(launch, nil)
	defer execution.Close()
	progress := interp.Paused
	for progress == interp.Paused {
		progress, fault = execution.Run(r.t.Context())
	}
	if progress == interp.Stalled {
		return execution.Deadlock()
	}
	return fault
}

// variant is one way to lower a kernel.
type variant struct {
	width, rival, leapDistance int
	skip                       []string
	// general code takes none of the launch's integers as constants.
	general bool
}

func (r *rig) pool(v variant, processors int) *cores.Pool {
	tune := func(config *lower.Config) {
		config.Width, config.LeapDistance, config.Skip, config.Verify = v.width, v.leapDistance, v.skip, true
		config.Rival = v.rival
		if v.general {
			config.Constants = ""
		}
	}
	return cores.New(&cores.Compiler{Tune: tune}, r.memory, cmp.Or(processors, 2))
}

func (r *rig) run(launch *machine.Launch, v variant) (*report.Finding, error) {
	pool := r.pool(v, 0)
	defer pool.Close()
	ctx, cancel := context.WithTimeout(r.t.Context(), *patience)
	defer cancel()
	return pool.Run(ctx, launch, machine.NoObserver{})
}
