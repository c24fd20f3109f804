package arguments

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/data/allclose"
	"github.com/simtbox/simtbox/internal/data/dtypes"
	"github.com/simtbox/simtbox/internal/data/formats"
	"github.com/simtbox/simtbox/internal/data/textfile"
)

// ParseJSON reads the "args" of a launch request. A mistake is an *Error.
func ParseJSON(args []json.RawMessage) ([]Argument, error) { return new(Attached).ParseJSON(args) }

// ParseJSON is for a request that has bytes after its JSON.
func (a *Attached) ParseJSON(args []json.RawMessage) ([]Argument, error) {
	return a.parseJSONList("args", args, 0)
}

// JSONExpectations are the "expect", "rtol" and "atol" of a launch request. Each may be nil.
type JSONExpectations struct{ Expect, Rtol, Atol json.RawMessage }

// Parse reads them. A mistake is an *Error.
func (j JSONExpectations) Parse(attached *Attached) (all []Expectation, tolerance allclose.Tolerance, err error) {
	if tolerance.Rtol, err = jsonTolerance("rtol", j.Rtol); err == nil {
		tolerance.Atol, err = jsonTolerance("atol", j.Atol)
	}
	if err != nil || j.Expect == nil {
		return nil, tolerance, err
	}
	members, err := formats.JSONMembers(j.Expect)
	if err != nil {
		return nil, tolerance, &Error{"expect", err.Error()}
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		wanted, err := attached.parseJSON("expect."+name, members[name], 0)
		if err != nil {
			return nil, tolerance, err
		}
		all = append(all, Expectation{name, wanted})
	}
	return all, tolerance, nil
}

func jsonTolerance(field string, raw json.RawMessage) (value *float64, err error) {
	if raw != nil {
		if value, err = ParseTolerance(formats.Unquoted(raw)); err != nil {
			return nil, &Error{field, err.Error()}
		}
	}
	return value, nil
}

// ReadJSONBuffer reads a buffer by itself, which must therefore state its type.
func ReadJSONBuffer(field string, raw []byte, room uint64) (*formats.Array, error) {
	arg, err := new(Attached).parseJSON(field, raw, 0)
	if err != nil {
		return nil, err
	}
	source, ok := arg.(Source)
	if !ok || source.Type == "" {
		return nil, &Error{field, `must be a buffer with its "dtype"`}
	}
	return source.readAs(element{Want: formats.Want{Type: source.Type, Stated: true, Room: room}, size: uint64(source.Type.Size())})
}

func (a *Attached) parseJSONList(field string, items []json.RawMessage, depth int) (List, error) {
	list := make(List, len(items))
	for i, item := range items {
		var err error
		if list[i], err = a.parseJSON(fmt.Sprintf("%s[%d]", field, i), item, depth+1); err != nil {
			return nil, err
		}
	}
	return list, nil
}

func (a *Attached) parseJSON(field string, raw json.RawMessage, depth int) (Argument, error) {
	raw = bytes.TrimSpace(raw)
	if depth > maxTypeDepth {
		return nil, &Error{field, fmt.Sprintf("values nest more than %d deep", maxTypeDepth)}
	}
	var items []json.RawMessage
	switch {
	case bytes.HasPrefix(raw, []byte("[")) && json.Unmarshal(raw, &items) == nil:
		return a.parseJSONList(field, items, depth)
	case bytes.HasPrefix(raw, []byte("{")):
		members, err := formats.JSONMembers(raw)
		if err != nil {
			return nil, &Error{field, err.Error()}
		}
		if fields, ok := members["fields"]; ok && len(members) == 1 {
			return a.parseJSONStruct(field+".fields", fields, depth)
		}
		return a.parseJSONBuffer(field, members)
	}
	if text := formats.Unquoted(raw); dtypes.IsNumber(text) {
		return Number(text), nil
	}
	return nil, &Error{field, textfile.Quote(string(raw)) + " is not a number, a buffer or a struct"}
}

