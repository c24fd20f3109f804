package arguments

import (
	"testing"

	"github.com/simtbox/simtbox/hostabi"
)

// FuzzExpect holds that whatever is accepted as expected output can be compared.
func FuzzExpect(f *testing.F) {
	f.Add(uint8(typeVoidPointer-1), `{"dtype": "uint8", "length": 8, "shape": [2, 4]}`, `{"0": {"dtype": "float32", "values": [0, "NaN"]}}`, `1e-3`)
	f.Add(uint8(typeTable-1), `{"fields": {"rows": {"values": [1, 2]}, "shape": [1, 2]}}`, `{"0.rows": 1}`, `"0"`)
	f.Fuzz(func(t *testing.T, param uint8, arg, expect, rtol string) {
		bound, err := bindJSON(target(hostabi.TypeID(int(param)%len(description.Types)+1)), arg)
		all, tolerance, unreadable := JSONExpectations{Expect: []byte(expect), Rtol: []byte(rtol)}.Parse(nil)
		if err != nil || unreadable != nil {
			return
		}
		expected, _ := bound.Expect(all, tolerance)
		for _, e := range expected {
			data := bound.Buffers[e.Buffer].Data
			if d := e.Compare(data); d != nil && (d.Differing > d.Elements || d.First.Offset > d.Largest.Offset || d.Largest.Offset >= uint64(len(data))) {
				t.Errorf("%d bytes give %+v", len(data), d)
			}
		}
	})
}
