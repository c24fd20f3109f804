// Package ssatest makes code from a few lines of text, so that a pass can be tested alone.
//
//	entry:
//	  p = setting #4096
//	  jump loop
//	loop:
//	  i = phi 0 next        a phi's operands follow the order of the edges in the text
//	  x = f32.load p
//	  next = i32.add i 1
//	  more = i32.lt_s next 4
//	  if more loop done
//	done:
//	  return
//
// A semicolon may stand for a new line, and #n gives Aux. An operation or an
// import has the name that listings give it. A type after the name says what
// cannot be inferred, and is i32 if left out.
package ssatest

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/wasm"
)

// Threads is the size of the block that a Kernel is lowered for, and StackSize that of each thread's stack.
const (
	Threads   = 64
	StackSize = 64
)

// Kernel is a unit, with the names that its text gave to values and blocks.
type Kernel struct {
	*ssa.Unit
	Values map[string]*ir.Value
	Blocks map[string]*ir.Block
	t      testing.TB
}

// Parse gives the code of a module whose pointers have the given type.
func Parse(t testing.TB, pointer ir.Type, text string) *Kernel {
	t.Helper()
	config := &ssa.Config{Block: machine.Dim3{Threads, 1, 1}, LastBlock: 1<<16 - 1, Base: machine.DeviceBase, Pages: 1 << 15}
	module := &ir.Module{Pointer: pointer, Description: &hostabi.Description{}}
	k := &Kernel{ssa.NewUnit(module, &ir.Kernel{StackSize: StackSize}, config), map[string]*ir.Value{}, map[string]*ir.Block{}, t}
	k.SetThreads(Threads)
	var lines [][]string
	for line := range strings.FieldsFuncSeq(strings.ReplaceAll(text, ":", ":;"), func(r rune) bool { return r == '\n' || r == ';' }) {
		words := strings.Fields(line)
		if len(words) == 0 {
			continue
		}
		if label, isLabel := strings.CutSuffix(words[0], ":"); isLabel {
			k.Blocks[label] = k.Code.NewBlock(ir.Return, 0)
			k.Code.Blocks = append(k.Code.Blocks, k.Blocks[label])
		}
		lines = append(lines, words)
	}
	k.Code.Blocks[0].Link(k.Code.Blocks[1])
	k.parseLines(lines)
	k.Code.Analyze()
	k.verify()
	return k
}

func (k *Kernel) parseLines(lines [][]string) {
	var b *ir.Block
	operands := map[*ir.Value][]string{}
	for _, words := range lines {
		switch first := words[0]; {
		case strings.HasSuffix(first, ":"):
			b = k.Blocks[strings.TrimSuffix(first, ":")]
		case first == "jump":
			b.Kind = ir.Jump
			b.Link(k.Blocks[words[1]])
		case first == "if":
			b.Kind, b.Control = ir.If, k.operand(words[1], wasm.I32)
			b.Link(k.Blocks[words[2]])
			b.Link(k.Blocks[words[3]])
		case first == "trap":
			b.Kind = ir.Trap
		case first == "return":
			if len(words) > 1 {
				b.Control = k.operand(words[1], wasm.I32)
			}
		default:
			v, names := k.parseValue(b, words)
			operands[v] = names
		}
	}
	// Operands come last, since a phi's may be defined after it.
	for _, b := range k.Code.Blocks[1:] {
		for v := range b.All {
			for i, name := range operands[v] {
				v.Args = append(v.Args, k.operand(name, k.operandType(v, i)))
			}
		}
	}
}

