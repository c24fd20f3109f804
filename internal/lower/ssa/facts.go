package ssa

import (
	"math/bits"
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// FactDepth is how many operations deep a fact is looked for.
const FactDepth = 6

// LowZeros gives a number of low bits that are always zero in the integer v.
func LowZeros(v *ir.Value, depth int) int {
	switch op := Generic(v.Op); {
	case op == ir.Const:
		return bits.TrailingZeros64(v.Aux)
	case op == OpStackTop:
		return 4
	case depth == 0:
	case IsExtension(v):
		return LowZeros(v.Args[0], depth-1)
	case op == wasm.I32Add:
		return min(LowZeros(v.Args[0], depth-1), LowZeros(v.Args[1], depth-1))
	case op == wasm.I32And:
		return max(LowZeros(v.Args[0], depth-1), LowZeros(v.Args[1], depth-1))
	case op == wasm.I32Shl && v.Args[1].Op == ir.Const:
		return int(v.Args[1].Aux % BitsOf(v.Type))
	}
	return 0
}

// LowZerosOfAll is LowZeros by ID, through loops too.
func LowZerosOfAll(f *Function) []int {
	const most = 4
	zeros := make([]int, f.NumValues)
	for i := range zeros {
		zeros[i] = most
	}
	for changed := true; changed; {
		changed = false
		for v := range f.All {
			n := min(LowZeros(v, 0), most)
			switch op := Generic(v.Op); {
			case op == ir.Phi || op == wasm.Select || op == wasm.I32Add || op == wasm.I32Sub:
				n = most
				for i, arg := range v.Args {
					if op == ir.Phi || i < 2 {
						n = min(n, zeros[arg.ID])
					}
				}
			case IsExtension(v) || op == wasm.I32WrapI64:
				n = zeros[v.Args[0].ID]
			case op == wasm.I32Mul:
				n = zeros[v.Args[0].ID] + zeros[v.Args[1].ID]
			case op == wasm.I32Shl && v.Args[1].Op == ir.Const:
				n = zeros[v.Args[0].ID] + int(v.Args[1].Aux%BitsOf(v.Type))
			case op == wasm.I32And:
				n = max(zeros[v.Args[0].ID], zeros[v.Args[1].ID])
			}
			if n < zeros[v.ID] {
				zeros[v.ID], changed = n, true
			}
		}
	}
	return zeros
}

// SplitConstant writes the integer v as base plus a constant.
func SplitConstant(v *ir.Value) (base *ir.Value, addend int64) {
	if Generic(v.Op) == wasm.I32Add && v.Args[1].Op == ir.Const {
		return v.Args[0], Signed(v.Args[1])
	}
	return v, 0
}

// DependsOn reports whether v is computed, in a few steps, from a value that pick accepts.
func DependsOn(v *ir.Value, pick func(*ir.Value) bool, depth int) bool {
	const widest = 16
	for level := []*ir.Value{v}; depth >= 0; depth-- {
		if slices.ContainsFunc(level, pick) {
			return true
		}
		var below []*ir.Value
		for _, v := range level {
			if IsPure(v) && len(below) < widest {
				below = append(below, v.Args...)
			}
		}
		level = below
	}
	return false
}

// NearPart is how far n lies from the nearest multiple of twice the limit, a power of two.
func NearPart(n, limit int64) int64 { return (n+limit)&(2*limit-1) - limit }
