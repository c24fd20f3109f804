package arguments

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/data/allclose"
	"github.com/simtbox/simtbox/internal/data/dtypes"
	"github.com/simtbox/simtbox/internal/data/formats"
	"github.com/simtbox/simtbox/internal/data/textfile"
)

// Expectation is what a buffer should hold after a launch.
type Expectation struct {
	// Buffer is a parameter's name or position, or a path such as "table.rows".
	Buffer string
	// Wanted is a Source of any type with as many elements, or one Number for all.
	Wanted Argument
}

// Expected is an Expectation that fits Bound.Buffers[Buffer].
type Expected struct {
	Buffer int
	allclose.Expected
}

var errTolerance = errors.New("a tolerance is a finite number from 0 up, such as 1e-3")

func isTolerance(value float64) bool { return value >= 0 && !math.IsInf(value, 1) }

// ParseTolerance reads an rtol or an atol.
func ParseTolerance(text string) (*float64, error) {
	value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || !isTolerance(value) {
		return nil, errTolerance
	}
	return &value, nil
}

// Expect reads what the buffers should hold. A mistake is an *Error.
func (b *Bound) Expect(all []Expectation, tolerance allclose.Tolerance) ([]Expected, error) {
	for i, value := range []*float64{tolerance.Rtol, tolerance.Atol} {
		if field := [...]string{"rtol", "atol"}[i]; value != nil && !isTolerance(*value) {
			return nil, &Error{field, fmt.Sprintf("%s is %v, but %v", field, *value, errTolerance)}
		}
	}
	var expected []Expected
	for _, one := range all {
		fail := func(err error) error {
			return &Error{"expect." + one.Buffer, fmt.Sprintf("expected output for %s: %v", textfile.Quote(one.Buffer), err)}
		}
		index, err := b.find(one.Buffer)
		if err != nil {
			return nil, fail(err)
		} else if slices.ContainsFunc(expected, func(e Expected) bool { return e.Buffer == index }) {
			return nil, fail(errors.New("it is given twice"))
		}
		e, err := b.expectedOf(index, one.Wanted)
		if source, _ := one.Wanted.(Source); err != nil && source.Origin != "" {
			return nil, fail(fmt.Errorf("%s: %w", source.Origin, err))
		} else if err != nil {
			return nil, fail(err)
		}
		e.Tolerance = tolerance
		expected = append(expected, Expected{index, e})
	}
	return expected, nil
}

func (b *Bound) find(name string) (int, error) {
	param, _, _ := strings.Cut(name, ".")
	if index, ok := FindParam(b.target.Kernel, param); ok {
		name = b.target.Kernel.Params[index].Name + name[len(param):]
	}
	var names []string
	for i, buffer := range b.Buffers {
		if names = append(names, buffer.Name); buffer.Name == name {
			return i, nil
		}
	}
	return 0, fmt.Errorf("there is no such buffer; this launch has %s", cmp.Or(strings.Join(names, ", "), "none"))
}

func (b *Bound) expectedOf(index int, given Argument) (allclose.Expected, error) {
	buffer, param := b.Buffers[index].Array, b.elements[index]
	e := allclose.Expected{Name: b.Buffers[index].Name}
	wanted, err := readWanted(given, buffer.Type, b.target.Room)
	if err != nil {
		return e, err
	}
	e.Wanted = *wanted
	_, forAll := given.(Number)
	// A view says what its elements are, so only uint8 stands for bytes there.
	isBytes := buffer.Type == dtypes.Uint8 || buffer.Type.Size() == 1 && b.Buffers[index].Storage == nil
	if !forAll && param.Untyped && isBytes && len(wanted.Data) == len(buffer.Data) {
		if members := membersOf(b.target.Description, param.pointee); members != nil && wanted.Type.Size() == 1 && len(buffer.Data)%int(param.pointee.Size) == 0 {
			if source, _ := given.(Source); source.view != nil && source.view.Record != nil {
				if err := source.view.Record.matches(param.pointee, members); err != nil {
					return e, err
				}
			}
			e.Members, e.Size = members, int(param.pointee.Size)
			e.Shape = shapeOfStructs(e.Size, len(buffer.Data), buffer.Shape, wanted.Shape)
			return e, nil
		}
		// Only what is expected of them says what these bytes are.
		if wanted.Type.Size() > 1 {
			buffer.Shape = nil
		}
		buffer.Type = wanted.Type
	}
	e.Members, e.Size, e.Shape = []allclose.Member{{Type: buffer.Type}}, buffer.Type.Size(), buffer.Shape
	switch {
	case forAll:
	case wanted.Len() != buffer.Len(), buffer.Shape != nil && wanted.Shape != nil && !sameLayout(buffer.Shape, wanted.Shape):
		return e, fmt.Errorf("it has %s %s elements, but the buffer has %s %s elements", extentOf(wanted), wanted.Type, extentOf(&buffer), buffer.Type)
	case e.Shape == nil:
		e.Shape = wanted.Shape
	}
	if e.Shape == nil {
		e.Shape = []int{buffer.Len()}
	}
	return e, nil
}

