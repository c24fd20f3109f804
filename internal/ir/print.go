package ir

import (
	"fmt"
	"strings"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/wasm"
)

var opNames = [...]string{"const", "param", "phi", "copy", "address", "narrow", "intrinsic", "call", "call_indirect"}

// OpName names an operation of WebAssembly or of this package.
func OpName(op Op) string {
	if op >= Const && op < FirstFreeOp {
		return opNames[op-Const]
	}
	return op.String()
}

func (v *Value) String() string { return fmt.Sprintf("v%d", v.ID) }
func (b *Block) String() string { return fmt.Sprintf("b%d", b.ID) }

func (f *Func) String() string { return f.Format(OpName) }

// Format lists the function, with the caller's names for operations.
func (f *Func) Format(name func(Op) string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "func %s %v %s\n", f.Name, f.Params, f.Result)
	for _, b := range f.Blocks {
		indent := strings.Repeat("  ", b.Loop.depth())
		fmt.Fprintf(&text, "%s%s: from %v\n", indent, b, b.Preds)
		for v := range b.All {
			fmt.Fprintf(&text, "%s  %s\n", indent, v.format(name))
		}
		fmt.Fprintf(&text, "%s  %s", indent, [...]string{"jump", "if", "return", "trap"}[b.Kind])
		if b.Control != nil {
			fmt.Fprintf(&text, " %s", b.Control)
		}
		fmt.Fprintf(&text, " %v\n", b.Succs)
	}
	return text.String()
}

func (v *Value) format(name func(Op) string) string {
	text := name(v.Op)
	switch {
	case v.Op == Intrinsic:
		text = hostabi.Import(v.Aux).String()
	case v.Op == Const || v.Op == Param || v.Aux != 0:
		text += fmt.Sprintf(" #%d", v.Aux)
	}
	for _, arg := range v.Args {
		if arg.Op == Const && arg.Type == wasm.I32 {
			text += fmt.Sprintf(" %d", int32(arg.Aux))
		} else {
			text += " " + arg.String()
		}
	}
	if v.Type == wasm.Void {
		return text
	}
	return fmt.Sprintf("%s %s = %s", v, v.Type, text)
}
