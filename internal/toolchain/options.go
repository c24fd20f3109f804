package toolchain

import (
	"slices"
	"strings"
)

// Options are what a compiler's command line can say beyond a Request.
type Options struct {
	// SystemDirs and Includes are -isystem and -include.
	SystemDirs, Includes []string
	// Flags are clang's own, such as -O2, -Wall, -UNAME or -std=c++20, each one word.
	Flags []string
	// HostFlags and DeviceFlags follow them on one side. They may also have -D, -I, -isystem and -include.
	HostFlags, DeviceFlags []string
	// Relocatable is -dc: the device code is linked with that of the other objects.
	Relocatable bool
	// Ascend takes the source for Ascend C, whatever it is called and holds.
	Ascend bool
	// Pure is --enable-simt: the source is not hybrid, whatever it holds.
	Pure bool

	// Watch is --sanitizer: as Request.WatchHost, whatever the source names.
	Watch bool

	// salt tells an object from others of the same source.
	salt string
}

func startsWithAny(word string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(word, prefix) })
}

func namesHeaders(flag string) bool { return startsWithAny(flag, "-I", "-isystem", "-include") }

// isForSourceOnly tells the flags that leave the precompiled header alone. They go straight to clang's front end.
func isForSourceOnly(flag string) bool {
	if name, isDefine := strings.CutPrefix(flag, "-D"); isDefine {
		return !libraryOption().MatchString(name)
	}
	return flag == "-w" || namesHeaders(flag) || startsWithAny(flag, "-W", "-U", "-pedantic", "-coverage-") && !strings.HasPrefix(flag, "-Wa,")
}

func sourceFlags(flags []string) []string {
	return slices.DeleteFunc(slices.Clone(flags), func(flag string) bool { return !isForSourceOnly(flag) })
}

// codeFlags are those of one side that go through clang's driver.
func (o Options) codeFlags(side []string) []string {
	return slices.DeleteFunc(slices.Concat(o.Flags, side), isForSourceOnly)
}

func (o Options) frontEnd() []string {
	return slices.Concat(each("-isystem", o.SystemDirs), each("-include", o.Includes), sourceFlags(o.Flags),
		[]string{"-Wno-dollar-in-identifier-extension", "-Wno-unknown-warning-option", "-Wno-duplicate-decl-specifier"})
}

// hidesHeaders reports whether one side may read files that the token pass does not look for.
func (o Options) hidesHeaders() bool {
	return slices.ContainsFunc(slices.Concat(o.HostFlags, o.DeviceFlags), namesHeaders)
}

// takeLibraryOptions makes flags of the defines that configure the standard
// headers, so that a build gets a precompiled header that has seen them.
func (o *Options) takeLibraryOptions(defines []string) (rest []string) {
	o.Flags = slices.Clip(o.Flags)
	for _, define := range defines {
		if libraryOption().MatchString(define) {
			o.Flags = append(o.Flags, "-D"+define)
		} else {
			rest = append(rest, define)
		}
	}
	return rest
}
