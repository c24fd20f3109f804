package device

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/lazy"
	"github.com/simtbox/simtbox/internal/say"
	"github.com/simtbox/simtbox/internal/toolchain/llvmir"
)

// The qualifiers of hybrid code, which are also the labels of their annotations.
const (
	simtVF     = "__simt_vf__"
	simdVF     = "__simd_vf__"
	simtCallee = "__simt_callee__"
	simdCallee = "__simd_callee__"
	anyCallee  = "__callee__"
	scopeBody  = "__VEC_SCOPE__"
)

const (
	cubeMarker            = "@__simt_start_cube_cores"
	cubeCore   say.Phrase = "a cube core"
)

func (b *Build) readHybridAnnotation(a annotation) {
	switch kernel := b.kernels[a.symbol]; a.label {
	case "simtbox.hybrid":
		kernel.Hybrid = true
	case "__mix__":
		if kernel == nil {
			b.refuse(a.where, "__vector__, __cube__ and __mix__ apply only to a __global__ function")
		} else if len(a.arguments) > 0 && llvmir.Value(a.arguments[0]) != "0" {
			kernel.Unsupported = string(cubeCore)
		}
	case "simtbox.vf":
		b.vectorFunctions[a.symbol] = &hostabi.Kernel{Export: llvmir.Unquote(a.symbol), Params: []hostabi.Param{}}
	case "simtbox.starts":
		if len(a.arguments) == 2 {
			b.starters[a.symbol] = starter{llvmir.Value(a.arguments[0]), map[string]string{"1": simtVF, "0": simdVF}[llvmir.Value(a.arguments[1])]}
		}
	case "simtbox.reaches_stack":
		b.stackQuestions = append(b.stackQuestions, a.symbol)
	case "simtbox.narrows":
		if len(a.arguments) == 1 {
			b.narrowingQuestions[a.symbol] = llvmir.Value(a.arguments[0])
		}
	case "simtbox.scope":
		b.scopeStarters = append(b.scopeStarters, a.symbol)
	case "simtbox.hands_back":
		b.returnQuestions = append(b.returnQuestions, a.symbol)
	case simtVF, simdVF, simtCallee, simdCallee, anyCallee, scopeBody:
		// Code for both kinds of VF takes the rule of its caller.
		if other := b.classes[a.symbol]; other != "" && other != a.label && strings.HasSuffix(other, "callee__") && strings.HasSuffix(a.label, "callee__") {
			a.label = ""
		}
		b.classes[a.symbol] = a.label
	}
}

// prepareHybrid notes what only the calls between functions can tell.
func (b *Build) prepareHybrid() {
	graph := b.newFunctionGraph()
	for _, f := range b.module.Functions {
		if kernel := b.kernels[f.Name]; kernel != nil && kernel.Hybrid && f.Body != nil {
			if marker := graph.byName[cubeMarker]; marker != nil && graph.find(f, func(to *llvmir.Function) bool { return to == marker }) != nil {
				kernel.Unsupported = string(cubeCore)
			}
			// It never runs, so nothing in it may keep the other kernels from being built.
			if kernel.Unsupported != "" {
				f.Body = []string{"ret void"}
				delete(graph.references, f)
			}
		}
		if b.vectorFunctions[f.Name] != nil && f.Body != nil {
			b.describeVectorFunction(f, graph)
		}
	}
	for _, f := range b.checkCalls(graph) {
		b.queueDirectCalls(f, graph)
	}
	b.answerStackQuestions(graph)
	b.handBackVariables(graph)
	b.answerNarrowingQuestions(graph)
}

var (
	// These match mangled names: the rounding of each narrow format, and the conversions that ask the control register.
	narrowing  = lazy.Pattern(`^@_ZN9__simtbox\d+\w*float8?_format\w*6narrow[EI]`)
	saturating = lazy.Pattern(`^@_Z\d+__\w+_satI|^@_ZN9__simtbox9cast_pairI`)
)

func (b *Build) answerNarrowingQuestions(graph functionGraph) {
	for question, name := range b.narrowingQuestions {
		function := graph.byName[name]
		narrows := function != nil && graph.findOutside(function, saturating().MatchString, func(f *llvmir.Function) bool { return narrowing().MatchString(f.Name) }) != nil
		graph.byName[question].Body = []string{"ret i1 " + strconv.FormatBool(narrows)}
	}
}

