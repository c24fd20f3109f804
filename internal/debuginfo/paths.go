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
	systemFolders  = []string{"/include/c++/", "/lib/clang/", "/wasi-sysroot/", "/include/wasm32-wasi"}
	// The C and C++ libraries carry line tables too, with their builders' paths.
	libraryFolders = []string{
		"/libc-top-half/", "/libc-bottom-half/", "/dlmalloc/src/", "/emmalloc/",
		"/libcxx/src/", "/libcxxabi/src/", "/compiler-rt/lib/",
	}
)

// IsUserFile reports whether a path of a line table is neither one of simtbox's
// headers nor the system's.
func IsUserFile(file string) bool {
	file = path.Clean(file)
	inside := func(prefix string) bool { return strings.HasPrefix(file, prefix) }
	return file != "." && !slices.ContainsFunc(systemPrefixes, inside) && !inAny(file, systemFolders)
}

func isLibraryUnit(name string) bool { return inAny(name, libraryFolders) }

func inAny(file string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.Contains("/"+file, folder) })
}
