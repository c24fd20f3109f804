package toolchain

import "slices"

// system is the C and C++ libraries that host code is built with. Only clang's
// driver knows which it takes, so this serves to name what is missing without running it.
type system struct {
	// cHeader and cxxHeader are a file of each library, or empty if there is none.
	cHeader, cxxHeader string
	// versions are files that change when a library is added or upgraded.
	versions []string
}

func findSystem() system {
	const (
		commandLineSDKs = "/Library/Developer/CommandLineTools/SDKs/*"
		xcodeSDKs       = "/Applications/Xcode.app/Contents/Developer/Platforms/MacOSX.platform/Developer/SDKs/*"
	)
	var c, cxx []string
	for _, root := range []string{"", commandLineSDKs, xcodeSDKs} {
		c, cxx = append(c, glob(root+"/usr/include/stdio.h")...), append(cxx, glob(root+"/usr/include/c++/*/vector")...)
	}
	s := system{versions: slices.Concat(c, cxx, glob(gccFolder+"/*/*/crtbegin.o"))}
	if len(c) > 0 {
		s.cHeader = c[len(c)-1]
	}
	if len(cxx) > 0 {
		s.cxxHeader = cxx[len(cxx)-1]
	}
	return s
}

// gccFolder has the start-up files and libraries of each version of GCC, of which clang takes the newest.
const gccFolder = "/usr/lib/gcc"
