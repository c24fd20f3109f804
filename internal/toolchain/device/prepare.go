package device

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/toolchain/llvmir"
)

// Calls that exist only between Prepare and Finish.
const (
	// pinMarker keeps a stack object in memory.
	pinMarker = "@simtbox.pin"
	// divisorMarker, with its type appended, shows whether a divisor turned out to be zero.
	divisorMarker = "@simtbox.divisor."
	// accessMarker is the one call that may name a stack object without keeping it in memory.
	accessMarker   = "@llvm.assume"
	lifetimeMarker = "@llvm.lifetime."
)

// Prepare is the first step. It takes the IR of all the program's files.
func (b *Build) Prepare(ir []byte) []byte {
	b.load(ir)
	b.readAnnotations()
	b.prepareHybrid()
	library := b.libraryFunctions()
	b.probes, b.flows, b.graph = map[hostabi.Probe]int{}, map[string]*pointerFlow{}, b.newFunctionGraph()
	for _, f := range slices.Clone(b.module.Functions) {
		if f.Body == nil {
			continue
		}
		b.refuseHuge(f)
		if b.isEntry(f) {
			b.copyStructParameters(f)
		}
		b.passStructsInPlace(f)
		b.defineBlockVariables(f)
		e := b.edit(f, "prepared.")
		e.exposeMembers()
		e.storeSharedAddresses()
		e.showVolatile()
		e.noteWideAccesses()
		pinned := map[string]bool{}
		if isUsers(b.subprogram(f)) {
			e.watchDivisors()
			e.markLibraryCalls(library)
			e.pinIndexedObjects(pinned)
			e.addProbes(pinned)
			e.labelAssignments()
		}
		e.trackVariables(pinned)
		e.save()
	}
	b.module.AddList(variableList, b.variableOrder)
	return b.module.Bytes()
}

// showVolatile makes each volatile access atomic, which is all that WebAssembly keeps of it.
func (e *body) showVolatile() {
	for i, in := range e.code {
		if !strings.Contains(in.Text, " volatile ") {
			continue
		}
		scalar := llvmir.Type(in.Operand(0))
		size := int64(scalarBits[scalar] / 8)
		operands, rest, _ := llvmir.Cut(in.Text, ", align ")
		if before, after, isVolatile := strings.Cut(operands, in.Op+" volatile "); isVolatile && (in.Op == "load" || in.Op == "store") &&
			size > 0 && llvmir.Number(in.Operand(2), "align") >= size {
			e.code[i].Text = before + in.Op + " atomic volatile " + after + " monotonic, align " + rest
		}
	}
}

func isDivision(in llvmir.Instruction) bool {
	return slices.Contains([]string{"sdiv", "udiv", "srem", "urem"}, in.Op)
}

// watchDivisors guards against LLVM deleting a division that it finds to be by zero.
func (e *body) watchDivisors() {
	for i, in := range e.code {
		if !isDivision(in) {
			continue
		}
		integer, divisor := llvmir.Type(in.Operand(0)), in.Operand(1)
		if scalarBits[integer] > 0 && (divisor == "0" || strings.HasPrefix(divisor, "%")) {
			e.module.Declare(fmt.Sprintf("declare void %s%s(%[2]s) nounwind", divisorMarker, integer))
			e.before(i, in.Location()).emit("call void %s%s(%[2]s %s)", divisorMarker, integer, divisor)
		}
	}
}

// noteWideAccesses keeps the size and alignment of each copy of a struct, such
// as a float4, which WebAssembly makes in pieces of its own.
func (e *body) noteWideAccesses() {
	const widestAccess = 1024
	for i, in := range e.code {
		pointers := 1
		if strings.HasPrefix(in.Callee, "@llvm.memcpy.") {
			pointers = 2
		} else if !strings.HasPrefix(in.Callee, "@llvm.memset.") {
			continue
		}
		size, _ := strconv.ParseInt(llvmir.Value(in.Operand(2)), 10, 64)
		for k := pointers - 1; k >= 0; k-- {
			align := llvmir.Number(in.Operand(k), "align")
			_, pointer, _ := llvmir.Cut(in.Operand(k), fmt.Sprintf("align %d ", align))
			if size < 2 || size > widestAccess || align == 0 || e.isLocal(pointer) || strings.HasPrefix(pointer, "@__const.") || strings.Contains(in.Operand(0), " %"+parameterCopy) {
				continue
			}
			e.module.Declare("declare void " + accessMarker + "(i1)")
			e.before(i, in.Location()).emit(`call void %s(i1 true) [ "noundef"(ptr %s), "noundef"(i32 %d), "noundef"(i32 %d) ]`,
				accessMarker, pointer, size, min(align, size))
		}
	}
}

// trackVariables makes each of the user's variables start as undefined, and
// marks each assignment to a plain number. The other variables keep their debug
// record for Finish, because a mark would keep them, or what they point to, in memory.
func (e *body) trackVariables(pinned map[string]bool) {
	seen := map[string]bool{}
	for i, in := range e.code {
		if !isRecord(in) {
			continue
		}
		variable, address := e.module.Node(in.Operand(1)), llvmir.Value(in.Operand(0))
		slot := e.definition(address)
		if !isUsers(variable) && (variable.Field("name") != "this" || !isUsers(variable.Ref("scope"))) || variable.Field("name") == "" ||
			strings.HasPrefix(variable.Field("name"), "__") || seen[address] || in.Operand(2) != "!DIExpression()" {
			e.remove(i)
			continue
		}
		seen[address] = true
		e.warnOfDouble(variable, in.Location())
		if isFixed := strings.HasPrefix(slot.Operand(1), "align"); slot.Op != "alloca" || !isFixed || pinned[address] {
			continue
		}
		if variable.Int("arg") == 0 {
			e.before(i, in.Location()).leaveUndefined(address, variable.Ref("type"))
		}
		if scalar := slot.Operand(0); scalarBits[scalar] > 0 && scalar != "ptr" && e.onlyLoadedAndStored(address, scalar) {
			e.markAssignments(address, e.variableIndex(variable), in.Location())
			e.remove(i)
		}
	}
}

func (c cursor) leaveUndefined(address string, variableType *llvmir.Node) {
	parts := scalarsOf(variableType)
	if len(parts) == 0 {
		return
	}
	bits := c.call(hostabi.Undefined)
	for _, part := range parts {
		pointer := address
		if part.offset > 0 {
			pointer = c.value("getelementptr inbounds i8, ptr %s, i32 %d", address, part.offset)
		}
		c.emit("store %s %s, ptr %s, align 1", part.scalar, c.fromBits(part.scalar, bits), pointer)
	}
}

func (e *body) onlyLoadedAndStored(address, scalar string) bool {
	return !slices.ContainsFunc(e.users[address], func(i int) bool {
		in := e.code[i]
		return in.Op != "load" && in.Op != "store" || llvmir.Type(in.Operand(0)) != scalar || in.Operand(1) != "ptr "+address
	})
}

func (e *body) markAssignments(address string, variable int, declared string) {
	for _, i := range e.users[address] {
		if in := e.code[i]; in.Op == "store" {
			location := in.Location()
			if location == "" {
				location = declared
			}
			c := e.before(i+1, location)
			c.call(hostabi.MarkVariable, variable, c.toBits(typed(in.Operand(0))), 0)
		}
	}
}
