package arguments

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/hostabi"
)

// The types of the test's description, in order.
const (
	typeFloat hostabi.TypeID = iota + 1
	typeInt
	typeUlong
	typeFloatPointer
	typeVoidPointer
	typePair
	typeTable
	typeFloat2
	typeFloat2Pointer
	typeCycle
	typeCyclePointer
)

var description = &hostabi.Description{Types: []hostabi.Type{
	{Name: "float", Kind: hostabi.KindFloat, Size: 4},
	{Name: "int", Kind: hostabi.KindSigned, Size: 4},
	{Name: "uint64_t", Kind: hostabi.KindUnsigned, Size: 8},
	{Name: "float*", Kind: hostabi.KindPointer, Size: 4, Element: typeFloat},
	{Name: "void*", Kind: hostabi.KindPointer, Size: 4},
	{Name: "int[2]", Kind: hostabi.KindArray, Size: 8, Element: typeInt, Count: 2},
	{Name: "Table", Kind: hostabi.KindStruct, Size: 12, Fields: []hostabi.Field{
		{Name: "shape", Type: typePair}, {Name: "rows", Type: typeFloatPointer, Offset: 8},
	}},
	{Name: "float2", Kind: hostabi.KindStruct, Size: 8, Fields: []hostabi.Field{
		{Name: "x", Type: typeFloat}, {Name: "y", Type: typeFloat, Offset: 4},
	}},
	{Name: "float2*", Kind: hostabi.KindPointer, Size: 4, Element: typeFloat2},
	{Name: "Cycle", Kind: hostabi.KindStruct, Size: 4, Fields: []hostabi.Field{
		{Name: "a", Type: typeCycle}, {Name: "b", Type: typeCycle},
	}},
	{Name: "Cycle*", Kind: hostabi.KindPointer, Size: 4, Element: typeCycle},
}}

func target(id hostabi.TypeID) Target {
	param := hostabi.Param{Name: "p", Type: id, Size: description.Type(id).Size}
	return Target{Description: description, Kernel: &hostabi.Kernel{Name: "k", Params: []hostabi.Param{param}}, Room: 1024}
}

func bindJSON(target Target, text string) (*Bound, error) {
	args, err := ParseJSON([]json.RawMessage{json.RawMessage(text)})
	if err != nil {
		return nil, err
	}
	return Bind(target, args)
}

func TestBind(t *testing.T) {
	for _, c := range []struct {
		param                hostabi.TypeID
		json, bytes, buffers string
	}{
		{typeInt, `-2`, "feffffff", `null`},
		{typeInt, `1e3`, "e8030000", `null`},
		{typeUlong, `"18446744073709551615"`, "ffffffffffffffff", `null`},
		{typeUlong, `9007199254740993`, "0100000000002000", `null`},
		{typeFloat, `"-Infinity"`, "000080ff", `null`},
		{typeFloatPointer, `0`, "00000000", `null`},
		{typeFloat2, `[1, 2]`, "0000803f00000040", `null`},
		{typeFloatPointer, `{"values": [0.1, "NaN", -0.0]}`, "00010080", `[{"name":"p","dtype":"float32","values":[0.1,"NaN",-0.0]}]`},
		{typeFloatPointer, `{"dtype": "float32", "base64": "AACAPw=="}`, "00010080", `[{"name":"p","dtype":"float32","base64":"AACAPw=="}]`},
		{typeFloat2Pointer, `{"length": 1}`, "00010080", `[{"name":"p","dtype":"float32","values":[0,0]}]`},
		{typeFloat2Pointer, `{"dtype": "float32", "length": 1}`, "00010080", `[{"name":"p","dtype":"float32","values":[0]}]`},
		{typeCyclePointer, `{"length": 1}`, "00010080", `[{"name":"p","dtype":"uint8","values":[0,0,0,0]}]`},
		{
			typeVoidPointer, `{"dtype": "int64", "values": [-1, "-9007199254740993"]}`, "00010080",
			`[{"name":"p","dtype":"int64","values":[-1,"-9007199254740993"]}]`,
		},
		{
			typeTable, `{"fields": {"rows": {"length": 1}, "shape": [1, 2]}}`, "010000000200000000010080",
			`[{"name":"p.rows","dtype":"float32","values":[0]}]`,
		},
	} {
		bound, err := bindJSON(target(c.param), c.json)
		if err != nil {
			t.Errorf("%s: %v", c.json, err)
			continue
		}
		for i := range bound.Buffers {
			if err := bound.Place(i, 0x80000100); err != nil {
				t.Fatal(err)
			}
		}
		buffers, err := json.Marshal(bound.Buffers)
		if got := hex.EncodeToString(bound.Params[0]); err != nil || got != c.bytes || string(buffers) != c.buffers {
			t.Errorf("%s: got %s and %s (%v), want %s and %s", c.json, got, buffers, err, c.bytes, c.buffers)
		}
	}
}

