package device

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/toolchain/llvmir"
)

// Finish is the second step. It takes the IR after inlining and promotion.
func (b *Build) Finish(ir []byte) []byte {
	b.load(ir)
	b.restoreColumns()
	b.describeKernels()
	b.describeVectorFunctions()
	b.doScalarEffectsOnce()
	b.describeObjects()
	missing := b.missingSymbols()
	for _, f := range slices.Clone(b.module.Functions) {
		if f.Body == nil {
			continue
		}
		e := b.edit(f, "finished.")
		e.refuseUnsupported(missing)
		e.refuseStackArguments()
		if kernel := b.kernels[f.Name]; kernel != nil && kernel.Hybrid || b.vectorFunctions[f.Name] != nil {
			e.endIdleLoops()
		}
		e.markStackObjects()
		e.markValues()
		e.dropNeedlessProbes()
		e.replaceMarkers()
		e.save()
		cutLongBlocks(f)
		keepRegistersApart(f)
	}
	b.describeVariables()
	b.keepOnlyLines()
	return b.module.Bytes()
}

func (b *Build) restoreColumns() {
	if b.Column == nil {
		return
	}
	for _, location := range b.module.Nodes("DILocation") {
		read := location.Int("column")
		if column := b.Column(declaredAt(location.Ref("scope")).File, location.Int("line"), read); column != read {
			location.Set("column", strconv.Itoa(column))
		}
	}
}

// keepOnlyLines drops the DWARF that the description replaces.
func (b *Build) keepOnlyLines() {
	for _, unit := range b.module.Nodes("DICompileUnit") {
		unit.Set("emissionKind", "LineTablesOnly")
		// Without this, a function that nothing was inlined into has no name.
		unit.Set("debugInfoForProfiling", "true")
		for _, field := range []string{"enums", "retainedTypes", "globals", "imports"} {
			unit.Set(field, "")
		}
	}
}

func (e *body) replaceMarkers() {
	for i, in := range e.code {
		c := e.before(i, in.Location())
		switch {
		case isRecord(in), in.Callee == pinMarker:
		case strings.HasPrefix(in.Callee, divisorMarker):
			if llvmir.Value(in.Operand(0)) == "0" {
				lane := c.call(hostabi.LaneID)
				zero := c.value("udiv i32 %s, %d", lane, hostabi.WarpSize)
				c.emit("store volatile i32 %s, ptr null", c.value("udiv i32 %s, %s", lane, zero))
			}
		case in.Callee == accessMarker:
			bundles := llvmir.Split(llvmir.Inside(in.Text, '['), ',')
			operand := func(k int) string { _, value := typed(llvmir.Inside(bundles[k], '(')); return value }
			switch {
			case len(bundles) < 2 || !strings.HasPrefix(bundles[0], `"noundef"`):
			case len(bundles) == 2:
				c.call(hostabi.Probe64, operand(1), c.toBits("ptr", e.current(operand(0))), 0)
			case !e.isLocal(operand(0)) && !strings.HasPrefix(operand(0), "@__const."):
				c.call(hostabi.MarkAccess, c.address(operand(0)), operand(1), operand(2))
			}
		default:
			continue
		}
		e.remove(i)
	}
}

// markValues marks the assignments that LLVM's debug records tell of.
func (e *body) markValues() {
	previous, assigned := "", map[[2]string]bool{}
	for i, in := range e.code {
		if in.Op != "#dbg_value" {
			if in.Op == "label" || !isRecord(in) && in.Location() != "" {
				previous = in.Location()
			}
			continue
		}
		scalar, value := typed(in.Operand(0))
		offset, whole := fragmentOffset(in.Operand(2))
		variable, location := e.module.Node(in.Operand(1)), e.module.Node(in.Location())
		// A phi only passes on what was marked where it was assigned.
		if scalarBits[scalar] == 0 || !whole || value == "poison" || value == "undef" || location == nil ||
			e.definition(value).Op == "phi" && previous == "" || e.comesFromUndefined(value) != "" {
			continue
		}
		// A queue's fields mean nothing to a user, nor does the address of the class that holds it.
		if t := variable.Ref("type"); roleAt(t, uint32(offset)) == hostabi.RoleOpaque || variable.Field("name") == "this" && holdsRole(underlying(t).Ref("baseType")) {
			continue
		}
		// The record has no line. A first value belongs to the declaration, and a later one to the code before it.
		at, instance := previous, [2]string{variable.Name + in.Operand(2), location.Field("inlinedAt")}
		if at == "" || !assigned[instance] && !isSetAfterDeclaration(variable, location, e.module.Node(at)) {
			at = e.module.NewNode(location.With("line", variable.Field("line"))).Name
		}
		assigned[instance] = true
		c := e.before(i, at)
		c.call(hostabi.MarkVariable, e.variableIndex(variable), c.toBits(scalar, e.current(value)), offset|(scalarBits[scalar]+7)/8<<hostabi.MarkedSizeShift)
	}
}

// isSetAfterDeclaration tells a register, or a class with tensors, that is declared bare and gets a first value from a later line.
func isSetAfterDeclaration(variable, record, set *llvmir.Node) bool {
	for set != nil && set.Ref("inlinedAt") != record.Ref("inlinedAt") {
		set = set.Ref("inlinedAt")
	}
	return set != nil && variable.Int("arg") == 0 && set.Int("line") > variable.Int("line") && holdsRole(variable.Ref("type"))
}

// fragmentOffset reads a DIExpression that stands for a variable or a part of one.
func fragmentOffset(expression string) (offset int, ok bool) {
	var size int
	_, err := fmt.Sscanf(expression, "!DIExpression(DW_OP_LLVM_fragment, %d, %d)", &offset, &size)
	return offset / 8, expression == "!DIExpression()" || err == nil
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
