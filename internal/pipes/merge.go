package pipes

import "github.com/simtbox/simtbox/hostabi"

// Merge is the last operand of the copy import: how its bytes meet those at the
// destination, plus 256 times the type of the elements.
type Merge uint32

const (
	replace = iota
	add
	maximum
	minimum
)

const (
	int8Type = iota
	int16Type
	int32Type
	halfType
	bfloatType
	floatType
)

func (m Merge) how() uint32     { return uint32(m & 0xff) }
func (m Merge) element() uint32 { return uint32(m >> 8) }
func (m Merge) exists() bool    { return m.how() <= minimum && m.element() <= floatType }

// Combines reports whether each element is updated atomically.
func (m Merge) Combines() bool { return m.how() != replace }

// Size is that of an element.
func (m Merge) Size() uint32 { return [...]uint32{1, 2, 4, 2, 2, 4}[m.element()] }

// Apply combines two elements. The result may have further bits above its size.
func (m Merge) Apply(old, value uint64) uint64 {
	first := [...]hostabi.CombineOp{halfType: hostabi.AddF16, bfloatType: hostabi.AddBF16, floatType: hostabi.AddF32}[m.element()]
	op := first + [...]hostabi.CombineOp{add: hostabi.AddInt, maximum: hostabi.MaxSigned, minimum: hostabi.MinSigned}[m.how()]
	if m.element() > int32Type {
		return uint64(op.Apply(uint32(old), uint32(value)))
	}
	unused := 32 - 8*m.Size()
	return uint64(op.Apply(uint32(old)<<unused, uint32(value)<<unused) >> unused)
}
