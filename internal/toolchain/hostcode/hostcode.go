// Package hostcode edits clang's IR for the host so that the checker can tell which variables
// were never set, and where they end. runtime/guards.h does the same for the heap.
package hostcode

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/debuginfo"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/toolchain/llvmir"
)

const (
	// guardMark is Guard::kMark.
	guardMark = 0xd3a94e6b1c87f5c2 - 1<<64
	// inlineSize is the largest local that is filled by a copy, which LLVM drops where the program sets it.
	inlineSize = 256
)

// Options say what is added beside the pattern in fresh locals.
type Options struct {
	// Guards follow the locals, and stay behind on the stack. So all code that makes copies must fill its locals.
	Guards bool
	// Extents, if set, is a symbol of its own for a table of the globals.
	Extents string
}

// Watch takes IR that no pass has run on.
func Watch(ir []byte, options Options) []byte {
	module := llvmir.Parse(string(ir))
	for _, f := range module.Functions {
		file := module.Node(llvmir.Attachment(f.Header, "!dbg")).Ref("file").Field("filename")
		if f.Body != nil && debuginfo.IsUserFile(file) {
			watchLocals(f, options.Guards)
		}
	}
	if options.Extents != "" {
		listGlobals(module, options.Extents)
	}
	addHelpers(module)
	return module.Bytes()
}

func sizeOf(t, count string) string {
	return fmt.Sprintf("ptrtoint (ptr getelementptr (%s, ptr null, %s) to i64)", t, count)
}

var lifetimeSize = regexp.MustCompile(`\(i64 \d+, `)

func watchLocals(f *llvmir.Function, guards bool) {
	code := make([]llvmir.Instruction, len(f.Body))
	// scoped locals begin at a marker, and the others with the function.
	scoped := map[string]bool{}
	for i, line := range f.Body {
		if code[i] = llvmir.ParseInstruction(line); strings.HasPrefix(code[i].Callee, "@llvm.lifetime.start") {
			scoped[llvmir.Value(code[i].Operand(len(code[i].Operands)-1))] = true
		}
	}
	births := map[string][]string{}
	var lines, waiting []string
	for _, in := range code {
		if in.Op != "alloca" && in.Op != "label" {
			lines, waiting = append(lines, waiting...), nil
		}
		var born []string
		switch local := llvmir.Value(in.Operand(len(in.Operands) - 1)); {
		case in.Op == "alloca" && scoped[in.Result]:
			in.Text, births[in.Result] = watchLocal(in, guards)
		case in.Op == "alloca":
			in.Text, born = watchLocal(in, guards)
			waiting, born = append(waiting, born...), nil
		case strings.HasPrefix(in.Callee, "@llvm.lifetime.") && births[local] != nil:
			in.Text = lifetimeSize.ReplaceAllLiteralString(in.Text, "(i64 -1, ")
			if strings.HasPrefix(in.Callee, "@llvm.lifetime.start") {
				born = slices.Clone(births[local])
				for i := 0; i < len(born) && in.Location() != ""; i++ {
					born[i] += ", !dbg " + in.Location()
				}
			}
		}
		lines = append(append(lines, in.Text), born...)
	}
	f.Body = lines
}

// watchLocal gives an alloca with room for a guard, and the lines that begin its life.
func watchLocal(slot llvmir.Instruction, guard bool) (line string, birth []string) {
	t, size := slot.Operand(0), "%simtbox.size."+slot.Result[1:]
	if count := slot.Operand(1); !strings.HasPrefix(count, "align") {
		return slot.Text, []string{
			fmt.Sprintf("%s.end = getelementptr %s, ptr null, %s", size, t, count),
			fmt.Sprintf("%s = ptrtoint ptr %[1]s.end to i64", size),
			fmt.Sprintf("call void @simtbox.unset(ptr %s, i64 %s)", slot.Result, size),
		}
	}
	operands := fmt.Sprintf("(ptr %s, i64 %s)", slot.Result, sizeOf(t, "i64 1"))
	line, birth = slot.Text, []string{"call void @simtbox.unset" + operands}
	if guard {
		line = strings.Replace(line, "alloca "+t, "alloca <{ "+t+", [16 x i8] }>", 1)
		birth = append(birth, "call void @simtbox.guard"+operands)
	}
	return line, birth
}

func addHelpers(module *llvmir.Module) {
	word := fmt.Sprintf("i32 %d", machine.UnsetWord)
	module.Globals = append(module.Globals, &llvmir.Global{Name: "@simtbox.pattern", Definition: fmt.Sprintf(
		"private unnamed_addr constant [%d x i32] [%s]", inlineSize/4, strings.Join(slices.Repeat([]string{word}, inlineSize/4), ", "))})
	module.Declare("declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)")
	module.Declare("declare void @__simtbox_leave_unset(ptr nocapture, i64) nounwind")
	define := func(name string, body ...string) {
		header := "define internal void " + name + "(ptr %object, i64 %size) alwaysinline nounwind {"
		module.Functions = append(module.Functions, &llvmir.Function{Name: name, Header: header, Body: body})
	}
	define("@simtbox.unset",
		fmt.Sprintf("%%small = icmp ule i64 %%size, %d", inlineSize),
		"br i1 %small, label %copy, label %call",
		"copy:", "call void @llvm.memcpy.p0.p0.i64(ptr %object, ptr @simtbox.pattern, i64 %size, i1 false)", "ret void",
		"call:", "call void @__simtbox_leave_unset(ptr %object, i64 %size)", "ret void")
	define("@simtbox.guard",
		"%guard = getelementptr i8, ptr %object, i64 %size", fmt.Sprintf("store i64 %d, ptr %%guard, align 1", guardMark),
		"%second = getelementptr i8, ptr %guard, i64 8", "store i64 %size, ptr %second, align 1", "ret void")
}

// listGlobals leaves out those that the compiler has made, and those that the linker may merge or place.
func listGlobals(module *llvmir.Module, symbol string) {
	var extents []string
	for _, g := range module.Globals {
		isSpecial := slices.ContainsFunc([]string{"external", "extern_weak", "available_externally", "private", "appending", "unnamed_addr", "section"}, g.Has)
		if t := g.Type(); t != "" && !isSpecial && !strings.Contains(g.Definition, "thread_local") && !strings.HasPrefix(g.Name, "@__") {
			extents = append(extents, fmt.Sprintf("{ ptr, i64 } { ptr %s, i64 %s }", g.Name, sizeOf(t, "i64 1")))
		}
	}
	module.Globals = append(module.Globals, &llvmir.Global{Name: "@" + symbol, Definition: fmt.Sprintf(
		`hidden global [%d x { ptr, i64 }] [%s], section "simtbox_extents", align 8`, len(extents), strings.Join(extents, ", "))})
}