func (a *Attached) parseJSONStruct(field string, raw json.RawMessage, depth int) (Argument, error) {
	members, err := formats.JSONMembers(raw)
	if err != nil {
		return nil, &Error{field, err.Error()}
	}
	fields := Struct{}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if fields[name], err = a.parseJSON(field+"."+name, members[name], depth+1); err != nil {
			return nil, err
		}
	}
	return fields, nil
}

func (a *Attached) parseJSONBuffer(field string, members map[string]json.RawMessage) (Argument, error) {
	var shape []int
	if raw, ok := members["shape"]; ok {
		err := json.Unmarshal(raw, &shape)
		if _, fits := countOf(shape); err != nil || !fits {
			return nil, &Error{field + ".shape", "must be a list of extents, such as [4, 256]"}
		}
		delete(members, "shape")
	}
	content, err := a.parseJSONContent(field, members)
	if err != nil {
		return nil, err
	}
	return content.WithShape(shape), nil
}

func (a *Attached) parseJSONContent(field string, members map[string]json.RawMessage) (Source, error) {
	var dtype dtypes.DType
	if name, ok := members["dtype"]; ok {
		var err error
		if dtype, err = dtypes.Parse(formats.Unquoted(name)); err != nil {
			return Source{}, &Error{field + ".dtype", err.Error()}
		}
	}
	// An answer's buffer, which has a name, can be sent again as it is.
	delete(members, "name")
	delete(members, "dtype")
	if len(members) == 1 {
		if raw, ok := members["values"]; ok {
			return jsonValues(field+".values", dtype, raw)
		}
		if raw, ok := members["base64"]; ok {
			return jsonBase64(field+".base64", dtype, raw)
		}
		if raw, ok := members["length"]; ok {
			count, err := jsonCount(field+".length", raw)
			return Zeros(dtype, count), err
		}
	}
	if offset, size := members["offset"], members["bytes"]; len(members) == 2 && offset != nil && size != nil {
		return a.stretch(field, dtype, offset, size)
	}
	return Source{}, &Error{field, `a buffer has "dtype" and exactly one of "values", "base64" and "length", or "offset" with "bytes"; a struct has only "fields"`}
}

func jsonCount(field string, raw json.RawMessage) (uint64, error) {
	count, err := dtypes.Uint64.ParseInteger(formats.Unquoted(raw))
	if err != nil {
		return 0, &Error{field, err.Error()}
	}
	return count, nil
}

func jsonBase64(field string, dtype dtypes.DType, raw json.RawMessage) (Source, error) {
	var text *string
	if json.Unmarshal(raw, &text) != nil || text == nil {
		return Source{}, &Error{field, "must be a string"}
	}
	data, err := base64.StdEncoding.DecodeString(*text)
	if err != nil {
		return Source{}, &Error{field, err.Error()}
	}
	return Bytes(dtype, data), nil
}

func jsonValues(field string, dtype dtypes.DType, raw json.RawMessage) (Source, error) {
	if !bytes.HasPrefix(raw, []byte("[")) {
		return Source{}, &Error{field, "must be a list of numbers"}
	}
	return Source{Type: dtype, read: func(e element) (*formats.Array, error) {
		return formats.ReadJSONValues(raw, e.Type)
	}}, nil
}

// MarshalJSON writes the buffer in base64 if it came so, and otherwise as values, unless it is attached.
func (b *Buffer) MarshalJSON() ([]byte, error) {
	out := []byte("{")
	if b.Name != "" {
		name, err := json.Marshal(b.Name)
		if err != nil {
			return nil, err
		}
		out = fmt.Appendf(out, `"name":%s,`, name)
	}
	out = fmt.Appendf(out, `"dtype":"%s",`, b.Type)
	if b.Shape != nil {
		out = fmt.Appendf(out, `"shape":%s,`, strings.ReplaceAll(fmt.Sprint(b.Shape), " ", ","))
	}
	if b.attachedAt != nil {
		return fmt.Appendf(out, `"offset":%d,"bytes":%d}`, *b.attachedAt, len(b.Data)), nil
	} else if b.Raw {
		out = base64.StdEncoding.AppendEncode(append(out, `"base64":"`...), b.Data)
		return append(out, `"}`...), nil
	}
	return append(formats.AppendJSONValues(append(out, `"values":`...), &b.Array), '}'), nil
}
