// Package arguments turns what users give a launch (numbers, structs, JSON and
// files) into the bytes of a kernel's parameters and buffers.
package arguments

import (
	"fmt"
	"strings"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/data/dtypes"
	"github.com/simtbox/simtbox/internal/data/formats"
	"github.com/simtbox/simtbox/internal/say"
)

// Argument is a value for a kernel parameter: a Number, Null, a Struct, a List or a Source.
type Argument interface{ isArgument() }

// Number is a number as text, which keeps every digit until its type is known.
type Number string

// Null is the null pointer, for callers to whom that is no number.
type Null struct{}

// Struct is a struct by value, with every field by name.
type Struct map[string]Argument

// List is an array within a struct, or a struct's fields in order.
type List []Argument

// Source is the content of a buffer, which is read once its type is known.
type Source struct {
	// Type is the element type that the caller stated, if any.
	Type dtypes.DType
	// Origin is the file's name, for messages.
	Origin string
	// Raw asks for the result in base64 when it is written as JSON.
	Raw   bool
	shape []int
	view  *View
	read  func(element) (*formats.Array, error)
}

func (Number) isArgument() {}
func (Null) isArgument()   {}
func (Struct) isArgument() {}
func (List) isArgument()   {}
func (Source) isArgument() {}

// element is what a Source learns of its parameter.
type element struct {
	formats.Want
	// size is the bytes in one element of "zeros:N", which may be a struct.
	size uint64
	// pointee is nil where the parameter does not say what it points to.
	pointee *hostabi.Type
	// description has the types of pointee's members.
	description *hostabi.Description
}

// Buffer is an array in device memory, before or after a launch.
type Buffer struct {
	// Name is the parameter's, or a path such as "table.rows".
	Name string
	formats.Array
	// Raw asks for base64 in JSON.
	Raw bool
	// attachedAt is its offset in the bytes after the JSON; see Attach.
	attachedAt *int
	// Storage, if set, holds Data from Offset on, and maybe other buffers too.
	Storage *Storage
	Offset  uint64
}

// Preview sums the buffer up in a line, such as "z: 1000 float32 [0, 3, 6, 9, ..., 2994, 2997]".
func (b *Buffer) Preview() string {
	const head, tail = 6, 2
	var shown []string
	for i := 0; i < b.Len(); i++ {
		if i == head && b.Len() > head+tail+1 {
			shown, i = append(shown, "..."), b.Len()-tail
		}
		shown = append(shown, b.Element(i))
	}
	line := fmt.Sprintf("%s: %s %s [%s]", b.Name, extentOf(&b.Array), b.Type, strings.Join(shown, ", "))
	if b.Remark != "" {
		line += " (" + b.Remark + ")"
	}
	return line
}

// Error is a mistake in what the caller gave.
type Error struct {
	// Field is the place in a request, such as "args[2].values[5]".
	Field   string
	Message string
}

func (e *Error) Error() string { return e.Field + ": " + e.Message }

// TooLargeError tells that the buffers of a launch need more than the device's memory.
type TooLargeError struct{ Name string }

func (e *TooLargeError) Error() string { return e.Say().Message }

// Say words the error for a finding.
func (e *TooLargeError) Say() say.Text {
	return say.F("buffer %s does not fit in device memory", e.Name)
}

// Zeros is a buffer of count elements that are zero.
func Zeros(dtype dtypes.DType, count uint64) Source {
	return Source{Type: dtype, read: func(e element) (*formats.Array, error) {
		if e.Type == "" {
			return nil, formats.ErrNeedsType
		}
		if count > e.Room/e.size {
			return nil, formats.ErrTooLarge
		}
		return &formats.Array{Type: e.Type, Data: make([]byte, count*e.size)}, nil
	}}
}

// Bytes is a buffer of little-endian elements. The launch's result replaces data.
func Bytes(dtype dtypes.DType, data []byte) Source {
	return Source{Type: dtype, Raw: true, read: func(e element) (*formats.Array, error) {
		return formats.Raw(data, e.Type)
	}}
}
