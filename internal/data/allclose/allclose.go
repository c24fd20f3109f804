// Package allclose compares a buffer with what was expected of it, by the rule
// of numpy.allclose with equal_nan.
package allclose

import (
	"bytes"
	"fmt"
	"math"
	"strconv"

	"github.com/simtbox/simtbox/internal/data/dtypes"
	"github.com/simtbox/simtbox/internal/data/formats"
	"github.com/simtbox/simtbox/internal/report"
)

// Tolerance lets an element be Atol + Rtol × |expected| away. What is nil goes by the element's type.
type Tolerance struct{ Rtol, Atol *float64 }

// defaults has rtol and atol. The narrow types may be off by two units in the last place, and integers not at all.
var defaults = map[dtypes.DType][2]float64{
	dtypes.Float64:  {1e-7, 1e-9},
	dtypes.Float32:  {1e-5, 1e-6},
	dtypes.Float16:  {2e-3, 1e-5},
	dtypes.Bfloat16: {1.6e-2, 1e-5},
}

func (t Tolerance) of(dtype dtypes.DType) (rtol, atol float64) {
	rtol, atol = defaults[dtype][0], defaults[dtype][1]
	if t.Rtol != nil {
		rtol = *t.Rtol
	}
	if t.Atol != nil {
		atol = *t.Atol
	}
	return rtol, atol
}

// Member is a number within each element of a buffer.
type Member struct {
	// Path follows the element's index, such as ".x". It is empty if the element is the number.
	Path   string
	Offset int
	Type   dtypes.DType
}

// Expected is what one buffer should hold.
type Expected struct {
	Name string
	// Shape counts elements of Size bytes.
	Shape   []int
	Size    int
	Members []Member
	// Wanted has a number for each element, or one for all. For structs it has their bytes.
	Wanted formats.Array
	Tolerance
}

func (e *Expected) columns(data []byte, m Member) (got, wanted column) {
	got = column{data[min(m.Offset, len(data)):], e.Size, m.Type}
	switch {
	case m.Path != "":
		return got, column{e.Wanted.Data[min(m.Offset, len(data)):], e.Size, m.Type}
	case e.Wanted.Len() == 1:
		return got, column{e.Wanted.Data, 0, e.Wanted.Type}
	}
	return got, column{e.Wanted.Data, e.Wanted.Type.Size(), e.Wanted.Type}
}

// position is one number of a buffer.
type position struct {
	index  int
	member Member
}

// Compare gives nil if the buffer's bytes are close enough. It leaves the writer to the caller.
func (e *Expected) Compare(data []byte) *report.Difference {
	count := len(data) / e.Size
	d := report.Difference{Buffer: e.Name, Shape: e.Shape, Elements: count * len(e.Members), Writer: report.UnknownWriter}
	var first, largest position
	var largestError float64
	for _, m := range e.Members {
		got, wanted := e.columns(data, m)
		rtol, atol := e.of(m.Type)
		eachWrong(got, wanted, count, rtol, atol, func(index int, value, distance float64) {
			if d.Differing == 0 || index < first.index {
				first = position{index, m}
			}
			if d.Differing == 0 || distance > largestError || math.IsNaN(largestError) && !math.IsNaN(distance) {
				largest, largestError = position{index, m}, distance
			}
			if d.Differing++; math.IsNaN(value) {
				d.NaNs++
			}
		})
	}
	if d.Differing == 0 {
		return nil
	}
	d.First, d.Largest, d.LargestError = e.describe(data, first), e.describe(data, largest), formatError(largestError)
	d.Rtol, d.Atol = e.of(first.member.Type)
	return &d
}

func eachWrong(got, wanted column, count int, rtol, atol float64, visit func(index int, value, distance float64)) {
	const batch = 512
	var a, b [batch]float64
	alike, wide := got.dtype == wanted.dtype && got.stride == wanted.stride, got.isWideInteger() || wanted.isWideInteger()
	for start := 0; start < count; start += batch {
		n := min(batch, count-start)
		if alike && bytes.Equal(got.span(start, n), wanted.span(start, n)) {
			continue
		}
		got.load(start, a[:n])
		wanted.load(start, b[:n])
		for i, x := range a[:n] {
			y := b[i]
			distance := math.Abs(x - y)
			if wide && distance < math.Inf(1) && max(math.Abs(x), math.Abs(y)) >= 1<<53 {
				distance = exactDistance(got, wanted, start+i)
			}
			switch {
			case distance <= atol+rtol*math.Abs(y) && distance < math.Inf(1):
			case math.IsNaN(distance) && (x == y || math.IsNaN(x) && math.IsNaN(y)):
			default:
				visit(start+i, x, distance)
			}
		}
	}
}

func (e *Expected) describe(data []byte, at position) report.WrongElement {
	got, wanted := e.columns(data, at.member)
	wrong := report.WrongElement{
		Index: make([]int, len(e.Shape)), DType: string(got.dtype), Offset: uint64(at.index*e.Size + at.member.Offset),
		Got: got.dtype.Format(got.bits(at.index)), Wanted: wanted.dtype.Format(wanted.bits(at.index)),
	}
	path, rest := at.member.Path, at.index
	for axis := len(e.Shape) - 1; axis >= 0; axis-- {
		wrong.Index[axis], rest = rest%e.Shape[axis], rest/e.Shape[axis]
		path = fmt.Sprintf("[%d]%s", wrong.Index[axis], path)
	}
	wrong.Name = e.Name + path
	return wrong
}

// formatError keeps the digits of a whole number, and a few of any other.
func formatError(distance float64) string {
	if distance == math.Trunc(distance) && distance < 1<<53 {
		return strconv.FormatFloat(distance, 'f', 0, 64)
	}
	short, _ := strconv.ParseFloat(strconv.FormatFloat(distance, 'g', 6, 64), 64)
	return dtypes.Float64.Format(math.Float64bits(short))
}
