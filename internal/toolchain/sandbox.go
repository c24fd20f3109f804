package toolchain

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/toolchain/source"
	"github.com/simtbox/simtbox/internal/wasm"
)

// sandboxObjects gives the ACL runtime and the support code for WASI.
func (t *Toolchain) sandboxObjects(ctx context.Context) ([]string, error) {
	args := append(t.sandboxBasics(), "-fno-threadsafe-statics", "-mconstructor-aliases")
	runtime, err := t.ownObjects(ctx, runtimeDigest(), args, "runtime/acl.cpp", "runtime/launch.cpp", "runtime/sandbox.cpp")
	if err != nil {
		return nil, err
	}
	support, err := t.ownObjects(ctx, supportDigest(), args, "support/*.cpp")
	return append(runtime, support...), err
}

func (b *build) sandboxHost(ctx context.Context) ([]byte, error) {
	link, err := b.hostObjects(ctx)
	if err != nil {
		return nil, err
	}
	objects, err := b.sandboxObjects(ctx)
	if err != nil {
		return nil, err
	}
	link = append(link, "-o", "host.wasm", "-L"+b.llvm.cxxLibraries, "-L"+b.llvm.cLibraries)
	link = slices.Concat(link, objects, strings.Fields(`--stack-first -z stack-size=8388608 --threads=1 -O0 --error-limit=50
		-lc++ -lc++abi -lc-printscan-long-double -lc -lwasi-emulated-process-clocks -lwasi-emulated-signal -lwasi-emulated-mman -lwasi-emulated-getpid`),
		[]string{b.llvm.builtins})
	if _, err := b.run(ctx, b.scratch, b.llvm.wasmLinker, link...); err != nil {
		return nil, b.linkErrors(err)
	}
	binary, err := os.ReadFile(b.path("host.wasm"))
	if err != nil {
		return nil, err
	}
	module, err := wasm.Decode(binary)
	if err != nil {
		return nil, err
	}
	for _, segment := range module.Data {
		source.RestoreStrings(segment.Bytes)
	}
	return binary, nil
}
