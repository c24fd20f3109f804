package toolchain

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/toolchain/device"
	"github.com/simtbox/simtbox/internal/toolchain/diagnose"
	"github.com/simtbox/simtbox/internal/toolchain/source"
)

// maxIRSize bounds the memory that editing a kernel's IR takes.
const maxIRSize = 128 << 20

// optPasses inlines and puts variables in registers, and nothing more: -O2
// would merge the warp calls of two branches, and drop accesses that the tools must see.
var optPasses = []string{
	"-passes=internalize,globaldce,cgscc(inline,function(sroa<preserve-cfg>,instsimplify,dce)),globaldce",
	"-inline-threshold=20000",
}

// llcOptions likewise keep the source's branches, loops and accesses.
var llcOptions = strings.Fields(`-O1 -filetype=obj -mcpu=mvp -mattr=+atomics,` + features + ` -disable-verify
	-enable-tail-merge=false -disable-branch-fold -disable-tail-duplicate -disable-early-taildup -disable-block-placement -jump-is-expensive -pre-RA-sched=source
	-disable-cgp -disable-lsr -disable-machine-licm -disable-machine-sink -disable-constant-hoisting -combiner-store-merging=false`)

// deviceWords are the marks of a file that has something for the device.
var deviceWords = []string{"__global__", "__aicore__", "__gm__", "__ubuf__", "__simt_vf__", "__simd_vf__", "__simt_callee__", "__simd_callee__", "__callee__"}

func (b *build) namesDevice(file *source.File) bool {
	inDefine := func(word string) bool { return strings.Contains(strings.Join(b.request.Defines, " "), word) }
	return mentions(file.Reach(), deviceWords...) || slices.ContainsFunc(deviceWords, inDefine)
}

func (b *build) hasDeviceCode(file *source.File) bool { return b.files.Computed || b.namesDevice(file) }

// devicePass is quiet, since the host pass gives the warnings.
func (b *build) devicePass() pass {
	return pass{name: "device", dialect: b.dialect.device, args: []string{"-emit-llvm", "-w"}, side: b.options.DeviceFlags, extension: ".ll"}
}

// deviceIR runs the device pass, and gives the IR of each file that has some.
func (b *build) deviceIR(ctx context.Context, p pass) (units [][]byte, err error) {
	sources := slices.DeleteFunc(b.allSources(), func(i int) bool {
		return b.request.Target != KernelsOnly && !b.hasDeviceCode(b.sources[i])
	})
	if len(sources) == 0 {
		return nil, nil
	}
	err = b.compileAll(ctx, p, sources)
	units = make([][]byte, len(sources))
	for i := 0; i < len(units) && err == nil; i++ {
		units[i], err = readBounded(b.unit(sources[i], ".ll"))
		units[i] = device.MendStatics(units[i])
	}
	return units, err
}

func (b *build) kernels(ctx context.Context) ([]byte, error) {
	p := b.devicePass()
	p.args, p.namesConstants = append([]string{"-emit-llvm"}, diagnose.ConstantFlags...), true
	units, err := b.deviceIR(ctx, p)
	if err != nil {
		return nil, err
	}
	steps := b.newDeviceBuild()
	module, err := b.linkKernels(ctx, steps, units)
	b.report(slices.Concat(steps.Findings, steps.Undefined)...)
	return module, err
}

func (b *build) newDeviceBuild() *device.Build {
	return &device.Build{
		Column: func(name string, line, column int) int {
			if file := b.files.File(name); file != nil {
				return file.Column(line, column)
			}
			return column
		},
		Qualifiers: func(name string, line int, declared string) []string {
			if file := b.files.File(name); file != nil {
				return file.Qualifiers(line, declared)
			}
			return nil
		},
	}
}

