// Package toolkit writes a folder that is laid out like the vendor's toolkit, for projects' own build scripts.
package toolkit

import (
	"bytes"
	"context"
	_ "embed" // for the script and the CMake package
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/simtbox/simtbox/internal/toolchain"
	"github.com/simtbox/simtbox/internal/toolchain/cc"
)

//go:embed set_env.sh
var script []byte

//go:embed tikicpulib-config.cmake
var cpuLibraryPackage []byte

// originFile names the simtbox that the toolkit follows, and shows a folder to be ours.
const originFile = "simtbox.origin"

// machineFolders gives the vendor's folder for this machine, and the other one, which some scripts name regardless.
func machineFolders() (own, other string) {
	if runtime.GOARCH == "arm64" {
		return "aarch64-linux", "x86_64-linux"
	}
	return "x86_64-linux", "aarch64-linux"
}

// links gives the target of each further place where scripts look, both relative to the toolkit.
func links() map[string]string {
	own, other := machineFolders()
	return map[string]string{
		other:                                own,
		"bin":                                own + "/bin",
		"include":                            own + "/include",
		"lib64":                              own + "/lib64",
		"pkg_inc":                            own + "/include",
		"compiler/ccec_compiler/bin":         own + "/bin",
		"tools/tikicpulib/lib/include":       own + "/include",
		"compiler/tikcpp":                    own + "/tikcpp",
		"tools/tikcpp":                       own + "/tikcpp",
		own + "/bin/setenv.bash":             "set_env.sh",
		own + "/asc/include":                 own + "/include",
		own + "/ccec_compiler/bin":           own + "/bin",
		own + "/tikcpp/ascendc_kernel_cmake": own + "/lib64/cmake/ASC",
	}
}

// Write makes the toolkit in dir, or brings it up to date. Its script does that again whenever the executable at origin has changed.
func Write(ctx context.Context, dir, origin string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	if err := claim(dir, origin); err != nil {
		return err
	}
	fresh, err := os.MkdirTemp(dir, ".new-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(fresh)
	own, _ := machineFolders()
	kit := toolchain.Kit(filepath.Join(fresh, own))
	if err := fill(ctx, fresh, kit); err != nil {
		return err
	}
	return install(fresh, dir, kit.Simtbox())
}

// claim refuses a folder that holds something else, such as the vendor's own toolkit.
func claim(dir, origin string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if _, absent := os.Stat(filepath.Join(dir, originFile)); len(entries) > 0 && absent != nil {
		return fmt.Errorf("%s is not empty, and is no toolkit of simtbox's; name a new folder", dir)
	}
	return errors.Join(err, os.WriteFile(filepath.Join(dir, originFile), []byte(origin+"\n"), 0o644))
}

func fill(ctx context.Context, dir string, kit toolchain.Kit) error {
	tools, err := toolchain.New(toolchain.Config{})
	if err != nil {
		return err
	}
	self, err := cc.Executable()
	if err != nil {
		return err
	}
	if err := tools.WriteKit(ctx, kit, self, cc.Package()); err != nil {
		return err
	}
	for name, content := range map[string][]byte{"set_env.sh": script, "tools/tikicpulib/lib/cmake/tikicpulib-config.cmake": cpuLibraryPackage} {
		name = filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, content, 0o644))
	}
	for name, target := range links() {
		// Relative links let the folder be moved.
		relative, failed := filepath.Rel(filepath.Dir(name), target)
		name = filepath.Join(dir, name)
		err = errors.Join(err, failed, os.MkdirAll(filepath.Dir(name), 0o755), os.Symlink(relative, name))
	}
	return err
}

// install moves the files one by one, so that none is ever missing for a build or a program that is running. Files that are
// the same keep their times, and so cause no rebuild. The script compares the executable, so that comes last.
func install(fresh, dir, executable string) error {
	move := func(from string) error {
		to := filepath.Join(dir, from[len(fresh):])
		if isSame(from, to) {
			return nil
		}
		return errors.Join(os.MkdirAll(filepath.Dir(to), 0o755), os.Rename(from, to))
	}
	err := filepath.WalkDir(fresh, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name == executable {
			return err
		}
		return move(name)
	})
	if err != nil {
		return err
	}
	return move(executable)
}

func isSame(fresh, installed string) bool {
	if _, err := os.Readlink(fresh); err == nil {
		return false
	}
	wanted, err := os.ReadFile(fresh)
	found, absent := os.ReadFile(installed)
	return err == nil && absent == nil && bytes.Equal(wanted, found)
}
