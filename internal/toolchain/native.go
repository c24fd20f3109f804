package toolchain

import (
	"context"
	"runtime"
	"strconv"
)

// nativeObjects gives the ACL runtime for this machine. Programs with it start
// the given simtbox, unless that is empty or their environment names another.
func (t *Toolchain) nativeObjects(ctx context.Context, simtbox string) ([]string, error) {
	driver, err := t.frontEndArgs(ctx, []string{"-g0", "-fno-exceptions"})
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
	return b.linkProgram(ctx, append(objects, own...), runtimeLinkFlags())
}
