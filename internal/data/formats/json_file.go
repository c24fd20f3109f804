package formats

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/simtbox/simtbox/internal/data/textfile"
	"github.com/simtbox/simtbox/internal/lazy"
)

// Python's json.dump writes these without the quotes that JSON asks for.
var bareSpecial = lazy.Pattern(`"[^"]*"|NaN|-?Infinity`)

// readJSON reads a list of numbers, or lists of such lists, as ndarray.tolist gives them.
func readJSON(file []byte, want Want) (*Array, error) {
	if want.Type == "" {
		return nil, ErrNeedsType
	}
	text := bareSpecial().ReplaceAllFunc(textfile.ToUTF8(file), func(word []byte) []byte {
		return fmt.Appendf(nil, `"%s"`, bytes.Trim(word, `"`))
	})
	var root any
	if err := json.Unmarshal(text, new(json.RawMessage)); err != nil {
		return nil, fmt.Errorf("it is not JSON: %w", err)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&root); err != nil {
		return nil, err
	}
	var shape []int
	for list, ok := root.([]any); ok; list, ok = list[0].([]any) {
		if len(list) == 0 {
			return nil, errors.New("it has no numbers")
		}
		shape = append(shape, len(list))
	}
	if shape == nil {
		return nil, errors.New("it is not a list; save the numbers alone, as in [1, 2, 3]")
	}
	array := &Array{Type: want.Type}
	if len(shape) > 1 {
		array.Shape = shape
	}
	return array, appendNested(array, root, shape, nil)
}

// appendNested adds the value at an index, which must have the shape.
func appendNested(array *Array, value any, shape, index []int) (err error) {
	list, isList := value.([]any)
	if isList != (len(shape) > 0) || isList && len(list) != shape[0] {
		return fmt.Errorf("item %v has another shape than the first; make all rows as long", index)
	}
	for i, item := range list {
		if err := appendNested(array, item, shape[1:], append(slices.Clip(index), i)); err != nil {
			return err
		}
	}
	if isList {
		return nil
	} else if value == nil {
		value = "null"
	}
	if array.Data, err = array.Type.AppendNumber(array.Data, fmt.Sprint(value)); err != nil {
		return fmt.Errorf("item %v: %w", index, err)
	}
	return nil
}
