// Package session wires one run together: a compiled program or a single
// launch, a device, the tools that watch it, and the report that comes of it.
package session

import (
	"fmt"
	"io"
	"time"

	"github.com/simtbox/simtbox/internal/host/tape"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/toolchain"
	"github.com/simtbox/simtbox/internal/tools/profile"
	"github.com/simtbox/simtbox/wasmrt"
)

// Mode chooses the tool that watches a run.
type Mode string

// The modes. The empty Mode is ModeRun.
const (
	ModeRun     Mode = "run"
	ModeCheck   Mode = "check"
	ModeProfile Mode = "profile"
)

// The most that users can ask for.
const MaxCores, MaxSeeds = 4096, 1 << 20

// ParseMode checks the name of a mode.
func ParseMode(name string) (Mode, error) {
	switch mode := Mode(name); mode {
	case "":
		return ModeRun, nil
	case ModeRun, ModeCheck, ModeProfile:
		return mode, nil
	}
	return "", fmt.Errorf("%q is not a mode; use run, check or profile", name)
}

// Options say how to run. The zero value is a plain run on all cores, with no
// input, no files and no limit but the device's size.
type Options struct {
	Mode Mode
	// Engine, if set, keeps compiled kernels from one run to the next.
	Engine *wasmrt.Engine
	// Seed chooses the schedule. Check and profile default to seed 0.
	Seed      *uint64
	Cores     int
	Timeout   time.Duration
	MaxBlocks uint64
	// HostMemory, DeviceMemory, Output and FileSize, for each file, are limits in bytes.
	HostMemory, DeviceMemory, Output, FileSize uint64

	Host Host
	// Args follow the program's name, and Dir is the only folder that it sees.
	Args  []string
	Dir   string
	Stdin io.Reader
	// Stdout and Stderr get the output as it is written; the report has it too.
	Stdout, Stderr io.Writer
	// OmitOutput keeps it out of the report instead.
	OmitOutput bool
	// MergeOutput sends both streams to Stdout, which alone keeps their exact order.
	MergeOutput bool
	// Tape records the clocks and random numbers that the program reads, or plays them back.
	Tape *tape.Tape

	// Sources and Warnings are the compiler's; see WithSourcesOf.
	Sources  func(file string) ([]byte, error)
	Warnings []report.Finding
	// OnFinding gets the first finding of each group as it arises.
	OnFinding report.Sink
	Observers []machine.Observer
	// Tools watch the warps of a seeded run. One that is an observer is that too.
	Tools []interp.Tool
	// Budgets are for ModeProfile.
	Budgets []profile.Budget
	// OnWrite gets the path of each file that the program opens to write.
	OnWrite func(path string)

	// randomSeed is the first seed of a search. A tape may be too short for the program's random numbers.
	randomSeed *uint64
}

// WithSourcesOf lets a Launch of the program's kernels quote its source and
// report its warnings. Run does so by itself.
func (o Options) WithSourcesOf(program *toolchain.Program) Options {
	o.Warnings, o.Sources = program.Findings, program.Source
	return o
}

// Seeded reports whether the run follows one repeatable schedule.
func (o Options) Seeded() bool { return o.seed() != nil }

func (o Options) seed() *uint64 {
	if o.Seed == nil && (o.Mode == ModeCheck || o.Mode == ModeProfile) {
		return new(uint64)
	}
	return o.Seed
}

func (o Options) collector() *report.Collector {
	collector := report.NewCollector(o.Sources, o.OnFinding)
	for _, warning := range o.Warnings {
		collector.Add(warning)
	}
	return collector
}

// Compiled is the report of compiling alone.
func Compiled(program *toolchain.Program) *report.Report {
	return Options{}.WithSourcesOf(program).collector().Report(nil)
}
