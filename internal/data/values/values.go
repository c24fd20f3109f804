// Package values prints the bits of a kernel's variables as a debugger does.
package values

import (
	"fmt"
	"math"
	"strconv"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/data/dtypes"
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
	return flatten(description, t, false)
}

// Outline is Members, but leaves each struct whole that has a Role.
func Outline(description *hostabi.Description, t *hostabi.Type) []Member {
	return flatten(description, t, true)
}

func flatten(description *hostabi.Description, t *hostabi.Type, keepsRoles bool) []Member {
	var members []Member
	// Types without members could otherwise nest to any amount of work.
	visits := 8 * maxMembers
	var visit func(Member)
	visit = func(m Member) {
		switch visits--; {
		case m.Type == nil || len(members) == maxMembers || visits < 0:
		case keepsRoles && m.Type.Role != "":
			members = append(members, m)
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

// DType is NumPy's name for the scalar, "pointer", or "pointer32" in a 32-bit module.
func (s Scalar) DType() string {
	if s.Kind == hostabi.KindBool || s == (Scalar{hostabi.KindPointer, 8}) {
		return string(s.Kind)
	}
	return fmt.Sprint(s.Kind, 8*s.Size)
}

// ParseDType is the reverse of DType.
func ParseDType(name string) (Scalar, bool) {
	for _, pointer := range []Scalar{{hostabi.KindPointer, 8}, {hostabi.KindPointer, 4}} {
		if name == pointer.DType() {
			return pointer, true
		}
	}
	dtype := dtypes.DType(name)
	return Scalar{dtype.Kind(), uint32(dtype.Size())}, dtype.Size() > 0
}

// Format prints the low bytes of bits, with the fewest digits that tell them apart.
func (s Scalar) Format(bits uint64) string {
	unused := 64 - 8*s.Size
	bits = bits << unused >> unused
	switch dtype := dtypes.Of(s.Kind, s.Size); {
	case s.Kind == hostabi.KindBool:
		return strconv.FormatBool(bits != 0)
	case dtype == "":
		return fmt.Sprintf("%#x", bits)
	case !dtype.IsFloat():
		return dtype.Format(bits)
	case dtype == dtypes.Float64:
		return formatFloat(dtype.FloatValue(bits), 64)
	case dtype == dtypes.Float32:
		return formatFloat(dtype.FloatValue(bits), 32)
	default:
		return formatNarrow(dtype, bits)
	}
}

func formatFloat(value float64, bitSize int) string {
	if size := math.Abs(value); size >= 1e-4 && size < 1e9 {
		return strconv.FormatFloat(value, 'f', -1, bitSize)
	}
	return strconv.FormatFloat(value, 'g', -1, bitSize)
}

func formatNarrow(dtype dtypes.DType, bits uint64) string {
	value := dtype.FloatValue(bits)
	for digits := 1; digits <= 5 && value != float64(int32(value)); digits++ {
		short, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 32), 32)
		if dtype.FloatBits(short) == bits {
			return formatFloat(short, 32)
		}
	}
	return formatFloat(value, 32)
}

// Shape gives the dimensions of an array type, outermost first.
func Shape(description *hostabi.Description, t *hostabi.Type) (shape []uint32) {
	for ; t != nil && t.Kind == hostabi.KindArray; t = description.Type(t.Element) {
		shape = append(shape, t.Count)
	}
	return shape
}
