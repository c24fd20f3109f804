package device

import (
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/toolchain/llvmir"
)

// pointerFlow tells where the pointers of one of the user's functions may lead, whatever the order of its code.
// An object is a local, named as its alloca, what a parameter points to, named as that, or one of those below.
type pointerFlow struct {
	// targets is by value, and holds has the targets of the pointers that are stored in an object.
	targets, holds map[string][]string
	// steps has the types by which pointers to an object are moved along.
	steps   map[string][]string
	params  []string
	changed bool
}

const (
	// elsewhere is any other memory, and returned holds the function's result.
	elsewhere = "?"
	returned  = "returned"
	// behind, after a parameter's name, is what the pointers in its object lead to.
	behind = "*"
)

func (e *body) flow() *pointerFlow {
	if known := e.flows[e.function.Name]; known != nil {
		return known
	}
	f := &pointerFlow{targets: map[string][]string{}, holds: map[string][]string{elsewhere: {elsewhere}}, steps: map[string][]string{}}
	e.flows[e.function.Name] = f
	for _, param := range e.function.Params() {
		name := llvmir.Value(param)
		f.params, f.targets[name] = append(f.params, name), []string{name}
		f.holds[name], f.holds[name+behind] = []string{name + behind}, []string{elsewhere}
	}
	for f.changed = true; f.changed; {
		f.changed = false
		for _, in := range e.code {
			e.follow(f, in)
		}
	}
	return f
}

func (f *pointerFlow) add(sets map[string][]string, keys []string, members ...string) {
	for _, key := range keys {
		for _, member := range members {
			if !slices.Contains(sets[key], member) {
				sets[key], f.changed = append(sets[key], member), true
			}
		}
	}
}

// of gives the targets of an operand.
func (f *pointerFlow) of(operand string) []string {
	value := pointerIn(operand)
	if strings.HasPrefix(value, "@") || strings.HasPrefix(value, "getelementptr ") {
		return []string{elsewhere}
	}
	return f.targets[value]
}

func (f *pointerFlow) heldBy(objects []string) (targets []string) {
	for _, object := range objects {
		targets = append(targets, f.holds[object]...)
	}
	return targets
}

func (e *body) follow(f *pointerFlow, in llvmir.Instruction) {
	result, isPointer := []string{in.Result}, llvmir.Type(in.Operand(0)) == "ptr"
	switch {
	case in.Op == "alloca":
		f.add(f.targets, result, in.Result)
	case in.Op == "inttoptr":
		f.add(f.targets, result, elsewhere)
	case in.Op == "getelementptr":
		f.add(f.targets, result, f.of(in.Operand(1))...)
		if llvmir.Value(in.Operand(2)) != "0" {
			f.add(f.steps, f.of(in.Operand(1)), in.Operand(0))
		}
	case in.Op == "phi" && isPointer, in.Op == "select":
		for _, name := range in.Uses() {
			f.add(f.targets, result, f.targets[name]...)
		}
		if strings.Contains(in.Text, "@") {
			f.add(f.targets, result, elsewhere)
		}
	case in.Op == "load" && isPointer:
		f.add(f.targets, result, f.heldBy(f.of(in.Operand(1)))...)
	case in.Op == "store" && isPointer:
		f.add(f.holds, f.of(in.Operand(1)), f.of(in.Operand(0))...)
	case in.Op == "ret" && isPointer:
		f.add(f.holds, []string{returned}, f.of(in.Operand(0))...)
	case strings.HasPrefix(in.Callee, "@llvm.memcpy."):
		f.add(f.holds, f.of(in.Operand(0)), f.heldBy(f.of(in.Operand(1)))...)
	case in.Op == "call":
		e.followCall(f, in)
	}
}

func (e *body) followCall(f *pointerFlow, in llvmir.Instruction) {
	result, callee := []string{in.Result}, e.graph.byName[in.Callee]
	if callee == nil || callee.Body == nil || !isUsers(e.subprogram(callee)) {
		head, _, _ := llvmir.Cut(in.Text, "@")
		if strings.Contains(head, " ptr ") {
			f.add(f.targets, result, elsewhere)
		}
		// A reference that the library returns, as std::max does, may be one that it was given.
		for i := 0; i < len(in.Operands) && strings.Contains(head, "dereferenceable"); i++ {
			f.add(f.targets, result, f.of(in.Operands[i])...)
		}
		return
	}
	inner := e.flows[callee.Name]
	if inner == nil {
		inner = e.edit(callee, "").flow()
	}
	// outer gives the caller's objects for some of the callee's.
	outer := func(objects ...string) (all []string) {
		for _, object := range objects {
			param, isBehind := strings.CutSuffix(object, behind)
			switch i := slices.Index(inner.params, param); {
			case i < 0:
				all = append(all, elsewhere)
			case isBehind:
				all = append(all, f.heldBy(f.of(in.Operand(i)))...)
			default:
				all = append(all, f.of(in.Operand(i))...)
			}
		}
		return all
	}
	f.add(f.targets, result, outer(inner.holds[returned]...)...)
	f.add(f.holds, []string{elsewhere}, outer(inner.holds[elsewhere]...)...)
	for _, param := range inner.params {
		for _, object := range []string{param, param + behind} {
			// The first that it holds is what it held before the call.
			f.add(f.holds, outer(object), outer(inner.holds[object][1:]...)...)
			f.add(f.steps, outer(object), inner.steps[object]...)
		}
	}
}
