package wasmrt

import (
	"cmp"
	"maps"
	"math/big"
	"slices"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// invalid is the finding for a refusal: at the launch if there is host code,
// and otherwise at the kernel.
func invalid(l *machine.Launch, message say.Text, where report.Location) report.Finding {
	finding := report.Finding{Kind: report.InvalidLaunch, Severity: report.Error, Text: message, Location: where, Kernel: l.Kernel.Name}
	if where.File == "" {
		finding.Location = l.Declaration()
	} else if l.Kernel.File != "" {
		finding.Notes = []report.Note{{Text: say.F("the kernel is declared here"), Location: l.Declaration()}}
	}
	return finding
}

// stackWarnings are for a pure kernel, or for the user's SIMT functions in a hybrid one.
func stackWarnings(l *machine.Launch) (warnings []report.Finding) {
	for _, index := range slices.Sorted(maps.Keys(l.Kernel.VectorFunctions)) {
		warnings = append(warnings, stackWarnings(l.Dispatch(machine.Vector, l.Kernel.VectorFunctions[index], l.Block))...)
	}
	limit := cmp.Or(l.ChipStack, machine.DefaultStack)
	if l.Module.Foreign || !l.HasThreads() || l.Kernel.Unbounded || uint64(l.Kernel.StackSize) <= limit {
		return warnings
	}
	return []report.Finding{{
		Kind: report.Portability, Severity: report.Warning, Location: l.Declaration(), Kernel: l.Whole().Kernel.Name,
		Text: say.F("the local arrays of %s take %d bytes per thread, but the chip's stack has %d; "+
			"make them smaller, or raise simt_stack_size in the file given to aclInit", l.Kernel.Name, l.Kernel.StackSize, limit),
	}}
}

// refusal says which limit a launch breaks, if any.
func refusal(l *machine.Launch, maxBlocks uint64) say.Text {
	blockRefusal := machine.BlockRefusal(l.Kernel, l.Block)
	static := uint64(l.Kernel.StaticShared)
	switch {
	case slices.Contains(l.Grid[:], 0):
		return say.F("a grid of %s blocks; each dimension must be at least 1", l.Grid.Text())
	case l.Grid.Exceeds(maxBlocks):
		return say.F("a grid of %s blocks; the limit is %d (--max-blocks lifts it, for newer toolkits)", l.Grid.Text(), maxBlocks)
	case l.Kernel.Hybrid && l.Block != machine.Dim3{1, 1, 1}:
		return say.F("a block of %s threads; a hybrid kernel takes only a number of blocks", l.Block.Text())
	case !blockRefusal.IsZero():
		return blockRefusal
	case l.Kernel.Hybrid && l.DynShared <= machine.UsableBuffer && static+l.DynShared <= machine.UBSize(l.Kernel):
		// The data cache takes nothing of the Unified Buffer.
	case l.DynShared > machine.MaxShared || static+l.DynShared > machine.MaxShared:
		total := new(big.Int).SetUint64(l.DynShared)
		return say.F("%v bytes of shared memory (%d static, %d dynamic); the limit is %d (216 KB)",
			total.Add(total, new(big.Int).SetUint64(static)), static, l.DynShared, machine.MaxShared)
	}
	return say.Text{}
}
