package toolchain

import (
	"context"
	"debug/elf"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/confine"
	"github.com/simtbox/simtbox/internal/lazy"
)

// The overlay hides the disk from the preprocessor, but the assembler opens files
// by itself, for directives that macros can spell in countless ways. So each
// program that reads untrusted source, or something made from it, can open only
// its own code, the scratch folder and what its step needs. Where the system
// cannot see to that, such source gets no assembly.

func (b *build) confined() bool { return b.untrusted() && b.canConfine }

// run runs a program on files of the scratch folder.
func (b *build) run(ctx context.Context, program string, args ...string) (string, error) {
	return b.runReading(ctx, nil, b.scratch, program, args...)
}

// runReading runs a program that needs other files and folders too.
func (b *build) runReading(ctx context.Context, reads []string, dir, program string, args ...string) (string, error) {
	cmd := command(ctx, dir, program, args...)
	if !b.confined() {
		return execute(ctx, cmd, cmd.Run)
	}
	// With this the loader does not need its cache, which is not the source's to read.
	var folders []string
	for _, library := range b.libraries {
		if folder := filepath.Dir(library); !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	cmd.Env = append(slices.Clone(toolEnvironment), "LD_LIBRARY_PATH="+strings.Join(folders, ":"))
	access := confine.Access{Read: slices.Concat([]string{program}, b.libraries, reads), Write: []string{b.scratch}}
	return execute(ctx, cmd, func() error { return confine.RunCommand(cmd, access) })
}

var loadedLibrary = lazy.Pattern(`(?m)(?:^\s*|=> )(/.*) \(0x[0-9a-f]+\)$`)

// sharedLibraries lists what LLVM's programs need to start, as their loader finds it.
func (t *Toolchain) sharedLibraries(ctx context.Context) ([]string, error) {
	// The loader's cache changes with each library that is installed.
	return t.remembered(ctx, "libraries", []string{stamp("/etc/ld.so.cache")}, func(string) (libraries []string, err error) {
		for _, program := range t.llvm.programs() {
			loader, err := loaderOf(program)
			if err != nil {
				return nil, fmt.Errorf("%s cannot be confined: %w", program, err)
			} else if loader == "" {
				continue
			}
			cmd := command(ctx, "", loader, "--list", realPath(program))
			cmd.Env = []string{"LD_LIBRARY_PATH=" + os.Getenv("LD_LIBRARY_PATH")}
			listed, err := cmd.CombinedOutput()
			if err != nil {
				return nil, fmt.Errorf("listing the libraries of %s: %w: %s", program, err, listed)
			}
			for _, match := range loadedLibrary().FindAllSubmatch(listed, -1) {
				libraries = append(libraries, string(match[1]))
			}
		}
		slices.Sort(libraries)
		return slices.Compact(libraries), nil
	})
}

// loaderOf gives nothing for a program that is linked statically.
func loaderOf(program string) (string, error) {
	file, err := elf.Open(program)
	if err != nil {
		return "", err
	}
	defer file.Close()
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_INTERP {
			name, err := io.ReadAll(segment.Open())
			return strings.TrimRight(string(name), "\x00"), err
		}
	}
	return "", nil
}

// SystemPaths lists the files and folders that compiling untrusted source reads,
// beside the caches: enough for a confined process to make all that they lack.
func (t *Toolchain) SystemPaths(ctx context.Context) ([]string, error) {
	if !t.canConfine {
		return nil, nil
	}
	dialect, err := t.newDialect(ctx, Options{})
	if err != nil {
		return nil, err
	}
	libraries, err := t.sharedLibraries(ctx)
	if err != nil {
		return nil, err
	}
	linked, err := t.linkerInputs(ctx)
	// Finding the installation lists these folders, and so does clang's driver.
	listed := append([]string{filepath.Dir(t.llvm.resources), t.llvm.system.gccFolder}, t.llvm.system.settings...)
	return slices.Concat(t.llvm.programs(), listed, dialect.headerFolders(), libraries, linked), err
}
