package device

import (
	"slices"
	"strconv"
	"strings"

	"github.com/simtbox/simtbox/internal/toolchain/llvmir"
)

// pinIndexedObjects keeps in memory each local object that may be overrun: once
// LLVM knows an index to be out of bounds, it deletes the access.
func (e *body) pinIndexedObjects(pinned map[string]bool) {
	start := e.start()
	pin := func(at int, object string) {
		// An object that is made later, as one of varying size is, stays in memory anyway.
		if !pinned[object] && e.isLocal(object) && e.defined[object] < start {
			pinned[object] = true
			e.module.Declare("declare void " + pinMarker + "(ptr) nounwind")
			e.before(at, "").emit("call void %s(ptr %s)", pinMarker, object)
		}
	}
	for i, in := range e.code {
		if in.Op == "getelementptr" && in.Location() != "" && e.mayOverrun(in) {
			for _, object := range e.pointees(e.root(in.Result)) {
				pin(i, object)
			}
		}
	}
	// The checker sees restricted pointers meet only in memory.
	for i, in := range e.code {
		if callee := e.graph.byName[in.Callee]; callee != nil && isUsers(e.subprogram(callee)) && slices.ContainsFunc(callee.Params(), isRestrict) {
			var given []string
			for _, argument := range in.Operands {
				for _, object := range e.flow().of(argument) {
					if slices.Contains(given, object) {
						pin(i, object)
					}
				}
				given = append(given, e.flow().of(argument)...)
			}
		}
	}
	// A callee may count from a lone variable as if it were an array of its like.
	steps := e.flow().steps
	for _, slot := range e.code[:start] {
		own := slot.Operand(0)
		passes := func(step string) bool {
			return step == own || scalarBits[own] > 0 && scalarBits[step] >= scalarBits[own]
		}
		if slot.Op == "alloca" && slices.ContainsFunc(steps[slot.Result], passes) {
			pin(e.firstUse(slot.Result), slot.Result)
		}
	}
}

// firstUse is a place for a mark, which comes after the variable's declaration if it has one.
func (e *body) firstUse(variable string) int {
	if declare, named := e.declarations()[variable]; named {
		return declare + 1
	}
	return e.start()
}

func (e *body) mayOverrun(address llvmir.Instruction) bool {
	if !strings.HasPrefix(address.Operand(0), "[") {
		return llvmir.Value(address.Operand(2)) != "0"
	}
	length, _ := strconv.Atoi(llvmir.Type(address.Operand(0)[1:]))
	index, err := strconv.Atoi(llvmir.Value(address.Operand(3)))
	return err != nil || index < 0 || index >= length || e.becomesPointer(address.Result)
}

// pointees gives an object itself, or for a local pointer variable's value those that are assigned to it.
func (e *body) pointees(root string) (objects []string) {
	load := e.definition(root)
	if load.Op != "load" {
		return []string{root}
	}
	if variable := llvmir.Value(load.Operand(1)); e.isLocal(variable) {
		for _, i := range e.users[variable] {
			if store := e.code[i]; store.Op == "store" && llvmir.Value(store.Operand(1)) == variable {
				objects = append(objects, e.root(llvmir.Value(store.Operand(0))))
			}
		}
	}
	return objects
}

// becomesPointer reports whether an element's address is kept, passed on or
// counted from, so that another element may be reached through it.
func (e *body) becomesPointer(element string) bool {
	return slices.ContainsFunc(e.users[element], func(i int) bool {
		switch user := e.code[i]; user.Op {
		case "load":
			return false
		case "store":
			return llvmir.Value(user.Operand(0)) == element
		case "getelementptr":
			return llvmir.Value(user.Operand(2)) != "0" || e.becomesPointer(user.Result)
		default:
			return !strings.HasPrefix(user.Callee, "@llvm.")
		}
	})
}
