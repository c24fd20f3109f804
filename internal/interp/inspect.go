package interp

import (
	"github.com/simtbox/simtbox/internal/debuginfo"
	"github.com/simtbox/simtbox/internal/ir"
)

// Working tells, by ID, the values of a function that a warp computes unless it is stepping.
func Working(f *ir.Func) []bool { return neededValues(f, false) }

// UsersBranch gives the place of the condition that ends a block, and reports
// whether it has one that the user wrote, not the library.
func UsersBranch(lines *debuginfo.Table, b *ir.Block) (pos ir.Pos, users bool) {
	if b.Kind != ir.If {
		return b.Pos, false
	}
	pos = conditionPos(b)
	if lines.MadeUp(uint32(b.Pos)) {
		return pos, !lines.InLibrary(uint32(pos))
	}
	return pos, !lines.InLibrary(uint32(b.Pos))
}
