package arguments

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/data/allclose"
	"github.com/simtbox/simtbox/internal/data/dtypes"
	"github.com/simtbox/simtbox/internal/data/formats"
	"github.com/simtbox/simtbox/internal/machine/pages"
)

// Storage is memory that becomes one allocation on the device, however many views of it a launch has.
type Storage struct {
	Data []byte
	// Pages, if set, holds Data. A launch may then work on it in place, even one that is stopped half-way.
	Pages *pages.Movable
}

// View is an array of the caller's within a Storage. Its elements are never converted, since the results replace them.
type View struct {
	Storage *Storage `json:"-"`
	Offset  uint64   `json:"offset"`
	Size    uint64   `json:"size"`
	Shape   []int    `json:"shape"`
	// Its elements are numbers of one DType, or else each is a Record.
	DType  dtypes.DType `json:"dtype"`
	Record *Record      `json:"record"`
}

// Record is the layout of an element that has several numbers, such as a struct or a complex number.
type Record struct {
	Size    int            `json:"size"`
	Numbers []RecordNumber `json:"numbers"`
}

// RecordNumber is one of them.
type RecordNumber struct {
	Offset int          `json:"offset"`
	DType  dtypes.DType `json:"dtype"`
}

// Source makes the view an argument.
func (v *View) Source() Source {
	return Source{Raw: true, view: v, read: func(e element) (*formats.Array, error) {
		array, err := v.array()
		if err != nil {
			return nil, err
		}
		return array, v.suits(e, array.Type)
	}}
}

func (v *View) array() (*formats.Array, error) {
	dtype, shape := v.DType, v.Shape
	if v.Record != nil {
		dtype = v.Record.commonType()
		shape = append(slices.Clone(shape), v.Record.Size/max(dtype.Size(), 1))
	}
	if _, err := dtypes.Parse(string(dtype)); err != nil {
		return nil, err
	}
	room, size := uint64(len(v.Storage.Data)), uint64(dtype.Size())
	if count, ok := countOf(shape); !ok || v.Size%size != 0 || count != v.Size/size || v.Size > room || v.Offset > room-v.Size {
		return nil, errors.New("its shape does not fit its memory")
	}
	if len(shape) < 2 {
		shape = nil
	}
	return &formats.Array{Type: dtype, Data: v.Storage.Data[v.Offset:][:v.Size], Shape: shape}, nil
}

// commonType is that of all the record's numbers if they fill it, and otherwise uint8.
func (r *Record) commonType() dtypes.DType {
	if len(r.Numbers) == 0 {
		return dtypes.Uint8
	}
	first := r.Numbers[0].DType
	if len(r.Numbers)*first.Size() != r.Size || slices.ContainsFunc(r.Numbers, func(n RecordNumber) bool { return n.DType != first }) {
		return dtypes.Uint8
	}
	return first
}

func (v *View) suits(e element, dtype dtypes.DType) error {
	t := e.pointee
	switch {
	case t == nil, scalarDType(t) == dtypes.Uint8, t.Size == 1 && strings.HasSuffix(t.Name, "char"):
		return nil
	case v.Record != nil && t.Kind == hostabi.KindStruct:
		return v.Record.matches(t, membersOf(e.description, t))
	case dtype == e.Type:
		return nil
	case e.Type == dtypes.Uint8:
		return fmt.Errorf("it needs records laid out like %s, or their bytes as uint8, not %s", t.Name, dtype)
	}
	return fmt.Errorf("it points to %s and needs %s elements, not %s", t.Name, e.Type, cmp.Or(v.DType, "these records"))
}

func (r *Record) matches(t *hostabi.Type, members []allclose.Member) error {
	if r.Size != int(t.Size) {
		return fmt.Errorf("a %s has %d bytes, but the array's records have %d; NumPy pads as C does with align=True", t.Name, t.Size, r.Size)
	}
	given, matched := map[RecordNumber]bool{}, map[int]bool{}
	for _, number := range r.Numbers {
		given[number] = true
	}
	// Of a union's members, one will do.
	for _, m := range members {
		matched[m.Offset] = matched[m.Offset] || given[RecordNumber{m.Offset, m.Type}]
	}
	for _, m := range members {
		if !matched[m.Offset] {
			return fmt.Errorf("%s%s is a %s at byte %d, and the array's records have none there", t.Name, m.Path, m.Type, m.Offset)
		}
	}
	return nil
}

// byValue gives the view's numbers for a parameter that holds them itself: one number, or lists of them.
func (v *View) byValue() (Argument, error) {
	array, err := v.array()
	if err != nil {
		return nil, err
	} else if v.Record != nil || v.Size > maxParamSize || v.Size == 0 {
		return v.Source(), nil // for the binder to refuse
	}
	level := make(List, array.Len())
	for i := range level {
		level[i] = Number(array.Element(i))
		if array.Type.IsFloat() { // the shortest text of a narrow float is another number in a wider one
			level[i] = Number(strconv.FormatFloat(array.Type.FloatValue(array.Type.BitsAt(array.Data, i)), 'g', -1, 64))
		}
	}
	for _, extent := range slices.Backward(v.Shape) {
		var outer List
		for row := range slices.Chunk(level, extent) {
			outer = append(outer, row)
		}
		level = outer
	}
	return level[0], nil
}
