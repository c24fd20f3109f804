package device

import (
	"slices"
	"strconv"
	"strings"

	"github.com/simtbox/simtbox/internal/toolchain/llvmir"
)

// handBackVariables lets the code around each __VEC_SCOPE__ see what that assigns. A scope works on a lambda's
// copies, and handing them back makes scalar code wait, so only those that may matter are handed back.
func (b *Build) handBackVariables(graph functionGraph) {
	if len(b.scopeStarters) == 0 {
		return
	}
	needed := map[string]bool{}
	for _, f := range b.module.Functions {
		if !slices.ContainsFunc(graph.from(f), func(r reference) bool { return slices.Contains(b.scopeStarters, r.to.Name) }) {
			continue
		}
		e := b.edit(f, "returned.")
		for i, in := range e.code {
			if !slices.Contains(b.scopeStarters, in.Callee) {
				continue
			}
			starter := graph.byName[in.Callee]
			lambda := graph.find(starter, func(to *llvmir.Function) bool { return b.classes[to.Name] == scopeBody })
			question := graph.find(starter, func(to *llvmir.Function) bool { return slices.Contains(b.returnQuestions, to.Name) })
			if lambda != nil && question != nil && e.handBack(i, lambda, b.closureOf(question), graph) {
				needed[question.Name] = true
			}
		}
		e.save()
	}
	for _, name := range b.returnQuestions {
		graph.byName[name].Body = []string{"ret i1 " + strconv.FormatBool(needed[name])}
	}
}

// closureOf gives the type of the lambda that one of the questions in simtbox/hybrid/scope.h asks about.
func (b *Build) closureOf(question *llvmir.Function) *llvmir.Node {
	if types := b.subprogram(question).Ref("type").Ref("types").List(); len(types) == 2 {
		return underlying(types[1].Ref("baseType"))
	}
	return nil
}

// handBack copies to their variables the changed members of the lambda that a call starts, and reports whether there are any.
func (e *body) handBack(call int, lambda *llvmir.Function, closure *llvmir.Node, graph functionGraph) (copied bool) {
	object, inside, captures := llvmir.Value(e.code[call].Operand(1)), e.edit(lambda, ""), members(closure)
	// clang fills the members in their order.
	fields := slices.DeleteFunc(slices.Clone(e.users[object]), func(user int) bool { return e.code[user].Op != "getelementptr" })
	for k, at := range fields[:min(len(fields), len(captures))] {
		field, t := e.code[at], captures[k].node.Ref("baseType")
		// A constant may lie in read-only memory, and a register is spread over the threads.
		if isConstant(t) || strings.HasPrefix(qualifiedName(underlying(t)), registerPrefix) {
			continue
		}
		changes := slices.ContainsFunc(inside.code, func(in llvmir.Instruction) bool {
			return in.Op == field.Op && in.Operand(0) == field.Operand(0) && in.Operand(3) == field.Operand(3) &&
				inside.mayWriteThrough(in.Result, graph, map[use]bool{})
		})
		if variable := e.capturedVariable(at, call); changes && variable != "" && e.mayBeReadAfter(call, variable) {
			e.before(call+1, e.code[call].Location()).copyBytes(field.Result, variable, sizeOf(t))
			copied = true
		}
	}
	return copied
}

func (c cursor) copyBytes(from, to string, size uint32) {
	c.module.Declare("declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)")
	c.emit("call void @llvm.memcpy.p0.p0.i32(ptr %s, ptr %s, i32 %d, i1 false)", to, from, size)
}

func isConstant(t *llvmir.Node) bool {
	for tag(t) == "typedef" || tag(t) == "array_type" || tag(t) == "volatile_type" {
		t = t.Ref("baseType")
	}
	return tag(t) == "const_type"
}

// capturedVariable gives the address that a member of a lambda is filled from, by a store, a copy or a constructor.
func (e *body) capturedVariable(field, call int) (address string) {
	for _, in := range e.code[field:call] {
		if in.Op == "store" && e.root(llvmir.Value(in.Operand(1))) == e.root(e.code[field].Result) {
			load := e.definition(llvmir.Value(in.Operand(0)))
			// A bool is narrowed and widened on its way.
			for load.Op == "zext" || load.Op == "trunc" || load.Op == "icmp" {
				load = e.definition(load.Uses()[0])
			}
			if load.Op == "load" {
				address = llvmir.Value(load.Operand(1))
			}
			break
		}
		if in.Op == "call" && e.root(llvmir.Value(in.Operand(0))) == e.root(e.code[field].Result) {
			address = llvmir.Value(in.Operand(1))
			break
		}
	}
	// An array is copied in a loop.
	for in := e.definition(address); in.Op == "getelementptr" && strings.HasPrefix(llvmir.Value(in.Operand(3)), "%"); in = e.definition(address) {
		address = llvmir.Value(in.Operand(1))
	}
	return address
}

// mayBeReadAfter reports whether the value that a variable has after an instruction can matter.
func (e *body) mayBeReadAfter(at int, variable string) bool {
	reads, writes := map[int]bool{}, map[int]bool{}
	for _, user := range e.users[variable] {
		switch in := e.code[user]; {
		case in.Op == "load":
			reads[user] = true
		case in.Op == "store" && llvmir.Value(in.Operand(1)) == variable:
			writes[user] = true
		default:
			return true
		}
	}
	return e.definition(variable).Op != "alloca" || e.reaches(at, reads, writes)
}

// use is a pointer within a function.
type use struct {
	function *llvmir.Function
	pointer  string
}

// mayWriteThrough follows a pointer through unoptimised code, which keeps each one in a local, and into calls.
func (e *body) mayWriteThrough(pointer string, graph functionGraph, seen map[use]bool) bool {
	if seen[use{e.function, pointer}] {
		return false
	}
	seen[use{e.function, pointer}] = true
	return slices.ContainsFunc(e.users[pointer], func(user int) bool {
		switch in := e.code[user]; {
		case in.Op == "load":
			return false
		case in.Op == "getelementptr":
			return e.mayWriteThrough(in.Result, graph, seen)
		case in.Op == "store":
			local := llvmir.Value(in.Operand(1))
			return e.definition(local).Op != "alloca" || slices.ContainsFunc(e.users[local], func(other int) bool {
				return other != user && (e.code[other].Op != "load" || e.mayWriteThrough(e.code[other].Result, graph, seen))
			})
		case strings.HasPrefix(in.Callee, "@llvm.memcpy."):
			return llvmir.Value(in.Operand(0)) == pointer
		case graph.byName[in.Callee] != nil && graph.byName[in.Callee].Body != nil:
			callee := e.edit(graph.byName[in.Callee], "")
			params := callee.function.Params()
			for i, argument := range in.Operands {
				if llvmir.Value(argument) == pointer && (i >= len(params) || callee.mayWriteThrough(llvmir.Value(params[i]), graph, seen)) {
					return true
				}
			}
			return false
		}
		return true
	})
}
