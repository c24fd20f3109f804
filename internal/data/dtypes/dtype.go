// Package dtypes has the element types of buffers and variables, and their numbers as bits and as text.
package dtypes

import (
	"fmt"
	"strings"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/data/textfile"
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

type row struct {
	name DType
	kind hostabi.TypeKind
	size int
	npy  string
}

var table = []row{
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

func find(matches func(row) bool) row {
	for _, info := range table {
		if matches(info) {
			return info
		}
	}
	return row{}
}

// byName is asked for each element of a buffer that is read or written as text.
var byName = func() map[DType]row {
	rows := map[DType]row{}
	for _, info := range table {
		rows[info.name] = info
	}
	return rows
}()

func (t DType) info() row { return byName[t] }

// All lists the element types.
func All() (all []DType) {
	for _, info := range table {
		all = append(all, info.name)
	}
	return all
}

// Parse checks the name of an element type.
func Parse(name string) (DType, error) {
	if DType(name).Size() > 0 {
		return DType(name), nil
	}
	var names []string
	for _, t := range All() {
		names = append(names, string(t))
	}
	return "", fmt.Errorf("%s is not an element type; use one of %s", textfile.Quote(name), strings.Join(names, ", "))
}

// Of gives "" for a type that is not a number.
func Of(kind hostabi.TypeKind, size uint32) DType {
	return find(func(info row) bool { return info.kind == kind && info.size == int(size) }).name
}

// OfNPYCode gives "" for the code of any other type.
func OfNPYCode(code string) DType {
	return find(func(info row) bool { return info.npy == code }).name
}

// Size is the number of bytes in one element.
func (t DType) Size() int { return t.info().size }

// Kind is the type's kind in a module's description.
func (t DType) Kind() hostabi.TypeKind { return t.info().kind }

// NPYCode is the type's code in a .npy header, without the byte order.
func (t DType) NPYCode() string { return t.info().npy }

// IsFloat tells the floats from the integers and bool.
func (t DType) IsFloat() bool {
	kind := t.Kind()
	return kind == hostabi.KindFloat || kind == hostabi.KindBfloat
}