// readWanted keeps the type that a file or a caller states, so that nothing is rounded before it is compared.
func readWanted(given Argument, dtype dtypes.DType, room uint64) (*formats.Array, error) {
	switch given := given.(type) {
	case Number:
		data, err := dtype.AppendNumber(nil, string(given))
		return &formats.Array{Type: dtype, Data: data}, err
	case Source:
		dtype = cmp.Or(given.Type, dtype)
		return given.readAs(element{Want: formats.Want{Type: dtype, Stated: given.Type != "", Untyped: true, Room: room}, size: uint64(dtype.Size())})
	}
	return nil, errors.New("it must be a buffer, or one number for all elements")
}

// sameLayout lets shapes differ in axes of one element, and lets a row or a column stand for a flat array.
func sameLayout(a, b []int) bool {
	isOne := func(extent int) bool { return extent == 1 }
	a, b = slices.DeleteFunc(slices.Clone(a), isOne), slices.DeleteFunc(slices.Clone(b), isOne)
	return len(a) < 2 || len(b) < 2 || slices.Equal(a, b)
}

// shapeOfStructs counts structs, where the shapes count bytes.
func shapeOfStructs(size, bytes int, shapes ...[]int) []int {
	for _, shape := range shapes {
		if last := len(shape) - 1; last > 0 && shape[last] == size {
			return shape[:last]
		} else if last > 0 && shape[last]%size == 0 {
			return append(slices.Clone(shape[:last]), shape[last]/size)
		}
	}
	return []int{bytes / size}
}

// maxComparedMembers bounds the work on a description. A larger struct is compared as bytes.
const maxComparedMembers = 1 << 16

// membersOf lists the numbers of a struct in the order of their offsets, without its padding. It gives nil for any other type.
func membersOf(description *hostabi.Description, whole *hostabi.Type) (members []allclose.Member) {
	visits := maxComparedMembers
	var visit func(t *hostabi.Type, path string, offset, depth int) bool
	visit = func(t *hostabi.Type, path string, offset, depth int) bool {
		if visits--; t == nil || t.BitFields != nil || visits < 0 || depth > maxTypeDepth || offset+int(t.Size) > int(whole.Size) {
			return false
		}
		known := true
		switch t.Kind {
		case hostabi.KindStruct:
			for _, field := range t.Fields {
				known = known && visit(description.Type(field.Type), strings.TrimSuffix(path+"."+field.Name, "."), offset+int(field.Offset), depth+1)
			}
			return known && (len(t.Fields) > 0 || t.Size <= 1)
		case hostabi.KindArray:
			for i := 0; known && i < int(t.Count); i++ {
				known = visit(description.Type(t.Element), fmt.Sprintf("%s[%d]", path, i), offset+i*int(t.Size/t.Count), depth+1)
			}
			return known
		}
		dtype := cmp.Or(scalarDType(t), dtypes.Of(hostabi.KindUnsigned, t.Size))
		members = append(members, allclose.Member{Path: path, Offset: offset, Type: dtype})
		return dtype != "" && path != ""
	}
	if !visit(whole, "", 0, 0) {
		return nil
	}
	slices.SortStableFunc(members, func(a, b allclose.Member) int { return a.Offset - b.Offset })
	return members
}
