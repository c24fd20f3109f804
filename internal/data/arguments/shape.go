package arguments

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/data/dtypes"
	"github.com/simtbox/simtbox/internal/data/formats"
	"github.com/simtbox/simtbox/internal/data/textfile"
)

// maxAxes is NumPy's limit.
const maxAxes = 64

// WithShape gives the buffer's extents, outermost first. They count numbers, or else the structs that its parameter points to.
func (s Source) WithShape(shape []int) Source {
	s.shape = shape
	return s
}

// readAs reads the content, and gives it its shape.
func (s Source) readAs(e element) (*formats.Array, error) {
	array, err := s.read(e)
	if err != nil || len(s.shape) == 0 {
		return array, err
	}
	count, ok := countOf(s.shape)
	switch size := e.size; {
	case ok && count == uint64(array.Len()):
		array.Shape = s.shape
	case ok && size > 0 && uint64(len(array.Data))%size == 0 && count == uint64(len(array.Data))/size:
		array.Shape = append(slices.Clone(s.shape), int(size)/array.Type.Size())
	default:
		return nil, fmt.Errorf("it has %d elements, which is not a shape of %s", array.Len(), extentOf(&formats.Array{Shape: s.shape}))
	}
	if len(s.shape) == 1 {
		array.Shape = nil
	}
	return array, nil
}

// countOf multiplies extents, unless one is negative or they overflow.
func countOf(shape []int) (count uint64, ok bool) {
	count = 1
	for _, extent := range shape {
		if extent < 0 || extent > 0 && count > math.MaxInt64/uint64(extent) {
			return 0, false
		}
		count *= uint64(extent)
	}
	return count, len(shape) <= maxAxes
}

// parseZeros reads what follows "zeros:", a count or a shape such as 4x256.
func parseZeros(dtype dtypes.DType, text string) (Argument, error) {
	if count, err := dtypes.Uint64.ParseInteger(text); err == nil {
		return Zeros(dtype, count), nil
	}
	var shape []int
	for field := range strings.SplitSeq(text, "x") {
		extent, err := dtypes.Int64.ParseInteger(field)
		if shape = append(shape, int(extent)); err != nil {
			shape[0] = -1
		}
	}
	count, ok := countOf(shape)
	if !ok {
		return nil, fmt.Errorf("zeros:N needs a count of elements or a shape such as 4x256, not %s", textfile.Quote(text))
	}
	return Zeros(dtype, count).WithShape(shape), nil
}

// extentOf writes a shape as "4 x 256".
func extentOf(a *formats.Array) string {
	if a.Shape == nil {
		return fmt.Sprint(a.Len())
	}
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(a.Shape), "[]"), " ", " x ")
}
