package simtbox

import (
	"encoding/binary"
	"fmt"
	"hash/maphash"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/simtbox/simtbox/internal/data/arguments"
	"github.com/simtbox/simtbox/internal/data/dtypes"
	"github.com/simtbox/simtbox/internal/session"
)

// maxNesting stops at a map that contains itself.
const maxNesting = 32

// staging holds the bytes of a launch's slices, which its results replace.
type staging []stagedSlice

type stagedSlice struct {
	slice any
	data  []byte
	// before is the hash of data as the caller gave it.
	before uint64
}

var hashSeed = maphash.MakeSeed()

func (s *staging) call(launch Launch) (session.Call, error) {
	call := session.Call{Kernel: launch.Kernel, Grid: launch.Grid.axes(), DynShared: launch.DynamicShared}
	if launch.Block != (Dim3{}) {
		call.Block = launch.Block.axes()
	}
	for i, value := range launch.Args {
		arg, err := s.argument(reflect.ValueOf(value), 0)
		if err != nil {
			return call, fmt.Errorf("args[%d]: %w", i, err)
		}
		call.Args = append(call.Args, arg)
	}
	call.Rtol, call.Atol = launch.Rtol, launch.Atol
	for _, name := range slices.Sorted(maps.Keys(launch.Expect)) {
		wanted, err := new(staging).argument(reflect.ValueOf(launch.Expect[name]), 0)
		if err != nil {
			return call, fmt.Errorf("expect.%s: %w", name, err)
		}
		call.Expect = append(call.Expect, arguments.Expectation{Buffer: name, Wanted: wanted})
	}
	return call, nil
}

func (s *staging) argument(value reflect.Value, depth int) (arg arguments.Argument, err error) {
	switch kind := value.Kind(); {
	case depth > maxNesting:
		return nil, fmt.Errorf("values nest more than %d deep", maxNesting)
	case kind == reflect.Invalid:
		return arguments.Number("0"), nil
	case kind == reflect.Interface:
		return s.argument(value.Elem(), depth)
	case kind == reflect.Bool:
		return arguments.Number(strconv.FormatBool(value.Bool())), nil
	case value.CanInt():
		return arguments.Number(strconv.FormatInt(value.Int(), 10)), nil
	case value.CanUint():
		return arguments.Number(strconv.FormatUint(value.Uint(), 10)), nil
	case value.CanFloat():
		return arguments.Number(strconv.FormatFloat(value.Float(), 'g', -1, 64)), nil
	case kind == reflect.Slice:
		return s.buffer(value)
	case kind == reflect.Array:
		list := make(arguments.List, value.Len())
		for i := 0; i < len(list) && err == nil; i++ {
			list[i], err = s.argument(value.Index(i), depth+1)
		}
		return list, err
	case kind == reflect.Map && value.Type().Key().Kind() == reflect.String:
		fields := arguments.Struct{}
		for name, field := range value.Seq2() {
			if fields[name.String()], err = s.argument(field, depth+1); err != nil {
				return nil, err
			}
		}
		return fields, nil
	}
	return nil, fmt.Errorf("a %s cannot be passed; use a number, a slice, or a map[string]any for a struct", value.Type())
}

func (s *staging) buffer(slice reflect.Value) (arguments.Argument, error) {
	// Go's sized numbers have NumPy's names.
	dtype := dtypes.DType(slice.Type().Elem().Kind().String())
	if dtype.Size() == 0 {
		return nil, fmt.Errorf("a %s cannot be a buffer; use a slice of sized numbers, such as []int32", slice.Type())
	}
	data, err := binary.Append(nil, binary.LittleEndian, slice.Interface())
	*s = append(*s, stagedSlice{slice.Interface(), data, maphash.Bytes(hashSeed, data)})
	if dtype == dtypes.Uint8 {
		dtype = ""
	}
	return arguments.Bytes(dtype, data), err
}

// copyBack leaves unchanged slices alone, so that concurrent launches can share their inputs.
func (s staging) copyBack() error {
	for _, staged := range s {
		if maphash.Bytes(hashSeed, staged.data) == staged.before {
			continue
		}
		if _, err := binary.Decode(staged.data, binary.LittleEndian, staged.slice); err != nil {
			return err
		}
	}
	return nil
}
