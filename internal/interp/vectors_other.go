//go:build !amd64

package interp

import "github.com/simtbox/simtbox/internal/ir"

var hasVectors bool

var vectorLoops map[ir.Op]vectorLoop

// Nothing calls these without hasVectors.
var (
	vectorFill    func(to *Lanes, bits uint64)
	vectorSpread  func(to *Lanes, base uint64, step, jump int64, rowShift, width uint64)
	vectorNonzero func(lanes *Lanes) Mask
	vectorAbove   func(lanes *Lanes, bits, limit uint64) Mask
	vectorBlend   func(to, inside, outside *Lanes, mask Mask)
	vectorBounds  func(lanes *Lanes) (least, greatest, anyBits uint64)
	vectorLoad    func(to *Lanes, from *words)
	vectorStore   func(to *words, from *Lanes) bool
)
