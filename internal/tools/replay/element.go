package replay

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/simtbox/simtbox/internal/data/values"
	"github.com/simtbox/simtbox/internal/machine"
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

// candidates orders the objects by which of them a name means at a step. In a hybrid kernel those are the
// step's own, the tensors of that time, the kernel's buffers and arrays, and then the latest views.
func (r *Recording) candidates(step int) []Object {
	if !r.Hybrid {
		return r.Objects
	}
	ranks, state := make([]int, len(r.Objects)), r.StateAfter(step)
	const viewRank, bufferRank, tensorRank, ownRank = 1 << 40, 2 << 40, 3 << 40, 4 << 40
	for i, o := range r.Objects {
		switch {
		case o.Function == "":
			ranks[i] = bufferRank
		case o.since <= step:
			ranks[i] = viewRank + o.since
		}
	}
	for _, value := range state.values {
		if value.set.Object != nil {
			ranks[*value.set.Object] = max(ranks[*value.set.Object], tensorRank+value.age)
		}
	}
	if i := step - r.First; i >= 0 && i < len(r.Steps) {
		for _, a := range r.Steps[i].Accesses {
			if a.Object >= 0 {
				ranks[a.Object] = ownRank
			}
		}
		for _, span := range r.Steps[i].Spans {
			ranks[span.Object] = ownRank
		}
	}
	order := make([]int, len(ranks))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(ranks[b], ranks[a]) })
	objects := make([]Object, len(order))
	for i, index := range order {
		objects[i] = r.Objects[index]
	}
	return objects
}

// WriterOf turns an element, such as "tile[3][4]", into the question of what
// last wrote it up to a step. The thread matters for a local array.
func (r *Recording) WriterOf(element string, step, thread int) (WriterRequest, error) {
	var names []string
	problem := ""
	if pointer, dereferenced := strings.CutPrefix(element, "*"); dereferenced {
		element = pointer + "[0]"
	}
	for _, o := range r.candidates(step) {
		if !slices.Contains(names, o.Name) {
			names = append(names, o.Name)
		}
		path, named := strings.CutPrefix(element, o.Name)
		if _, member, found := strings.Cut(o.Name, "."); !named && found && o.Function != "" {
			path, named = strings.CutPrefix(element, member) // as the methods of its class have it
		}
		if !named || path != "" && path[0] != '[' && path[0] != '.' {
			continue
		}
		if offset, dtype, ok := o.locate(path); ok {
			if r.Hybrid && o.Pipe == "" {
				thread = 0
			}
			return WriterRequest{
				Launch: r.Launch, Block: r.Block, Step: step, Thread: thread, Pipe: o.Pipe, Space: o.Space, Address: o.Address.Add(offset), DType: dtype,
			}, nil
		}
		problem = fmt.Sprintf("%q is not an element: they run from %s to %s", element, o.element(0), o.element(int64(max(o.Length, 1)-1)*int64(o.ElementSize)))
		if len(o.Members) > 1 {
			if _, _, isStruct := o.locate(path + o.Members[0].Name); isStruct {
				problem = fmt.Sprintf("%q has members, which may have different writers; name one, such as %s", element, element+o.Members[0].Name)
			}
		}
		if r.Hybrid {
			break // a view of the same name is other memory
		}
	}
	unknown := fmt.Sprintf("the block does not touch %q; it touches %s", element, cmp.Or(strings.Join(names, ", "), "no memory"))
	return WriterRequest{}, badRequest("element", "%s", cmp.Or(problem, unknown))
}

// ThreadAt gives the linear index of a thread at a step. In a hybrid kernel that depends on the SIMT function, if one is running.
func (r *Recording) ThreadAt(step int, thread machine.Dim3) int {
	shape, known := r.BlockDim, slices.Clone(r.Queued)
	for _, taken := range r.Steps {
		known = append(known, taken.Issues...)
	}
	if i := step - r.First; i >= 0 && i < len(r.Steps) {
		if k := slices.IndexFunc(known, func(w Work) bool { return w.Call == r.Steps[i].Call && w.Threads != nil }); k >= 0 {
			shape = *known[k].Threads
		}
	}
	return int(machine.Dim3(shape).Linear(thread))
}
