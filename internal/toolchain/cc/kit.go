package cc

import (
	"context"
	"embed"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/toolchain"
)

//go:embed cmake
var embedded embed.FS

// Package is the files of the CMake package.
func Package() fs.FS {
	files, _ := fs.Sub(embedded, "cmake") // the name is valid
	return files
}

// Executable is this simtbox, with no link in its path.
func Executable() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(self)
}

// Kit gives the kit that this executable lies in, or else its kit in the cache, made or mended if need be.
func Kit(ctx context.Context, tools *toolchain.Toolchain) (toolchain.Kit, error) {
	self, err := Executable()
	if err != nil {
		return "", err
	}
	if kit, found := toolchain.KitOf(self); found {
		return kit, nil
	}
	return tools.Kit(ctx, self, Package())
}

// outsideKit drops the kit's folders of headers. The toolchain has those built in, and must not take them for the program's own.
func (d *driver) outsideKit(folders []string) []string {
	return slices.DeleteFunc(slices.Clone(folders), func(folder string) bool {
		resolved, err := filepath.EvalSymlinks(folder)
		return err == nil && strings.HasPrefix(resolved+"/", d.kit.Headers()+"/")
	})
}
