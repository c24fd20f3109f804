package cc

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"

	"github.com/simtbox/simtbox/internal/toolchain"
)

type action int

const (
	link action = iota
	compileOnly
	listDependencies
	archive
)

// input is a file or a linker's flag, since their order matters.
type input struct {
	text string
	// language is "asc", "c++" or "c" for a source, and empty for all else.
	language string
}

// commandLine is a bisheng command line, sorted by who needs what.
type commandLine struct {
	action  action
	output  string
	inputs  []input
	request toolchain.Request
	options toolchain.Options
	deps    dependencies
	// language is that of the latest -x.
	language string
	// query is a flag that asks for a fact and builds nothing.
	query string
}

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
	separate      // -include value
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
	toLinker   = set(func(c *commandLine, name, value string) { c.toLinker(name + value) })
	toCompiler = set(func(c *commandLine, name, value string) { c.options.Flags = append(c.options.Flags, name+value) })
	toBoth     = set(func(c *commandLine, name, value string) {
		c.options.Flags = append(c.options.Flags, name+value)
		c.toLinker(name + value)
	})
)

func refuse(reason string) func(*commandLine, string, string) error {
	return func(_ *commandLine, name, value string) error {
		return fmt.Errorf("%s is not supported: %s", name+value, reason)
	}
}

// flags is searched in order, so a name comes before those that it starts with.
var flags = []flag{
	{"--help -h --version -dumpversion --print-cmake-dir --print-include-dir --print-lib-dir", bare, set(func(c *commandLine, name, _ string) { c.query = name })},
	{"-c", bare, set(func(c *commandLine, _, _ string) { c.action = max(c.action, compileOnly) })},
	{"-dc", bare, set(func(c *commandLine, _, _ string) { c.options.Relocatable = true })},
	{"--enable-simt", bare, set(func(c *commandLine, _, _ string) { c.options.Pure = true })},
	{"--sanitizer", bare, set(func(c *commandLine, _, _ string) { c.options.Watch = true })},
	{"-lib --cce-build-static-lib", bare, set(func(c *commandLine, _, _ string) { c.action = archive })},
	{"-E -S", bare, refuse("each file is compiled twice, for the host and for the device")},
	{"-o", valued, set(func(c *commandLine, _, value string) { c.output = value })},
	{"-x", valued, (*commandLine).setLanguage},

	{"-I", valued, set(func(c *commandLine, _, value string) { c.request.IncludeDirs = append(c.request.IncludeDirs, value) })},
	{"-iquote", valued, set(func(c *commandLine, _, value string) { c.request.IncludeDirs = append(c.request.IncludeDirs, value) })},
	{"-isystem -idirafter", valued, set(func(c *commandLine, _, value string) { c.options.SystemDirs = append(c.options.SystemDirs, value) })},
	{"-include", separate, set(func(c *commandLine, _, value string) { c.options.Includes = append(c.options.Includes, value) })},
	{"-D", valued, set(func(c *commandLine, _, value string) { c.request.Defines = append(c.request.Defines, value) })},
	{"-U", valued, set((*commandLine).undefine)},

	{"-M -MM -MD -MMD -MP", bare, set((*commandLine).askForDependencies)},
	{"-MF -MT -MQ", valued, set((*commandLine).askForDependencies)},

	// These choose a chip, or tune the code for one.
	{"--npu-arch --npu-soc --run-mode", valued, ignore},
	{"-v -pipe -fPIC -fpic -fPIE -fpie", bare, ignore},
	{"--cce- --asc- -fcolor-diagnostics -fdiagnostics-color -flto", prefix, ignore},
	{"-mllvm -Xaicore-start -Xaicore-end -Xhost-start -Xhost-end", bare, ignore},
	{"-cce-", prefix, ignore},

	{"-l", valued, set((*commandLine).addLibrary)},
	{"-L -Wl,", valued, toLinker},
	{"-Xlinker -z -u -rpath -framework -install_name", separate, set(func(c *commandLine, name, value string) { c.toLinker(name, value) })},
	{"-shared -dynamiclib -rdynamic -pie -no-pie -s -static-libstdc++ -static-libgcc", bare, toLinker},
	{"-fuse-ld= --ld-path=", prefix, toLinker},

	{"--sysroot --gcc-toolchain", valued, func(c *commandLine, name, value string) error { return toBoth(c, name+"=", value) }},
	{"-pthread --coverage", bare, toBoth},
	{"-stdlib= -f", prefix, toBoth},
	{"-w", bare, toCompiler},
	{"-std= --std= -O -g -W -m -pedantic", prefix, toCompiler},
}