func TestBindNamesTheMistake(t *testing.T) {
	for _, c := range []struct {
		param                hostabi.TypeID
		json, field, message string
	}{
		{typeInt, `1.5`, "args[0]", "not a whole number"},
		{typeInt, `2147483648`, "args[0]", "does not fit int32"},
		{typeInt, `null`, "args[0]", "not a number"},
		{typeInt, `{"length": 1}`, "args[0]", "needs a number"},
		{typeUlong, `-1`, "args[0]", "does not fit uint64"},
		{typeUlong, `1e999999999`, "args[0]", "not a whole number"},
		{typeFloat, `1e39`, "args[0]", "too large for float32"},
		{typeFloatPointer, `4096`, "args[0]", "needs a buffer"},
		{typeFloatPointer, `{"dtype": "float", "length": 1}`, "args[0].dtype", "not an element type"},
		{typeFloatPointer, `{"dtype": "int32", "length": 1}`, "args[0]", "needs float32 elements, not int32"},
		{typeFloatPointer, `{"length": 1, "values": []}`, "args[0]", "exactly one of"},
		{typeFloatPointer, `{"length": -1}`, "args[0].length", "does not fit"},
		{typeFloatPointer, `{"base64": "AAA="}`, "args[0]", "2 bytes are not a whole number of float32"},
		{typeFloatPointer, `{"values": [1, "x"]}`, "args[0].values[1]", "not a number"},
		{typeVoidPointer, `{"length": 1}`, "args[0]", "give a type"},
		{typeTable, `{"fields": {"rows": 0}}`, "args[0].fields.shape", "no value"},
		{typeTable, `{"fields": {"rows": 0, "shape": [1]}}`, "args[0].fields.shape", "list of 2"},
		{typeTable, `{"fields": {"cols": 0}}`, "args[0]", `no field "cols"`},
	} {
		_, err := bindJSON(target(c.param), c.json)
		if mistake, ok := errors.AsType[*Error](err); !ok || mistake.Field != c.field || !strings.Contains(mistake.Message, c.message) {
			t.Errorf("%s: got %v, want %s: ...%s...", c.json, err, c.field, c.message)
		}
	}
}

func TestSizesNeverWrap(t *testing.T) {
	for _, length := range []string{"257", "4611686018427387904", "18446744073709551615"} {
		_, err := bindJSON(target(typeFloatPointer), `{"length": `+length+`}`)
		if _, ok := errors.AsType[*TooLargeError](err); !ok {
			t.Errorf("length %s: got %v, want a lack of room", length, err)
		}
	}
}

func TestForeignIntegersTakeBuffersAndEitherSign(t *testing.T) {
	foreign := target(typeInt)
	foreign.Foreign = true
	for _, text := range []string{`-1`, `4294967295`, `{"dtype": "float16", "length": 3}`} {
		if _, err := bindJSON(foreign, text); err != nil {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func FuzzJSON(f *testing.F) {
	f.Add(uint8(typeTable-1), `{"fields": {"rows": {"values": [1, "NaN"]}, "shape": [1, 2]}}`)
	f.Add(uint8(typeVoidPointer-1), `{"dtype": "bfloat16", "base64": "AACAPw=="}`)
	f.Fuzz(func(t *testing.T, param uint8, text string) {
		bound, err := bindJSON(target(hostabi.TypeID(int(param)%len(description.Types)+1)), text)
		if err != nil {
			return
		}
		if _, err := json.Marshal(bound.Buffers); err != nil {
			t.Error(err)
		}
	})
}
