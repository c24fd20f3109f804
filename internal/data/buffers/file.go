package buffers

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// format is a kind of buffer file.
type format struct {
	read   func(file []byte, e element) (*Buffer, error)
	encode func(*Buffer) []byte
}

var formats = map[string]format{
	".npy": {readNPY, encodeNPY},
	".csv": {readCSV, encodeCSV},
	".bin": {readRaw, func(b *Buffer) []byte { return b.Data }},
}

func formatOf(path string) (format, error) {
	f, ok := formats[strings.ToLower(filepath.Ext(path))]
	if !ok {
		return f, fmt.Errorf("%q is not a .npy, .bin or .csv file", path)
	}
	return f, nil
}

func readRaw(file []byte, e element) (*Buffer, error) {
	if bytes.HasPrefix(file, []byte(npyMagic)) {
		return nil, errors.New("it is a NumPy file; name it .npy")
	}
	return Bytes(e.dtype, file).read(e)
}

// ParseValue reads a value from the command line: a number, "zeros:N", a file,
// either of those after a type such as "float32:", or a list in brackets.
func ParseValue(text string) (Argument, error) {
	if isNumber(text) {
		return Number(text), nil
	}
	if strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") {
		return parseList(text[1 : len(text)-1])
	}
	var dtype DType
	if prefix, rest, ok := strings.Cut(text, ":"); ok && DType(prefix).Size() > 0 {
		dtype, text = DType(prefix), rest
	}
	if isNumber(text) {
		_, err := dtype.appendNumber(nil, text)
		return Number(text), err
	}
	if digits, ok := strings.CutPrefix(text, "zeros:"); ok {
		count, err := Uint64.parseInteger(digits)
		if err != nil {
			return nil, fmt.Errorf("zeros:N needs a count of elements, not %s", quote(digits))
		}
		return Zeros(dtype, count), nil
	}
	return fileSource(dtype, text)
}

func parseList(text string) (Argument, error) {
	var list List
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); !isNumber(item) {
			return nil, fmt.Errorf("%s in the list is not a number", quote(item))
		}
		list = append(list, Number(item))
	}
	return list, nil
}

func fileSource(dtype DType, path string) (Argument, error) {
	info, statErr := os.Stat(path)
	if prefix, _, ok := strings.Cut(path, ":"); ok && statErr != nil && dtype == "" && !strings.Contains(prefix, "/") {
		_, err := ParseDType(prefix)
		return nil, err
	}
	f, err := formatOf(path)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%q is not a number, zeros:N, or a .npy, .bin or .csv file", path)
	case errors.Is(statErr, fs.ErrNotExist):
		return nil, fmt.Errorf("there is no file %q", path)
	case statErr != nil:
		return nil, statErr
	}
	return Source{Type: dtype, Origin: path, read: func(e element) (*Buffer, error) {
		const headerRoom = 1 << 16
		if uint64(info.Size()) > e.room+headerRoom {
			return nil, &TooLargeError{}
		}
		file, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		return f.read(file, e)
	}}, nil
}

// Encoder gives the function that writes a buffer in the format of the file's name.
func Encoder(path string) (func(*Buffer) []byte, error) {
	f, err := formatOf(path)
	return f.encode, err
}
