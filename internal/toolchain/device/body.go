package device

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/toolchain/llvmir"
)

// body is a function being edited. Instructions keep their index until save.
type body struct {
	*Build
	function *llvmir.Function
	code     []llvmir.Instruction
	// defined and users give instructions by the name of a value. Debug records are not users.
	defined  map[string]int
	users    map[string][]int
	declares map[string]int
	// added has the lines that go before each instruction.
	added   [][]string
	renamed map[string]string
	// Values are named prefix and a number, which must not clash with those of an earlier step.
	prefix string
	count  int
	// basicBlocks is nil until blocks is asked for it.
	basicBlocks *blocks
}

func (b *Build) edit(f *llvmir.Function, prefix string) *body {
	e := &body{
		Build: b, function: f, prefix: prefix, added: make([][]string, len(f.Body)+1),
		defined: map[string]int{}, users: map[string][]int{}, renamed: map[string]string{},
	}
	for i, line := range f.Body {
		in := llvmir.ParseInstruction(line)
		e.code = append(e.code, in)
		if in.Result != "" {
			e.defined[in.Result] = i
		}
		if !isRecord(in) {
			for _, name := range in.Uses() {
				e.users[name] = append(e.users[name], i)
			}
		}
	}
	return e
}

func isRecord(in llvmir.Instruction) bool { return strings.HasPrefix(in.Op, "#") }

func (e *body) remove(i int) { e.code[i].Text = "" }

// save writes the function back. Renaming applies to the original instructions only.
func (e *body) save() {
	lines := make([]string, 0, len(e.code))
	for i, in := range e.code {
		lines = append(lines, e.added[i]...)
		if in.Text == "" {
			continue
		}
		if len(e.renamed) > 0 && !strings.HasPrefix(in.Callee, lifetimeMarker) {
			in.Text = llvmir.ReplaceLocals(in.Text, func(name string) string {
				if name == in.Result {
					return name
				}
				return e.current(name)
			})
		}
		lines = append(lines, in.Text)
	}
	e.function.Body = lines
}

func (e *body) current(name string) string {
	if renamed, ok := e.renamed[name]; ok {
		return renamed
	}
	return name
}

// definition gives the instruction that makes a value, or an empty one.
func (e *body) definition(value string) llvmir.Instruction {
	if i, ok := e.defined[value]; ok {
		return e.code[i]
	}
	return llvmir.Instruction{}
}

// root follows a pointer back through address arithmetic.
func (e *body) root(pointer string) string {
	// Unreachable code may define a value in terms of itself.
	for range e.code {
		in := e.definition(pointer)
		if in.Op != "getelementptr" {
			break
		}
		pointer = llvmir.Value(in.Operand(1))
	}
	return pointer
}

func (e *body) isLocal(pointer string) bool { return e.definition(e.root(pointer)).Op == "alloca" }

// start is the index of the first instruction after the entry's label and allocas.
func (e *body) start() int {
	return slices.IndexFunc(e.code, func(in llvmir.Instruction) bool { return in.Op != "label" && in.Op != "alloca" })
}

// cursor adds instructions before one of a body's, all with one source location.
type cursor struct {
	*body
	at       int
	location string
}

func (e *body) before(at int, location string) cursor { return cursor{e, at, location} }

func (c cursor) emit(format string, args ...any) {
	line := fmt.Sprintf(format, args...)
	if c.location != "" {
		line += ", !dbg " + c.location
	}
	c.added[c.at] = append(c.added[c.at], line)
}

func (c cursor) value(format string, args ...any) string {
	c.count++
	name := "%" + c.prefix + strconv.Itoa(c.count)
	c.emit("%s = %s", name, fmt.Sprintf(format, args...))
	return name
}

// intptr is the integer type that holds a pointer.
func (b *Build) intptr() string {
	if b.wide {
		return "i64"
	}
	return "i32"
}

// address gives a pointer as an import takes it.
func (c cursor) address(pointer string) string {
	return c.value("ptrtoint ptr %s to %s", pointer, c.intptr())
}

// call calls a kernel import with untyped arguments, and gives its result.
func (c cursor) call(imported hostabi.Import, args ...any) string {
	info := imported.Info()
	types := map[string]string{"i": "i32", "l": "i64", "p": c.intptr(), "": "void"}
	params, typed := make([]string, len(args)), make([]string, len(args))
	for i, arg := range args {
		params[i] = types[info.Params[i:i+1]]
		typed[i] = fmt.Sprint(params[i], " ", arg)
	}
	effects := "nounwind"
	if imported == hostabi.Undefined {
		effects += " willreturn memory(none)"
	} else if imported.IsProbe() {
		effects += ` "call-inline-cost"="0"`
	}
	function := types[info.Result] + " @simtbox." + info.Name
	c.module.Declare(fmt.Sprintf(`declare %s(%s) %s "wasm-import-module"="%s" "wasm-import-name"="%s"`,
		function, strings.Join(params, ", "), effects, hostabi.ImportModule, info.Name))
	if info.Result == "" {
		c.emit("call %s(%s)", function, strings.Join(typed, ", "))
		return ""
	}
	return c.value("call %s(%s)", function, strings.Join(typed, ", "))
}

// scalarBits lists the types that fit the marker imports.
var scalarBits = map[string]int{"i1": 1, "i8": 8, "i16": 16, "i32": 32, "i64": 64, "float": 32, "double": 64, "ptr": 64}

// toBits widens a scalar's bits to i64.
func (c cursor) toBits(scalar, value string) string {
	integer := "i" + strconv.Itoa(scalarBits[scalar])
	if scalar == "ptr" {
		value = c.value("ptrtoint ptr %s to i64", value)
	} else if scalar != integer {
		value = c.value("bitcast %s %s to %s", scalar, value, integer)
	}
	if integer == "i64" {
		return value
	}
	return c.value("zext %s %s to i64", integer, value)
}

func (c cursor) fromBits(scalar, bits string) string {
	integer := "i" + strconv.Itoa(scalarBits[scalar])
	if integer != "i64" {
		bits = c.value("trunc i64 %s to %s", bits, integer)
	}
	switch scalar {
	case integer:
		return bits
	case "ptr":
		return c.value("inttoptr i64 %s to ptr", bits)
	}
	return c.value("bitcast %s %s to %s", integer, bits, scalar)
}

// typed splits an operand such as "i32 %5", whose value may be a constant expression.
func typed(operand string) (scalar, value string) {
	scalar, value, _ = llvmir.Cut(operand, " ")
	return scalar, value
}
