package arguments

import (
	"encoding/hex"
	"reflect"
	"testing"

	"github.com/simtbox/simtbox/internal/data/dtypes"
)

func bindAssignments(target Target, assignments ...string) (*Bound, error) {
	args, err := ParseAssignments(target.Description, target.Kernel, assignments)
	if err != nil {
		return nil, err
	}
	return Bind(target, args)
}

func TestFieldsAreAssignedByName(t *testing.T) {
	bound, err := bindAssignments(target(typeTable), "p.rows=zeros:12", "0.shape=[3, -4]")
	if err != nil {
		t.Fatal(err)
	}
	if got := hex.EncodeToString(bound.Params[0]); got != "03000000fcffffff00000000" {
		t.Errorf("the struct is %s", got)
	}
	if got := bound.Buffers[0].Preview(); got != "p.rows: 12 float32 [0, 0, 0, 0, 0, 0, ..., 0, 0]" {
		t.Errorf("the buffer is %s", got)
	}
	if _, err := bindAssignments(target(typeFloat2), "p=[1,2]", "p.x=3"); err == nil {
		t.Error("a field was given twice")
	}
}

func TestSignatureListsFields(t *testing.T) {
	want := []Param{{Name: "p", Type: "Table", Fields: []Param{
		{Name: "shape", Type: "int[2]", DType: dtypes.Int32, Length: 2},
		{Name: "rows", Type: "float*", Buffer: true, DType: dtypes.Float32},
	}}}
	if got := Signature(description, target(typeTable).Kernel); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	if got := Prototype(description, target(typeCycle).Kernel); got != "k(Cycle p)" {
		t.Errorf("a type that holds itself gave %s", got)
	}
}

func FuzzAssignments(f *testing.F) {
	f.Add("p.shape=[1,2]", "p.rows=float32:zeros:3")
	f.Add("p.shape=[1,2]", "p.rows=zeros:2x3")
	f.Fuzz(func(t *testing.T, first, second string) {
		if bound, err := bindAssignments(target(typeTable), first, second); err == nil && len(bound.Params[0]) != 12 {
			t.Errorf("the struct has %d bytes", len(bound.Params[0]))
		}
	})
}
