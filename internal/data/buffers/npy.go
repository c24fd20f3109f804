package buffers

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/simtbox/simtbox/internal/lazy"
)

const npyMagic = "\x93NUMPY"

var (
	npyDescr   = lazy.Pattern(`['"]descr['"]\s*:\s*['"]([<>|=]?)([^'"]*)['"]`)
	npyFortran = lazy.Pattern(`['"]fortran_order['"]\s*:\s*(True|False)`)
	npyShape   = lazy.Pattern(`['"]shape['"]\s*:\s*\(([^)]*)\)`)
)

// readNPY reads a NumPy array as the parameter's type. It converts floats to
// floats and integers to integers, and one to the other only on request.
func readNPY(file []byte, e element) (*Buffer, error) {
	buffer, err := decodeNPY(file)
	if err != nil || buffer.Type == e.dtype || e.untyped && !e.stated {
		return buffer, err
	}
	if !e.stated && buffer.Type.isFloat() != e.dtype.isFloat() {
		return nil, fmt.Errorf("it holds %s, but the kernel takes %s; write %s: before the file's name to convert the values",
			buffer.Type, e.dtype, e.dtype)
	}
	if uint64(buffer.Len())*uint64(e.dtype.Size()) > e.room {
		return nil, &TooLargeError{}
	}
	buffer.Remark = fmt.Sprintf("converted from %s", buffer.Type)
	buffer.Data, err = convert(buffer.Data, buffer.Type, e.dtype)
	buffer.Type = e.dtype
	return buffer, err
}

func decodeNPY(file []byte) (*Buffer, error) {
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
	info := findDType(func(info dtypeInfo) bool { return info.npy == string(descr[2]) })
	if info.name == "" {
		return nil, fmt.Errorf("its elements, of NumPy type %s, are not integers or real floats", quote(string(descr[2])))
	}
	shape, count, err := parseShape(string(shapeText[1]))
	if err != nil {
		return nil, err
	}
	if count*info.size != len(data) {
		return nil, fmt.Errorf("its header promises %d bytes of data, but it has %d", count*info.size, len(data))
	}
	if string(descr[1]) == ">" {
		data = bytes.Clone(data)
		for element := range slices.Chunk(data, info.size) {
			slices.Reverse(element)
		}
	}
	if string(fortran[1]) == "True" {
		data = toRowMajor(data, shape, info.size)
	}
	return &Buffer{Type: info.name, Data: data, Shape: shape}, nil
}

func splitNPY(file []byte) (header, data []byte, err error) {
	rest, ok := bytes.CutPrefix(file, []byte(npyMagic))
	if !ok {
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
			return nil, 0, fmt.Errorf("its shape, %s, is not that of an array", quote(text))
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

func encodeNPY(b *Buffer) []byte {
	dtype, data := b.Type, b.Data
	if dtype == Bfloat16 {
		// NumPy has no bfloat16, and float32 holds each one exactly.
		dtype, data = Float32, make([]byte, 2*len(data))
		for i := range b.Len() {
			copy(data[4*i+2:], b.Data[2*i:2*i+2])
		}
	}
	shape := fmt.Sprintf("%d,", b.Len())
	if b.Shape != nil {
		shape = strings.ReplaceAll(strings.Trim(fmt.Sprint(b.Shape), "[]"), " ", ", ")
	}
	order := "<"
	if dtype.Size() == 1 {
		order = "|"
	}
	header := fmt.Sprintf("{'descr': '%s%s', 'fortran_order': False, 'shape': (%s), }", order, dtype.info().npy, shape)
	const preamble, alignment = len(npyMagic) + 4, 64
	header += strings.Repeat(" ", alignment-1-(preamble+len(header))%alignment) + "\n"
	file := binary.LittleEndian.AppendUint16([]byte(npyMagic+"\x01\x00"), uint16(len(header)))
	return append(append(file, header...), data...)
}
