package ssa

import (
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// Check is what an OpCheck tests: that a number lies within limits, in each active lane.
//
// Without Terms the number is the one operand, which has 32 bits. Its limits
// are read modulo 2^32, so they suit signed and unsigned indices alike.
// Otherwise it is the 64-bit sum of the operands, and the limits are less than 2^32 apart.
type Check struct {
	Limits Range
	// Tolerance is how far outside the limits a number may be and yet pass, since
	// the access then faults by itself. It lets one lane's test do for its neighbours.
	Tolerance int64
	Terms     []Term
}

// Term says how an operand enters a sum.
type Term struct {
	Scale int64
	// Extension makes 64 bits of a 32-bit operand, and is otherwise 0.
	Extension ir.Op
}

// Check faults the launch unless the operands pass.
func (b *Builder) Check(check Check, operands ...*ir.Value) {
	b.Checks = append(b.Checks, check)
	b.Value(OpCheck, wasm.Void, uint64(len(b.Checks)-1), operands...)
}
