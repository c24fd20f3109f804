package arguments

import (
	"fmt"
	"strings"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/data/dtypes"
)

// Param is a kernel parameter as callers see it.
type Param struct {
	Name string `json:"name"`
	// Type is as the source writes it.
	Type string `json:"type"`
	// Buffer tells that the parameter is a pointer.
	Buffer bool `json:"buffer,omitempty"`
	// DType is the type of the number or of the buffer's elements, where there is one.
	DType dtypes.DType `json:"dtype,omitempty"`
	// Fields are those of a struct by value, or of the structs in an array.
	Fields []Param `json:"fields,omitempty"`
	// Length is the number of elements of an array within a struct.
	Length int `json:"length,omitempty"`
	// Width counts the numbers in one element of a buffer, such as a float4, if it has several.
	Width int `json:"width,omitempty"`
}

// maxListedFields bounds a signature, since types that repeat each other multiply.
const maxListedFields = 256

// Signature lists a kernel's parameters.
func Signature(description *hostabi.Description, kernel *hostabi.Kernel) []Param {
	b, room := binder{Target: Target{Description: description}}, maxListedFields
	params := make([]Param, len(kernel.Params))
	for i, param := range kernel.Params {
		params[i] = b.describe(param.Name, b.paramType(param), &room)
	}
	return params
}

func (b *binder) describe(name string, t *hostabi.Type, room *int) Param {
	if t == nil {
		return Param{Name: name}
	}
	param := Param{Name: name, Type: t.Name, DType: scalarDType(t)}
	switch t.Kind {
	case hostabi.KindPointer:
		e := b.elementOf(t)
		param.Buffer, param.DType = true, e.Type
		if e.Type != "" && int(e.size) > e.Type.Size() {
			param.Width = int(e.size) / e.Type.Size()
		}
	case hostabi.KindArray:
		param = b.describe(name, b.Description.Type(t.Element), room)
		param.Type, param.Length = t.Name, int(t.Count)
	case hostabi.KindStruct:
		count := len(t.Fields) + len(t.BitFields)
		if count > *room {
			break
		}
		*room -= count
		for _, field := range b.fieldsOf(t) {
			param.Fields = append(param.Fields, b.describe(field.name, field.t, room))
		}
	}
	return param
}

// Prototype writes a kernel as "scale(float* x, int n)".
func Prototype(description *hostabi.Description, kernel *hostabi.Kernel) string {
	var params []string
	for _, param := range Signature(description, kernel) {
		params = append(params, param.Type+" "+param.Name)
	}
	return fmt.Sprintf("%s(%s)", kernel.Name, strings.Join(params, ", "))
}
