package interp

import "github.com/simtbox/simtbox/internal/ir"

// Working tells, by ID, the values of a function that a warp computes unless it is stepping.
func Working(f *ir.Func) []bool { return neededValues(f, false) }

// ConditionPos is the place that stands for the branch at the end of an ir.If block.
func ConditionPos(b *ir.Block) ir.Pos { return conditionPos(b) }
