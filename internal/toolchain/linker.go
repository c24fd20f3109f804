package toolchain

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// linkedName is the file that the linker writes, in its working directory.
const linkedName = "host"

// linkCommand gives the linker and its arguments, with os.DevNull where the objects go.
// Starting the linker directly saves starting clang.
func (t *Toolchain) linkCommand(ctx context.Context) ([]string, error) {
	args := slices.Concat([]string{"--ld-path=" + t.llvm.linker, "-o", linkedName, os.DevNull}, runtimeLinkFlags())
	if runtime.GOOS == "linux" {
		// #pragma comment(lib) is meant for Windows, and must not make the linker open a file.
		args = append(args, "-Wl,--no-dependent-libraries,--threads=1,--build-id=none,-O0")
	}
	return t.askDriver(ctx, args)
}

func withObjects(command, objects []string) []string {
	at := slices.Index(command, os.DevNull)
	return slices.Concat(command[1:at], objects, command[at+1:])
}

// linkerInputs lists the system's files that a link opens, by trying one.
func (t *Toolchain) linkerInputs(ctx context.Context) ([]string, error) {
	command, err := t.linkCommand(ctx)
	if err != nil {
		return nil, err
	}
	return t.remembered(ctx, "inputs", command, func(dir string) (inputs []string, err error) {
		trial := append(withObjects(command, nil), "--unresolved-symbols=ignore-all", "--dependency-file=rule")
		if _, err := runOwn(ctx, dir, command[0], trial...); err != nil {
			return nil, err
		}
		// Each input has an empty rule of its own.
		rules, err := os.ReadFile(filepath.Join(dir, "rule"))
		for line := range strings.Lines(string(rules)) {
			if input, isRule := strings.CutSuffix(line, ":\n"); isRule {
				inputs = append(inputs, strings.NewReplacer(`\ `, " ", `\#`, "#", "$$", "$").Replace(input))
			}
		}
		return inputs, errors.Join(err, os.Remove(filepath.Join(dir, linkedName)))
	})
}

// linkProgram gives the executable of the objects.
func (b *build) linkProgram(ctx context.Context, objects []string) ([]byte, error) {
	command, err := b.linkCommand(ctx)
	if err != nil {
		return nil, err
	}
	var inputs []string
	if b.confined() {
		if inputs, err = b.linkerInputs(ctx); err != nil {
			return nil, fmt.Errorf("finding the system's libraries: %w", err)
		}
	}
	if _, err := b.runReading(ctx, append(inputs, objects...), b.scratch, command[0], withObjects(command, objects)...); err != nil {
		return nil, b.linkErrors(err)
	}
	return os.ReadFile(b.path(linkedName))
}

// linkErrors turns a linker's failure into findings, if it is the program's fault.
func (b *build) linkErrors(err error) error {
	failed, isRefusal := errors.AsType[*failedError](err)
	if !isRefusal {
		return err
	}
	var sources []string
	for _, file := range b.sources {
		sources = append(sources, file.Name)
	}
	if findings := b.explainer().Link(failed.output, sources); len(findings) > 0 {
		b.report(findings...)
		return errRejected
	}
	return err
}
