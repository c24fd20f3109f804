package toolchain

import (
	"context"
	"errors"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/toolchain/hostcode"
)

// watchFlags have clang call runtime/watch.cpp before each access that may be to
// the heap. The sanitizer for kernels does that without a library of its own.
func (b *build) watchFlags() []string {
	if !b.options.Watch && (!b.request.WatchHost || !mentions(b.files.Files, "aclrtMemcpyAsync", "aclrtMemcpy2dAsync", "aclrtMemsetAsync")) {
		return nil
	}
	return append([]string{"-fsanitize=kernel-address", "-fsanitize-recover=kernel-address"}, each("-mllvm", strings.Fields(`
		-asan-memory-access-callback-prefix=__simtbox_ -asan-instrumentation-with-call-threshold=0 -asan-kernel-mem-intrinsic-prefix
		-asan-stack=0 -asan-globals=0 -asan-opt-stack -asan-opt-same-temp=0`))...)
}

// compileHost writes each source's object. Code that is to be watched is edited on its way, as IR.
func (b *build) compileHost(ctx context.Context, host pass) error {
	host.args = append(b.watchFlags(), host.args...)
	if b.options.Watch || b.request.WatchHost {
		front := host
		front.args, front.extension = append(slices.Clip(host.args), "-emit-llvm", "-disable-llvm-passes"), ".host.ll"
		if err := b.compileAll(ctx, front, b.allSources()); err != nil {
			return err
		}
		var tasks []func(context.Context) error
		for _, source := range b.allSources() {
			tasks = append(tasks, func(ctx context.Context) error { return b.compileWatched(ctx, source, b.unit(source, front.extension)) })
		}
		// What the back end refuses, such as bad assembly, gets its line only if it comes from the source.
		err := parallel(ctx, tasks...)
		if _, refused := errors.AsType[*failedError](err); !refused {
			return err
		}
	}
	host.args = append(host.args, "-emit-obj")
	return b.compileAll(ctx, host, b.allSources())
}

func (b *build) compileWatched(ctx context.Context, source int, name string) error {
	ir, err := readBounded(name)
	if err != nil {
		return err
	}
	options := hostcode.Options{Guards: b.request.WatchHost}
	if b.request.WatchHost && runtime.GOOS == "linux" {
		options.Extents = "__simtbox_extents" + symbolSuffix(b.unitID(source))
	}
	if err := os.WriteFile(name, hostcode.Watch(ir, options), 0o600); err != nil {
		return err
	}
	_, err = b.run(ctx, b.llvm.clang, slices.Concat([]string{"-cc1"}, b.dialect.plain, exactLines, b.watchFlags(),
		[]string{"-w", "-disable-llvm-verifier", "-emit-obj", "-o", b.unit(source, ".o"), "-x", "ir", name})...)
	return err
}
