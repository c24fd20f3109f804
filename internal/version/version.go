// Package version knows which release of simtbox this is.
package version

import (
	"runtime/debug"
	"strings"
)

// release is set by the linker in `make dist`.
var release string

// String gives the release, or the module's version after `go install`.
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "dev"
}
