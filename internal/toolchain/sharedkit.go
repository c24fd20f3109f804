package toolchain

import (
	"context"
	"debug/elf"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// sharedLibrary is the ending of this system's.
func sharedLibrary() string {
	if runtime.GOOS == "darwin" {
		return ".dylib"
	}
	return ".so"
}

// Simtbox is the kit's own copy of the executable, which only one from WriteKit has. runtime/start.cpp looks there.
func (k Kit) Simtbox() string { return k.path("libexec", "simtbox") }

func (k Kit) isShared() bool {
	_, err := os.Stat(k.Simtbox())
	return err == nil
}

// KitOf gives the kit whose own copy the executable is, if any.
func KitOf(simtbox string) (kit Kit, found bool) {
	kit = Kit(filepath.Dir(filepath.Dir(simtbox)))
	_, err := os.Stat(kit.runtime(sharedLibrary()))
	return kit, kit.Simtbox() == simtbox && err == nil
}

// WriteKit makes a kit that needs neither the cache nor the given executable, and that may be moved.
// Its libraries are shared, so that programs follow when it is written again by a later simtbox.
func (t *Toolchain) WriteKit(ctx context.Context, kit Kit, simtbox string, cmake fs.FS) error {
	executable, err := os.ReadFile(simtbox)
	if err != nil {
		return err
	}
	ending := sharedLibrary()
	err = errors.Join(os.MkdirAll(filepath.Dir(kit.Simtbox()), 0o755), os.WriteFile(kit.Simtbox(), executable, 0o755), kit.fill("../libexec/simtbox", cmake, ending))
	sources := []string{"runtime/*.cpp"}
	if runtime.GOOS == "linux" {
		// With the allocator here, check sees the heap of a program that any compiler has linked.
		sources = append(sources, "runtime/program/memory.cpp")
	}
	if err == nil {
		err = t.sharedRuntime(ctx, kit.runtime(ending), sources)
	}
	if err != nil || runtime.GOOS != "linux" {
		return err
	}
	sources = []string{"runtime/watch.cpp", "runtime/program/accesses.cpp", "runtime/program/files.cpp", "runtime/program/processes.cpp", "runtime/program/readings.cpp"}
	return t.sharedRuntime(ctx, kit.replacements(ending), sources, kit.runtime(ending), "-Wl,-rpath,$ORIGIN")
}

// sharedRuntime makes a shared library of the files of runtime/ that match the patterns.
func (t *Toolchain) sharedRuntime(ctx context.Context, library string, patterns []string, flags ...string) error {
	naming := []string{"--ld-path=" + t.llvm.linker, "-Wl,-soname," + filepath.Base(library)}
	if runtime.GOOS == "darwin" {
		naming = []string{"-Wl,-install_name,@rpath/" + filepath.Base(library)}
	}
	return t.cache.Steadily(func() error {
		objects, err := t.compileRuntime(ctx, []string{"-DSIMTBOX_IN_KIT"}, patterns...)
		if err == nil {
			_, err = runOwn(ctx, "", t.llvm.clang, slices.Concat([]string{"--driver-mode=g++", "-shared", "-o", library}, naming, objects, flags, runtimeLinkFlags())...)
		}
		return err
	})
}

// kitLibraries gives the shared libraries of the kits that an executable was linked with.
func kitLibraries(executable string) (libraries []string) {
	file, err := elf.Open(executable)
	if err != nil {
		return nil
	}
	defer file.Close()
	paths, _ := file.DynString(elf.DT_RUNPATH) // the loader will say what is wrong with it
	for folder := range strings.SplitSeq(strings.Join(paths, ":"), ":") {
		if kit := Kit(filepath.Dir(realPath(folder))); kit.isShared() {
			libraries = append(libraries, kit.runtime(sharedLibrary()), kit.replacements(sharedLibrary()))
		}
	}
	return libraries
}
