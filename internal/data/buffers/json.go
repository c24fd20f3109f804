package buffers

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
)

// ParseJSON reads the "args" of a launch request. A mistake is an *Error.
func ParseJSON(args []json.RawMessage) ([]Argument, error) {
	return parseJSONList("args", args, 0)
}

func parseJSONList(field string, items []json.RawMessage, depth int) (List, error) {
	list := make(List, len(items))
	for i, item := range items {
		var err error
		if list[i], err = parseJSON(fmt.Sprintf("%s[%d]", field, i), item, depth+1); err != nil {
			return nil, err
		}
	}
	return list, nil
}

func parseJSON(field string, raw json.RawMessage, depth int) (Argument, error) {
	raw = bytes.TrimSpace(raw)
	if depth > maxTypeDepth {
		return nil, &Error{field, fmt.Sprintf("values nest more than %d deep", maxTypeDepth)}
	}
	var items []json.RawMessage
	var members map[string]json.RawMessage
	switch {
	case bytes.HasPrefix(raw, []byte("[")) && json.Unmarshal(raw, &items) == nil:
		return parseJSONList(field, items, depth)
	case bytes.HasPrefix(raw, []byte("{")) && json.Unmarshal(raw, &members) == nil:
		if fields, ok := members["fields"]; ok && len(members) == 1 {
			return parseJSONStruct(field+".fields", fields, depth)
		}
		return parseJSONBuffer(field, members)
	}
	if text := jsonNumber(raw); isNumber(text) {
		return Number(text), nil
	}
	return nil, &Error{field, quote(string(raw)) + " is not a number, a buffer or a struct"}
}

// jsonNumber gives the text of a number that may be in a string.
func jsonNumber(raw []byte) string {
	var text string
	if bytes.HasPrefix(raw, []byte(`"`)) && json.Unmarshal(raw, &text) == nil {
		return text
	}
	return string(raw)
}

func parseJSONStruct(field string, raw json.RawMessage, depth int) (Argument, error) {
	var members map[string]json.RawMessage
	if json.Unmarshal(raw, &members) != nil {
		return nil, &Error{field, "must be an object with a value for each field"}
	}
	fields := Struct{}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		var err error
		if fields[name], err = parseJSON(field+"."+name, members[name], depth+1); err != nil {
			return nil, err
		}
	}
	return fields, nil
}

func parseJSONBuffer(field string, members map[string]json.RawMessage) (Argument, error) {
	var dtype DType
	if name, ok := members["dtype"]; ok {
		var err error
		if dtype, err = ParseDType(jsonNumber(name)); err != nil {
			return nil, &Error{field + ".dtype", err.Error()}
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
			count, err := Uint64.parseInteger(jsonNumber(raw))
			if err != nil {
				return nil, &Error{field + ".length", err.Error()}
			}
			return Zeros(dtype, count), nil
		}
	}
	return nil, &Error{field, `a buffer has "dtype" and exactly one of "values", "base64" and "length"; a struct has only "fields"`}
}

func jsonBase64(field string, dtype DType, raw json.RawMessage) (Argument, error) {
	var text *string
	if json.Unmarshal(raw, &text) != nil || text == nil {
		return nil, &Error{field, "must be a string"}
	}
	data, err := base64.StdEncoding.DecodeString(*text)
	if err != nil {
		return nil, &Error{field, err.Error()}
	}
	return Bytes(dtype, data), nil
}

func jsonValues(field string, dtype DType, raw json.RawMessage) (Argument, error) {
	if !bytes.HasPrefix(raw, []byte("[")) {
		return nil, &Error{field, "must be a list of numbers"}
	}
	return Source{Type: dtype, read: func(e element) (*Buffer, error) {
		if e.dtype == "" {
			return nil, errNeedsType
		}
		return readJSONValues(raw, e.dtype)
	}}, nil
}

func readJSONValues(raw json.RawMessage, dtype DType) (*Buffer, error) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	buffer := &Buffer{Type: dtype}
	_, err := decoder.Token()
	var value json.RawMessage
	for i := 0; err == nil && decoder.More(); i++ {
		if err = decoder.Decode(&value); err == nil {
			buffer.Data, err = dtype.appendNumber(buffer.Data, jsonNumber(value))
		}
		if err != nil {
			return nil, &Error{fmt.Sprintf("values[%d]", i), err.Error()}
		}
	}
	return buffer, err
}

// MarshalJSON writes the buffer in base64 if it came so, and otherwise as
// values. Those that a JSON reader's float64 would change are strings.
func (b *Buffer) MarshalJSON() ([]byte, error) {
	name, err := json.Marshal(b.Name)
	if err != nil {
		return nil, err
	}
	out := fmt.Appendf(nil, `{"name":%s,"dtype":"%s",`, name, b.Type)
	if b.raw {
		out = base64.StdEncoding.AppendEncode(append(out, `"base64":"`...), b.Data)
		return append(out, `"}`...), nil
	}
	out = append(out, `"values":[`...)
	for i := range b.Len() {
		if i > 0 {
			out = append(out, ',')
		}
		out = b.Type.appendJSON(out, b.Type.bitsAt(b.Data, i))
	}
	return append(out, "]}"...), nil
}

func (t DType) appendJSON(out []byte, bits uint64) []byte {
	const exact = 1 << 53
	var needsString bool
	switch {
	case t == Bool:
		return strconv.AppendBool(out, bits != 0)
	case t == Int64:
		needsString = int64(bits) >= exact || int64(bits) <= -exact
	case t == Uint64:
		needsString = bits >= exact
	case t.isFloat():
		value := t.floatValue(bits)
		needsString = math.IsNaN(value) || math.IsInf(value, 0)
	}
	if needsString {
		return strconv.AppendQuote(out, t.format(bits))
	}
	return append(out, t.format(bits)...)
}
