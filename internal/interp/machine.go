// Package interp runs kernels a warp at a time, in one logical schedule that
// depends only on a seed, and tells tools of what each warp does. Every seeded
// run uses it, and it is the reference that compiled code is compared with.
//
// Beside its bits, a value carries the object that it points into and which of
// its bits are undefined. Both cost one comparison where they are absent.
package interp

import (
	"reflect"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
)

// Config describes a Machine.
type Config struct {
	// Seed 0 runs blocks, warps and divergent paths in index order. Any other shuffles them.
	Seed  uint64
	Tools []Tool
	// Concurrent tells that others use device memory while a launch runs.
	Concurrent bool
	// Workers is how many goroutines may run waves of blocks. With 0 there are no waves.
	Workers int
}

// Machine runs the launches of one device. Several may be under way, but only
// one goroutine may use the machine and its executions at a time.
type Machine struct {
	config    Config
	functions map[functionKey]*function
	// siteOf has those of the sites that this machine has come across.
	sites  *siteTable
	siteOf map[siteKey]*Site
	// pointers is by the address at which each is stored.
	pointers map[machine.Address]storedPointer
	// clock counts instructions, and blocks those that have started.
	clock, blocks uint64
	// registers counts those of all frames.
	registers int
	// leaks is set once a buffer has held a pointer to anything but a buffer.
	leaks      bool
	workers    []*worker
	experience map[*ir.Kernel]*experience
}

type functionKey struct {
	source *ir.Func
	extras
}

// extras are the calls that only some tools need.
type extras struct{ stepping, probing, masking bool }

// New makes a machine.
func New(config Config) *Machine {
	return &Machine{
		config: config, functions: map[functionKey]*function{},
		sites: &siteTable{byKey: map[siteKey]*Site{}}, experience: map[*ir.Kernel]*experience{},
		siteOf: map[siteKey]*Site{}, pointers: map[machine.Address]storedPointer{},
	}
}

// Start prepares a launch, which runs only in calls of Run. The observer may be nil.
func (m *Machine) Start(launch *machine.Launch, observer machine.Observer) *Execution {
	if observer == nil {
		observer = machine.NoObserver{}
	}
	e := m.prepare(launch, observer)
	e.forks = []func(*Execution) Hooks{}
	for _, tool := range m.config.Tools {
		hooks := tool.Watch(e)
		e.hooks.join(hooks)
		if hooks.Fork != nil && e.forks != nil {
			e.forks = append(e.forks, hooks.Fork)
		} else if !reflect.ValueOf(hooks).IsZero() {
			e.forks = nil
		}
	}
	return e
}

func (m *Machine) prepare(launch *machine.Launch, observer machine.Observer) *Execution {
	e := &Execution{Launch: launch, dealer: NewDealer(1), interleaves: m.config.Concurrent, whole: &whole{
		machine: m, observer: observer, window: launch.Memory.Window(), firstBlock: m.blocks + 1, membersLeft: maxNamedMembers,
		order: newShuffle(m.config.Seed, uint64(launch.Index), launch.Grid.Count()), spareDispatches: map[dispatchKey]*Block{},
	}}
	e.shape()
	e.listObjects()
	e.bindArguments()
	return e
}

// maxNamedMembers bounds the search for pointers in struct arguments.
const maxNamedMembers = 4096

func (e *Execution) function(source *ir.Func) *function {
	m, key := e.machine, functionKey{source, extras{e.hooks.Step != nil, e.hooks.Probed != nil, e.hooks.Masked != nil}}
	if m.functions[key] == nil {
		m.functions[key] = compile(source, key.extras, e.Module.Description.Probes, m.config.Seed)
	}
	return m.functions[key]
}
