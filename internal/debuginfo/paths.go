package debuginfo

import (
	"path"
	"slices"
	"strings"
)

// HeaderDirectory is the name that simtbox's own headers have in line tables,
// wherever they were on disk.
const HeaderDirectory = "/__simtbox__"

var (
	systemPrefixes = []string{HeaderDirectory + "/", "/usr/include/", "/usr/lib/", "<built-in>", "<command line>"}
	systemFolders  = []string{"/include/c++/", "/lib/clang/", "/sysroot/usr/include/"}
)

// IsUserFile reports whether a path of a line table is neither one of simtbox's
// headers nor the system's.
func IsUserFile(file string) bool {
	file = path.Clean(file)
	inside := func(prefix string) bool { return strings.HasPrefix(file, prefix) }
	inFolder := func(folder string) bool { return strings.Contains("/"+file, folder) }
	return file != "." && !slices.ContainsFunc(systemPrefixes, inside) && !slices.ContainsFunc(systemFolders, inFolder)
}
