// Package simtbox runs Ascend C SIMT kernels and programs on any CPU.
// Kernels run in a WebAssembly sandbox within the calling process, and a
// program's host code in a confined process of its own.
//
// [Load] a kernel module or [Build] one from source, and [Module.Launch] its
// kernels on Go slices. [Compile] a whole program, and [Program.Run] it. Either
// way the outcome is a [Report]: a kernel's bug is a finding there, and an error
// means that the call was wrong or that simtbox could not work.
//
// Only Build and Compile need clang to be installed.
package simtbox

import (
	"errors"
	"io"

	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/session"
)

// The report has the same shape as the JSON of the command line and the HTTP
// API; docs/formats.md describes each field.
type (
	// Report has a run's Status, ExitCode, Stdout, Stderr, Findings and Launches.
	Report = report.Report
	// Status sums a run up.
	Status = report.Status
	// Finding is a bug or a warning, with its Kind, Severity, Message, File and Line.
	Finding = report.Finding
)

// The statuses. A report has the first that applies.
const (
	StatusCancelled = report.StatusCancelled // the context was cancelled
	StatusLimit     = report.StatusLimit     // its deadline or another limit ended the run
	StatusFault     = report.StatusFault     // a finding is an error
	StatusFailed    = report.StatusFailed    // main returned non-zero
	StatusOK        = report.StatusOK
)

// Mode chooses the tool that watches a run.
type Mode string

// The modes.
const (
	ModeRun     Mode = "run"     // as fast as possible
	ModeCheck   Mode = "check"   // with every checker on
	ModeProfile Mode = "profile" // with counters for each launch and source line
)

// Host says whether a program's host code is confined.
type Host string

// The hosts.
const (
	HostSandbox Host = "sandbox" // confined to Options.Dir; a run fails where the system cannot do that
	HostNative  Host = "native"  // with all of the caller's rights
)

// Options say how to run. The zero value is a plain run on all cores, with no
// input and no files. The time limit is the context's deadline.
type Options struct {
	Mode Mode
	// Seed makes the run follow one repeatable schedule. ModeCheck and
	// ModeProfile always do, by default that of seed 0.
	Seed *uint64
	// Cores is how many blocks run at once.
	Cores int
	// MaxBlocks is the largest grid, by default the chip's 65535.
	MaxBlocks uint64
	// MaxDeviceMemory and MaxHostMemory are in bytes. The default is the machine's memory.
	MaxDeviceMemory, MaxHostMemory uint64
	// MaxOutput ends a run that prints more bytes. By default there is no limit.
	MaxOutput uint64

	// Stdout and Stderr get the output as it is written. The report has it too.
	Stdout, Stderr io.Writer
	// Host is by default what SIMTBOX_HOST names, or else HostSandbox.
	Host Host
	// Stdin, Args and Dir are for a whole program: its input, its arguments
	// after its name, and the only folder that it sees.
	Stdin io.Reader
	Args  []string
	Dir   string
}

func (o Options) session() (session.Options, error) {
	mode, badMode := session.ParseMode(string(o.Mode))
	host, badHost := session.ChooseHost(string(o.Host))
	return session.Options{
		Mode: mode, Host: host, Seed: o.Seed, Cores: o.Cores, MaxBlocks: o.MaxBlocks,
		DeviceMemory: o.MaxDeviceMemory, HostMemory: o.MaxHostMemory, Output: o.MaxOutput,
		Stdin: o.Stdin, Stdout: o.Stdout, Stderr: o.Stderr, Args: o.Args, Dir: o.Dir,
	}, errors.Join(badMode, badHost)
}
