package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/simtbox/simtbox/internal/data/arguments"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/say"
	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/terminal"
)

func buildCommand() *cobra.Command {
	var c compiler
	output := destination{flag: "-o"}
	command := &cobra.Command{
		Use:     "build [flags] FILE... -o MODULE.wasm",
		GroupID: kernelGroup,
		Short:   "Compile kernels to a WebAssembly module",
		Long: `Writes the kernel module of the source files, and lists its kernels. The module
describes itself, so "simtbox launch" and the HTTP API run it without a compiler.`,
		Example: `  simtbox build vec_add.asc -o vec_add.wasm
  simtbox build scale.asc --kernel 'scale<float>' --kernel 'scale<half>' -o scale.wasm`,
		ValidArgsFunction: completeFiles(sourceExtensions...),
		RunE: func(command *cobra.Command, sources []string) error {
			if len(sources) == 0 || output.path == "" {
				return usagef("build needs a source file, and -o with the module's name")
			}
			if err := checkDestinations(sources, output); err != nil {
				return err
			}
			program, err := c.compile(command.Context(), sources...)
			if err != nil {
				return err
			}
			result := session.Compiled(program)
			if fmt.Fprint(os.Stderr, describe(result, session.ModeRun, false)); program.Failed() {
				return statusOf(result)
			}
			return saveModule(program.Kernels, c.Instantiate, output)
		},
	}
	command.Flags().VarP(into(&output.path, "FILE", asText), "output", "o", "the module to write")
	c.addFlags(command)
	command.Flags().Var(appendTo(&c.Instantiate, "NAME"), "kernel", "instantiate a template kernel, such as 'scale<float>'")
	return command
}

func saveModule(binary []byte, wanted []string, output destination) error {
	module, err := ir.Load(binary)
	if err != nil {
		return err
	}
	for _, name := range wanted {
		if _, err := session.FindKernel(module, name); err != nil {
			return withoutField(err, "")
		}
	}
	if err := output.writeBytes(binary); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "simtbox: wrote %s with %s\n", terminal.Safe(output.path), say.Count(len(module.Kernels), "kernel"))
	for _, kernel := range module.Kernels {
		fmt.Fprintln(os.Stderr, " ", terminal.Safe(arguments.Prototype(module.Description, &kernel.Kernel)))
	}
	if len(module.Kernels) == 0 {
		fmt.Fprintln(os.Stderr, "  A template kernel is built only if host code launches it, or --kernel names it.")
	}
	return nil
}
