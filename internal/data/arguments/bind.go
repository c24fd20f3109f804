package arguments

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/data/dtypes"
	"github.com/simtbox/simtbox/internal/data/formats"
)

// Target is the kernel that arguments are checked against.
type Target struct {
	Description *hostabi.Description
	Kernel      *hostabi.Kernel
	// Foreign kernels have only WebAssembly's types, so an integer parameter
	// may be signed, unsigned or a pointer.
	Foreign bool
	// Room is the number of bytes that all buffers together may have.
	Room uint64
}

// Bound is a launch's arguments, complete but for the buffers' addresses.
type Bound struct {
	// Params has the bytes of each parameter.
	Params [][]byte
	// Buffers are in the order of parameters and fields.
	Buffers  []*Buffer
	pointers [][]byte
	elements []element
	target   Target
}

// Place puts the device address of Buffers[i] into its parameter, unless that is too narrow for it.
func (b *Bound) Place(i int, address uint64) error {
	pointer := b.pointers[i]
	if len(pointer) < 8 && address>>(8*len(pointer)) != 0 {
		return fmt.Errorf("buffer %s lies at %#x, which does not fit its parameter of %d bytes", b.Buffers[i].Name, address, len(pointer))
	}
	copy(pointer, binary.LittleEndian.AppendUint64(nil, address))
	return nil
}

// Bind checks arguments against a kernel's signature and reads their buffers.
// A mistake is an *Error, and a lack of room a *TooLargeError.
func Bind(target Target, args []Argument) (*Bound, error) {
	params := target.Kernel.Params
	if len(args) != len(params) {
		return nil, &Error{"args", fmt.Sprintf("%s takes %d arguments, not %d",
			Prototype(target.Description, target.Kernel), len(params), len(args))}
	}
	b := binder{target, Bound{target: target}}
	for i, param := range params {
		if param.Size > maxParamSize {
			return nil, &Error{"kernel", fmt.Sprintf("parameter %s has more than %d bytes", param.Name, maxParamSize)}
		}
		bytes := make([]byte, param.Size)
		at := place{field: fmt.Sprintf("args[%d]", i), name: param.Name}
		if err := b.bind(at, b.paramType(param), bytes, args[i]); err != nil {
			return nil, err
		}
		b.bound.Params = append(b.bound.Params, bytes)
	}
	return &b.bound, nil
}

// Bounds on a description, which an uploaded module writes itself.
const (
	maxParamSize = 1 << 20
	maxTypeDepth = 32
)

type binder struct {
	Target
	bound Bound
}

// place names a value twice: as the request has it, and as the source does.
type place struct{ field, name string }

func (p place) errorf(format string, args ...any) error {
	return &Error{p.field, fmt.Sprintf("parameter %s: ", p.name) + fmt.Sprintf(format, args...)}
}

func (b *binder) paramType(param hostabi.Param) *hostabi.Type {
	if t := b.Description.Type(param.Type); t != nil {
		return t
	}
	return &hostabi.Type{Name: "integer", Kind: hostabi.KindSigned, Size: param.Size}
}

func (b *binder) bind(at place, t *hostabi.Type, bytes []byte, arg Argument) error {
	if t == nil || int(t.Size) > len(bytes) {
		return at.errorf("the module does not describe its type")
	}
	isAddress := t.Size >= 4 && (t.Kind == hostabi.KindPointer || b.Foreign && !scalarDType(t).IsFloat())
	source, isSource := arg.(Source)
	switch {
	case isSource && isAddress:
		return b.bindBuffer(at, t, bytes, source)
	case isAddress && arg == Null{}, t.Kind == hostabi.KindPointer && arg == Number("0"):
		return nil
	case t.Kind == hostabi.KindPointer:
		return at.errorf("a %s needs a buffer, or 0 for a null pointer", t.Name)
	case isSource && source.view != nil:
		var err error
		if arg, err = source.view.byValue(); err != nil {
			return at.errorf("%v", err)
		}
	}
	switch t.Kind {
	case hostabi.KindStruct:
		return b.bindStruct(at, t, bytes, arg)
	case hostabi.KindArray:
		return b.bindArray(at, t, bytes, arg)
	}
	return b.bindNumber(at, t, bytes, arg)
}

