package formats

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/simtbox/simtbox/internal/data/dtypes"
	"github.com/simtbox/simtbox/internal/data/textfile"
	"github.com/simtbox/simtbox/internal/lazy"
)

// The header is read here and not by a library, since npyio refuses version 3 and panics on a damaged one.
const npyMagic, zipMagic = "\x93NUMPY", "PK\x03\x04"

var (
	npyDescr   = lazy.Pattern(`['"]descr['"]\s*:\s*['"]([<>|=]?)([^'"]*)['"]`)
	npyFortran = lazy.Pattern(`['"]fortran_order['"]\s*:\s*(True|False)`)
	npyShape   = lazy.Pattern(`['"]shape['"]\s*:\s*\(([^)]*)\)`)
)

// KindError refuses to make integers of floats, or floats of integers, unless the type was Stated.
type KindError struct{ Held, Wanted dtypes.DType }

func (e *KindError) Error() string {
	return fmt.Sprintf("it holds %s, but the kernel takes %s", e.Held, e.Wanted)
}

// readNPY reads a NumPy array as the parameter's type. It converts floats to
// floats and integers to integers, and one to the other only on request.
func readNPY(file []byte, want Want) (*Array, error) {
	array, err := decodeNPY(file)
	if err != nil || array.Type == want.Type || want.Untyped && !want.Stated {
		return array, err
	}
	if !want.Stated && array.Type.IsFloat() != want.Type.IsFloat() {
		return nil, &KindError{array.Type, want.Type}
	}
	if uint64(array.Len())*uint64(want.Type.Size()) > want.Room {
		return nil, ErrTooLarge
	}
	array.Remark = fmt.Sprintf("converted from %s", array.Type)
	array.Data, err = dtypes.Convert(array.Data, array.Type, want.Type)
	array.Type = want.Type
	return array, err
}

func decodeNPY(file []byte) (*Array, error) {
	header, data, err := splitNPY(file)
	if err != nil {
		return nil, err
	}
	descr, fortran, shapeText := npyDescr().FindSubmatch(header), npyFortran().FindSubmatch(header), npyShape().FindSubmatch(header)
	if fortran == nil || shapeText == nil {
		return nil, errors.New("its .npy header is damaged")
	}
	if descr == nil {
		return nil, errors.New("it holds records; save array.view(numpy.uint8) to pass their bytes")
	}
	dtype := dtypes.OfNPYCode(string(descr[2]))
	if dtype == "" {
		return nil, fmt.Errorf("its elements, of NumPy type %s, are not integers or real floats", textfile.Quote(string(descr[2])))
	}
	shape, count, err := parseShape(string(shapeText[1]))
	if err != nil {
		return nil, err
	}
	if size := count * dtype.Size(); size < len(data) && bytes.HasPrefix(data[size:], []byte(npyMagic)) {
		return nil, errors.New("it holds several arrays, one after another; save each to a file of its own")
	} else if size != len(data) {
		return nil, fmt.Errorf("its header promises %d bytes of data, but it has %d", size, len(data))
	}
	if string(descr[1]) == ">" {
		data = bytes.Clone(data)
		for element := range slices.Chunk(data, dtype.Size()) {
			slices.Reverse(element)
		}
	}
	if string(fortran[1]) == "True" {
		data = toRowMajor(data, shape, dtype.Size())
	}
	return &Array{Type: dtype, Data: data, Shape: shape}, nil
}

func splitNPY(file []byte) (header, data []byte, err error) {
	rest, ok := bytes.CutPrefix(file, []byte(npyMagic))
	if bytes.HasPrefix(file, []byte(zipMagic)) {
		return nil, nil, errors.New("it is an archive, as numpy.savez writes; name it .npz")
	} else if !ok {
		return nil, nil, errors.New("it is not a NumPy .npy file; name a file of raw elements .bin")
	}
	truncated := errors.New("it ends within its .npy header")
	if len(rest) < 6 {
		return nil, nil, truncated
	}
	var length uint32
	switch major := rest[0]; major {
	case 1:
		length, rest = uint32(binary.LittleEndian.Uint16(rest[2:])), rest[4:]
	case 2, 3:
		length, rest = binary.LittleEndian.Uint32(rest[2:]), rest[6:]
	default:
		return nil, nil, fmt.Errorf("it has .npy version %d; versions 1 to 3 can be read", major)
	}
	if uint64(length) > uint64(len(rest)) {
		return nil, nil, truncated
	}
	return rest[:length], rest[length:], nil
}

func parseShape(text string) (shape []int, count int, err error) {
	const maxDimensions, maxCount = 64, math.MaxInt64 / 8
	count = 1
	for _, field := range strings.Fields(strings.NewReplacer(",", " ", "L", "").Replace(text)) {
		extent, err := strconv.Atoi(field)
		if err != nil || extent < 0 || extent > 0 && count > maxCount/extent || len(shape) == maxDimensions {
			return nil, 0, fmt.Errorf("its shape, %s, is not that of an array", textfile.Quote(text))
		}
		shape, count = append(shape, extent), count*extent
	}
	if len(shape) < 2 {
		shape = nil
	}
	return shape, count, nil
}

// toRowMajor reorders an array whose first index runs fastest.
func toRowMajor(data []byte, shape []int, size int) []byte {
	if shape == nil {
		return data
	}
	ordered := make([]byte, len(data))
	for from := range len(data) / size {
		to, rest := 0, from
		for _, extent := range shape {
			to, rest = to*extent+rest%extent, rest/extent
		}
		copy(ordered[to*size:], data[from*size:(from+1)*size])
	}
	return ordered
}

func writeNPY(a *Array) []byte {
	dtype, data := a.Type, a.Data
	if dtype == dtypes.Bfloat16 {
		// NumPy has no bfloat16, and float32 holds each one exactly.
		dtype, data = dtypes.Float32, make([]byte, 2*len(data))
		for i := range a.Len() {
			copy(data[4*i+2:], a.Data[2*i:2*i+2])
		}
	}
	shape := fmt.Sprintf("%d,", a.Len())
	if a.Shape != nil {
		shape = strings.ReplaceAll(strings.Trim(fmt.Sprint(a.Shape), "[]"), " ", ", ")
	}
	order := "<"
	if dtype.Size() == 1 {
		order = "|"
	}
	header := fmt.Sprintf("{'descr': '%s%s', 'fortran_order': False, 'shape': (%s), }", order, dtype.NPYCode(), shape)
	const preamble, alignment = len(npyMagic) + 4, 64
	header += strings.Repeat(" ", alignment-1-(preamble+len(header))%alignment) + "\n"
	file := binary.LittleEndian.AppendUint16([]byte(npyMagic+"\x01\x00"), uint16(len(header)))
	return append(append(file, header...), data...)
}
