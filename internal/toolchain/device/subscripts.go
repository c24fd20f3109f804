package device

import (
	"strconv"
	"strings"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/toolchain/llvmir"
)

// step is one getelementptr as clang writes it: a member, an array's element, or an offset from a pointer.
type step struct {
	// source is the type that base points to, and index an operand with its type.
	source, base, index string
	// into is false for an offset from a pointer.
	into bool
}

// stepTo gives the last step of an address, which may be a constant expression.
func (e *body) stepTo(pointer string) (s step, ok bool) {
	in := e.definition(pointer)
	operands := in.Operands
	if strings.HasPrefix(pointer, "getelementptr ") {
		operands = llvmir.Split(llvmir.Inside(pointer, '('), ',')
	} else if in.Op != "getelementptr" {
		return step{}, false
	} else if in.Location() != "" {
		operands = operands[:len(operands)-1]
	}
	if len(operands) != 3 && (len(operands) != 4 || llvmir.Value(operands[2]) != "0") {
		return step{}, false
	}
	return step{operands[0], pointerIn(operands[1]), operands[len(operands)-1], len(operands) == 4}, true
}

// arrayType takes a type such as [4 x float] apart. The element is empty for any other.
func arrayType(t string) (count int, element string) {
	if !strings.HasPrefix(t, "[") {
		return 0, ""
	}
	length, element, _ := llvmir.Cut(llvmir.Inside(t, '['), " x ")
	count, _ = strconv.Atoi(length)
	return count, element
}

// memberTypes lists those of a struct, and none for any other type.
func (b *Build) memberTypes(t string) []string {
	if t = strings.TrimPrefix(b.module.TypeDefinition(t), "<"); !strings.HasPrefix(t, "{") {
		return nil
	}
	return llvmir.Split(llvmir.Inside(t, '{'), ',')
}

// result is the type that a step leads to.
func (b *Build) result(s step) string {
	if _, element := arrayType(s.source); s.into && element != "" {
		return element
	} else if members := b.memberTypes(s.source); s.into && s.member() < len(members) {
		return members[s.member()]
	}
	return s.source
}

func (s step) member() int {
	index, _ := strconv.Atoi(llvmir.Value(s.index))
	return index
}

func (s step) isFirst() bool { return llvmir.Value(s.index) == "0" }

// probeSubscripts follows each access's address back through its subscripts and members. An offset
// from a pointer ends that, which leaves alone a program that flattens an array on purpose.
func (e *body) probeSubscripts() {
	probed := map[string]bool{}
	for i, in := range e.code {
		for _, a := range e.accessesOf(in) {
			for pointer, used := a.pointer, a.scalar; !probed[pointer]; {
				s, ok := e.stepTo(pointer)
				if !ok || !s.into {
					break
				}
				at, isInstruction := e.defined[pointer]
				if probed[pointer] = isInstruction; !isInstruction {
					at = i
				}
				e.probeSubscript(s, used, at)
				pointer, used = s.base, s.source
			}
		}
	}
}

// probeSubscript is told as which type the element is used.
func (e *body) probeSubscript(s step, used string, at int) {
	count, element := arrayType(s.source)
	// Programs declare an array of open length with one element.
	if count <= 1 || s.isFirst() {
		return
	}
	kind, inFirstRow := e.placeOf(s.base, s.source)
	integer, index := typed(s.index)
	// To count from the first row and cast the element's address flattens the array too.
	if kind != "" && probeImports[integer] != 0 && (!inFirstRow || used == element) {
		e.before(at, e.code[at].Location()).probe(hostabi.Probe{Kind: kind, Name: e.nameOf(s.base), Size: uint32(count)}, integer, index, "0")
	}
}

// placeOf tells what an array or struct at an address is part of. It gives no kind if it is
// a whole object, which the checker knows the bounds of, or may go on past its declared end.
func (e *body) placeOf(address, t string) (kind hostabi.ProbeKind, inFirstRow bool) {
	s, isStep := e.stepTo(address)
	outer := e.result(s)
	if !isStep {
		if outer = e.typeOfVariable(address); outer == "" {
			// A reference to an array has its bounds, but a struct may lie in a larger allocation.
			if _, element := arrayType(t); element != "" {
				return hostabi.ProbeRow, false
			}
			return "", false
		}
	}
	// clang leaves out the steps to the start of a global.
	for outer != t {
		count, element := arrayType(outer)
		switch members := e.memberTypes(outer); {
		case element != "":
			if outer = element; count > 1 {
				kind, inFirstRow = hostabi.ProbeRow, true
			}
		case len(members) > 0:
			if !e.isLastMember(outer, 0) {
				kind, inFirstRow = hostabi.ProbeMember, false
			}
			outer = members[0]
		default:
			return "", false
		}
	}
	_, element := arrayType(t)
	switch isMember := s.into && !strings.HasPrefix(s.source, "["); {
	case kind != "" || !isStep:
		return kind, inFirstRow
	case isMember && !e.isLastMember(s.source, s.member()):
		return hostabi.ProbeMember, false
	case isMember:
		if kind, _ = e.placeOf(s.base, s.source); kind != "" {
			return hostabi.ProbeMember, false
		}
		return "", false
	case element == "" && !s.into && s.isFirst():
		return "", false
	}
	return hostabi.ProbeRow, s.isFirst()
}

// isLastMember looks past the bytes with which clang pads some structs.
func (b *Build) isLastMember(t string, index int) bool {
	members := b.memberTypes(t)
	if index != len(members)-2 {
		return index == len(members)-1
	}
	count, element := arrayType(members[index+1])
	if element != "i8" {
		return false
	}
	if b.endsInBytes == nil {
		b.endsInBytes = map[byteTail]bool{}
		for _, node := range b.module.Nodes("DICompositeType") {
			if name, _, _ := strings.Cut(node.Field("name"), "<"); isStruct(node) {
				b.endsInBytes[byteTail{name, bytesAtEnd(node)}] = true
			}
		}
	}
	// The type is spelt as in %"struct.space::Name.3".
	name := strings.Split(strings.Trim(t, `%"`)+".", ".")[1]
	return !b.endsInBytes[byteTail{name[strings.LastIndex(name, ":")+1:], count}]
}

// byteTail is a struct's name, and the length of the array of bytes that it ends in.
type byteTail struct {
	name  string
	count int
}

// bytesAtEnd gives -1 if the last member is no such array.
func bytesAtEnd(t *llvmir.Node) int {
	if all := members(t); len(all) > 0 {
		if last := underlying(all[len(all)-1].node.Ref("baseType")); tag(last) == "array_type" && sizeOf(last.Ref("baseType")) == 1 {
			return int(sizeOf(last))
		}
	}
	return -1
}

// typeOfVariable gives that of a local or global, and nothing for any other address.
func (e *body) typeOfVariable(address string) string {
	if slot := e.definition(address); slot.Op == "alloca" {
		return slot.Operand(0)
	}
	if g := e.module.Global(address); g != nil {
		return g.Type()
	}
	return ""
}

// nameOf gives the variable that an address lies in, or the pointer that it is counted from.
func (e *body) nameOf(address string) string {
	for range e.code {
		s, ok := e.stepTo(address)
		if !ok {
			break
		}
		address = s.base
	}
	if in := e.definition(address); in.Op == "load" {
		address = llvmir.Value(in.Operand(1))
	}
	if g := e.module.Global(address); g != nil {
		return e.module.Node(llvmir.Attachment(g.Definition, "!dbg")).Ref("var").Field("name")
	}
	return e.variableAt(address).Field("name")
}