// describeVectorFunction gives an entry the names, the place and the bound of the user's function that it runs.
func (b *Build) describeVectorFunction(entry *llvmir.Function, graph functionGraph) {
	described := b.vectorFunctions[entry.Name]
	function := graph.find(entry, func(f *llvmir.Function) bool { return isUsers(b.subprogram(f)) })
	if function == nil {
		described.Name, described.MaxThreads = libraryFunctionName(entry.Name), mostThreads
		return
	}
	b.describeUsersFunction(described, function)
}

func (b *Build) describeUsersFunction(described *hostabi.Kernel, function *llvmir.Function) {
	subprogram := b.subprogram(function)
	where := declaredAt(subprogram)
	described.Name, described.File, described.Line, described.MaxThreads = qualifiedName(subprogram), where.File, where.Line, b.bounds[function.Name]
	class := b.classes[function.Name]
	if class == simdVF || class == scopeBody {
		described.SIMD = true
		described.MaxThreads = hostabi.WarpSize
	}
	if class == scopeBody {
		described.Name = scopeBody
		return
	}
	variables := parameterVariables(subprogram)
	for position := 1; position < len(subprogram.Ref("type").Ref("types").List()); position++ {
		described.Params = append(described.Params, hostabi.Param{Name: variables[position].Field("name")})
	}
}

var entryFunction = lazy.Pattern(`vf_entry<&?\(?(?:void )?(?:[\w]+::)*(\w+)`)

func libraryFunctionName(entry string) string {
	if match := entryFunction().FindStringSubmatch(demangle.Filter(llvmir.Unquote(entry))); match != nil {
		return match[1]
	}
	return "a vector operation"
}

var functionAddress = lazy.Pattern(`ptrtoint \(ptr (@[-\w.$]+|@"[^"]*") to i\d+\)`)

// describeVectorFunctions lists the entries that are still used, and puts each one's index in place of its address.
func (b *Build) describeVectorFunctions() {
	indices := map[string]string{}
	for _, f := range b.module.Functions {
		described := b.vectorFunctions[f.Name]
		if described == nil || f.Body == nil {
			continue
		}
		export(f)
		named := described.Params
		described.Params = []hostabi.Param{}
		b.describeParameters(described, f)
		if runsRegisters(f) {
			named = append(named, hostabi.Param{Name: "settings"})
		}
		for i := range described.Params {
			described.Params[i].Name = strconv.Itoa(i)
			// The library may add parameters of its own.
			if i < len(named) {
				described.Params[i].Name = cmp.Or(named[i].Name, strconv.Itoa(i))
			}
		}
		indices[f.Name] = strconv.Itoa(len(b.description.VectorFunctions))
		b.description.VectorFunctions = append(b.description.VectorFunctions, *described)
	}
	for _, f := range b.module.Functions {
		for i, line := range f.Body {
			if strings.Contains(line, "ptrtoint (ptr @") {
				f.Body[i] = functionAddress().ReplaceAllStringFunc(line, func(address string) string {
					return cmp.Or(indices[symbolName().FindString(address)], address)
				})
			}
		}
	}
}

// blockVariables pairs the built-in variables of simtbox/hybrid/language.h with the imports that give their values.
var blockVariables = []struct {
	symbol string
	value  hostabi.Import
}{{"@simtbox.variable.block_idx", hostabi.BlockIdx}, {"@simtbox.variable.block_num", hostabi.GridDim}}

// defineBlockVariables gives a function a local copy of each built-in variable that it names.
func (b *Build) defineBlockVariables(f *llvmir.Function) {
	for _, variable := range blockVariables {
		if b.module.Global(variable.symbol) == nil || !slices.ContainsFunc(f.Body, func(line string) bool { return strings.Contains(line, variable.symbol) }) {
			continue
		}
		e := b.edit(f, variable.symbol[1:]+".")
		c := e.before(e.start(), "")
		slot := c.value("alloca i64, align 8")
		c.emit("store i64 %s, ptr %s, align 8", c.value("zext i32 %s to i64", c.call(variable.value, 0)), slot)
		for i := range e.code {
			e.code[i].Text = strings.ReplaceAll(e.code[i].Text, variable.symbol, slot)
		}
		e.save()
	}
}
