// Package formats has the one reader and writer of each format of buffers: .npy, .npz, CSV, raw bytes and JSON.
package formats

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/simtbox/simtbox/internal/data/dtypes"
)

// Array is the content of a buffer.
type Array struct {
	Type dtypes.DType
	// Data holds the elements, little-endian and in row-major order.
	Data []byte
	// Shape is nil for one dimension.
	Shape []int
	// Remark tells of anything that reading the array skipped or converted.
	Remark string
}

// Len is the number of elements.
func (a *Array) Len() int { return len(a.Data) / a.Type.Size() }

// Element gives one element as text.
func (a *Array) Element(i int) string { return a.Type.Format(a.Type.BitsAt(a.Data, i)) }

// Want is what a reader knows of the array that it should give.
type Want struct {
	// Type is the element type, or empty if it is unknown.
	Type dtypes.DType
	// Stated tells that Type is the user's choice, and not just the parameter's.
	Stated bool
	// Untyped tells that any type will do, as for void* and uint8_t*.
	Untyped bool
	// Room is the number of bytes that the array may have.
	Room uint64
}

// What a reader can lack.
var (
	ErrNeedsType = fmt.Errorf("nothing says what its elements are, so give a type such as %s", dtypes.Float32)
	ErrTooLarge  = errors.New("it does not fit in device memory")
)

// Format is a kind of buffer file.
type Format struct {
	Read  Reader
	Write func(*Array) []byte
}

// ByEnding has the formats that can be written, by the endings of their files, without the point.
var ByEnding = map[string]Format{
	"npy": {readNPY, writeNPY},
	"csv": {readCSV, writeCSV},
	"bin": {readBin, func(a *Array) []byte { return a.Data }},
}

// OfFile chooses a format by the file's name.
func OfFile(path string) (Format, error) {
	format, ok := ByEnding[strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))]
	if !ok {
		return format, fmt.Errorf("%q is not a .npy, .bin or .csv file", path)
	}
	return format, nil
}

func readBin(file []byte, want Want) (*Array, error) {
	if bytes.HasPrefix(file, []byte(npyMagic)) {
		return nil, errors.New("it is a NumPy file; name it .npy")
	} else if _, err := zip.NewReader(bytes.NewReader(file), int64(len(file))); err == nil && bytes.HasPrefix(file, []byte(zipMagic)) {
		return nil, errors.New("it is an archive; unpack it, or name it .npz if numpy.savez wrote it")
	}
	return Raw(file, want.Type)
}

// Raw takes data as little-endian elements, or with no type as bytes.
func Raw(data []byte, dtype dtypes.DType) (*Array, error) {
	dtype = cmp.Or(dtype, dtypes.Uint8)
	if len(data)%dtype.Size() != 0 {
		return nil, fmt.Errorf("%d bytes are not a whole number of %s elements, of %d bytes each", len(data), dtype, dtype.Size())
	}
	return &Array{Type: dtype, Data: data}, nil
}
