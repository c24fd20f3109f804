package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/simtbox/simtbox/internal/toolchain"
)

var sourceExtensions = []string{"asc", "cpp", "cc", "cu"}

// compiler is the flags of every command that compiles.
type compiler struct{ toolchain.Request }

func (c *compiler) addFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.SortFlags = false
	flags.VarP(appendTo(&c.IncludeDirs, "DIR"), "include", "I", "look for headers in this folder too")
	flags.VarP(appendTo(&c.Defines, "NAME[=VALUE]"), "define", "D", "define a macro")
}

func (c *compiler) compile(ctx context.Context, sources ...string) (*toolchain.Program, error) {
	tools, err := toolchain.New(toolchain.Config{})
	if err != nil {
		return nil, err
	}
	if c.Target == toolchain.WholeProgram && len(sources) == 1 && toolchain.IsExecutable(sources[0]) {
		return tools.Linked(ctx, sources[0])
	}
	c.Sources = sources
	return tools.Compile(ctx, c.Request)
}