func (b *binder) bindNumber(at place, t *hostabi.Type, bytes []byte, arg Argument) error {
	number, isNumber := arg.(Number)
	dtype := scalarDType(t)
	if !isNumber || dtype == "" {
		return at.errorf("it has type %s and needs a number", t.Name)
	}
	if b.Foreign && !dtype.IsFloat() {
		either := hostabi.Type{Kind: hostabi.KindUnsigned, Size: t.Size}
		if strings.HasPrefix(string(number), "-") {
			either.Kind = hostabi.KindSigned
		}
		dtype = scalarDType(&either)
	}
	encoded, err := dtype.AppendNumber(nil, string(number))
	if err != nil {
		return at.errorf("%v", err)
	}
	copy(bytes, encoded)
	return nil
}

func (b *binder) bindArray(at place, t *hostabi.Type, bytes []byte, arg Argument) error {
	list, ok := arg.(List)
	if !ok || len(list) != int(t.Count) {
		return at.errorf("it needs a list of %d values", t.Count)
	}
	for i, value := range list {
		index := fmt.Sprintf("[%d]", i)
		start := i * int(t.Size/t.Count)
		if err := b.bind(place{at.field + index, at.name + index}, b.Description.Type(t.Element), bytes[start:], value); err != nil {
			return err
		}
	}
	return nil
}

func (b *binder) bindBuffer(at place, pointer *hostabi.Type, bytes []byte, source Source) error {
	e := b.elementOf(pointer)
	if source.Type != "" {
		if !e.Untyped && !sameBits(source.Type, e.Type) {
			return at.errorf("a %s needs %s elements, not %s", pointer.Name, e.Type, source.Type)
		}
		e.Type, e.Stated, e.size = source.Type, true, uint64(source.Type.Size())
	}
	array, err := source.readAs(e)
	wrong, isElement := errors.AsType[*formats.ElementError](err)
	switch {
	case errors.Is(err, formats.ErrTooLarge), err == nil && uint64(len(array.Data)) > b.Room:
		return &TooLargeError{at.name}
	case isElement:
		return place{fmt.Sprintf("%s.values[%d]", at.field, wrong.Index), at.name}.errorf("%v", wrong.Err)
	case err != nil && source.Origin != "":
		return at.errorf("%s: %v", source.Origin, err)
	case err != nil:
		return at.errorf("%v", err)
	}
	buffer := &Buffer{Name: at.name, Array: *array, Raw: source.Raw}
	if v := source.view; v != nil { // views may overlap, so the device counts their room
		buffer.Storage, buffer.Offset = v.Storage, v.Offset
	} else {
		b.Room -= uint64(len(buffer.Data))
	}
	b.bound.Buffers = append(b.bound.Buffers, buffer)
	b.bound.pointers = append(b.bound.pointers, bytes[:pointer.Size])
	b.bound.elements = append(b.bound.elements, e)
	return nil
}

// scalarDType gives "" for a type that is not a number.
func scalarDType(t *hostabi.Type) dtypes.DType { return dtypes.Of(t.Kind, t.Size) }

// sameBits lets an integer buffer differ from its parameter in sign only.
func sameBits(a, b dtypes.DType) bool {
	return a == b || !a.IsFloat() && !b.IsFloat() && a.Size() == b.Size()
}

func (b *binder) elementOf(pointer *hostabi.Type) element {
	pointee := b.Description.Type(pointer.Element)
	if pointee == nil || pointee.Size == 0 {
		return element{Want: formats.Want{Untyped: true, Room: b.Room}}
	}
	common := b.commonScalar(pointee, map[*hostabi.Type]dtypes.DType{}, 0)
	e := element{formats.Want{Type: common, Room: b.Room}, uint64(pointee.Size), pointee, b.Description}
	if e.Type == "" || e.size%uint64(e.Type.Size()) != 0 {
		e.Type = dtypes.Uint8
	}
	// Ascend's operators pass every tensor as a pointer to bytes.
	e.Untyped = e.Type == dtypes.Uint8 || e.Type == dtypes.Int8
	return e
}

// commonScalar gives the one number type that t is made of, as float4 is of float32, or "".
func (b *binder) commonScalar(t *hostabi.Type, known map[*hostabi.Type]dtypes.DType, depth int) dtypes.DType {
	if dtype, seen := known[t]; seen || t == nil || depth > maxTypeDepth {
		return dtype
	}
	known[t] = ""
	common := scalarDType(t)
	if t.Kind == hostabi.KindArray {
		common = b.commonScalar(b.Description.Type(t.Element), known, depth+1)
	}
	for i, field := range t.Fields {
		dtype := b.commonScalar(b.Description.Type(field.Type), known, depth+1)
		if i > 0 && dtype != common || t.BitFields != nil && dtype.IsFloat() {
			return ""
		}
		common = dtype
	}
	known[t] = common
	return common
}
