package toolchain

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
)

// nativeObjects gives the ACL runtime for this machine. Programs with it start
// the given simtbox, unless that is empty or their environment names another.
func (t *Toolchain) nativeObjects(ctx context.Context, simtbox string) ([]string, error) {
	driver, err := t.askDriver(ctx, []string{"-g0", "-fno-exceptions"})
	if err != nil {
		return nil, err
	}
	args := append([]string{"-internal-isystem", ownHeaders}, driver...)
	if simtbox != "" {
		args = append(args, "-DSIMTBOX_PATH="+strconv.Quote(simtbox))
	}
	return t.ownObjects(ctx, runtimeDigest(), args, "runtime/acl.cpp", "runtime/launch.cpp", "runtime/native*.cpp")
}

// runtimeLinkFlags is what the native runtime needs of the linker.
func runtimeLinkFlags() []string {
	if runtime.GOOS == "darwin" {
		return nil
	}
	// Libraries that the program loads later share its connection to the device.
	return []string{"-pthread", "-ldl", "-Wl,--export-dynamic-symbol=__simtbox_link"}
}

func (b *build) nativeHost(ctx context.Context) ([]byte, error) {
	objects, err := b.hostObjects(ctx)
	if err != nil {
		return nil, err
	}
	own, err := b.nativeObjects(ctx, "")
	if err != nil {
		return nil, err
	}
	args := slices.Concat([]string{"--driver-mode=g++", "-o", "host"}, objects, own, runtimeLinkFlags())
	if lld := first(filepath.Join(b.llvm.root, "bin", "ld.lld")); lld != "" && runtime.GOOS == "linux" {
		args = append(args, "--ld-path="+lld)
	}
	if _, err := b.run(ctx, b.scratch, b.llvm.clang, args...); err != nil {
		return nil, b.linkErrors(err)
	}
	return os.ReadFile(b.path("host"))
}
