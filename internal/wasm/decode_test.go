package wasm_test

import (
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/internal/wasm"
	"github.com/simtbox/simtbox/internal/wasm/wasmtest"
)

func TestDecodeReadsEverySection(t *testing.T) {
	m, err := wasm.Decode(wasmtest.Assemble(t, wasmtest.Sample))
	if err != nil {
		t.Fatal(err)
	}
	for _, pair := range [][2]any{
		{m.Imports, []wasm.Import{{Module: "simt", Name: "thread_idx"}}},
		{m.Memories, []wasm.Limits{{Min: 1, Max: 2, HasMax: true}}},
		{m.Exports, []wasm.Export{{Name: "k", Index: 2}}},
		{m.Globals[1], wasm.Global{Name: "count", Type: wasm.I64, Mutable: true, Init: wasm.Constant{Op: wasm.I64Const, Bits: 1<<64 - 5}}},
		{m.Elements, []wasm.Element{{Active: true, Offset: wasm.Constant{Op: wasm.I32Const, Bits: 1}, Funcs: []uint32{1, 0}}}},
		{m.Data, []wasm.Segment{{Active: true, Offset: wasm.Constant{Op: wasm.I32Const, Bits: 16}, Bytes: []byte("abc")}}},
		{m.Funcs[2].LocalNames, map[uint32]string{0: "out", 1: "by", 2: "i"}},
		{m.Types[m.Funcs[2].TypeIndex].String(), "[i32 f32] -> []"},
	} {
		if !reflect.DeepEqual(pair[0], pair[1]) {
			t.Errorf("got %+v, want %+v", pair[0], pair[1])
		}
	}
}

// A type section, and a function of that type.
const oneFunction = "\x01\x04\x01\x60\x00\x00" + "\x03\x02\x01\x00"

var malformed = []struct{ sections, cause string }{
	{"\x01\x05\x00", "unexpected end"},
	{"\x01\x02\x00\x00", "unexpected bytes"},
	{"\x01\x01\x00\x01\x01\x00", "repeated or misplaced section 1"},
	{"\x0d\x01\x00", "exception handling"},
	{"\x01\x05\xff\xff\xff\xff\x0f", "longer than its section"},
	{"\x01\x05\xff\xff\xff\xff\x1f", "number too large"},
	{"\x01\x02\x01\x5f", "unknown form of type"},
	{"\x01\x05\x01\x60\x01\x11\x00", "unknown value type 0x11"},
	{"\x00\x02\x01\xff", "not UTF-8"},
	{"\x02\x04\x01\x00\x00\x09", "unknown kind of import"},
	{"\x03\x02\x01\x07", "there is no type 7"},
	{"\x05\x03\x01\x08\x00", "unknown flags of limits"},
	{"\x06\x05\x01\x7f\x00\x6a\x0b", "i32.add is not a constant"},
	{"\x06\x0a\x01\x7f\x00\x41\x80\x80\x80\x80\x10\x0b", "number too large"},
	{"\x07\x04\x01\x00\x00\x03", "there is no exported item 3"},
	{"\x08\x01\x00", "there is no function 0"},
	{"\x09\x07\x01\x05\x70\x01\xd2\x09\x0b", "neither a function nor null"},
	{"\x0b\x03\x01\x02\x01", "a second memory"},
	{oneFunction, "has no body"},
	{oneFunction + "\x07\x09\x02\x01k\x00\x00\x01k\x00\x00", `two exports are named "k"`},
	{oneFunction + "\x0a\x01\x00", "numbers of functions and of bodies differ"},
	{oneFunction + "\x0a\x08\x01\x06\x01\xff\xff\x7f\x7f\x0b", "more than 50000 locals"},
}

func TestDecodeNamesWhatItRefuses(t *testing.T) {
	if _, err := wasm.Decode([]byte("(module)")); err == nil || !strings.Contains(err.Error(), "not a WebAssembly module") {
		t.Errorf("text gives %v", err)
	}
	for _, c := range malformed {
		if _, err := wasm.Decode([]byte(wasm.Header + c.sections)); err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%q gives %v, want %q", c.sections, err, c.cause)
		}
	}
}

func TestABadNameSectionIsIgnored(t *testing.T) {
	if _, err := wasm.Decode([]byte(wasm.Header + "\x00\x0b\x04name\x01\x04\x01\x63\x09x")); err != nil {
		t.Error(err)
	}
}

func TestNumbersSurviveWriting(t *testing.T) {
	for shift := range 64 {
		for _, n := range []int64{1 << shift, 1<<shift - 1, -1 << shift, -1<<shift - 1, math.MaxInt64 >> shift} {
			var w wasm.Writer
			w.S(n)
			w.U(uint64(n))
			w.Const(wasm.I32, uint64(n))
			r := wasm.NewReader(w, 0)
			if r.S64() != n || r.U64() != uint64(n) || r.Instruction().Bits != uint64(uint32(n)) || r.More() || r.Err() != nil {
				t.Errorf("%d is written as %x, and read otherwise: %v", n, []byte(w), r.Err())
			}
		}
	}
}

// FuzzDecode checks that a module's sections, written again, decode alike, and
// that its indices are in range.
func FuzzDecode(f *testing.F) {
	f.Add(wasmtest.Assemble(f, wasmtest.Sample))
	for _, c := range malformed {
		f.Add([]byte(wasm.Header + c.sections))
	}
	f.Fuzz(func(t *testing.T, binary []byte) {
		m, err := wasm.Decode(binary)
		if err != nil {
			return
		}
		for _, function := range m.Funcs {
			_ = m.Types[function.TypeIndex]
			for code := function.Instructions(); code.More(); {
				if code.Instruction().String() == "" {
					t.Fatal("an instruction has no text")
				}
			}
		}
		written := wasm.Writer(wasm.Header)
		for _, section := range m.Sections {
			written.Section(section)
		}
		if again, err := wasm.Decode(written); err != nil || !reflect.DeepEqual(again, m) {
			t.Fatalf("written again, it is %+v (%v), not %+v", again, err, m)
		}
	})
}
