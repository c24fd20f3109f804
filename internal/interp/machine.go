// Package interp runs kernels a warp at a time, in one logical schedule that
// depends only on a seed, and tells tools of what each warp does. Every seeded
// run uses it, and it is the reference that compiled code is compared with.
//
// Beside its bits, a value carries the object that it points into and which of
// its bits are undefined. Both cost one comparison where they are absent.
package interp

import (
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
}

// Machine runs the launches of one device. Several may be under way, but only
// one goroutine may use the machine and its executions at a time.
type Machine struct {
	config    Config
	functions map[functionKey]*function
	sites     []*Site
	siteOf    map[siteKey]*Site
	// pointers is by the address at which each is stored.
	pointers map[machine.Address]storedPointer
	// clock counts instructions, and blocks those that have started.
	clock, blocks uint64
	// registers counts those of all frames.
	registers int
}

type functionKey struct {
	source *ir.Func
	extras
}

// extras are the calls that only some tools need.
type extras struct{ stepping, probing bool }

// New makes a machine.
func New(config Config) *Machine {
	return &Machine{
		config: config, functions: map[functionKey]*function{},
		siteOf: map[siteKey]*Site{}, pointers: map[machine.Address]storedPointer{},
	}
}

// Start prepares a launch, which runs only in calls of Run. The observer may be nil.
func (m *Machine) Start(launch *machine.Launch, observer machine.Observer) *Execution {
	if observer == nil {
		observer = machine.NoObserver{}
	}
	e := &Execution{Launch: launch, dealer: NewDealer(1), whole: &whole{
		machine: m, observer: observer, window: launch.Memory.Window(), firstBlock: m.blocks + 1, membersLeft: maxNamedMembers,
		order: newShuffle(m.config.Seed, uint64(launch.Index), launch.Grid.Count()), spareDispatches: map[dispatchKey]*Block{},
	}}
	e.shape()
	e.listObjects()
	e.bindArguments()
	for _, tool := range m.config.Tools {
		e.hooks.join(tool.Watch(e))
	}
	return e
}

// maxNamedMembers bounds the search for pointers in struct arguments.
const maxNamedMembers = 4096

func (e *Execution) function(source *ir.Func) *function {
	m, key := e.machine, functionKey{source, extras{e.hooks.Step != nil, e.hooks.Probed != nil}}
	if m.functions[key] == nil {
		m.functions[key] = compile(source, key.extras, m.config.Seed)
	}
	return m.functions[key]
}
