package buffers

import (
	"fmt"
	"strings"

	"github.com/simtbox/simtbox/hostabi"
)

// Param is a kernel parameter as callers see it.
type Param struct {
	Name string `json:"name"`
	// Type is as the source writes it.
	Type string `json:"type"`
	// Buffer tells that the parameter is a pointer.
	Buffer bool `json:"buffer,omitempty"`
	// DType is the type of the number or of the buffer's elements, where there is one.
	DType DType `json:"dtype,omitempty"`
}

// Signature lists a kernel's parameters.
func Signature(description *hostabi.Description, kernel *hostabi.Kernel) []Param {
	b := binder{Target: Target{Description: description}}
	params := make([]Param, len(kernel.Params))
	for i, param := range kernel.Params {
		t := b.paramType(param)
		params[i] = Param{Name: param.Name, Type: t.Name, DType: scalarDType(t)}
		if t.Kind == hostabi.KindPointer {
			params[i].Buffer, params[i].DType = true, b.elementOf(t).dtype
		}
	}
	return params
}

// Prototype writes a kernel as "scale(float* x, int n)".
func Prototype(description *hostabi.Description, kernel *hostabi.Kernel) string {
	var params []string
	for _, param := range Signature(description, kernel) {
		params = append(params, param.Type+" "+param.Name)
	}
	return fmt.Sprintf("%s(%s)", kernel.Name, strings.Join(params, ", "))
}
