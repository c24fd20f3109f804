package device

import (
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/lazy"
	"github.com/simtbox/simtbox/internal/toolchain/llvmir"
)

// probeLifetimes marks where the life of a local begins and ends, if a pointer to it may live longer.
// That keeps it in memory, which correct programs seldom pay for.
func (e *body) probeLifetimes(pinned map[string]bool) {
	holders := map[string][]string{}
	for holder, objects := range e.flow().holds {
		for _, object := range objects {
			holders[object] = append(holders[object], holder)
		}
	}
	function := e.subprogram(e.function)
	mayDangle := func(variable string) bool {
		scope := e.scopeOf(variable)
		return (scope != function || !e.isEntry(e.function)) && slices.ContainsFunc(holders[variable], func(holder string) bool {
			return e.definition(holder).Op != "alloca" || e.variableAt(holder) != nil && !encloses(scope, e.scopeOf(holder))
		})
	}
	// A struct that is passed by value lies in the caller's frame, and needs a copy that ends with the function.
	for _, param := range e.flow().params {
		if variable := e.variableAt(param); variable.Int("arg") > 0 && !isPassedByReference(underlying(variable.Ref("type"))) && mayDangle(param) {
			size := sizeOf(variable.Ref("type"))
			e.renamed[param] = e.before(e.start(), "").value("alloca [%d x i8], align 16", size)
			e.probeWholeCall(e.renamed[param])
			e.before(e.declarations()[param]+1, "").copyBytes(param, e.renamed[param], size)
		}
	}
	for _, slot := range e.code[:e.start()] {
		variable := slot.Result
		switch scope, declare := e.scopeOf(variable), e.declarations()[variable]; {
		case slot.Op != "alloca" || !mayDangle(variable):
		case scope == function:
			pinned[variable] = true
			e.probeWholeCall(variable)
		case !e.jumpsPast(declare, variable):
			pinned[variable] = true
			e.probeLife(hostabi.ProbeDeclare, variable, declare)
			for _, exit := range e.exitsOf(scope, declare) {
				e.probeLife(hostabi.ProbeScopeEnd, variable, exit)
			}
		}
	}
}

func (e *body) probeLife(kind hostabi.ProbeKind, variable string, at int) {
	c := e.before(at, e.code[at].Location())
	c.probe(hostabi.Probe{Kind: kind}, "i64", c.toBits("ptr", variable), "0")
}

func (e *body) probeWholeCall(variable string) {
	e.probeLife(hostabi.ProbeDeclare, variable, e.start())
	for i, in := range e.code {
		if in.Op == "ret" {
			e.probeLife(hostabi.ProbeReturn, variable, i)
		}
	}
}

// jumpsPast reports whether a variable can be used without its declaration, as one in a switch can.
func (e *body) jumpsPast(declare int, variable string) bool {
	return !e.blocks().dominates(declare, slices.DeleteFunc(slices.Clone(e.users[variable]), func(user int) bool { return user < declare }))
}

// usesWithin gives the declarations of a scope's variables, and the instructions that name those.
func (e *body) usesWithin(scope *llvmir.Node) (uses, declares map[int]bool) {
	uses, declares = map[int]bool{}, map[int]bool{}
	for variable, declare := range e.declarations() {
		if encloses(scope, e.scopeOf(variable)) {
			declares[declare] = true
			for _, user := range e.users[variable] {
				uses[user] = user > declare
			}
		}
	}
	return uses, declares
}

// scopeOf gives the block that declares a local. A temporary counts as the function's.
func (e *body) scopeOf(variable string) *llvmir.Node {
	if scope := e.variableAt(variable).Ref("scope"); scope != nil {
		for scope.Kind() == "DILexicalBlockFile" {
			scope = scope.Ref("scope")
		}
		return scope
	}
	return e.subprogram(e.function)
}

func encloses(outer, inner *llvmir.Node) bool {
	for inner != nil && inner != outer {
		inner = inner.Ref("scope")
	}
	return inner != nil
}

// destructor matches the symbols of those, whose calls clang places after the scope that they end.
var destructor = lazy.Pattern(`D[012]Ev"?$`)

// exitsOf gives the first instructions outside a scope that can use memory, on each path from a declaration.
func (e *body) exitsOf(scope *llvmir.Node, declare int) (exits []int) {
	seen := map[int]bool{}
	uses, declares := e.usesWithin(scope)
	for work := []int{declare}; len(work) > 0; work = work[1:] {
		for i := work[0] + 1; i < len(e.code) && i != declare && e.code[i].Op != "label"; i++ {
			in := e.code[i]
			usesMemory := in.Op == "load" || in.Op == "store" || in.Op == "ret" || in.Op == "call" && !destructor().MatchString(in.Callee)
			if place := e.module.Node(in.Location()); usesMemory && place != nil && !encloses(scope, place.Ref("scope")) && !e.reaches(i, uses, declares) {
				exits = append(exits, i)
				break
			}
			for _, target := range e.jumpsOf(i) {
				if !seen[target] {
					seen[target], work = true, append(work, target)
				}
			}
		}
	}
	return exits
}