func (k *Kernel) parseValue(b *ir.Block, words []string) (v *ir.Value, operands []string) {
	name := ""
	if len(words) > 1 && words[1] == "=" {
		name, words = words[0], words[2:]
	}
	op, aux := k.operation(words[0])
	v = k.Code.Append(b, op, wasm.Void, 0)
	v.Aux = aux
	if name != "" {
		k.Values[name], v.Type = v, wasm.I32
	}
	if op.Info().Class != wasm.Other {
		v.Type = op.Info().Result
	}
	types := []ir.Type{wasm.I32, wasm.I64, wasm.F32, wasm.F64, wasm.V128}
	for _, word := range words[1:] {
		if i := slices.IndexFunc(types, func(t ir.Type) bool { return t.String() == word }); i >= 0 {
			v.Type = types[i]
		} else if number, isAux := strings.CutPrefix(word, "#"); isAux {
			v.Aux = k.number(number)
		} else {
			operands = append(operands, word)
		}
	}
	return v, operands
}

func (k *Kernel) operation(name string) (op ir.Op, aux uint64) {
	if name == "call" {
		return ir.Call, 0 // and not the instruction that it was lifted from
	}
	for op := range ssa.LastOp + 1 {
		if ssa.OpName(op) == name {
			return op, 0
		}
	}
	imported, known := hostabi.LookupImport(name)
	if !known {
		k.t.Fatalf("there is no operation %s", name)
	}
	return ir.Intrinsic, uint64(imported)
}

// operandType is the type that a number has as an operand of v.
func (k *Kernel) operandType(v *ir.Value, index int) ir.Type {
	switch {
	case slices.Contains(v.AddressOperands(), index):
		return k.Module.Pointer
	case v.Op.Info().Class != wasm.Other:
		return v.Op.Info().Params[index]
	case v.Op == ir.Phi || v.Op == wasm.Select && index < 2:
		return v.Type
	}
	return wasm.I32
}

func (k *Kernel) operand(word string, t ir.Type) *ir.Value {
	if v := k.Values[word]; v != nil {
		return v
	}
	return k.Code.Constant(t, k.number(word))
}

func (k *Kernel) number(word string) uint64 {
	n, err := strconv.ParseInt(word, 0, 64)
	if err != nil {
		k.t.Fatalf("%s is neither a value nor a number", word)
	}
	return uint64(n)
}

func (k *Kernel) verify() {
	k.t.Helper()
	if err := k.Code.Verify(); err != nil {
		k.t.Fatalf("%v in\n%s", err, k)
	}
}

func (k *Kernel) String() string { return k.Code.Format(ssa.OpName) }

// InLowerWindow says that the setting at an offset is a pointer's distance from the window's start.
func (k *Kernel) InLowerWindow(offset uint64) {
	_, greatest := abi.LowerWindow.Bounds(0)
	k.Code.Given[ssa.Source{Op: ssa.OpSetting, Aux: offset}] = ssa.Range{Max: greatest}
}

// All gives the values that have the named operation, in their order.
func (k *Kernel) All(name string) (found []*ir.Value) {
	op, aux := k.operation(name)
	for v := range k.Code.All {
		if v.Op == op && (op != ir.Intrinsic || v.Aux == aux) {
			found = append(found, v)
		}
	}
	return found
}

// Counts says how often each operation should occur. The name "loop" counts loops, and "if" branches.
type Counts map[string]int

// Has verifies the code, and fails the test unless it has the counts.
func (k *Kernel) Has(counts Counts) {
	k.t.Helper()
	k.verify()
	for name, want := range counts {
		var got int
		switch name {
		case "loop":
			got = len(k.Code.Loops)
		case "if":
			got = len(slices.DeleteFunc(slices.Clone(k.Code.Blocks), func(b *ir.Block) bool { return b.Kind != ir.If }))
		default:
			got = len(k.All(name))
		}
		if got != want {
			k.t.Errorf("got %d of %s, want %d, in\n%s", got, name, want, k)
		}
	}
}

// Expect fails the test, with the listing, unless a claim holds.
func (k *Kernel) Expect(holds bool, claim string) {
	k.t.Helper()
	if !holds {
		k.t.Errorf("it is not true that %s, in\n%s", claim, k)
	}
}
