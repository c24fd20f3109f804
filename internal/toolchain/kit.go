package toolchain

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/toolchain/cache"
)

// VendorLibraries are the names on real link lines. The runtime stands for them all.
var VendorLibraries = strings.Fields(`ascendcl acl_rt runtime tiling_api platform register ascendc_runtime ascendalog unified_dlog alog slog
	ascend_dump c_sec error_manager ge_common_base graph graph_base mmpa msprofiler nnopbase profapi runtime_camodel npu_drv cpudebug_acl_stub`)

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

const staticLibrary = ".a"

func (k Kit) library(name, ending string) string {
	return filepath.Join(k.Libraries(), "lib"+name+ending)
}

// runtime is the library of the ACL calls.
func (k Kit) runtime(ending string) string { return k.library(VendorLibraries[0], ending) }

// runtimeFlags link the runtime. What is linked with a shared one finds it without set_env.sh too.
func (k Kit) runtimeFlags() []string {
	if k.isShared() {
		return []string{k.runtime(sharedLibrary()), "-Xlinker", "-rpath", "-Xlinker", k.Libraries()}
	}
	return []string{k.runtime(staticLibrary)}
}

// replacements is the library that stands between an executable and the system's.
func (k Kit) replacements(ending string) string { return k.library("simtbox_program", ending) }

// Kit gives the kit of a simtbox executable in the cache, with the given files as its CMake package. Its runtime is
// static, so that programs outlive it. Build folders remember its path, so the cache never removes it.
func (t *Toolchain) Kit(ctx context.Context, simtbox string, cmake fs.FS) (Kit, error) {
	dir, err := t.kits.Part(ctx, cache.Key(t.identity, runtimeDigest(), simtbox, digest(cmake, "."), fmt.Sprint(VendorLibraries, hostHeaders)), func(dir string) error {
		objects, err := t.runtimeObjects(ctx, simtbox)
		if err != nil {
			return err
		}
		replacements, err := t.replacementObjects(ctx, "runtime/program/*.cpp")
		if err != nil {
			return err
		}
		kit := Kit(dir)
		return errors.Join(os.Chmod(dir, 0o755), kit.fill(simtbox, cmake, staticLibrary),
			t.Archive(ctx, kit.runtime(staticLibrary), objects), t.Archive(ctx, kit.replacements(staticLibrary), replacements))
	})
	return Kit(dir), err
}

// fill writes all but the libraries. The runtime's other names get the given ending.
func (k Kit) fill(compiler string, cmake fs.FS, ending string) error {
	err := errors.Join(os.CopyFS(k.Package(), cmake), os.Mkdir(k.path("bin"), 0o755), os.Symlink(compiler, k.path("bin", "bisheng")), copyHostHeaders(string(k)))
	for _, name := range VendorLibraries[1:] {
		err = errors.Join(err, os.Symlink(filepath.Base(k.runtime(ending)), k.library(name, ending)))
	}
	return err
}

// hostHeaders are the files and folders that any C++ compiler can read. A program may meet both copies of
// one that other headers include too, so those have include guards. Projects name their folder with -I and
// build with -Werror, so those that a strict compiler would warn of are marked as the system's.
var hostHeaders = strings.Fields(`include/acl include/tiling include/kernel_tiling include/register include/simtbox/dim3.h
	include/base/ include/dlog_pub.h include/graph/ include/log/ include/op_common/ include/platform/ include/securec.h include/simtbox/log.h include/sort/ include/version/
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
