package queue

import (
	"errors"
	"math"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// Size is a number of bytes, which a flag takes as "512MiB".
type Size uint64

// The units of Size.
const (
	KiB Size = 1 << (10 * (iota + 1))
	MiB
	GiB
)

func (s Size) String() string {
	return strings.Replace(humanize.IBytes(uint64(s)), ".0 ", " ", 1)
}

// Set implements pflag.Value.
func (s *Size) Set(text string) error {
	size, err := humanize.ParseBytes(text)
	if err != nil || size == 0 || size > math.MaxInt64/8 {
		return errors.New("want a size above zero, such as 512MiB")
	}
	*s = Size(size)
	return nil
}

// Type implements pflag.Value.
func (*Size) Type() string { return "size" }

// Limits bound one job.
type Limits struct {
	Module, Answer           Size
	CompileTime, RunTime     time.Duration
	CompileMemory            Size
	HostMemory, DeviceMemory Size
	// ToolMemory is what the simulator and its checkers may use on top of those two.
	ToolMemory      Size
	Output, Scratch Size
	// Confined forbids a worker that does not confine host code to run the job.
	Confined bool
	// Charged asks the worker to tell what it stores for the job's client.
	Charged bool
}

// DefaultLimits are the limits of a server without flags.
var DefaultLimits = Limits{
	Module: 8 * MiB, Answer: 64 * MiB,
	CompileTime: 20 * time.Second, CompileMemory: GiB,
	RunTime: 10 * time.Second, HostMemory: 512 * MiB, DeviceMemory: 512 * MiB, ToolMemory: GiB,
	Output: MiB, Scratch: 64 * MiB,
}

// LimitFinding is the error of a job that met a limit.
func LimitFinding(kind report.Kind, format say.Phrase, args ...any) report.Finding {
	return report.Finding{Kind: kind, Severity: report.Error, Count: 1, Notes: []report.Note{}, Text: say.F(format, args...)}
}

// Capacity bounds what the queue and the store hold.
type Capacity struct {
	// Waiting and WaitingSize count the jobs that are accepted and not finished.
	Waiting     int
	WaitingSize Size
	// Stored is divided among shares, results and modules.
	Stored               Size
	ResultTTL, ModuleTTL time.Duration
	// Replicas is the number of copies in a cluster.
	Replicas int
}

// DefaultCapacity is the capacity of a server without flags.
var DefaultCapacity = Capacity{
	Waiting: 256, WaitingSize: GiB, Stored: 10 * GiB,
	ResultTTL: time.Hour, ModuleTTL: 24 * time.Hour, Replicas: 1,
}
