package device

import (
	"slices"
	"strconv"
	"strings"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/toolchain/llvmir"
)

const vfCall = importPrefix + "vf_call"

// answerStackQuestions tells each __VEC_SCOPE__ whether its copies point to objects.
func (b *Build) answerStackQuestions(graph functionGraph) {
	for _, name := range b.stackQuestions {
		f := graph.byName[name]
		if closure := b.closureOf(f); closure != nil {
			f.Body = []string{"ret i1 " + strconv.FormatBool(pointsToObject(closure))}
		}
	}
}

// pointsToObject reports whether a value holds a pointer to one of the user's classes.
func pointsToObject(t *llvmir.Node) bool {
	switch t = underlying(t); {
	case tag(t) == "pointer_type" || isReference(t):
		if target := underlying(t.Ref("baseType")); isStruct(target) {
			return isUsers(target)
		}
		return pointsToObject(t.Ref("baseType"))
	case tag(t) == "array_type":
		return pointsToObject(t.Ref("baseType"))
	}
	return isStruct(t) && slices.ContainsFunc(members(t), func(m member) bool { return pointsToObject(m.node.Ref("baseType")) })
}

// refuseStackArguments finds each pointer to a local that is stored as the argument of a user's VF.
func (e *body) refuseStackArguments() {
	for _, in := range e.code {
		index, err := strconv.Atoi(llvmir.Value(in.Operand(0)))
		if in.Callee != vfCall || err != nil || index >= len(e.description.VectorFunctions) {
			continue
		}
		function := e.description.VectorFunctions[index]
		packed := e.pointerOf(llvmir.Value(in.Operand(4)))
		offset := 0
		for _, param := range function.Params {
			// A reference has been refused already.
			t := e.description.Type(param.Type)
			isPointer := t != nil && t.Kind == hostabi.KindPointer && !strings.HasSuffix(t.Name, "&")
			if function.File != "" && isPointer && e.holdsLocalAddress(packed, offset) {
				e.refuse(place(e.module.Node(in.Location())), "argument '%s' of '%s' is the address of a local variable; "+
					"a vector function takes only values, and pointers to __ubuf__ or global memory", param.Name, function.Name)
			}
			offset += int(param.PackedSize())
		}
	}
}

// pointerOf looks through the conversion of a pointer to an integer.
func (e *body) pointerOf(value string) string {
	if in := e.definition(value); in.Op == "ptrtoint" {
		pointer, _, _ := llvmir.Cut(in.Operand(0), " to ")
		return llvmir.Value(pointer)
	}
	return value
}

func (e *body) holdsLocalAddress(object string, offset int) bool {
	places := []string{object}
	if offset > 0 {
		places = nil
		for _, user := range e.users[object] {
			if in := e.code[user]; in.Op == "getelementptr" && in.Operand(0) == "i8" && llvmir.Value(in.Operand(2)) == strconv.Itoa(offset) {
				places = append(places, in.Result)
			}
		}
	}
	return slices.ContainsFunc(places, func(address string) bool {
		return slices.ContainsFunc(e.users[address], func(user int) bool {
			in := e.code[user]
			return in.Op == "store" && llvmir.Value(in.Operand(1)) == address && e.isLocal(e.pointerOf(llvmir.Value(in.Operand(0))))
		})
	})
}
