package toolchain

import (
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/debuginfo"
)

// dialect is the arguments of clang's front end for the two passes over each file.
type dialect struct {
	host, device []string
	// plain is for ordinary C++, and only of the native host.
	plain []string
}

const (
	sandboxTriple = "wasm32-unknown-wasi"
	nativeTriple  = "wasm64-unknown-unknown"
	// features is what both kinds of module may use beyond WebAssembly 1.0.
	features = "+bulk-memory,+mutable-globals,+nontrapping-fptoint,+sign-ext"
	// ownHeaders is where the embedded headers appear, whichever cache holds them.
	ownHeaders = debuginfo.HeaderDirectory
)

// language makes clang's HIP mode stand for Ascend C. Relocatable code gives
// static kernels of different files different names.
var language = strings.Fields(`-x hip -fdeclspec -fhip-new-launch-api -fgpu-rdc -U__HIP__ -U__HIPCC__ -D__SIMTBOX__
	-fno-finite-loops -fno-delete-null-pointer-checks -relaxed-aliasing -discard-value-names -disable-free -disable-llvm-verifier
	-fno-caret-diagnostics -ferror-limit 20 -fdebug-info-for-profiling`)

// devicePass leaves optimising to opt and to package lower. Without lifetime
// markers, leaving a scope adds no branch that the source does not have.
// Conversions from floats saturate, as the chip's do.
var devicePass = strings.Fields(`-fcuda-is-device -O2 -disable-llvm-passes -disable-lifetime-markers -no-enable-noundef-analysis
	-target-feature +atomics -ffp-contract=off -fno-strict-float-cast-overflow -fno-threadsafe-statics -fvisibility=default
	-debug-info-kind=standalone -dwarf-version=4 -fdebug-compilation-dir=.`)

func (t *Toolchain) sandboxIncludeDirs() []string {
	return []string{ownHeaders + "/simtbox/sandbox", ownHeaders, t.llvm.cxxHeaders, t.llvm.resources + "/include", t.llvm.cHeaders}
}

// sandboxBasics is for all C++ that ends up in a WASI module. Exceptions
// compile, and support/exceptions.cpp explains why they cannot be thrown.
func (t *Toolchain) sandboxBasics() []string {
	args := strings.Fields(`-triple ` + sandboxTriple + ` -std=gnu++17 -fgnuc-version=4.2.1 -fcxx-exceptions -fexceptions -fno-gnu-inline-asm
		-nostdsysteminc -nobuiltininc -nostdinc++ -D_GNU_SOURCE
		-D_WASI_EMULATED_PROCESS_CLOCKS -D_WASI_EMULATED_SIGNAL -D_WASI_EMULATED_MMAN -D_WASI_EMULATED_GETPID -target-cpu mvp`)
	return slices.Concat(args, each("-target-feature", strings.Split(features, ",")), each("-internal-isystem", t.sandboxIncludeDirs()))
}

func (t *Toolchain) sandboxDialect() dialect {
	both := slices.Concat(t.sandboxBasics(), language, []string{"-aux-triple", sandboxTriple, "-D__SIMTBOX_SANDBOX__"})
	return dialect{
		host: slices.Concat(both, strings.Fields(`-O1 -mconstructor-aliases -fno-threadsafe-statics -ffp-contract=off
			-fsanitize=`+truncations+` -fsanitize-recover=`+truncations+` -fsanitize-ignorelist=`+ownHeaders+`/simtbox/sandbox/unchecked.txt
			-debug-info-kind=line-tables-only -dwarf-version=4 -fdebug-compilation-dir=.`), separateCalls),
		device: slices.Concat(both, devicePass),
	}
}

// truncations are the checks by which support/sizes.cpp sees a size wrap around.
const truncations = "implicit-unsigned-integer-truncation,implicit-signed-integer-truncation"

// separateCalls keeps each ACL call of the host on its own line.
var separateCalls = []string{"-mllvm", "-enable-tail-merge=false"}

func each(flag string, values []string) (args []string) {
	for _, value := range values {
		args = append(args, flag, value)
	}
	return args
}
