package cc

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
)

// flag is one row of the table of flags.
type flag struct {
	names string
	form  form
	apply func(c *commandLine, name, value string) error
}

type form int

const (
	bare     form = iota
	valued        // -Ivalue or -I value; with two dashes, --name=value or --name value
	separate      // -Xlinker value
	prefix        // anything that starts with the name
)

func set(change func(c *commandLine, name, value string)) func(*commandLine, string, string) error {
	return func(c *commandLine, name, value string) error {
		change(c, name, value)
		return nil
	}
}

var (
	ignore     = set(func(*commandLine, string, string) {})
	asQuery    = set(func(c *commandLine, name, value string) { c.query = name + value })
	toLinker   = set(func(c *commandLine, name, value string) { c.toLinker(name + value) })
	toCompiler = set(func(c *commandLine, name, value string) { c.toCompiler(name + value) })
	toBoth     = set((*commandLine).toBoth)
	// withEquals is for a flag whose value may be a word of its own.
	withEquals = set(func(c *commandLine, name, value string) { c.toBoth(name+"=", value) })
)

func refuse(reason string) func(*commandLine, string, string) error {
	return func(_ *commandLine, name, value string) error {
		return fmt.Errorf("%s is not supported: %s", name+value, reason)
	}
}

func stopAt(last action) func(*commandLine, string, string) error {
	return set(func(c *commandLine, _, _ string) { c.action = max(c.action, last) })
}

// ownFlags are those that clang does not have.
var ownFlags = []flag{
	{"-dc", bare, set(func(c *commandLine, _, _ string) { c.options.Relocatable = true })},
	{"--enable-simt", bare, set(func(c *commandLine, _, _ string) { c.options.Pure = true })},
	{"--ascend", bare, set(func(c *commandLine, _, _ string) { c.options.Ascend = true })},
	{"--sanitizer", bare, set(func(c *commandLine, _, _ string) { c.options.Watch = true })},
	{"--cce-build-static-lib", bare, stopAt(archive)},
	{"-Xhost-start -Xhost-end -Xaicore-start -Xaicore-end", bare, (*commandLine).changeSide},
	// These choose a chip, or tune the code for one.
	{"--npu-arch --npu-soc --run-mode", valued, ignore},
	{"--cce- --asc- -cce-", prefix, ignore},
	{"-mllvm", separate, ignore},
}

// flags is searched in order, so a name comes before those that it starts with.
var flags = slices.Concat(ownFlags, []flag{
	{"--help -help -h --version -dumpversion -dumpfullversion -dumpmachine -Wl,--version", bare, asQuery},
	{"--print- -print-", prefix, asQuery},
	{"-v", bare, set(func(c *commandLine, _, _ string) { c.verbose = true })},
	{"-c", bare, stopAt(compileOnly)},
	{"-fsyntax-only", bare, stopAt(checkOnly)},
	{"-E", bare, stopAt(preprocess)},
	{"-lib", bare, stopAt(archive)},
	{"-S -emit-llvm", bare, refuse("each file is compiled twice, for the host and for the device")},
	{"-m16 -m32 -mx32", bare, refuse("host and device share 64-bit pointers")},
	{"-P -C -CC -dM -dD -dI -fdirectives-only", bare, set(func(c *commandLine, name, _ string) { c.preprocessorFlags = append(c.preprocessorFlags, name) })},
	{"-o", valued, set(func(c *commandLine, _, value string) { c.output = value })},
	{"-x", valued, (*commandLine).setLanguage},

	{"-I -iquote", valued, set(func(c *commandLine, _, value string) { c.addTo(&c.request.IncludeDirs, "-I", value) })},
	{"-isystem -idirafter", valued, set(func(c *commandLine, _, value string) { c.addTo(&c.options.SystemDirs, "-isystem", value) })},
	{"-include-pch", bare, refuse("each side precompiles its own headers")},
	{"-include --include", valued, set(func(c *commandLine, _, value string) { c.addTo(&c.options.Includes, "-include", value) })},
	{"-D", valued, set((*commandLine).define)},
	{"-U", valued, set((*commandLine).undefine)},
	{"-Wp,", prefix, set((*commandLine).unwrapPreprocessorFlags)},
	{"-Xpreprocessor", bare, ignore},

	{"-M -MM -MD -MMD -MP", bare, set((*commandLine).askForDependencies)},
	{"-MF -MT -MQ", valued, set((*commandLine).askForDependencies)},

	// All code is position-independent and whole in its object, and diagnostics have one form.
	{"-pipe -fPIC -fpic -fPIE -fpie -fno-PIC -fno-pic -fno-PIE -fno-pie -fno-lto -ffat-lto-objects -fno-fat-lto-objects -Qunused-arguments", bare, ignore},
	{`-flto -gsplit-dwarf -grecord- -frecord- -fcolor-diagnostics -fno-color-diagnostics -fansi-escape-codes -fdiagnostics- -fno-diagnostics-
		-fmessage-length -fno-show- -fcaret-diagnostics`, prefix, ignore},
	{"--param", valued, ignore},
	{"--coverage -coverage -fprofile-arcs -ftest-coverage", bare, set((*commandLine).askForCoverage)},

	{"-l", valued, set((*commandLine).addLibrary)},
	{"-L -Wl,", valued, toLinker},
	{"-Xlinker -z -u -rpath -framework -install_name", separate, set(func(c *commandLine, name, value string) { c.toLinker(name, value) })},
	{"--shared", bare, set(func(c *commandLine, _, _ string) { c.toLinker("-shared") })},
	{`-shared -dynamiclib -rdynamic -pie -no-pie -s -static-libstdc++ -static-libgcc -static-libsan -shared-libsan -shared-libasan
		-nostdlib++ -nodefaultlibs`, bare, toLinker},
	{"-fuse-ld= --ld-path= --rtlib= -rtlib= --unwindlib=", prefix, toLinker},

	{"--sysroot --gcc-toolchain --gcc-install-dir --target", valued, withEquals},
	{"-target", separate, set(func(c *commandLine, _, value string) { c.toBoth("--target=", value) })},
	{"-Xclang", separate, set(func(c *commandLine, _, value string) { c.toCompiler("-Xclang=" + value) })},
	{"-Xassembler", separate, set(func(c *commandLine, _, value string) { c.toCompiler("-Wa," + value) })},
	{"-B", valued, toBoth},
	{"-pthread -pg", bare, toBoth},
	{"-stdlib= -f", prefix, toBoth},
	{"-w", bare, toCompiler},
	{"-mcpu=", prefix, set((*commandLine).chooseProcessor)},
	{"-std= --std= -O -g -W -m -pedantic", prefix, toCompiler},
})

// chooseProcessor follows GCC, for which -mcpu is another name of -mtune on x86.
func (c *commandLine) chooseProcessor(name, value string) {
	if runtime.GOARCH == "amd64" {
		name = "-mtune="
	}
	c.toCompiler(name + value)
}

// unwrapPreprocessorFlags takes such as -Wp,-D_FORTIFY_SOURCE=2 and -Wp,-MD,FILE.
func (c *commandLine) unwrapPreprocessorFlags(_, list string) {
	words := strings.Split(list, ",")
	if len(words) > 1 && (words[0] == "-MD" || words[0] == "-MMD") {
		words = slices.Insert(words, 1, "-MF")
	}
	c.unread = append(words, c.unread...)
}
