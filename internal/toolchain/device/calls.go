package device

import (
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
	"github.com/simtbox/simtbox/internal/toolchain/llvmir"
)

// starter is an instance of asc_vf_call: the function that it queues, and the qualifier that its form asks for.
type starter struct{ function, class string }

// side is the kind of hybrid code that a function runs as.
type side int

const (
	scalarSide side = iota
	simtSide
	simdSide
	// scopeSide is simdSide within __VEC_SCOPE__, where libraries call plain __aicore__ functions.
	scopeSide
	// anySide is a __callee__'s.
	anySide
)

var sides = map[string]side{simtVF: simtSide, simtCallee: simtSide, simdVF: simdSide, simdCallee: simdSide, scopeBody: scopeSide, anyCallee: anySide}

var callRules = [...]say.Phrase{
	scalarSide: "kernels and __aicore__ functions can call only __aicore__ and __callee__ functions, and start vector functions",
	simtSide:   "__simt_vf__ and __simt_callee__ functions can call only __simt_callee__ and __callee__ functions",
	simdSide:   "__simd_vf__ and __simd_callee__ functions can call only __simd_callee__ and __callee__ functions",
	scopeSide:  "__VEC_SCOPE__ can call only __simd_callee__, __callee__ and __aicore__ functions",
	anySide:    "a __callee__ function can call only __callee__ functions",
}

// Library functions have no qualifiers. The imports that they reach show where they belong.
var threadImports = []hostabi.Import{
	hostabi.ThreadIdx, hostabi.BlockDim, hostabi.Barrier, hostabi.GroupSync, hostabi.ActiveMask, hostabi.Ballot, hostabi.Reduce,
	hostabi.Shuffle, hostabi.ShuffleUp, hostabi.ShuffleDown, hostabi.ShuffleXor,
}

const (
	importPrefix   = "@__simt_"
	registerPrefix = "AscendC::Reg::"
)

// callChecker holds hybrid code to the rules of who may call whom.
type callChecker struct {
	*Build
	graph   functionGraph
	checked map[visit]bool
}

type visit struct {
	function *llvmir.Function
	side     side
}

// checkCalls gives the functions that run as scalar code.
func (b *Build) checkCalls(graph functionGraph) []*llvmir.Function {
	c := callChecker{b, graph, map[visit]bool{}}
	for _, f := range b.module.Functions {
		if kernel := b.kernels[f.Name]; kernel != nil && kernel.Hybrid {
			c.check(f, scalarSide, call{})
		} else if class := b.classes[f.Name]; class != "" && isUsers(b.subprogram(f)) {
			c.check(f, sides[class], call{})
		}
	}
	return slices.DeleteFunc(slices.Clone(b.module.Functions), func(f *llvmir.Function) bool { return !c.checked[visit{f, scalarSide}] })
}

// call is where the user's code calls a function.
type call struct {
	callee *llvmir.Function
	line   string
}

// check follows f's calls. Within the library, a fault belongs to the user's call that led there.
func (c callChecker) check(f *llvmir.Function, on side, from call) {
	if c.checked[visit{f, on}] {
		return
	}
	c.checked[visit{f, on}] = true
	inUsers := isUsers(c.subprogram(f))
	for _, r := range c.graph.from(f) {
		if llvmir.Callee(r.line) != r.to.Name {
			continue
		}
		if inUsers {
			from = call{r.to, r.line}
		}
		if class := c.classes[r.to.Name]; class != "" && (inUsers || isUsers(c.subprogram(r.to))) {
			c.checkQualified(r.to, class, on, from)
		} else if isUsers(c.subprogram(r.to)) && on != scalarSide && on != scopeSide && c.isScalarFunction(r.to) {
			c.refuseCall(from, "'%s' is an __aicore__ function, and %s", functionName(r.to), callRules[on])
		} else if c.checkLibraryCall(r.to, on, from) {
			c.check(r.to, on, from)
		}
	}
}

func (c callChecker) checkQualified(callee *llvmir.Function, class string, on side, from call) {
	switch {
	case class == simtVF:
		c.refuseCall(from, "'%s' is a __simt_vf__ function, which only scalar code can start: asc_vf_call<%[1]s>(dim3(threads), ...)", functionName(callee))
	case class == anyCallee, class == simdVF && on == scalarSide, class != simdVF && sides[class] == on, class == simdCallee && on == scopeSide:
	default:
		c.refuseCall(from, "'%s' is a %s function, and %s", functionName(callee), class, callRules[on])
	}
}

