package device

import (
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/lazy"
	"github.com/simtbox/simtbox/internal/toolchain/llvmir"
)

// parameterCopy starts the name of a thread's copy of a kernel's struct parameter.
const parameterCopy = "parameter."

// copyStructParameters gives each thread its own copy, since all share the argument.
func (b *Build) copyStructParameters(kernel *llvmir.Function) {
	e := b.edit(kernel, parameterCopy)
	for _, param := range kernel.Params() {
		_, byValue, isStruct := llvmir.Cut(param, "byval")
		name, align := llvmir.Value(param), max(llvmir.Number(param, "align"), 1)
		declare := slices.IndexFunc(e.code, func(in llvmir.Instruction) bool { return isRecord(in) && in.Operand(0) == "ptr "+name })
		if !isStruct || declare < 0 {
			continue
		}
		record := e.code[declare]
		size := sizeOf(b.module.Node(record.Operand(1)).Ref("type"))
		e.renamed[name] = e.before(e.start(), "").value("alloca %s, align %d", llvmir.Inside(byValue, '('), align)
		b.module.Declare("declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)")
		e.before(declare, record.Location()).emit(
			"call void @llvm.memcpy.p0.p0.i32(ptr align %d %s, ptr align %[1]d %[3]s, i32 %d, i1 false)", align, e.renamed[name], name, size)
	}
	e.save()
}

var byValue = lazy.Pattern(` byval\((%"[^"]*"|[^()]*)\)`)

// passStructsInPlace drops the second copy of each struct argument: in C++ the caller has already made one.
func (b *Build) passStructsInPlace(f *llvmir.Function) {
	strip := func(line string) string {
		if strings.Contains(line, " byval(") {
			return byValue().ReplaceAllString(line, "")
		}
		return line
	}
	if !b.isEntry(f) {
		f.Header = strip(f.Header)
	}
	for i, line := range f.Body {
		f.Body[i] = strip(line)
	}
}

// exposeMembers reads each small struct once, to no purpose but this: LLVM
// puts a struct in registers only if something shows it where the members lie.
func (e *body) exposeMembers() {
	const mostScalars = 64
	for _, in := range e.code[:e.start()] {
		if t := in.Operand(0); in.Op == "alloca" && strings.ContainsAny(t[:1], "%[{") && e.countScalars(t, mostScalars) <= mostScalars {
			e.before(e.start(), "").value("load %s, ptr %s, align 1", t, in.Result)
		}
	}
}

// countScalars stops counting soon after the limit.
func (b *Build) countScalars(t string, limit int) (count int) {
	if n, element := arrayType(t); element != "" {
		return min(n, limit+1) * b.countScalars(element, limit)
	}
	for _, member := range b.memberTypes(t) {
		if count <= limit {
			count += b.countScalars(member, limit)
		}
	}
	return max(min(count, limit+1), 1)
}

// holdsSharedAddress reports whether a global's initialiser points into shared
// memory. No linker can fill that in, since each block has its own.
func (b *Build) holdsSharedAddress(g *llvmir.Global) bool {
	return g != nil && strings.Contains(g.Definition, "@") && !strings.HasPrefix(g.Name, "@llvm.") &&
		slices.ContainsFunc(symbolName().FindAllString(g.Definition, -1), func(name string) bool { return b.shared[name] != "" })
}

// storeSharedAddresses initialises a local, such as a pair of pointers to two
// shared arrays, by code and not from a constant.
func (e *body) storeSharedAddresses() {
	for i, in := range e.code {
		if constant := e.module.Global(llvmir.Value(in.Operand(1))); strings.HasPrefix(in.Callee, "@llvm.memcpy.") && e.holdsSharedAddress(constant) {
			_, value, isConstant := llvmir.Cut(llvmir.Split(constant.Definition, ',')[0], " constant ")
			if isConstant {
				e.before(i, in.Location()).emit("store %s, ptr %s, align 4", value, llvmir.Value(in.Operand(0)))
				e.code[i] = llvmir.Instruction{}
			}
		}
	}
}

// readParametersInPlace drops each copy of a kernel's struct parameter that nothing writes to.
func (e *body) readParametersInPlace() {
	parameters := map[string]bool{}
	for _, param := range e.function.Params() {
		parameters[llvmir.Value(param)] = strings.Contains(param, " byval(")
	}
	// A copy of a copy comes later in the code.
	for i, in := range e.code {
		to, from := llvmir.Value(in.Operand(0)), e.current(llvmir.Value(in.Operand(1)))
		if strings.HasPrefix(in.Callee, "@llvm.memcpy.") && parameters[from] && e.definition(to).Op == "alloca" && e.onlyRead(to, i) {
			e.renamed[to] = from
			e.remove(i)
			e.remove(e.defined[to])
			for _, user := range e.users[to] {
				if strings.HasPrefix(e.code[user].Callee, lifetimeMarker) {
					e.remove(user)
				}
			}
		}
	}
}

// onlyRead reports whether nothing but the instruction fill can write to a stack object.
func (e *body) onlyRead(object string, fill int) bool {
	seen := map[string]bool{}
	for work := []string{object}; len(work) > 0; work = work[1:] {
		for _, user := range e.users[work[0]] {
			switch in := e.code[user]; {
			case in.Op == "getelementptr", in.Op == "phi", in.Op == "select":
				if !seen[in.Result] {
					seen[in.Result], work = true, append(work, in.Result)
				}
			case user == fill, in.Op == "load", in.Op == "icmp":
			case in.Callee == pinMarker, in.Callee == accessMarker, strings.HasPrefix(in.Callee, lifetimeMarker):
			case strings.HasPrefix(in.Callee, "@llvm.memcpy.") && llvmir.Value(in.Operand(0)) != work[0]:
			default:
				return false
			}
		}
	}
	return true
}
