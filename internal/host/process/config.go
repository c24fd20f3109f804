package process

import (
	"io"

	"github.com/simtbox/simtbox/internal/host/tape"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/say"
	"github.com/simtbox/simtbox/wasmrt"
)

// Setup is what all runs of a program have in common.
type Setup struct {
	// Launcher and Image are the toolchain's. Without an Image, Path names an executable from simtbox cc.
	Launcher, Image []byte
	Path            string
	// Libraries are files that a confined program may load.
	Libraries []string
	// Args start with the program's name.
	Args []string
	// Dir is the working directory, and the only folder that a confined program
	// sees. If it is empty, that program sees none.
	Dir      string
	Confined bool
	// MemoryLimit and FileLimit are in bytes, the latter for each file. Zero is none.
	MemoryLimit, FileLimit uint64
}

// Config describes one run.
type Config struct {
	// Kernels is nil if the program carries its own.
	Kernels *ir.Module
	// Device runs the kernels and takes the findings. Its context must be the run's.
	Device *wasmrt.Device
	// Check turns on the findings that a plain run does not look for.
	Check bool

	// A nil Stdin is empty. With a nil Stderr both streams go to Stdout, in their exact order.
	Stdin          io.Reader
	Stdout, Stderr io.Writer

	// Tape records the clocks and random numbers that the program reads, or plays them back.
	Tape *tape.Tape
	// RandomSeed, if set, gives a seeded run's random numbers in place of the device's seed.
	RandomSeed *uint64
	// OnWrite, if set, gets the path of each file that the program opens to write.
	OnWrite func(path string)
}

// Outcome is how a run ended. Its faults are findings, given to the device.
type Outcome struct {
	// ExitCode is nil unless the program exited.
	ExitCode *int
	// Unrepeatable says why another run with the same seed and tape may differ, if it may.
	Unrepeatable say.Text
}
