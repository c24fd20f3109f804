package device

import (
	"fmt"
	"strings"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/toolchain/llvmir"
)

const labelRecord = "#dbg_label"

// labelAssignments keeps the place of whatever may assign to a variable. Promotion to registers
// leaves of that only a record without a line, and a label changes nothing that LLVM does to the code.
func (e *body) labelAssignments() {
	function, label := e.subprogram(e.function), ""
	for i, in := range e.code {
		if in.Location() == "" || in.Op != "store" && (in.Op != "call" || strings.HasPrefix(in.Callee, lifetimeMarker)) {
			continue
		}
		if label == "" {
			label = e.module.NewNode(fmt.Sprintf(`!DILabel(scope: %s, name: "assignment", file: %s, line: %d)`, function.Name, function.Field("file"), function.Int("line"))).Name
		}
		e.before(i, "").emit("%s(%s, %s)", labelRecord, label, in.Location())
	}
}

// markValues marks the assignments that LLVM's debug records tell of.
func (e *body) markValues() {
	previous, assigned := "", map[[2]string]bool{}
	for i, in := range e.code {
		if in.Op != "#dbg_value" {
			if in.Op == "label" || (in.Op == labelRecord || !isRecord(in)) && in.Location() != "" {
				previous = in.Location()
			}
			continue
		}
		scalar, value := typed(in.Operand(0))
		variable, location := e.module.Node(in.Operand(1)), e.module.Node(in.Location())
		operations, offset, size := splitExpression(in.Operand(2))
		// Of a value that nothing uses, LLVM may leave a recipe, which we do not follow.
		isRecipe := strings.Contains(operations, "DW_OP_stack_value")
		if !isRecipe {
			size = (scalarBits[scalar] + 7) / 8
		} else if size == 0 {
			size = int(sizeOf(variable.Ref("type")))
		}
		// A phi only passes on what was marked where it was assigned.
		if size == 0 || size > 8 || operations != "" && !isRecipe || location == nil || e.definition(value).Op == "phi" && previous == "" || e.comesFromUndefined(value) != "" {
			continue
		}
		// A queue's fields mean nothing to a user, nor does the address of the class that holds it.
		if t := variable.Ref("type"); roleAt(t, uint32(offset)) == hostabi.RoleOpaque || variable.Field("name") == "this" && holdsRole(underlying(t).Ref("baseType")) {
			continue
		}
		at, instance := previous, [2]string{fmt.Sprint(variable.Name, "+", offset), location.Field("inlinedAt")}
		// A value that nothing uses is not computed, but it outdates the one before it.
		unused := isRecipe || value == "poison" || value == "undef"
		if unused && (at == "" || !assigned[instance] || !isRecipe && holdsRole(variable.Ref("type"))) {
			continue
		}
		// The record has no line. It belongs to the code before it, unless that makes the value of the declaration.
		if at == "" || !assigned[instance] && !isSetAfterDeclaration(variable, location, e.module.Node(at)) {
			at = e.module.NewNode(location.With("line", variable.Field("line"))).Name
		}
		assigned[instance] = true
		c := e.before(i, at)
		var bits string
		if unused {
			bits = c.call(hostabi.Undefined)
		} else {
			bits = c.toBits(scalar, e.current(value))
		}
		c.call(hostabi.MarkVariable, e.variableIndex(variable), bits, offset|size<<hostabi.MarkedSizeShift)
	}
}

// isSetAfterDeclaration tells a local that gets its first value from a later line.
func isSetAfterDeclaration(variable, record, set *llvmir.Node) bool {
	for set != nil && set.Ref("inlinedAt") != record.Ref("inlinedAt") {
		set = set.Ref("inlinedAt")
	}
	return set != nil && variable.Int("arg") == 0 && set.Int("line") > variable.Int("line")
}

// splitExpression gives the operations of a DIExpression, and the bytes of the variable that it stands for. A size of 0 means all.
func splitExpression(expression string) (operations string, offset, size int) {
	operations, fragment, _ := strings.Cut(llvmir.Inside(expression, '('), "DW_OP_LLVM_fragment")
	if _, err := fmt.Sscanf(fragment, ", %d, %d", &offset, &size); err != nil {
		return operations, 0, 0
	}
	return operations, offset / 8, (size + 7) / 8
}

// comesFromUndefined gives the location of the declaration that left a value undefined, if one did.
func (e *body) comesFromUndefined(value string) string {
	in := e.definition(value)
	for range 2 {
		if in.Op == "trunc" || in.Op == "bitcast" || in.Op == "inttoptr" {
			operand, _, _ := llvmir.Cut(in.Operand(0), " to ")
			in = e.definition(llvmir.Value(operand))
		}
	}
	if in.Callee != "@simtbox."+hostabi.Undefined.String() {
		return ""
	}
	return in.Location()
}

// lastLines gives, for each block and function of the source, the last line that has code.
func (b *Build) lastLines() map[*llvmir.Node]int {
	last := map[*llvmir.Node]int{}
	for _, location := range b.module.Nodes("DILocation") {
		line, file := location.Int("line"), location.Ref("scope").Field("file")
		for scope := location.Ref("scope"); scope != nil && last[scope] < line && scope.Field("file") == file; scope = scope.Ref("scope") {
			if last[scope] = line; scope.Kind() == "DISubprogram" {
				break
			}
		}
	}
	return last
}
