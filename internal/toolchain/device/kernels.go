package device

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
	"github.com/simtbox/simtbox/internal/toolchain/llvmir"
)

const (
	mostThreads   = machine.MaxThreads
	mostRegisters = 128
	// registersPerCore is what the threads of a block divide among them.
	registersPerCore = 32768
	fewestRegisters  = registersPerCore / mostThreads
	kernelLabel      = "simtbox.kernel"
	requestLabel     = "simtbox.request:"
)

// Request is C++ that instantiates a template kernel, and gives it that name in the description.
func Request(index int, name string) string {
	return fmt.Sprintf(`__attribute__((device, annotate("%s%s"))) auto __simtbox_request_%d = &%s;`, requestLabel, name, index, name)
}

// annotation is one use of the attribute that simtbox/core.h defines the qualifiers by.
type annotation struct {
	symbol, label string
	where         report.Location
	arguments     []string
	// value is the initialiser of a variable.
	value string
}

// initialiser gives the value of a global, or nothing for nil.
func initialiser(g *llvmir.Global) string {
	if g == nil {
		return ""
	}
	definition, _, _ := llvmir.Cut(g.Definition, ",")
	return lastWord(definition)
}

func lastWord(text string) string {
	words := llvmir.Split(text, ' ')
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}

func annotations(module *llvmir.Module) (all []annotation) {
	text := func(name string) string {
		return strings.TrimSuffix(llvmir.Unquote(strings.TrimPrefix(initialiser(module.Global(name)), "c")), "\x00")
	}
	for _, entry := range llvmir.Split(llvmir.Inside(initialiser(module.Global("@llvm.global.annotations")), '['), ',') {
		fields := llvmir.Split(strings.TrimSpace(llvmir.Inside(lastWord(entry), '{')), ',')
		if len(fields) != 5 {
			continue
		}
		for i := range fields {
			_, fields[i] = typed(fields[i])
		}
		line, _ := strconv.Atoi(fields[3])
		all = append(all, annotation{
			symbol: fields[0], label: text(fields[1]), where: report.Location{File: path.Clean(text(fields[2])), Line: line},
			arguments: llvmir.Split(llvmir.Inside(initialiser(module.Global(fields[4])), '{'), ','), value: initialiser(module.Global(fields[0])),
		})
	}
	return all
}

// readAnnotations notes the kernels and shared objects, and makes the kernels and __gm__ variables
// the only roots, so that opt drops all that they do not reach.
func (b *Build) readAnnotations() {
	b.kernels, b.shared = map[string]*hostabi.Kernel{}, map[string]hostabi.Space{}
	b.vectorFunctions, b.classes, b.bounds = map[string]*hostabi.Kernel{}, map[string]string{}, map[string]uint32{}
	b.starters = map[string]starter{}
	b.narrowingQuestions = map[string]string{}
	for _, g := range b.module.Globals {
		// A declaration has no annotation. Only __ubuf__ and __gm__ ones get here, and core.h makes the latter hidden.
		if g.Has("external") && !g.Has("hidden") && g.Has("global") && strings.HasPrefix(initialiser(g), "[0 x ") {
			b.shared[g.Name] = hostabi.SpaceDynamicShared
		}
	}
	all := annotations(b.module)
	for _, a := range all {
		if a.label == kernelLabel {
			b.kernels[a.symbol] = &hostabi.Kernel{Export: llvmir.Unquote(a.symbol), Params: []hostabi.Param{}}
		}
	}
	for _, a := range all {
		b.readHybridAnnotation(a)
	}
	bounded := map[string]string{}
	for _, a := range all {
		if name, isRequest := strings.CutPrefix(a.label, requestLabel); isRequest {
			if kernel := b.kernels[a.value]; kernel != nil {
				kernel.Name = name
			}
		}
		switch a.label {
		case "simtbox.gm":
			b.hostVisible = append(b.hostVisible, a.symbol)
		case "simtbox.ubuf":
			b.shared[a.symbol] = hostabi.SpaceShared
		case "__launch_bounds__", "__maxnreg__":
			if other := bounded[a.symbol]; other != "" && other != a.label {
				b.refuse(a.where, "a kernel may have __launch_bounds__ or __maxnreg__, but not both")
			}
			bounded[a.symbol] = a.label
			b.bound(a)
		}
	}
	b.module.Globals = slices.DeleteFunc(b.module.Globals, func(g *llvmir.Global) bool { return strings.HasPrefix(g.Name, "@llvm.") })
	if names := append(slices.Sorted(maps.Keys(b.kernels)), b.listHostVisible()...); len(names) > 0 {
		b.module.Globals = append(b.module.Globals, &llvmir.Global{Name: "@llvm.used", Definition: fmt.Sprintf(
			`appending global [%d x ptr] [ptr %s], section "llvm.metadata"`, len(names), strings.Join(names, ", ptr "))})
	}
}

