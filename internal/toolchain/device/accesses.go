package device

import (
	"strconv"
	"strings"

	"github.com/simtbox/simtbox/internal/lazy"
	"github.com/simtbox/simtbox/internal/toolchain/llvmir"
)

// access is an instruction's use of the memory that a pointer leads to.
type access struct {
	pointer string
	// scalar is the type of a load or store, and size is 0 if it is not known.
	scalar string
	size   uint32
	writes bool
}

// elementAccessor matches the library's functions that use just the element that their first argument points to.
var elementAccessor = lazy.Pattern(`^@_Z\d+asc_(?:(ldc[ag])|atomic_|stcg|stwt)`)

// accessesOf counts a reference that is bound, passed or returned as a read, since it must be to an element that exists.
func (e *body) accessesOf(in llvmir.Instruction) (all []access) {
	switch {
	case in.Op == "store" && e.isReferenceVariable(llvmir.Value(in.Operand(1))):
		return []access{{pointer: pointerIn(in.Operand(0))}}
	case in.Op == "load", in.Op == "store":
		scalar := llvmir.Type(in.Operand(0))
		return []access{{pointerIn(in.Operand(1)), scalar, uint32(scalarBits[scalar] / 8), in.Op == "store"}}
	case in.Op == "ret":
		if head, _, _ := llvmir.Cut(e.function.Header, "@"); strings.Contains(head, "dereferenceable") {
			return []access{{pointer: pointerIn(in.Operand(0))}}
		}
	case strings.HasPrefix(in.Callee, "@llvm.mem"):
		size, _ := strconv.ParseUint(llvmir.Value(in.Operand(2)), 10, 32)
		if size == 0 {
			return nil // it may be empty, and start at an array's end
		}
		all = append(all, access{pointer: pointerIn(in.Operand(0)), size: uint32(size), writes: true})
		if llvmir.Type(in.Operand(1)) == "ptr" {
			all = append(all, access{pointer: pointerIn(in.Operand(1)), size: uint32(size)})
		}
	case in.Op == "call":
		if match := elementAccessor().FindStringSubmatch(in.Callee); match != nil && llvmir.Type(in.Operand(0)) == "ptr" && !strings.Contains(in.Operand(0), "sret(") {
			return []access{{pointer: pointerIn(in.Operand(0)), size: 1, writes: match[1] == ""}}
		}
		for _, argument := range in.Operands {
			if strings.Contains(argument, "dereferenceable") {
				all = append(all, access{pointer: pointerIn(argument)})
			}
		}
	}
	return all
}

func (e *body) isReferenceVariable(address string) bool {
	return e.definition(address).Op == "alloca" && isReference(underlying(e.variableAt(address).Ref("type")))
}

// pointerIn gives the value of an operand, which may be a constant expression and have an ordering after it.
func pointerIn(operand string) string {
	operand = strings.TrimSuffix(operand, " monotonic")
	if at := strings.Index(operand, "getelementptr "); at >= 0 {
		return operand[at:]
	}
	return llvmir.Value(operand)
}
