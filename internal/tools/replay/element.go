package replay

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/simtbox/simtbox/internal/data/values"
)

// declared gives the object's dimensions and the size of an element, as the source has them.
func (o *Object) declared() (shape []uint64, size uint64) {
	shape, size = o.Shape, uint64(o.ElementSize)
	if shape == nil {
		shape = []uint64{o.Length}
	}
	if _, plain := values.ParseDType(o.DType); plain && o.Members != nil {
		shape, size = shape[:len(shape)-1], size*uint64(len(o.Members))
	}
	if len(shape) == 0 {
		shape = []uint64{1}
	}
	return shape, size
}

// element names what lies at an offset, such as "tile[3][4]" or "points[7].x".
func (o *Object) element(offset int64) string {
	shape, size := o.declared()
	index, into := offset/int64(size), offset%int64(size)
	if into < 0 {
		index, into = index-1, into+int64(size)
	}
	var path string
	for axis := len(shape) - 1; axis > 0 && index >= 0 && shape[axis] > 0; axis-- {
		path, index = fmt.Sprintf("[%d]%s", index%int64(shape[axis]), path), index/int64(shape[axis])
	}
	if !o.single || index != 0 {
		path = fmt.Sprintf("[%d]%s", index, path)
	}
	if i := slices.IndexFunc(o.Members, func(m Member) bool { return int64(m.Offset) == into }); i >= 0 {
		path += o.Members[i].Name
	} else if into != 0 {
		path += fmt.Sprintf(" at byte %d", into)
	}
	return o.Name + path
}

// locate is the reverse of element, for what follows the name. It also takes
// one flat subscript for several, and none for the first element.
func (o *Object) locate(path string) (offset uint64, dtype string, ok bool) {
	shape, size := o.declared()
	subscripts, member, _ := strings.Cut(path, ".")
	fields := strings.FieldsFunc(subscripts, func(r rune) bool { return r == '[' || r == ']' })
	if len(fields) <= 1 {
		shape = []uint64{o.Length * uint64(o.ElementSize) / size}
	} else if len(fields) != len(shape) {
		return 0, "", false
	}
	for axis, field := range fields {
		n, err := strconv.ParseUint(strings.TrimSpace(field), 10, 64)
		if err != nil || n >= shape[axis] {
			return 0, "", false
		}
		offset = offset*shape[axis] + n
	}
	for _, m := range o.Members {
		if member == "" && len(o.Members) == 1 || m.Name == "."+member {
			return offset*size + uint64(m.Offset), m.DType, true
		}
	}
	return offset * size, o.DType, member == "" && len(o.Members) == 0
}

// WriterOf turns an element, such as "tile[3][4]", into the question of what
// last wrote it up to a step. The thread matters for a local array.
func (r *Recording) WriterOf(element string, step, thread int) (WriterRequest, error) {
	var names []string
	problem := ""
	if pointer, dereferenced := strings.CutPrefix(element, "*"); dereferenced {
		element = pointer + "[0]"
	}
	for _, o := range r.Objects {
		names = append(names, o.Name)
		path, named := strings.CutPrefix(element, o.Name)
		if !named || path != "" && path[0] != '[' && path[0] != '.' {
			continue
		}
		if offset, dtype, ok := o.locate(path); ok {
			return WriterRequest{Launch: r.Launch, Block: r.Block, Step: step, Thread: thread, Space: o.Space, Address: o.Address.Add(offset), DType: dtype}, nil
		}
		problem = fmt.Sprintf("%q is not an element: they run from %s to %s", element, o.element(0), o.element(int64(max(o.Length, 1)-1)*int64(o.ElementSize)))
		if len(o.Members) > 1 {
			if _, _, isStruct := o.locate(path + o.Members[0].Name); isStruct {
				problem = fmt.Sprintf("%q has members, which may have different writers; name one, such as %s", element, element+o.Members[0].Name)
			}
		}
	}
	unknown := fmt.Sprintf("the block does not touch %q; it touches %s", element, cmp.Or(strings.Join(names, ", "), "no memory"))
	return WriterRequest{}, badRequest("element", "%s", cmp.Or(problem, unknown))
}
