package main

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/simtbox/simtbox/internal/toolchain"
)

var sourceExtensions = []string{"asc", "cpp", "cc", "cu"}

// isSourceName tells C and C++ from data by the file's ending.
func isSourceName(path string) bool {
	extension := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
	return slices.Contains(sourceExtensions, extension) ||
		slices.Contains([]string{"c", "cxx", "c++", "cce", "h", "hh", "hpp", "cuh", "inl"}, extension)
}

// compiler is the flags of every command that compiles.
type compiler struct {
	toolchain.Request
	tools *toolchain.Toolchain
}

func (c *compiler) addFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.SortFlags = false
	flags.VarP(appendTo(&c.IncludeDirs, "DIR"), "include", "I", "look for headers in this folder too")
	flags.VarP(appendTo(&c.Defines, "NAME[=VALUE]"), "define", "D", "define a macro")
}

func (c *compiler) compile(ctx context.Context, sources ...string) (*toolchain.Program, error) {
	var err error
	if c.tools, err = toolchain.New(toolchain.Config{}); err != nil {
		return nil, err
	}
	c.Sources = sources
	return c.tools.Compile(ctx, c.Request)
}
