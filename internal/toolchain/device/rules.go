package device

import (
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/lazy"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
	"github.com/simtbox/simtbox/internal/toolchain/llvmir"
)

// parameterFault says what keeps a type from being copied to the device as bytes.
func parameterFault(declared *llvmir.Node) say.Text {
	switch t := underlying(declared); {
	case isReference(t):
		return say.F("is a reference")
	case tag(t) == "array_type" && !strings.Contains(t.Field("flags"), "DIFlagVector"):
		return parameterFault(t.Ref("baseType"))
	case isStruct(t) && (isPassedByReference(t) || t.Ref("vtableHolder") != nil):
		return say.F("is a %s, which has a copy constructor, a destructor or virtual functions", typeName(declared))
	case isStruct(t):
		for _, m := range members(t) {
			if fault := parameterFault(m.node.Ref("baseType")); !fault.IsZero() {
				return say.F("has a member '%s' that %s", m.node.Field("name"), fault)
			}
		}
	case tag(t) == "array_type" || tag(t) == "ptr_to_member_type" || sizeOf(t) > 8:
		return say.F("is a %s, which the device does not have", typeName(declared))
	}
	return say.Text{}
}

// warnOfDouble speaks once for each file.
func (b *Build) warnOfDouble(variable *llvmir.Node, location string) {
	t := underlying(variable.Ref("type"))
	for tag(t) == "pointer_type" || tag(t) == "array_type" {
		t = underlying(t.Ref("baseType"))
	}
	where := b.usersPlace(location)
	if t.Field("name") != "double" || slices.ContainsFunc(b.Findings, func(f report.Finding) bool {
		return f.Kind == report.Portability && f.File == where.File
	}) {
		return
	}
	b.warn(where, say.F("'%s' uses double, which is not a documented type of Ascend's device code; the chip's compiler may refuse it", variable.Field("name")))
}

// missingSymbols gives, by name, the error for each use of a symbol that device code cannot have.
func (b *Build) missingSymbols() map[string]say.Text {
	missing := map[string]say.Text{}
	for _, f := range b.module.Functions {
		isImport := f.Body == nil && strings.Contains(b.module.Attributes(f), `"wasm-import-module"="`+hostabi.ImportModule+`"`)
		if f.Body == nil && !isImport && !strings.HasPrefix(f.Name, "@llvm.") && !strings.HasPrefix(f.Name, "@simtbox.") {
			missing[f.Name] = explainMissing(f.Name, "function")
		}
	}
	for _, g := range b.module.Globals {
		switch {
		case strings.HasPrefix(g.Name, "@_ZTV"):
			missing[g.Name] = say.F("device code cannot use classes with virtual functions or virtual bases")
		case strings.HasPrefix(g.Name, "@_ZTI"), strings.HasPrefix(g.Name, "@_ZTS"):
			missing[g.Name] = say.F("device code cannot use typeid or dynamic_cast")
		case g.Has("thread_local"):
			missing[g.Name] = say.F("device code cannot use thread_local; every local variable is already the thread's own")
		case b.holdsSharedAddress(g):
			missing[g.Name] = say.F("a global or static variable cannot start as the address of __ubuf__ memory, since each block has its own; make it a local")
		case g.Has("external"):
			missing[g.Name] = explainMissing(g.Name, "variable")
		}
	}
	return missing
}

// NoAssembly is the error for inline assembly.
const NoAssembly say.Phrase = "inline assembly cannot be simulated"

const notDefined = " is not defined in any file of the program"

func explainMissing(symbol string, what say.Phrase) say.Text {
	name := demangle.Filter(llvmir.Unquote(symbol))
	if strings.HasPrefix(name, "operator new") || strings.HasPrefix(name, "operator delete") || name == "malloc" || name == "free" {
		return say.F("device code cannot allocate memory; use a local array, __ubuf__, or a buffer from aclrtMalloc")
	}
	return say.F("the device %s '%s'"+notDefined, what, name)
}

var symbolName = lazy.Pattern(`@([-\w.$]+|"[^"]*")`)

func (e *body) isDevicesOwn(pointer string) bool {
	return e.isLocal(pointer) || !strings.HasPrefix(e.root(pointer), "%")
}

func (e *body) refuseUnsupported(missing map[string]say.Text) {
	for _, in := range e.code {
		refuse := func(message say.Text) {
			where := place(e.module.Node(in.Location()))
			if where.Line == 0 {
				where = declaredAt(e.subprogram(e.function))
			}
			if strings.HasSuffix(message.Message, notDefined) {
				addError(&e.Undefined, where, message)
			} else {
				addError(&e.Findings, where, message)
			}
		}
		if _, assembly, isAsm := llvmir.Cut(in.Text, " asm "); isAsm && in.Op == "call" && !strings.HasPrefix(strings.TrimPrefix(assembly, "sideeffect "), `""`) {
			refuse(NoAssembly.Say())
		}
		if isDivision(in) && llvmir.Type(in.Operand(0)) == "i128" {
			refuse(say.F("the device has no division of 128-bit integers"))
		}
		if (in.Op == "load" || in.Op == "store") && llvmir.Type(in.Operand(0)) == "fp128" && !e.isDevicesOwn(llvmir.Value(in.Operand(1))) {
			refuse(say.F("device code can keep a long double only in its own variables, since the host's has another format"))
		}
		if len(missing) == 0 {
			continue
		}
		for _, symbol := range symbolName().FindAllString(in.Text, -1) {
			if message := missing[symbol]; !message.IsZero() {
				refuse(message)
				if !slices.Contains(e.Wanted, symbol) {
					e.Wanted = append(e.Wanted, symbol)
				}
			}
		}
	}
}
