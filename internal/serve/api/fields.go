package api

import (
	"bytes"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/data/dtypes"
	"github.com/simtbox/simtbox/internal/data/formats"
	"github.com/simtbox/simtbox/internal/serve/queue"
)

// fields reads a JSON object one member at a time, so that each mistake can
// name its field. It keeps the first mistake.
type fields struct {
	members map[string]json.RawMessage
	asked   []string
	err     error
}

func parseFields(body []byte) *fields {
	f := &fields{}
	if hasTooManyItems(body) {
		f.fail("body", "has more than %d fields", maxItems)
		return f
	}
	var err error
	if f.members, err = formats.JSONMembers(body); err != nil {
		f.fail("body", "%v", err)
	}
	return f
}

// maxItems bounds the objects and lists that the server itself decodes, since
// tiny items take many times their size in memory.
const maxItems = 1 << 16

// hasTooManyItems counts the members of an object or list, but not theirs.
func hasTooManyItems(text []byte) bool {
	depth, commas, inString := 0, 0, false
	for i := 0; i < len(text) && commas < maxItems; i++ {
		switch c := text[i]; {
		case c == '"':
			inString = !inString
		case c == '\\':
			i++
		case inString:
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			depth--
		case c == ',' && depth == 1:
			commas++
		}
	}
	return commas == maxItems
}

func (f *fields) fail(field, format string, args ...any) {
	f.refuse(queue.Invalid(field, format, args...))
}

func (f *fields) refuse(problem *queue.Problem) {
	if f.err == nil {
		f.err = problem
	}
}

// raw gives a member, or nil if it is absent or null.
func (f *fields) raw(name string) json.RawMessage {
	f.asked = append(f.asked, name)
	if raw := f.members[name]; f.err == nil && string(raw) != "null" {
		return raw
	}
	return nil
}

// read reports whether the member is there, and is what the description says.
func (f *fields) read(name string, into any, description string) bool {
	raw := f.raw(name)
	if hasTooManyItems(raw) {
		f.fail(name, "has more than %d items", maxItems)
	} else if raw != nil && json.Unmarshal(raw, into) != nil {
		f.fail(name, "must be %s", description)
	} else if bytes.HasPrefix(raw, []byte("{")) {
		if _, err := formats.JSONMembers(raw); err != nil {
			f.fail(name, "%v", err)
		}
	}
	return raw != nil && f.err == nil
}

// number reads a whole number, which may be in a string.
func (f *fields) number(name string) (value uint64, given bool) {
	raw := f.raw(name)
	if raw == nil {
		return 0, false
	}
	return f.wholeNumber(name, raw, math.MaxUint64), true
}

func (f *fields) wholeNumber(field string, raw json.RawMessage, largest uint64) uint64 {
	text := formats.Unquoted(raw)
	value, err := dtypes.Uint64.ParseInteger(text) // Some writers of JSON make 4.0 of 4.
	if err != nil || value > largest || text == "true" || text == "false" {
		f.fail(field, "must be a whole number from 0 to %d, not %s", largest, quote(text))
	}
	return value
}

// shape reads a grid or a block. Whether it is within the device's limits is for the launch to say.
func (f *fields) shape(name string) [3]uint32 {
	shape, raw := [3]uint32{1, 1, 1}, f.raw(name)
	axes := []json.RawMessage{raw}
	if raw == nil || bytes.HasPrefix(raw, []byte("[")) && (hasTooManyItems(raw) || json.Unmarshal(raw, &axes) != nil || len(axes) == 0 || len(axes) > len(shape)) {
		f.fail(name, "must be a number, or a list of one to three")
		return shape
	}
	for i, axis := range axes {
		shape[i] = uint32(f.wholeNumber(name, axis, math.MaxUint32))
	}
	return shape
}

// finish gives the first mistake. A member that nothing asked for comes before
// the others, since a misspelt name explains them.
func (f *fields) finish() error {
	for _, name := range slices.Sorted(maps.Keys(f.members)) {
		if !slices.Contains(f.asked, name) {
			known := slices.Compact(slices.Sorted(slices.Values(f.asked)))
			return queue.Invalid(clip(name), "there is no such field; this request has %s", strings.Join(known, ", "))
		}
	}
	return f.err
}

func clip(text string) string { return strings.ToValidUTF8(text[:min(len(text), 80)], "") }