func parse(args []string) (*commandLine, error) {
	args, err := expandResponseFiles(args, 0)
	if err != nil {
		return nil, err
	}
	c := &commandLine{}
	for len(args) > 0 {
		if !strings.HasPrefix(args[0], "-") {
			c.addFile(args[0])
			args = args[1:]
		} else if args, err = c.takeFlag(args[0], args[1:]); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *commandLine) takeFlag(word string, rest []string) ([]string, error) {
	for _, f := range flags {
		for _, name := range strings.Fields(f.names) {
			joined, starts := strings.CutPrefix(word, name)
			if f.form == valued && strings.HasPrefix(name, "--") && joined != "" {
				joined, starts = strings.CutPrefix(word, name+"=")
			}
			switch takesValue := f.form == valued || f.form == separate; {
			case word == name && takesValue && len(rest) == 0:
				return nil, fmt.Errorf("%s needs a value", name)
			case word == name && takesValue:
				return rest[1:], f.apply(c, name, rest[0])
			case word == name, starts && (f.form == valued || f.form == prefix):
				return rest, f.apply(c, name, joined)
			}
		}
	}
	return nil, fmt.Errorf("unknown flag %s", word)
}

// expandResponseFiles reads the arguments of each @FILE, as build tools write them for long commands.
func expandResponseFiles(args []string, depth int) (expanded []string, err error) {
	const deepest = 10
	for _, arg := range args {
		words := []string{arg}
		if name, isFile := strings.CutPrefix(arg, "@"); isFile {
			text, err := os.ReadFile(name)
			if err == nil && depth == deepest {
				err = fmt.Errorf("%s includes itself", name)
			}
			if err == nil {
				words, err = shellwords.Parse(string(text))
			}
			if err == nil {
				words, err = expandResponseFiles(words, depth+1)
			}
			if err != nil {
				return nil, fmt.Errorf("reading %s: %w", arg, err)
			}
		}
		expanded = append(expanded, words...)
	}
	return expanded, nil
}

func (c *commandLine) setLanguage(_, value string) error {
	language, known := map[string]string{"asc": "asc", "cce": "asc", "c++": "c++", "c": "c", "none": ""}[value]
	if !known {
		return fmt.Errorf("unknown language in -x %s; it may be asc, c++, c or none", value)
	}
	c.language = language
	return nil
}

func (c *commandLine) addFile(name string) {
	file := input{text: name}
	switch ending := filepath.Ext(name); {
	case slices.Contains([]string{".o", ".a", ".so", ".dylib"}, ending) || strings.Contains(name, ".so."):
	case c.language != "":
		file.language = c.language
	case ending == ".c":
		file.language = "c"
	case toolchain.IsSource(name) || slices.Contains([]string{".cxx", ".c++", ".C"}, ending):
		file.language = "c++"
	case ending == ".cce":
		file.language = "asc"
	}
	c.inputs = append(c.inputs, file)
}

func (c *commandLine) toLinker(words ...string) {
	for _, word := range words {
		c.inputs = append(c.inputs, input{text: word})
	}
}

func (c *commandLine) addLibrary(_, name string) {
	if !slices.Contains(toolchain.VendorLibraries, name) {
		c.toLinker("-l" + name)
	}
}

func (c *commandLine) undefine(flag, name string) {
	c.request.Defines = slices.DeleteFunc(c.request.Defines, func(define string) bool {
		return define == name || strings.HasPrefix(define, name+"=")
	})
	c.options.Flags = append(c.options.Flags, flag+name)
}

func (c *commandLine) sources() (sources []input) {
	return slices.DeleteFunc(slices.Clone(c.inputs), func(in input) bool { return in.language == "" })
}
