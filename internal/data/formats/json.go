package formats

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/simtbox/simtbox/internal/data/dtypes"
	"github.com/simtbox/simtbox/internal/data/textfile"
)

// JSONMembers splits an object. It refuses a name that is given twice, where
// encoding/json would keep the last value without a word.
func JSONMembers(object []byte) (map[string]json.RawMessage, error) {
	var all map[jsonName]json.RawMessage
	err := json.Unmarshal(object, &all)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("is not JSON: %w, at byte %d", syntax, syntax.Offset)
	} else if err != nil || all == nil {
		return nil, errors.New("must be a JSON object")
	}
	members := make(map[string]json.RawMessage, len(all))
	var repeated []string
	for name, value := range all {
		if members[*name.text] != nil {
			repeated = append(repeated, *name.text)
		}
		members[*name.text] = value
	}
	if repeated != nil {
		return nil, fmt.Errorf("has %s twice", textfile.Quote(slices.Min(repeated)))
	}
	return members, nil
}

// jsonName is a key that equals no other, so that no member replaces another.
type jsonName struct{ text *string }

func (n *jsonName) UnmarshalText(text []byte) error {
	n.text = new(string(text))
	return nil
}

// Unquoted gives the text of a JSON value that may be in a string, as numbers may.
func Unquoted(raw []byte) string {
	var text string
	if bytes.HasPrefix(raw, []byte(`"`)) && json.Unmarshal(raw, &text) == nil {
		return text
	}
	return string(raw)
}

// ElementError is a mistake in one element of a JSON list.
type ElementError struct {
	Index int
	Err   error
}

func (e *ElementError) Error() string { return fmt.Sprintf("values[%d]: %v", e.Index, e.Err) }

// ReadJSONValues reads a list of numbers, none of which passes through a float64 on its way to an integer.
func ReadJSONValues(list []byte, dtype dtypes.DType) (*Array, error) {
	if dtype == "" {
		return nil, ErrNeedsType
	}
	decoder := json.NewDecoder(bytes.NewReader(list))
	array := &Array{Type: dtype}
	_, err := decoder.Token()
	var value json.RawMessage
	for i := 0; err == nil && decoder.More(); i++ {
		if err = decoder.Decode(&value); err == nil {
			array.Data, err = dtype.AppendNumber(array.Data, Unquoted(value))
		}
		if err != nil {
			return nil, &ElementError{i, err}
		}
	}
	return array, err
}

// AppendJSONValues writes a list of numbers. Those that a JSON reader's float64 would change are strings.
func AppendJSONValues(out []byte, a *Array) []byte {
	out = append(out, '[')
	for i := range a.Len() {
		if i > 0 {
			out = append(out, ',')
		}
		out = appendJSONNumber(out, a.Type, a.Type.BitsAt(a.Data, i))
	}
	return append(out, ']')
}

func appendJSONNumber(out []byte, t dtypes.DType, bits uint64) []byte {
	const exact = 1 << 53
	var needsString bool
	switch {
	case t == dtypes.Bool:
		return strconv.AppendBool(out, bits != 0)
	case t == dtypes.Int64:
		needsString = int64(bits) >= exact || int64(bits) <= -exact
	case t == dtypes.Uint64:
		needsString = bits >= exact
	case t.IsFloat():
		value := t.FloatValue(bits)
		needsString = math.IsNaN(value) || math.IsInf(value, 0)
	}
	if needsString {
		return strconv.AppendQuote(out, t.Format(bits))
	}
	return append(out, t.Format(bits)...)
}
