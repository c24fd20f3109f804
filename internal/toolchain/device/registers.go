package device

import (
	"slices"
	"strconv"
	"strings"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/lazy"
	"github.com/simtbox/simtbox/internal/toolchain/llvmir"
)

// A SIMD function is one program, but runs as a warp whose threads share out its registers. All of them compute
// its scalars, and only the first may act on them.

const (
	// registerEntry is in the name of each entry that simtbox/hybrid/registers/start.h makes.
	registerEntry = "run_with_settings"
	// ownStore marks the library's stores, which each thread makes for itself.
	ownStore = "!nontemporal"
	// printer starts the names of the instances of __simtbox::print.
	printer = "@_ZN9__simtbox5printI"
)

func runsRegisters(entry *llvmir.Function) bool { return strings.Contains(entry.Name, registerEntry) }

func (b *Build) doScalarEffectsOnce() {
	if !slices.ContainsFunc(b.module.Functions, runsRegisters) {
		return
	}
	graph := b.newFunctionGraph()
	inRegisters, inThreads := map[*llvmir.Function]bool{}, map[*llvmir.Function]bool{}
	for _, entry := range b.module.Functions {
		if b.vectorFunctions[entry.Name] == nil {
			continue
		}
		reached := inThreads
		if runsRegisters(entry) {
			reached = inRegisters
		}
		reached[entry] = true
		graph.find(entry, func(f *llvmir.Function) bool {
			reached[f] = reached[f] || isUsers(b.subprogram(f))
			return false
		})
	}
	for _, f := range slices.Clone(b.module.Functions) {
		if !inRegisters[f] || f.Body == nil {
			continue
		}
		e := b.edit(f, "once.")
		if !e.leaveEffectsToFirstThread() {
			continue
		}
		if inThreads[f] {
			b.refuse(declaredAt(b.subprogram(f)), "'%s' writes or prints, and serves both SIMT and SIMD functions, so it must not be noinline or recursive", functionName(f))
		}
		e.save()
		redirectPhis(f.Body, e.prefix)
	}
}

func (e *body) leaveEffectsToFirstThread() (changed bool) {
	for i, in := range e.code {
		target := writtenBy(in)
		writes := target != "" && !e.isLocal(target)
		if !writes && !strings.HasPrefix(in.Callee, printer) {
			continue
		}
		c := e.before(i, in.Location())
		acts := c.value("icmp eq i32 %s, 0", c.call(hostabi.LaneID))
		if writes {
			c.call(hostabi.GroupSync, -1)
			acts = c.value("or i1 %s, %s", acts, c.isOnOwnStack(target))
		}
		effect, after := e.prefix+"effect"+strconv.Itoa(i), e.prefix+"after"+strconv.Itoa(i)
		c.emit("br i1 %s, label %%%s, label %%%s", acts, effect, after)
		e.added[i] = append(e.added[i], effect+":", in.Text, "br label %"+after, after+":")
		if writes {
			c.call(hostabi.GroupSync, -1)
		}
		e.remove(i)
		changed = true
	}
	return changed
}

// writtenBy gives the address that an instruction of the program's own writes to, if any.
func writtenBy(in llvmir.Instruction) string {
	switch {
	case in.Op == "store" && !strings.Contains(in.Text, ownStore):
		_, pointer := typed(in.Operand(1))
		return strings.TrimSuffix(pointer, " monotonic")
	case strings.HasPrefix(in.Callee, "@llvm.mem"):
		return pointerArgument(in.Operand(0))
	}
	return ""
}

var pointerAttributes = lazy.Pattern(`^ptr( noundef| nonnull| align \d+| dereferenceable\(\d+\))* `)

// pointerArgument gives a call's argument without its type and attributes. It may be a constant expression.
func pointerArgument(operand string) string { return pointerAttributes().ReplaceAllString(operand, "") }

// isOnOwnStack tells at run time what isLocal could not, as for a reference that a function was passed.
func (c cursor) isOnOwnStack(pointer string) string {
	offset := c.value("sub i64 %s, %s", c.value("ptrtoint ptr %s to i64", pointer), c.toBits("i32", c.call(hostabi.StackBase)))
	return c.value("icmp ult i64 %s, %s", offset, c.toBits("i32", c.call(hostabi.StackSize)))
}
