// Package device turns clang's IR for the device into a kernel module that
// describes itself. It works in three steps, around LLVM's own programs:
//
//	clang → Prepare → opt → Finish → llc, wasm-ld → Describe
//
// Prepare records what inlining and promotion to registers would lose, Finish
// turns that into calls of the marker imports, and Describe adds the section.
package device

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/debuginfo"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
	"github.com/simtbox/simtbox/internal/toolchain/llvmir"
)

// Build is one kernel module on its way through the steps.
type Build struct {
	// Findings are the broken rules of the language, and portability warnings.
	Findings []report.Finding
	// Undefined has an error for each use of a function or variable that the
	// module does not define, and that another file might.
	Undefined []report.Finding
	// Wanted has the symbols of those.
	Wanted []string
	// TooLarge is set if Prepare has refused a function, which opt must then not get.
	TooLarge bool
	// Column, if set, turns a column of the text that clang read into the user's.
	Column func(file string, line, column int) int
	// Qualifiers, if set, gives the words before a name that is declared on a line.
	Qualifiers func(file string, line int, name string) []string

	module *llvmir.Module
	// wide tells that pointers have 64 bits.
	wide bool
	// kernels is by the name in IR, and objects by that of the symbol.
	kernels map[string]*hostabi.Kernel
	objects map[string]hostabi.Object
	// hostVisible has the names in IR of the __gm__ variables.
	hostVisible []string
	// vectorFunctions is by the name of the entry in IR.
	vectorFunctions map[string]*hostabi.Kernel
	// classes has the qualifier of each VF and callee, and bounds the launch bound of each VF.
	classes  map[string]string
	bounds   map[string]uint32
	starters map[string]starter
	// stackQuestions are the instances of reaches_stack, in simtbox/hybrid/scope.h.
	stackQuestions []string
	// scopeStarters are those of vector_scope's operator, and returnQuestions those of hands_back.
	scopeStarters, returnQuestions []string
	// narrowingQuestions has the function that each instance of narrows_unsaturated, in vf_call.h, asks about.
	narrowingQuestions map[string]string
	shared             map[string]hostabi.Space
	description        hostabi.Description
	types              map[*llvmir.Node]hostabi.TypeID
	// variables numbers DILocalVariables as Description.Variables does.
	variables     map[*llvmir.Node]int
	variableOrder []*llvmir.Node
	// probes numbers them as Description.Probes does.
	probes map[hostabi.Probe]int
	// flows is by function. It and endsInBytes are filled as Prepare needs them.
	flows       map[string]*pointerFlow
	endsInBytes map[byteTail]bool
	graph       functionGraph
}

// variableList carries the numbering of variables from Prepare to Finish.
const variableList = "!simtbox.variables"

func (b *Build) load(ir []byte) {
	b.module, b.wide = llvmir.Parse(string(ir)), bytes.Contains(ir, []byte(`target triple = "wasm64`))
	b.types, b.variables, b.variableOrder = map[*llvmir.Node]hostabi.TypeID{}, map[*llvmir.Node]int{}, nil
	for _, variable := range b.module.Node(variableList).List() {
		b.variableIndex(variable)
	}
}

func (b *Build) variableIndex(variable *llvmir.Node) int {
	index, known := b.variables[variable]
	if !known {
		index = len(b.variableOrder)
		b.variables[variable], b.variableOrder = index, append(b.variableOrder, variable)
	}
	return index
}

func (b *Build) refuse(where report.Location, format say.Phrase, args ...any) {
	addError(&b.Findings, where, say.F(format, args...))
}

func (b *Build) warn(where report.Location, message say.Text) {
	if !slices.ContainsFunc(b.Findings, func(f report.Finding) bool { return f.Location == where && f.Text == message }) {
		b.Findings = append(b.Findings, report.Finding{Kind: report.Portability, Severity: report.Warning, Location: where, Text: message})
	}
}

// addError adds an error once, although each instance of a template repeats it.
func addError(findings *[]report.Finding, where report.Location, message say.Text) {
	const most = 20
	same := func(f report.Finding) bool { return f.Location == where && f.Text == message }
	if len(*findings) < most && !slices.ContainsFunc(*findings, same) {
		*findings = append(*findings, report.Finding{Kind: report.CompileError, Severity: report.Error, Text: message, Location: where})
	}
}

// declaredAt gives the place of a variable, a function or a type.
func declaredAt(node *llvmir.Node) report.Location {
	if name := node.Ref("file").Field("filename"); name != "" {
		return report.Location{File: path.Clean(name), Line: node.Int("line")}
	}
	return report.Location{}
}

func isUsers(node *llvmir.Node) bool { return debuginfo.IsUserFile(declaredAt(node).File) }

// place gives the innermost frame of a DILocation that is in the user's files.
func place(location *llvmir.Node) report.Location {
	for ; location != nil; location = location.Ref("inlinedAt") {
		if scope := location.Ref("scope"); isUsers(scope) {
			return report.Location{File: declaredAt(scope).File, Line: location.Int("line"), Column: location.Int("column")}
		}
	}
	return report.Location{}
}

// qualifiedName gives a function's name with its namespaces.
func qualifiedName(subprogram *llvmir.Node) string {
	name := subprogram.Field("name")
	for scope := subprogram.Ref("scope"); scope.Kind() == "DINamespace"; scope = scope.Ref("scope") {
		if outer := scope.Field("name"); outer != "" {
			name = outer + "::" + name
		}
	}
	return strings.ReplaceAll(name, "> >", ">>")
}

func (b *Build) subprogram(f *llvmir.Function) *llvmir.Node {
	return b.module.Node(llvmir.Attachment(f.Header, "!dbg"))
}
