package toolchain

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/toolchain/cache"
)

// VendorLibraries are the names on real link lines. The runtime stands for them all.
var VendorLibraries = strings.Fields(`ascendcl acl_rt runtime tiling_api platform register ascendc_runtime ascendalog unified_dlog alog slog
	ascend_dump c_sec error_manager ge_common_base graph graph_base mmpa msprofiler nnopbase profapi`)

// Kit is a folder that stands in for the vendor's toolkit in other build systems.
// It has the compiler as bin/bisheng, the host's headers and libraries, and a CMake package.
type Kit string

func (k Kit) path(below ...string) string { return filepath.Join(string(k), filepath.Join(below...)) }

// Headers is the folder of the host's headers.
func (k Kit) Headers() string { return k.path("include") }

// Libraries is the folder of the runtime, under each of the vendor's names.
func (k Kit) Libraries() string { return k.path("lib64") }

// Package is the folder of the CMake package.
func (k Kit) Package() string { return k.path("lib64", "cmake", "ASC") }

// Simtbox is the kit's own copy of the executable, which only one from WriteKit has. runtime/start.cpp looks there.
func (k Kit) Simtbox() string { return k.path("libexec", "simtbox") }

// KitOf gives the kit whose own copy the executable is, if any.
func KitOf(simtbox string) (kit Kit, found bool) {
	kit = Kit(filepath.Dir(filepath.Dir(simtbox)))
	return kit, kit.Simtbox() == simtbox && kit.isShared()
}

const staticLibrary = ".a"

// sharedLibrary is the ending of this system's.
func sharedLibrary() string {
	if runtime.GOOS == "darwin" {
		return ".dylib"
	}
	return ".so"
}

func (k Kit) library(name, ending string) string {
	return filepath.Join(k.Libraries(), "lib"+name+ending)
}

// runtime is the library of the ACL calls.
func (k Kit) runtime(ending string) string { return k.library(VendorLibraries[0], ending) }

func (k Kit) isShared() bool {
	_, err := os.Stat(k.runtime(sharedLibrary()))
	return err == nil
}

// runtimeFlags link the runtime. What is linked with a shared one finds it without set_env.sh too.
func (k Kit) runtimeFlags() []string {
	if k.isShared() {
		return []string{k.runtime(sharedLibrary()), "-Xlinker", "-rpath", "-Xlinker", k.Libraries()}
	}
	return []string{k.runtime(staticLibrary)}
}

func (k Kit) replacements() string { return k.path("lib64", "replacements.a") }

// Kit gives the kit of a simtbox executable in the cache, with the given files as its CMake package. Its runtime is
// static, so that programs outlive it. Build folders remember its path, so the cache never removes it.
func (t *Toolchain) Kit(ctx context.Context, simtbox string, cmake fs.FS) (Kit, error) {
	dir, err := t.kits.Part(ctx, cache.Key(t.identity, runtimeDigest(), simtbox, digest(cmake, ".")), func(dir string) error {
		objects, err := t.runtimeObjects(ctx, simtbox)
		if err != nil {
			return err
		}
		if err := errors.Join(os.Chmod(dir, 0o755), t.fillKit(ctx, Kit(dir), simtbox, cmake, staticLibrary)); err != nil {
			return err
		}
		return t.Archive(ctx, Kit(dir).runtime(staticLibrary), objects)
	})
	return Kit(dir), err
}

// WriteKit makes a kit that needs neither the cache nor the given executable, and that may be moved.
// Its runtime is shared, so that programs follow when it is written again by a later simtbox.
func (t *Toolchain) WriteKit(ctx context.Context, kit Kit, simtbox string, cmake fs.FS) error {
	executable, err := os.ReadFile(simtbox)
	if err != nil {
		return err
	}
	return t.cache.Steadily(func() error {
		objects, err := t.compileRuntime(ctx, []string{"-DSIMTBOX_IN_KIT"}, "runtime/*.cpp")
		if err != nil {
			return err
		}
		err = errors.Join(os.RemoveAll(string(kit)), os.MkdirAll(filepath.Dir(kit.Simtbox()), 0o755), os.WriteFile(kit.Simtbox(), executable, 0o755),
			t.fillKit(ctx, kit, "../libexec/simtbox", cmake, sharedLibrary()))
		if err != nil {
			return err
		}
		library := kit.runtime(sharedLibrary())
		naming := []string{"--ld-path=" + t.llvm.linker, "-Wl,-soname," + filepath.Base(library)}
		if runtime.GOOS == "darwin" {
			naming = []string{"-Wl,-install_name,@rpath/" + filepath.Base(library)}
		}
		_, err = runOwn(ctx, "", t.llvm.clang, slices.Concat([]string{"--driver-mode=g++", "-shared", "-o", library}, naming, objects, runtimeLinkFlags())...)
		return err
	})
}

// fillKit writes all but the runtime, whose other names get the given ending.
func (t *Toolchain) fillKit(ctx context.Context, kit Kit, compiler string, cmake fs.FS, ending string) error {
	replacements, err := t.replacementObjects(ctx, replacedEverywhere...)
	if err != nil {
		return err
	}
	err = errors.Join(os.CopyFS(kit.Package(), cmake), os.Mkdir(kit.path("bin"), 0o755),
		os.Symlink(compiler, kit.path("bin", "bisheng")), copyHostHeaders(string(kit)))
	for _, name := range VendorLibraries[1:] {
		err = errors.Join(err, os.Symlink(filepath.Base(kit.runtime(ending)), kit.library(name, ending)))
	}
	return errors.Join(err, t.Archive(ctx, kit.replacements(), replacements))
}

// hostHeaders are the files and folders that any C++ compiler can read. A program may meet both copies of
// one that other headers include too, so those have include guards.
var hostHeaders = strings.Fields(`include/acl include/tiling include/kernel_tiling include/register include/simtbox/dim3.h
	include/base/ include/dlog_pub.h include/log/ include/op_common/ include/platform/ include/securec.h include/simtbox/log.h include/sort/ include/version/
	include/simtbox/hybrid/shapes.h include/simtbox/hybrid/vectors/settings.h include/simtbox/hybrid/vectors/scratch_sizes.h`)

func copyHostHeaders(dir string) error {
	return fs.WalkDir(embedded, "include", func(name string, entry fs.DirEntry, err error) error {
		isHosts := slices.ContainsFunc(hostHeaders, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
		if err != nil || entry.IsDir() || !isHosts {
			return err
		}
		content, err := embedded.ReadFile(name)
		name = filepath.Join(dir, name)
		return errors.Join(err, os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, content, 0o644))
	})
}

// Archive makes a static library of objects, in place of any earlier one.
func (t *Toolchain) Archive(ctx context.Context, output string, objects []string) error {
	if err := os.Remove(output); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if _, err := runOwn(ctx, "", filepath.Join(t.llvm.root, "bin", "llvm-ar"), append([]string{"qcsL", "--", output}, objects...)...); err != nil {
		return fmt.Errorf("writing %s: %w", output, err)
	}
	return nil
}
