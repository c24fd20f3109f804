package llvmir

import (
	"reflect"
	"testing"
)

const sample = `%"struct.P<a, (b>" = type { i32, ptr }
@"odd = name" = internal constant [3 x i8] c"{\22\00", align 1, !dbg !1
define void @"k(%1)"(ptr byval(%"struct.P<a, (b>") align 4 %0, i8 signext %1) #0 !dbg !1 {
%2 = tail call noundef i32 @f(ptr getelementptr (i8, ptr @g, i32 4), i8 %1), !dbg !2
#dbg_value(i32 %2, !1, !DIExpression(DW_OP_LLVM_fragment, 0, 32), !2)
done: ; preds = %9
store volatile i32 %2, ptr %0, align 4
}
attributes #0 = { nounwind }
!1 = distinct !DISubprogram(name: "k<int, \E5\92\8C>", line: 3, retainedNodes: !2)
!2 = !{!1, null}
`

func TestModuleKeepsItsText(t *testing.T) {
	m := Parse(sample)
	if got := string(m.Bytes()); got != sample {
		t.Errorf("got\n%s", got)
	}
	f, node := m.Functions[0], m.Node("!1")
	got := []any{
		Unquote(f.Name), len(f.Params()), m.Attributes(f), m.Global(`@"odd = name"`).Has("constant"), m.TypeDefinition(`%"struct.P<a, (b>"`),
		node.Kind(), node.Field("name"), node.Int("line"), len(node.Ref("retainedNodes").List()), node.Ref("absent").Field("name"), m.NewNode("!{}").Name,
	}
	want := []any{"k(%1)", 2, "attributes #0 = { nounwind }", true, "{ i32, ptr }", "DISubprogram", "k<int, 和>", 3, 2, "", "!3"}
	if !reflect.DeepEqual(got, want) {
		t.Errorf(" got %v\nwant %v", got, want)
	}
}

func TestInstructions(t *testing.T) {
	for i, want := range []Instruction{
		{Result: "%2", Op: "call", Callee: "@f", Operands: []string{"ptr getelementptr (i8, ptr @g, i32 4)", "i8 %1"}},
		{Op: "#dbg_value", Operands: []string{"i32 %2", "!1", "!DIExpression(DW_OP_LLVM_fragment, 0, 32)", "!2"}},
		{Result: "%done", Op: "label"},
		{Op: "store", Operands: []string{"i32 %2", "ptr %0", "align 4"}},
	} {
		want.Text = Parse(sample).Functions[0].Body[i]
		if got := ParseInstruction(want.Text); !reflect.DeepEqual(got, want) {
			t.Errorf(" got %q\nwant %q", got, want)
		}
	}
	rename := func(name string) string { return map[bool]string{true: "%new", false: name}[name == "%1"] }
	if got := ReplaceLocals(`call @"k(%1)"(i8 %1, i8 %10)`, rename); got != `call @"k(%1)"(i8 %new, i8 %10)` {
		t.Errorf("got %s", got)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(_ *testing.T, text string) {
		m := Parse(text)
		for _, function := range m.Functions {
			function.Params()
			Unquote(function.Name)
			for _, line := range function.Body {
				in := ParseInstruction(line)
				in.Uses()
				m.Node(in.Location()).List()
			}
		}
		for _, node := range m.nodeOrder {
			node.Set("line", node.Field("name"))
		}
		m.Bytes()
	})
}
