package interp

import (
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/debuginfo"
	"github.com/simtbox/simtbox/internal/ir"
)

// Working tells, by ID, the values of a function that a warp computes unless it is stepping.
func Working(f *ir.Func) []bool { return neededValues(f, extras{}) }

// IsArgument tells the copy of a struct parameter that all threads share. The object may be nil.
func (e *Execution) IsArgument(o *Object) bool {
	return o != nil && o.Allocation != nil && o.Allocation.Internal && slices.Contains(e.Args, uint64(o.Start)) &&
		slices.ContainsFunc(e.Kernel.Params, func(p hostabi.Param) bool { return p.Pass == hostabi.PassAddress && p.Name == o.Name })
}

// UsersBranch gives the place of the condition that ends a block, and reports
// whether it has one that the user wrote, not the library.
func UsersBranch(lines *debuginfo.Table, b *ir.Block) (pos ir.Pos, users bool) {
	if b.Kind != ir.If {
		return b.Pos, false
	}
	// The jump's own line comes first: its condition may be worked out long before.
	pos = b.Pos
	if lines.MadeUp(uint32(pos)) {
		pos = conditionPos(b)
	}
	return pos, !lines.InLibrary(uint32(pos))
}
