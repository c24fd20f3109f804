package arguments

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/simtbox/simtbox/internal/data/dtypes"
	"github.com/simtbox/simtbox/internal/data/formats"
	"github.com/simtbox/simtbox/internal/data/textfile"
)

// ParseValue reads a value from the command line: a number, "zeros:N" or "zeros:4x256", a file,
// either of those after a type such as "float32:", or a list in brackets.
func ParseValue(text string) (Argument, error) {
	if dtypes.IsNumber(text) {
		return Number(text), nil
	}
	if strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") {
		return parseList(text[1 : len(text)-1])
	}
	var dtype dtypes.DType
	if prefix, rest, ok := strings.Cut(text, ":"); ok && dtypes.DType(prefix).Size() > 0 {
		dtype, text = dtypes.DType(prefix), rest
	}
	if dtypes.IsNumber(text) {
		_, err := dtype.AppendNumber(nil, text)
		return Number(text), err
	}
	if extent, ok := strings.CutPrefix(text, "zeros:"); ok {
		return parseZeros(dtype, extent)
	}
	return fileSource(dtype, text)
}

func parseList(text string) (Argument, error) {
	var list List
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); !dtypes.IsNumber(item) {
			return nil, fmt.Errorf("%s in the list is not a number", textfile.Quote(item))
		}
		list = append(list, Number(item))
	}
	return list, nil
}

func fileSource(dtype dtypes.DType, path string) (Argument, error) {
	info, statErr := os.Stat(path)
	if prefix, _, ok := strings.Cut(path, ":"); ok && statErr != nil && dtype == "" && !strings.Contains(prefix, "/") {
		_, err := dtypes.Parse(prefix)
		return nil, err
	}
	read, readable := formats.ReaderOf(filepath.Ext(path))
	switch {
	case !readable:
		return nil, fmt.Errorf("%q is not a number, zeros:N, or a %s file", path, formats.Readable)
	case errors.Is(statErr, fs.ErrNotExist):
		return nil, fmt.Errorf("there is no file %q", path)
	case statErr != nil:
		return nil, statErr
	}
	return Source{Type: dtype, Origin: path, read: func(e element) (*formats.Array, error) {
		const headerRoom = 1 << 16
		if uint64(info.Size()) > e.Room+headerRoom {
			return nil, formats.ErrTooLarge
		}
		file, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		array, err := read(file, e.Want)
		if _, otherKind := errors.AsType[*formats.KindError](err); otherKind {
			err = fmt.Errorf("%w; write %s: before the file's name to convert the values", err, e.Type)
		}
		return array, err
	}}, nil
}