func (b *Build) bound(a annotation) {
	kernel, limit := b.kernels[a.symbol], map[bool]int{true: mostRegisters, false: mostThreads}[a.label == "__maxnreg__"]
	switch {
	case b.classes[a.symbol] == simtVF:
		kernel = &hostabi.Kernel{}
		defer func() { b.bounds[a.symbol] = kernel.MaxThreads }()
	case kernel == nil:
		b.refuse(a.where, "%s applies only to a __global__ function, or a SIMT vector function", a.label)
		return
	}
	if len(a.arguments) != 1 {
		b.refuse(a.where, "%s takes exactly one integer constant", a.label)
		return
	}
	n, err := strconv.Atoi(llvmir.Value(a.arguments[0]))
	switch {
	case err != nil || n < 1 || n > limit:
		b.refuse(a.where, "%s must be given an integer from 1 to %d, not %s", a.label, limit, llvmir.Value(a.arguments[0]))
	case limit == mostThreads:
		kernel.MaxThreads = uint32(n)
	default:
		registers := fewestRegisters
		for registers < n {
			registers *= 2
		}
		kernel.MaxThreads = uint32(registersPerCore / registers)
	}
}

// export relies on the linker, which exports what is not internal.
func export(f *llvmir.Function) {
	f.Header = strings.Replace(f.Header, "define internal ", "define ", 1)
}

// isEntry reports whether the device itself calls a function.
func (b *Build) isEntry(f *llvmir.Function) bool {
	return b.kernels[f.Name] != nil || b.vectorFunctions[f.Name] != nil
}

func (b *Build) describeKernels() {
	b.description.Kernels = []hostabi.Kernel{}
	for _, f := range b.module.Functions {
		kernel, subprogram := b.kernels[f.Name], b.subprogram(f)
		if kernel == nil || f.Body == nil {
			continue
		}
		export(f)
		if kernel.Name == "" {
			kernel.Name = qualifiedName(subprogram)
		}
		where := declaredAt(subprogram)
		if isStruct(subprogram.Ref("scope")) {
			b.refuse(where, "a kernel cannot be a member of a class, as '%s' is", kernel.Name)
		}
		kernel.File, kernel.Line = where.File, where.Line
		b.describeParameters(kernel, f)
		b.description.Kernels = append(b.description.Kernels, *kernel)
	}
}

// parameterVariables is by position, from 1.
func parameterVariables(subprogram *llvmir.Node) map[int]*llvmir.Node {
	variables := map[int]*llvmir.Node{}
	for _, variable := range subprogram.Ref("retainedNodes").List() {
		variables[variable.Int("arg")] = variable
	}
	return variables
}

func (b *Build) describeParameters(kernel *hostabi.Kernel, f *llvmir.Function) {
	subprogram, arguments := b.subprogram(f), f.Params()
	variables := parameterVariables(subprogram)
	for position, t := range subprogram.Ref("type").Ref("types").List() {
		if position == 0 {
			continue
		}
		param := hostabi.Param{Name: variables[position].Field("name"), Type: b.describeType(t), Size: sizeOf(t), Pass: hostabi.PassNothing}
		if param.Name == "" {
			param.Name = strconv.Itoa(position - 1)
		}
		if fault := parameterFault(t); !fault.IsZero() && isUsers(subprogram) {
			rule := say.Phrase("parameter '%s' of kernel '%s' %s; kernels take only scalars, plain structs and pointers to global memory")
			if b.classes[f.Name] == simdVF {
				rule = "parameter '%s' of '%s' %s; a vector function takes only values, and pointers to __ubuf__ memory"
			}
			b.refuse(declaredAt(cmp.Or(variables[position], subprogram)), rule, param.Name, kernel.Name, fault)
		}
		if isPassedByReference(underlying(t)) && len(arguments) > 0 {
			param.Pass, arguments = hostabi.PassAddress, arguments[1:]
		} else if !isEmpty(t) && len(arguments) > 0 {
			param.Restrict = isRestrict(arguments[0])
			param.Pass, arguments = passing(arguments[0]), arguments[1:]
		}
		kernel.Params = append(kernel.Params, param)
	}
}

func passing(argument string) hostabi.Passing {
	switch {
	case strings.Contains(argument, " byval("):
		return hostabi.PassAddress
	case strings.Contains(argument, " signext "):
		return hostabi.PassSigned
	}
	return hostabi.PassValue
}

// isEmpty follows clang, which passes no argument for a struct without data.
func isEmpty(t *llvmir.Node) bool {
	t = underlying(t)
	return isStruct(t) && !slices.ContainsFunc(members(t), func(m member) bool { return sizeOf(m.node.Ref("baseType")) > 0 })
}
