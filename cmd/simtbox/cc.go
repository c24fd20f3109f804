package main

import (
	"errors"
	"os"
	"path/filepath"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/simtbox/simtbox/internal/toolchain/cc"
)

func ccCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "cc [flags] FILE...",
		GroupID: programGroup,
		Short:   "Stand in for bisheng: build native objects, libraries and programs",
		Long: `cc takes the command lines of bisheng, the vendor's compiler, and answers to
that name too. Host code is compiled for this machine and is not sandboxed.
What it builds runs directly, and reads SIMTBOX_MODE (run, check or profile),
SIMTBOX_SEED and SIMTBOX_REPORT.

  -c, -dc              make objects; with -dc, device code is linked across files
  -E, -fsyntax-only    only preprocess, or only check
  -shared, -lib        make a shared or a static library
  -o FILE              name the output
  -x asc               take the files that follow for Ascend C
  -I, -D, -L, -l, -O2, -g, -std=, -W..., -f..., -MD and the like, as for clang
  --npu-arch, --enable-simt, --cce-...   accepted, and without effect
  -Xhost-start ... -Xhost-end, -Xaicore-start ... -Xaicore-end   flags for one side
  --print-clangd-config  print a .clangd file, with which editors read kernels
  --print-cmake-dir    print the folder of the CMake package
  --print-include-dir, --print-lib-dir   print the ACL's folders, for other compilers`,
		Example: `  simtbox cc main.cpp kernels.asc -o app --npu-arch=dav-3510 --enable-simt
  SIMTBOX_MODE=check ./app
  cmake -B build -DCMAKE_PREFIX_PATH="$(simtbox cc --print-cmake-dir)"`,
		DisableFlagParsing: true,
		RunE: func(command *cobra.Command, args []string) error {
			// The process is short, and small beside the clang that it runs.
			debug.SetGCPercent(400)
			err := cc.Run(command.Context(), args, os.Stdin, os.Stdout, os.Stderr)
			switch _, isUsage := errors.AsType[cc.UsageError](err); {
			case isUsage:
				return usageError{err}
			case errors.Is(err, cc.ErrHelp):
				return command.Help()
			case errors.Is(err, cc.ErrRefused):
				return exitCompileError
			}
			return err
		},
	}
}

// commandLine gives the arguments, with cc first if simtbox was started as bisheng.
func commandLine() []string {
	if filepath.Base(os.Args[0]) == "bisheng" {
		return append([]string{"cc"}, os.Args[1:]...)
	}
	return os.Args[1:]
}
