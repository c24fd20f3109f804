package cores

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/lazy"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
)

// stop is why a core has given up: a finding, or a failure of the simulator's own.
type stop struct {
	finding *report.Finding
	err     error
	// vague is set if the finding names no thread.
	vague bool
}

// overtaken is the stop of a core that has noticed another's.
var overtaken = &stop{}

var errUnwound = errors.New("the kernel was stopped")

func (s *stop) precedes(other *stop) bool {
	if s.finding == nil || other.finding == nil || s.finding.Block == nil || other.finding.Block == nil {
		return s.err != nil
	}
	for axis := 2; axis >= 0; axis-- {
		if mine, theirs := s.finding.Block[axis], other.finding.Block[axis]; mine != theirs {
			return mine < theirs
		}
	}
	return false
}

// wazero tells of a trap only in words, with a line from the module's line table.
var trapSite = lazy.Pattern(abi.SiteFile + `:(\d+)`)

var traps = []struct {
	words string
	kind  report.Kind
	deed  string
}{
	{"out of bounds memory access", report.OutOfBounds, "accesses an address outside device memory, such as a null or host pointer"},
	{"unaligned atomic", report.Misaligned, "makes an atomic or volatile access that is not aligned to its size"},
	{"integer divide by zero", report.Trap, "divides an integer by zero"},
	{"integer overflow", report.Trap, "divides or converts to an integer, and the result is out of range"},
	{"invalid conversion to integer", report.Trap, "converts a NaN to an integer"},
}

func (c *core) trapped(err error) *stop {
	var site abi.Site
	if match := trapSite().FindStringSubmatch(err.Error()); match != nil {
		if line, _ := strconv.Atoi(match[1]); line >= 1 && line <= len(c.run.code.Sites) {
			site = c.run.code.Sites[line-1]
		}
	}
	for _, trap := range traps {
		if strings.HasPrefix(err.Error(), "wasm error: "+trap.words) {
			finding := c.finding(trap.kind, site, -1, fmt.Sprintf("a thread of block %s %s", interp.Coordinates(c.block()), trap.deed))
			return &stop{finding: &finding, vague: true}
		}
	}
	return &stop{err: err}
}

// atKernel is an error of a launch as a whole.
func atKernel(launch *machine.Launch, kind report.Kind, message string) *report.Finding {
	return &report.Finding{
		Kind: kind, Severity: report.Error, Message: message, Count: 1, Kernel: launch.Kernel.Name,
		Location: report.Location{File: launch.Kernel.File, Line: launch.Kernel.Line},
	}
}

// explain gives the finding of a run that has stopped.
func (r *run) explain(s *stop) (*report.Finding, error) {
	if s.finding == nil {
		return nil, s.err
	}
	if s.vague {
		// The block has changed memory, so its second run counts only if it ends in the same place.
		again := r.interpret(*s.finding.Block)
		if again != nil && again.Kind != report.Timeout && again.Line == s.finding.Line && again.File == s.finding.File {
			return again, nil
		}
	}
	if s.finding.Location == (report.Location{}) {
		s.finding.File, s.finding.Line = r.Kernel.File, r.Kernel.Line
	}
	return s.finding, nil
}

// interpret runs one block again, to learn which thread faults and on what.
func (r *run) interpret(block machine.Dim3) (fault *report.Finding) {
	const patience = 2 * time.Second
	ctx, cancel := context.WithTimeout(r.ctx, patience)
	defer cancel()
	launch := *r.Launch
	launch.Device = silent{r.Device}
	execution := interp.New(interp.Config{Concurrent: true}).Start(&launch, nil)
	defer execution.Close()
	execution.Only(uint64(block[0]) + uint64(r.Grid[0])*(uint64(block[1])+uint64(r.Grid[1])*uint64(block[2])))
	for progress := interp.Paused; progress == interp.Paused; {
		progress, fault = execution.Run(ctx)
	}
	return fault
}

// silent drops what has been printed and reported once already.
type silent struct{ machine.Services }

func (silent) Print(_, _ machine.Address, _ uint32) string { return "" }
func (silent) Report(report.Finding)                       {}
