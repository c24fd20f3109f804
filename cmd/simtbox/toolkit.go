package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/simtbox/simtbox/internal/terminal"
	"github.com/simtbox/simtbox/internal/toolchain/toolkit"
)

func toolkitCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "toolkit DIR",
		GroupID: programGroup,
		Short:   "Write a folder that stands in for the vendor's toolkit",
		Long: `Writes a folder that is laid out like the vendor's toolkit: bisheng, the CMake
package, the headers and the shared libraries. After its set_env.sh, a project
builds with its own scripts, and its programs run their kernels in simtbox.
DIR must be new, empty, or a toolkit from this command, which is then updated.`,
		Example: `  simtbox toolkit ~/ascend
  source ~/ascend/set_env.sh
  cmake -B build && cmake --build build
  SIMTBOX_MODE=check ctest --test-dir build`,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] == "" {
				return usagef("toolkit needs the name of one folder")
			}
			// An upgrade keeps the name by which simtbox is started, though that may be a link to a file that goes.
			origin, err := exec.LookPath(os.Args[0])
			if err == nil {
				origin, err = filepath.Abs(origin)
			}
			if err == nil {
				err = toolkit.Write(command.Context(), args[0], origin)
			}
			if err == nil {
				fmt.Println("The toolkit is ready. Before you build, source", terminal.Safe(filepath.Join(args[0], "set_env.sh")))
			}
			return err
		},
	}
}
