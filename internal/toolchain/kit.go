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
var VendorLibraries = strings.Fields(`ascendcl acl_rt runtime tiling_api platform register ascendc_runtime ascendalog unified_dlog
	ascend_dump c_sec error_manager graph_base mmpa msprofiler nnopbase profapi`)

// Kit is a folder that stands in for the vendor's toolkit in other build systems.
// It has the compiler as bin/bisheng, and the host's include and lib.
type Kit string

// Runtime is the static library of the ACL calls.
func (k Kit) Runtime() string { return filepath.Join(string(k), "lib", "lib"+VendorLibraries[0]+".a") }

func (k Kit) replacements() string { return filepath.Join(string(k), "lib", "replacements.a") }

// Kit gives the kit of a simtbox executable, with the given files added at its top.
// Build folders remember its path, so the cache never removes it.
func (t *Toolchain) Kit(ctx context.Context, simtbox string, extra fs.FS) (Kit, error) {
	dir, err := t.kits.Part(ctx, cache.Key(t.identity, runtimeDigest(), simtbox, digest(extra, ".")), func(dir string) error {
		objects, err := t.runtimeObjects(ctx, simtbox)
		if err != nil {
			return err
		}
		replacements, err := t.replacementObjects(ctx, replacedEverywhere...)
		if err != nil {
			return err
		}
		bin, lib := filepath.Join(dir, "bin"), filepath.Join(dir, "lib")
		err = errors.Join(os.Chmod(dir, 0o755), os.CopyFS(dir, extra), os.Mkdir(bin, 0o755), os.Mkdir(lib, 0o755),
			os.Symlink(simtbox, filepath.Join(bin, "bisheng")), copyHostHeaders(dir))
		for _, name := range VendorLibraries[1:] {
			err = errors.Join(err, os.Symlink(filepath.Base(Kit(dir).Runtime()), filepath.Join(lib, "lib"+name+".a")))
		}
		return errors.Join(err, t.Archive(ctx, Kit(dir).Runtime(), objects), t.Archive(ctx, Kit(dir).replacements(), replacements))
	})
	return Kit(dir), err
}

// hostHeaders are the files and folders that any C++ compiler can read. A program may meet both copies of
// one that other headers include too, so those have include guards.
var hostHeaders = strings.Fields(`include/acl include/tiling include/kernel_tiling include/register include/simtbox/dim3.h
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
