package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/simtbox/simtbox/internal/data/arguments"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/toolchain"
)

// loadedKernel is what the commands that launch one kernel make of a file and a name.
type loadedKernel struct {
	module *ir.Module
	kernel *ir.Kernel
	// options are the command's, with the file's sources.
	options session.Options
	// failed is the report of why the file did not compile, and then all that is set.
	failed *report.Report
}

func (c compiler) loadKernel(ctx context.Context, file, name string, options session.Options) (k loadedKernel, err error) {
	binary, err := os.ReadFile(file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return k, fmt.Errorf("there is no file %q", file)
	case err != nil:
		return k, err
	case filepath.Ext(file) == ".wat":
		return k, fmt.Errorf("%s is WebAssembly text; make a .wasm file of it with wat2wasm", file)
	case filepath.Ext(file) == ".wasm" || bytes.HasPrefix(binary, []byte("\x00asm")):
		here, _ := os.Getwd() // without it, only relative names are quoted
		options.Sources = toolchain.SourcesIn(cmp.Or(here, "."))
	default:
		c.Instantiate = []string{name}
		program, err := c.compile(ctx, file)
		if err != nil {
			return k, err
		} else if program.Failed() {
			return loadedKernel{failed: session.Compiled(program)}, nil
		}
		binary, options = program.Kernels, options.WithSourcesOf(program)
	}
	if k.module, err = ir.Load(binary); err != nil {
		return k, fmt.Errorf("%s: %w", file, err)
	}
	k.options = options
	k.kernel, err = session.FindKernel(k.module, name)
	return k, err
}

func (k loadedKernel) parseArguments(assignments []string) ([]arguments.Argument, error) {
	args, err := arguments.ParseAssignments(k.module.Description, &k.kernel.Kernel, assignments)
	if err != nil {
		return nil, usageError{err}
	}
	return args, nil
}

// isAssignment tells NAME=VALUE from a kernel such as "pick<N==1>".
func isAssignment(arg string) bool {
	name, _, found := strings.Cut(arg, "=")
	return found && !strings.Contains(name, "<")
}

// withoutField drops the name of a field of the HTTP API, which means nothing here.
func withoutField(err error, blockFlag string) error {
	if mistake, ok := errors.AsType[*arguments.Error](err); ok && mistake.Field == "block" {
		return usagef("%s: %s", blockFlag, mistake.Message)
	} else if ok {
		return errors.New(mistake.Message)
	}
	return err
}

func addExpectFlags(command *cobra.Command, call *session.Call) {
	flags := command.Flags()
	flags.Var(each(&call.Expect, "NAME=FILE", arguments.ParseExpectation), "expect", "compare a buffer afterwards with a file or one number, as numpy.allclose does; repeatable")
	flags.Var(into(&call.Rtol, "R", arguments.ParseTolerance), "rtol", "with --expect, the relative tolerance (default by the element type, 0 for integers)")
	flags.Var(into(&call.Atol, "A", arguments.ParseTolerance), "atol", "with --expect, the absolute tolerance (default by the element type, 0 for integers)")
	command.PreRunE = func(*cobra.Command, []string) error {
		if call.Expect == nil && (call.Rtol != nil || call.Atol != nil) {
			return usagef("--rtol and --atol need --expect")
		}
		return nil
	}
}
