package toolchain

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"

	"github.com/simtbox/simtbox/internal/lazy"
	"github.com/simtbox/simtbox/internal/toolchain/cache"
)

// compileRuntime compiles the files of runtime/ that match the patterns.
func (t *Toolchain) compileRuntime(ctx context.Context, flags []string, patterns ...string) ([]string, error) {
	driver, err := t.frontEndArgs(ctx, []string{"-g0", "-fno-exceptions"})
	if err != nil {
		return nil, err
	}
	return t.ownObjects(ctx, runtimeDigest(), slices.Concat([]string{"-internal-isystem", ownHeaders}, driver, flags), patterns...)
}

// runtimeObjects gives the ACL runtime. Programs with it start the given
// simtbox, unless that is empty or their environment names another.
func (t *Toolchain) runtimeObjects(ctx context.Context, simtbox string) ([]string, error) {
	var flags []string
	if simtbox != "" {
		flags = []string{"-DSIMTBOX_PATH=" + strconv.Quote(simtbox)}
	}
	return t.compileRuntime(ctx, flags, "runtime/*.cpp")
}

// replacementObjects stand in for functions of the system's libraries, as only ELF lets them.
func (t *Toolchain) replacementObjects(ctx context.Context, patterns ...string) ([]string, error) {
	if runtime.GOOS != "linux" {
		return nil, nil
	}
	return t.compileRuntime(ctx, nil, patterns...)
}

var interceptingSanitizer = lazy.Pattern(`^-fsanitize=.*(address|thread|memory|leak)`)

// IsInterceptingSanitizer tells the flag of one that must itself stand in for the system's functions.
func IsInterceptingSanitizer(flag string) bool { return interceptingSanitizer().MatchString(flag) }

// replacementFlags add the replacements to a link, if that makes an executable with shared libraries.
func (k Kit) replacementFlags(link []string) []string {
	unsuitable := func(flag string) bool {
		return slices.Contains([]string{"-shared", "-r", "-static", "-static-pie", "-static-libstdc++"}, flag) || IsInterceptingSanitizer(flag)
	}
	if runtime.GOOS != "linux" || slices.ContainsFunc(link, unsuitable) {
		return nil
	}
	if k.isShared() {
		return []string{"-Wl,--push-state,--no-as-needed", k.replacements(sharedLibrary()), "-Wl,--pop-state"}
	}
	return []string{"-Wl,--whole-archive", k.replacements(staticLibrary), "-Wl,--no-whole-archive"}
}

// programObjects are all that a whole program is linked with.
func (t *Toolchain) programObjects(ctx context.Context) ([]string, error) {
	objects, err := t.runtimeObjects(ctx, "")
	if err != nil {
		return nil, err
	}
	replacements, err := t.replacementObjects(ctx, "runtime/program/*.cpp")
	return append(objects, replacements...), err
}

// runtimeLinkFlags is what the runtime needs of the linker.
func runtimeLinkFlags() []string {
	if runtime.GOOS == "darwin" {
		return nil
	}
	// Libraries that the program loads later share its connection to the device.
	return []string{"-pthread", "-ldl", "-Wl,--export-dynamic-symbol=__simtbox_link_2"}
}

func (b *build) hostProgram(ctx context.Context) ([]byte, error) {
	// With an empty cache, the runtime is compiled beside the precompiled headers.
	var objects, own []string
	err := parallel(ctx,
		func(ctx context.Context) (err error) { objects, err = b.hostObjects(ctx); return err },
		func(ctx context.Context) (err error) { own, err = b.programObjects(ctx); return err },
	)
	if err != nil {
		return nil, err
	}
	return b.linkProgram(ctx, append(objects, own...))
}

// Launcher gives the executable that confine.NewLauncher needs. It has all the
// shared libraries that a program can have, and allows the program just those.
func (t *Toolchain) Launcher(ctx context.Context) (launcher []byte, err error) {
	err = t.cache.Steadily(func() error {
		dir, err := t.cache.Part(ctx, "launcher-"+cache.Key(t.identity, runtimeDigest()), func(dir string) error {
			objects, err := t.compileRuntime(ctx, nil, "runtime/launcher/*.cpp")
			if err != nil {
				return err
			}
			command, err := t.linkCommand(ctx)
			if err == nil {
				_, err = runOwn(ctx, dir, command[0], slices.DeleteFunc(withObjects(command, objects), func(arg string) bool { return arg == "--as-needed" })...)
			}
			return err
		})
		if err == nil {
			launcher, err = os.ReadFile(filepath.Join(dir, linkedName))
		}
		return err
	})
	return launcher, err
}
