// Package values prints the bits of a kernel's variables as a debugger does.
package values

import (
	"fmt"
	"math"
	"strconv"

	"github.com/x448/float16"

	"github.com/simtbox/simtbox/hostabi"
)

// maxMembers bounds the members that are listed of one type.
const maxMembers = 256

// Member is a number or a pointer within a value.
type Member struct {
	// Path is what follows the value's name, such as ".at[2].x".
	Path   string
	Offset uint32
	Type   *hostabi.Type
}

// Members flattens a type. A number is its own only member.
func Members(description *hostabi.Description, t *hostabi.Type) []Member {
	var members []Member
	// Types without members could otherwise nest to any amount of work.
	visits := 8 * maxMembers
	var visit func(Member)
	visit = func(m Member) {
		switch visits--; {
		case m.Type == nil || len(members) == maxMembers || visits < 0:
		case m.Type.Kind == hostabi.KindStruct:
			for _, field := range m.Type.Fields {
				path := m.Path
				if field.Name != "" {
					path += "." + field.Name
				}
				visit(Member{path, m.Offset + field.Offset, description.Type(field.Type)})
			}
		case m.Type.Kind == hostabi.KindArray:
			element := description.Type(m.Type.Element)
			for i := uint32(0); element != nil && i < min(m.Type.Count, maxMembers); i++ {
				visit(Member{fmt.Sprintf("%s[%d]", m.Path, i), m.Offset + i*element.Size, element})
			}
		case m.Type.Size >= 1 && m.Type.Size <= 8:
			members = append(members, m)
		}
	}
	visit(Member{Type: t})
	return members
}

// Scalar says how to read a number or a pointer.
type Scalar struct {
	Kind hostabi.TypeKind
	Size uint32
}

// ScalarOf is the way to read a Member's type.
func ScalarOf(t *hostabi.Type) Scalar { return Scalar{t.Kind, t.Size} }

// DType is NumPy's name for the scalar, or "pointer".
func (s Scalar) DType() string {
	if s.Kind == hostabi.KindBool || s.Kind == hostabi.KindPointer {
		return string(s.Kind)
	}
	return fmt.Sprint(s.Kind, 8*s.Size)
}

// ParseDType is the reverse of DType.
func ParseDType(name string) (Scalar, bool) {
	for _, s := range []Scalar{
		{hostabi.KindBool, 1}, {hostabi.KindPointer, 4}, {hostabi.KindBfloat, 2},
		{hostabi.KindFloat, 2}, {hostabi.KindFloat, 4}, {hostabi.KindFloat, 8},
		{hostabi.KindSigned, 1}, {hostabi.KindSigned, 2}, {hostabi.KindSigned, 4}, {hostabi.KindSigned, 8},
		{hostabi.KindUnsigned, 1}, {hostabi.KindUnsigned, 2}, {hostabi.KindUnsigned, 4}, {hostabi.KindUnsigned, 8},
	} {
		if s.DType() == name {
			return s, true
		}
	}
	return Scalar{}, false
}

// Format prints the low bytes of bits, with the fewest digits that tell them apart.
func (s Scalar) Format(bits uint64) string {
	unused := 64 - 8*s.Size
	bits = bits << unused >> unused
	switch {
	case s.Kind == hostabi.KindBool:
		return strconv.FormatBool(bits != 0)
	case s.Kind == hostabi.KindSigned:
		return strconv.FormatInt(int64(bits<<unused)>>unused, 10)
	case s.Kind == hostabi.KindUnsigned:
		return strconv.FormatUint(bits, 10)
	case s == Scalar{hostabi.KindFloat, 8}:
		return formatFloat(math.Float64frombits(bits), 64)
	case s == Scalar{hostabi.KindFloat, 4}:
		return formatFloat(float64(math.Float32frombits(uint32(bits))), 32)
	case s == Scalar{hostabi.KindFloat, 2}:
		return formatNarrow(float16.Frombits(uint16(bits)).Float32(), func(f float32) bool {
			return uint64(float16.Fromfloat32(f).Bits()) == bits
		})
	case s.Kind == hostabi.KindBfloat:
		return formatNarrow(math.Float32frombits(uint32(bits<<16)), func(f float32) bool {
			wide := math.Float32bits(f)
			return uint64((wide+0x7fff+wide>>16&1)>>16) == bits
		})
	}
	return fmt.Sprintf("%#x", bits)
}

func formatFloat(value float64, bitSize int) string {
	if size := math.Abs(value); size >= 1e-4 && size < 1e9 {
		return strconv.FormatFloat(value, 'f', -1, bitSize)
	}
	return strconv.FormatFloat(value, 'g', -1, bitSize)
}

func formatNarrow(value float32, roundsBack func(float32) bool) string {
	for digits := 1; digits <= 5 && value != float32(int32(value)); digits++ {
		short, _ := strconv.ParseFloat(strconv.FormatFloat(float64(value), 'g', digits, 32), 32)
		if roundsBack(float32(short)) {
			return formatFloat(short, 32)
		}
	}
	return formatFloat(float64(value), 32)
}

// Bits reads up to 8 little-endian bytes.
func Bits(data []byte) (bits uint64) {
	for i, b := range data[:min(len(data), 8)] {
		bits |= uint64(b) << (8 * i)
	}
	return bits
}

// Shape gives the dimensions of an array type, outermost first.
func Shape(description *hostabi.Description, t *hostabi.Type) (shape []uint32) {
	for ; t != nil && t.Kind == hostabi.KindArray; t = description.Type(t.Element) {
		shape = append(shape, t.Count)
	}
	return shape
}
