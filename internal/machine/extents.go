package machine

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/say"
)

// BlockRefusal says which limit of a kernel or a vector function a block breaks, if any.
func BlockRefusal(kernel *ir.Kernel, block Dim3) say.Text {
	bound := min(cmp.Or(kernel.MaxThreads, DefaultThreadBound), MaxThreads)
	switch {
	case slices.Contains(block[:], 0):
		return say.F("a block of %s threads; each dimension must be at least 1", block.Text())
	case !block.Exceeds(uint64(bound)):
		return say.Text{}
	case kernel.MaxThreads == 0:
		return say.F("a block of %s threads; the limit is %d, which __launch_bounds__ can raise to %d", block.Text(), bound, MaxThreads)
	}
	return say.F("a block of %s threads; its __launch_bounds__ or __maxnreg__ sets the limit at %d", block.Text(), bound)
}

// product is the extent's count, which may need 96 bits.
func (d Dim3) product() *big.Int {
	n := new(big.Int).SetUint64(uint64(d[0]) * uint64(d[1]))
	return n.Mul(n, big.NewInt(int64(d[2])))
}

// Exceeds reports whether the count of an extent without zeros is above a limit.
func (d Dim3) Exceeds(limit uint64) bool {
	return uint64(d[0])*uint64(d[1]) > limit/uint64(d[2])
}

// Text writes an extent with its count.
func (d Dim3) Text() string {
	switch {
	case d[2] != 1:
		return fmt.Sprintf("%d x %d x %d = %v", d[0], d[1], d[2], d.product())
	case d[1] != 1:
		return fmt.Sprintf("%d x %d = %v", d[0], d[1], d.product())
	}
	return fmt.Sprint(d[0])
}