// isScalarFunction leaves out what takes its caller's side: constexpr functions, lambdas, and what the compiler
// calls by itself. A qualifier that a macro hides gets the benefit of the doubt too.
func (c callChecker) isScalarFunction(f *llvmir.Function) bool {
	subprogram := c.subprogram(f)
	name, _, _ := strings.Cut(subprogram.Field("name"), "<")
	class, _, _ := strings.Cut(subprogram.Ref("scope").Field("name"), "<")
	if _, isQualified := c.classes[f.Name]; isQualified || c.Qualifiers == nil || name == class {
		return false
	}
	where := declaredAt(subprogram)
	words := c.Qualifiers(where.File, where.Line, name)
	return slices.Contains(words, "__aicore__") && !slices.Contains(words, "constexpr") && !slices.Contains(words, "__host__")
}

// checkLibraryCall reports whether the call is in order.
func (c callChecker) checkLibraryCall(callee *llvmir.Function, on side, from call) bool {
	if start, isStarter := c.starters[callee.Name]; isStarter {
		c.checkStart(start, from)
	}
	if callee.Body != nil || from.callee == nil {
		return true
	}
	index := slices.IndexFunc(hostabi.Imports(), func(info hostabi.ImportInfo) bool { return importPrefix+info.Name == callee.Name })
	if index < 0 {
		return true
	}
	imported, name := hostabi.Import(index), functionName(from.callee)
	isRegisters := strings.HasPrefix(name, registerPrefix) && (imported == hostabi.LaneID || slices.Contains(threadImports, imported))
	switch {
	case on != scalarSide && imported == hostabi.VFCall && (name == "asc_vf_call" || strings.HasSuffix(name, "VF_CALL") || strings.HasSuffix(name, "vector_scope::operator=")):
		c.refuseCall(from, "only scalar code can start a vector function; %s", callRules[on])
	case on != scalarSide && imported.IsScalar():
		c.refuseCall(from, "'%s' is for scalar code, and %s", name, callRules[on])
	case isRegisters && (on == scalarSide || on == simtSide):
		c.refuseCall(from, "'%s' works on registers, which exist only in __simd_vf__ and __simd_callee__ functions and in __VEC_SCOPE__", name)
	case on != simtSide && on != anySide && (strings.HasPrefix(name, "__simt_thread_idx_t") || strings.HasPrefix(name, "__simt_block_dim_t")):
		c.refuseCall(from, "threadIdx and blockDim exist only in __simt_vf__ and __simt_callee__ functions")
	case on == scalarSide && slices.Contains(threadImports, imported):
		c.refuseCall(from, "'%s' is for threads, which exist only in __simt_vf__ and __simt_callee__ functions", name)
	default:
		return true
	}
	return false
}

func (c callChecker) checkStart(start starter, from call) {
	function := c.graph.byName[start.function]
	if function == nil || function.Body == nil {
		return
	}
	switch name, class := functionName(function), c.classes[function.Name]; class {
	case start.class:
	case simtVF:
		c.refuseCall(from, "'%s' is a __simt_vf__ function, so asc_vf_call takes its threads first: asc_vf_call<%[1]s>(dim3(threads), ...)", name)
	case simdVF:
		c.refuseCall(from, "'%s' is a __simd_vf__ function, so asc_vf_call takes only its arguments, and no threads", name)
	default:
		c.refuseCall(from, "asc_vf_call can start only a __simt_vf__ or __simd_vf__ function, and '%s' is neither", name)
	}
}

func (c callChecker) refuseCall(from call, format say.Phrase, args ...any) {
	// One call may reach several imports.
	where := c.usersPlace(llvmir.Attachment(from.line, "!dbg"))
	if !slices.ContainsFunc(c.Findings, func(f report.Finding) bool { return f.Location == where }) {
		c.refuse(where, format, args...)
	}
}

// usersPlace is place, before the columns have been restored.
func (b *Build) usersPlace(location string) report.Location {
	where := place(b.module.Node(location))
	if b.Column != nil {
		where.Column = b.Column(where.File, where.Line, where.Column)
	}
	return where
}

func functionName(f *llvmir.Function) string {
	return demangle.Filter(llvmir.Unquote(f.Name), demangle.NoParams, demangle.NoTemplateParams)
}
