// Package buffers turns what users give a launch (numbers, JSON, and .npy,
// .bin and .csv files) into the bytes of a kernel's parameters, and back.
package buffers

import (
	"fmt"
	"strings"

	"github.com/simtbox/simtbox/hostabi"
)

// DType is an element type, by its NumPy name.
type DType string

// The element types.
const (
	Bool     DType = "bool"
	Int8     DType = "int8"
	Int16    DType = "int16"
	Int32    DType = "int32"
	Int64    DType = "int64"
	Uint8    DType = "uint8"
	Uint16   DType = "uint16"
	Uint32   DType = "uint32"
	Uint64   DType = "uint64"
	Float16  DType = "float16"
	Bfloat16 DType = "bfloat16"
	Float32  DType = "float32"
	Float64  DType = "float64"
)

type dtypeInfo struct {
	name DType
	kind hostabi.TypeKind
	size int
	// npy is the type's code in a .npy header, without the byte order.
	npy string
}

var dtypes = []dtypeInfo{
	{Bool, hostabi.KindBool, 1, "b1"},
	{Int8, hostabi.KindSigned, 1, "i1"},
	{Int16, hostabi.KindSigned, 2, "i2"},
	{Int32, hostabi.KindSigned, 4, "i4"},
	{Int64, hostabi.KindSigned, 8, "i8"},
	{Uint8, hostabi.KindUnsigned, 1, "u1"},
	{Uint16, hostabi.KindUnsigned, 2, "u2"},
	{Uint32, hostabi.KindUnsigned, 4, "u4"},
	{Uint64, hostabi.KindUnsigned, 8, "u8"},
	{Float16, hostabi.KindFloat, 2, "f2"},
	{Bfloat16, hostabi.KindBfloat, 2, "V2"}, // as ml_dtypes saves it
	{Float32, hostabi.KindFloat, 4, "f4"},
	{Float64, hostabi.KindFloat, 8, "f8"},
}

func findDType(matches func(dtypeInfo) bool) dtypeInfo {
	for _, info := range dtypes {
		if matches(info) {
			return info
		}
	}
	return dtypeInfo{}
}

func (t DType) info() dtypeInfo {
	return findDType(func(info dtypeInfo) bool { return info.name == t })
}

// ParseDType checks the name of an element type.
func ParseDType(name string) (DType, error) {
	if DType(name).Size() > 0 {
		return DType(name), nil
	}
	var names []string
	for _, info := range dtypes {
		names = append(names, string(info.name))
	}
	return "", fmt.Errorf("%s is not an element type; use one of %s", quote(name), strings.Join(names, ", "))
}

// scalarDType gives "" for a type that is not a number.
func scalarDType(t *hostabi.Type) DType {
	return findDType(func(info dtypeInfo) bool { return info.kind == t.Kind && info.size == int(t.Size) }).name
}

// Size is the number of bytes in one element.
func (t DType) Size() int { return t.info().size }

func (t DType) isFloat() bool {
	kind := t.info().kind
	return kind == hostabi.KindFloat || kind == hostabi.KindBfloat
}

// quote shows a user's text in a message, at a bounded length.
func quote(text string) string {
	const longest = 40
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "..."
	}
	return fmt.Sprintf("%q", text)
}
