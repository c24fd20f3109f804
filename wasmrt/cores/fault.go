package cores

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/lazy"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// stop is why a core has given up: a finding, or a failure of the simulator's own.
type stop struct {
	finding *report.Finding
	err     error
	// suspects, if the finding names no thread, are the places that its instruction stands for.
	suspects []report.Location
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

var traps = map[string]machine.Fault{
	"out of bounds memory access":   machine.OutsideMemory,
	"unaligned atomic":              machine.MisalignedAtomic,
	"integer divide by zero":        machine.DivisionByZero,
	"integer overflow":              machine.DivisionOverflow,
	"invalid conversion to integer": machine.ConversionOverflow,
}

func (c *runner) trapped(err error) *stop {
	var site abi.Site
	if match := trapSite().FindStringSubmatch(err.Error()); match != nil {
		if line, _ := strconv.Atoi(match[1]); line >= 1 && line <= len(c.code.Sites) {
			site = c.code.Sites[line-1]
		}
	}
	words, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "wasm error: "), "\n")
	fault, known := traps[words]
	if !known {
		return &stop{err: err}
	}
	// wazero has one word for both overflows.
	if fault == machine.DivisionOverflow && len(site.Op.Info().Params) == 1 {
		fault = machine.ConversionOverflow
	}
	finding := c.faultFinding(fault, site, -1)
	suspects := []report.Location{finding.Location}
	for twin := range c.code.Twins[site.Pos] {
		suspects = append(suspects, c.faultFinding(fault, abi.Site{Pos: twin}, -1).Location)
	}
	return &stop{finding: &finding, suspects: suspects}
}

// result gives the fault, if any, of a run that has ended.
func (r *run) result() (*report.Finding, error) {
	s := r.outcome
	if s == nil {
		return nil, nil
	}
	if s.finding == nil {
		return nil, s.err
	}
	if s.suspects != nil {
		// The block has changed memory, so its second run counts only if it ends in the same place.
		again := r.repeatBlock(*s.finding.Block)
		endsAt := func(place report.Location) bool { return again.Line == place.Line && again.File == place.File }
		if again != nil && again.Kind != report.Timeout && slices.ContainsFunc(s.suspects, endsAt) {
			return again, nil
		}
	}
	if s.finding.Location == (report.Location{}) {
		s.finding.Location = r.Declaration()
	}
	return s.finding, nil
}

// repeatBlock interprets one block, to learn which thread faults and on what.
func (r *run) repeatBlock(block machine.Dim3) (fault *report.Finding) {
	const patience = 2 * time.Second
	ctx, cancel := context.WithTimeout(r.ctx, patience)
	defer cancel()
	launch := *r.Launch
	launch.Device = silent{r.Device}
	execution := interp.New(interp.Config{Concurrent: true}).Start(&launch, nil)
	defer execution.Close()
	execution.Only(r.Grid.Linear(block))
	for progress := interp.Paused; progress == interp.Paused; {
		progress, fault = execution.Run(ctx)
	}
	return fault
}

// silent drops what has been printed and reported once already.
type silent struct{ machine.Services }

func (silent) Print(_, _ machine.Address, _ uint32) say.Text { return say.Text{} }
func (silent) Report(report.Finding)                         {}