// linkKernels makes one module of the units' IR.
func (b *build) linkKernels(ctx context.Context, steps *device.Build, units [][]byte) ([]byte, error) {
	joined, err := b.joinUnits(ctx, units)
	if err != nil {
		return nil, err
	}
	prepared := steps.Prepare(joined)
	if steps.TooLarge {
		return nil, errRejected
	}
	inlined, err := b.transform(ctx, prepared, b.llvm.opt, append([]string{"-S", "-disable-verify", "-mtriple=" + deviceTriple}, optPasses...))
	if err != nil {
		return nil, err
	}
	finished := steps.Finish(inlined)
	if hasError(steps.Findings) || len(steps.Undefined) > 0 {
		return nil, errRejected
	}
	object, err := b.transform(ctx, finished, b.llvm.llc, slices.Concat([]string{"-mtriple=" + deviceTriple}, llcOptions, steps.CodeOptions()))
	if err != nil {
		return nil, err
	}
	helpers, err := b.deviceHelpers(ctx)
	if err != nil {
		return nil, err
	}
	// At -O0 the linker leaves each string an object of its own.
	linked, err := b.transform(ctx, object, b.llvm.wasmLinker,
		strings.Fields("-mwasm64 --no-entry --export-dynamic --emit-relocs -O0 --threads=1 -z stack-size=16 --start-lib"), helpers...)
	if err != nil {
		return nil, b.linkErrors(err)
	}
	return steps.Describe(linked)
}

// deviceHelpers gives the objects of the functions that llc calls for arithmetic that WebAssembly lacks.
func (t *Toolchain) deviceHelpers(ctx context.Context) ([]string, error) {
	return t.ownObjects(ctx, helpersDigest(), append(deviceTarget(), "-std=c++17", "-fvisibility=hidden", "-ffp-contract=off"), "helpers/*.cpp")
}

func (b *build) joinUnits(ctx context.Context, units [][]byte) ([]byte, error) {
	switch len(units) {
	case 0:
		return nil, nil
	case 1:
		return units[0], nil
	}
	args := []string{"-S", "-disable-debug-info-type-map", "-o", "joined.ll"}
	for i, unit := range device.Separate(units) {
		args = append(args, b.unit(i, ".separate.ll"))
		if err := os.WriteFile(args[len(args)-1], unit, 0o600); err != nil {
			return nil, err
		}
	}
	if _, err := b.run(ctx, b.llvm.link, args...); err != nil {
		return nil, b.linkErrors(err)
	}
	return readBounded(b.path("joined.ll"))
}

// transform passes one file through one of LLVM's programs, which may read further files.
func (b *build) transform(ctx context.Context, input []byte, program string, args []string, files ...string) ([]byte, error) {
	const in, out = "kernels.in", "kernels.out"
	if err := os.WriteFile(b.path(in), input, 0o600); err != nil {
		return nil, err
	}
	if _, err := b.runReading(ctx, files, b.scratch, program, slices.Concat([]string{in, "-o", out}, args, files)...); err != nil {
		return nil, err
	}
	return readBounded(b.path(out))
}

func readBounded(name string) ([]byte, error) {
	if info, err := os.Stat(name); err == nil && info.Size() > maxIRSize {
		return nil, &CrashError{"clang", "out of memory", fmt.Sprintf("the device code is larger than %d MiB", maxIRSize>>20)}
	}
	return os.ReadFile(name)
}

// requestFile stands in for a file's name on the lines that instantiate kernels.
const requestFile = "<kernel request>"

// kernelRequests gives the code to append to a source for the template kernels that it should instantiate.
func (b *build) kernelRequests(file *source.File) (code string) {
	for i, name := range b.request.Instantiate {
		template, _, isTemplate := strings.Cut(name, "<")
		template = template[strings.LastIndex(template, ":")+1:]
		home := slices.IndexFunc(b.sources, func(f *source.File) bool { return mentions(f.Reach(), template) })
		if isTemplate && b.sources[max(home, 0)] == file {
			code += fmt.Sprintf("\n\n#line %d %q\n%s\n", i+1, requestFile, device.Request(i, name))
		}
	}
	return code
}

// badKernelRequest blames the request, if the source has no error of its own.
func (b *build) badKernelRequest(diagnostics []report.Finding) error {
	i := slices.IndexFunc(diagnostics, func(f report.Finding) bool { return f.Severity == report.Error })
	if i < 0 || diagnostics[i].File != requestFile || diagnostics[i].Line > len(b.request.Instantiate) {
		return nil
	}
	reason := "the template takes other arguments"
	if message := diagnostics[i].Message; !strings.Contains(message, "__simtbox_request") {
		// clang's guess at a misspelt name is seldom a kernel.
		reason, _, _ = strings.Cut(message, "; did you mean")
	}
	return badRequest("kernel", "there is no kernel %s: %v", b.request.Instantiate[diagnostics[i].Line-1], reason)
}
