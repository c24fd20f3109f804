package wasmrt

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
)

// invalid is the finding for a refusal: at the launch if there is host code,
// and otherwise at the kernel.
func invalid(l *machine.Launch, message string, where report.Location) report.Finding {
	finding := report.Finding{Kind: report.InvalidLaunch, Severity: report.Error, Message: message, Location: where, Kernel: l.Kernel.Name}
	if where.File == "" {
		finding.Location = l.Declaration()
	} else if l.Kernel.File != "" {
		finding.Notes = []report.Note{{Message: "the kernel is declared here", Location: l.Declaration()}}
	}
	return finding
}

func stackWarning(l *machine.Launch) (report.Finding, bool) {
	limit := cmp.Or(l.ChipStack, machine.DefaultStack)
	if l.Module.Foreign || l.Kernel.Unbounded || uint64(l.Kernel.StackSize) <= limit {
		return report.Finding{}, false
	}
	return report.Finding{
		Kind: report.Portability, Severity: report.Warning, Location: l.Declaration(), Kernel: l.Kernel.Name,
		Message: fmt.Sprintf("the local arrays of %s take %d bytes per thread, but the chip's stack has %d; "+
			"make them smaller, or raise simt_stack_size in the file given to aclInit", l.Kernel.Name, l.Kernel.StackSize, limit),
	}, true
}

// refusal says which limit a launch breaks, if any.
func refusal(l *machine.Launch, maxBlocks uint64) string {
	bound := min(cmp.Or(l.Kernel.MaxThreads, machine.DefaultThreadBound), machine.MaxThreads)
	static := uint64(l.Kernel.StaticShared)
	switch {
	case slices.Contains(l.Grid[:], 0):
		return fmt.Sprintf("a grid of %s blocks; each dimension must be at least 1", extentText(l.Grid))
	case slices.Contains(l.Block[:], 0):
		return fmt.Sprintf("a block of %s threads; each dimension must be at least 1", extentText(l.Block))
	case exceeds(l.Grid, maxBlocks):
		return fmt.Sprintf("a grid of %s blocks; the limit is %d (--max-blocks lifts it, for newer toolkits)", extentText(l.Grid), maxBlocks)
	case exceeds(l.Block, uint64(bound)):
		return fmt.Sprintf("a block of %s threads; %s", extentText(l.Block), threadLimit(l, bound))
	case l.DynShared > machine.MaxShared || static+l.DynShared > machine.MaxShared:
		total := new(big.Int).SetUint64(l.DynShared)
		return fmt.Sprintf("%v bytes of shared memory (%d static, %d dynamic); the limit is %d (216 KB)",
			total.Add(total, new(big.Int).SetUint64(static)), static, l.DynShared, machine.MaxShared)
	}
	return ""
}

func threadLimit(l *machine.Launch, bound uint32) string {
	if l.Kernel.MaxThreads == 0 {
		return fmt.Sprintf("the limit is %d, which __launch_bounds__ can raise to %d", bound, machine.MaxThreads)
	}
	return fmt.Sprintf("its __launch_bounds__ or __maxnreg__ sets the limit at %d", bound)
}

// product is the extent's count, which may need 96 bits.
func product(d machine.Dim3) *big.Int {
	n := new(big.Int).SetUint64(uint64(d[0]) * uint64(d[1]))
	return n.Mul(n, big.NewInt(int64(d[2])))
}

func exceeds(d machine.Dim3, limit uint64) bool {
	return uint64(d[0])*uint64(d[1]) > limit/uint64(d[2])
}

func extentText(d machine.Dim3) string {
	switch {
	case d[2] != 1:
		return fmt.Sprintf("%d x %d x %d = %v", d[0], d[1], d[2], product(d))
	case d[1] != 1:
		return fmt.Sprintf("%d x %d = %v", d[0], d[1], product(d))
	}
	return fmt.Sprint(d[0])
}
