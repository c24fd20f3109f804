package toolchain

import (
	"runtime"
	"slices"
	"strings"
)

// system is the C and C++ libraries that host code is built with. Only clang's
// driver knows which it takes, so this serves to name what is missing without running it.
type system struct {
	// cHeader and cxxHeader are a file of each library, or empty if there is none.
	cHeader, cxxHeader string
	// versions are files that change when a library is added or upgraded.
	versions []string
	// gccFolder has the start-up files and libraries of each version of GCC, of which clang takes the newest.
	gccFolder string
	// settings are the files in which an installation tells its clang where the libraries are.
	settings []string
	// ownLibraries has the folder of its shared libraries, unless they are the machine's.
	ownLibraries []string
}

// LibraryFolders hold the shared libraries of the default LLVM, and of the programs that it builds.
func LibraryFolders() []string {
	return append([]string{"/lib", "/lib64", "/usr/lib", "/usr/lib64"}, findLLVM("").system.ownLibraries...)
}

// findSystem gives the libraries of the LLVM in root: its own if it is conda-forge's, and otherwise the machine's.
func findSystem(root string) system {
	const (
		commandLineSDKs = "/Library/Developer/CommandLineTools/SDKs/*"
		xcodeSDKs       = "/Applications/Xcode.app/Contents/Developer/Platforms/MacOSX.platform/Developer/SDKs/*"
	)
	s := system{gccFolder: "/usr/lib/gcc"}
	var c, cxx []string
	// A confined process cannot list root, so the names in it are spelled out.
	target := strings.NewReplacer("amd64", "x86_64", "arm64", "aarch64").Replace(runtime.GOARCH) + "-conda-linux-gnu"
	stem := root + "/bin/" + target
	if s.settings = glob(stem+".cfg", stem+"-clang.cfg", stem+"-clang++.cfg"); len(s.settings) > 0 {
		s.gccFolder, s.ownLibraries = root+"/lib/gcc", []string{root + "/lib"}
		c, cxx = glob(root+"/"+target+"/sysroot/usr/include/stdio.h"), glob(s.gccFolder+"/*/*/include/c++/vector")
	} else {
		for _, top := range []string{"", commandLineSDKs, xcodeSDKs} {
			c, cxx = append(c, glob(top+"/usr/include/stdio.h")...), append(cxx, glob(top+"/usr/include/c++/*/vector")...)
		}
	}
	s.versions = slices.Concat(c, cxx, s.settings, glob(s.gccFolder+"/*/*/crtbegin.o"))
	if len(c) > 0 {
		s.cHeader = c[len(c)-1]
	}
	if len(cxx) > 0 {
		s.cxxHeader = cxx[len(cxx)-1]
	}
	return s
}
