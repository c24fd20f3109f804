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

// Of several actions, the last in this list counts.
const (
	link action = iota
	compileOnly
	archive
	checkOnly
	preprocess
	listDependencies
)

// side is who gets the flags between two markers.
type side string

const (
	bothSides  side = ""
	hostSide   side = "-Xhost"
	deviceSide side = "-Xaicore"
)

// input is a file or a linker's flag, since their order matters.
type input struct {
	text string
	// language is "asc" or one of clang's for a source, and empty for all else.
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
	query   string
	verbose bool
	// preprocessorFlags shape the output of -E.
	preprocessorFlags []string
	coverage          coverage

	side   side
	unread []string
}

func parse(args []string) (*commandLine, error) {
	args, err := expandResponseFiles(args, 0)
	if err != nil {
		return nil, err
	}
	c := &commandLine{unread: args}
	for len(c.unread) > 0 {
		if word := c.next(); word == standardStream || !strings.HasPrefix(word, "-") {
			c.addFile(word)
		} else if err := c.takeFlag(word); err != nil {
			return nil, err
		}
	}
	if c.side != bothSides {
		return nil, fmt.Errorf("%s-start has no %[1]s-end", c.side)
	}
	if c.verbose && c.query == "" && len(c.inputs) == 0 {
		c.query = "-v"
	}
	return c, nil
}

// standardStream is the name of standard input as a source, and of standard output after -o.
const standardStream = "-"

func (c *commandLine) next() (word string) {
	word, c.unread = c.unread[0], c.unread[1:]
	return word
}

func (c *commandLine) takeFlag(word string) error {
	for _, f := range flags {
		for _, name := range strings.Fields(f.names) {
			joined, starts := strings.CutPrefix(word, name)
			if f.form == valued && strings.HasPrefix(name, "--") && joined != "" {
				joined, starts = strings.CutPrefix(word, name+"=")
			}
			switch takesValue := f.form == valued || f.form == separate; {
			case word == name && takesValue && len(c.unread) == 0:
				return fmt.Errorf("%s needs a value", name)
			case word == name && takesValue:
				return f.apply(c, name, c.next())
			case word == name, starts && (f.form == valued || f.form == prefix):
				return f.apply(c, name, joined)
			}
		}
	}
	return fmt.Errorf("unknown flag %s", word)
}

func (c *commandLine) changeSide(marker, _ string) error {
	name, starts := strings.CutSuffix(marker, "-start")
	switch {
	case starts && c.side == bothSides:
		c.side = side(name)
	case marker == string(c.side)+"-end":
		c.side = bothSides
	case c.side == bothSides:
		return fmt.Errorf("%s has no start", marker)
	default:
		return fmt.Errorf("%s comes before %s-end", marker, c.side)
	}
	return nil
}

// flagsOfSide is where the compiler's flags go just now.
func (c *commandLine) flagsOfSide() *[]string {
	return map[side]*[]string{bothSides: &c.options.Flags, hostSide: &c.options.HostFlags, deviceSide: &c.options.DeviceFlags}[c.side]
}

func (c *commandLine) toCompiler(flag string) {
	// Those name features of the chip, and clang would take them for this machine's.
	if c.side != deviceSide || !strings.HasPrefix(flag, "-m") {
		*c.flagsOfSide() = append(*c.flagsOfSide(), flag)
	}
}

func (c *commandLine) toBoth(name, value string) {
	if c.toCompiler(name + value); c.side != deviceSide {
		c.toLinker(name + value)
	}
}

// addTo keeps a value in its list, unless it is for one side.
func (c *commandLine) addTo(list *[]string, flag, value string) {
	if c.side == bothSides {
		*list = append(*list, value)
	} else {
		c.toCompiler(flag + value)
	}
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
	language, known := map[string]string{"asc": "asc", "cce": "asc", "c++": "c++", "c": "c", "assembler": "assembler", "assembler-with-cpp": "assembler-with-cpp", "none": ""}[value]
	if !known {
		return fmt.Errorf("unknown language in -x %s; it may be asc, c++, c, assembler, assembler-with-cpp or none", value)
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
	case ending == ".c" || name == standardStream:
		file.language = "c"
	case ending == ".s":
		file.language = "assembler"
	case ending == ".S":
		file.language = "assembler-with-cpp"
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

// define and undefine each take back the other, since the two do not keep their order on the way to clang.
func (c *commandLine) define(flag, definition string) {
	name, _, _ := strings.Cut(definition, "=")
	*c.flagsOfSide() = slices.DeleteFunc(*c.flagsOfSide(), func(earlier string) bool { return earlier == "-U"+name })
	c.addTo(&c.request.Defines, flag, definition)
}

func (c *commandLine) undefine(flag, name string) {
	if c.side == bothSides {
		c.request.Defines = slices.DeleteFunc(c.request.Defines, func(define string) bool {
			return define == name || strings.HasPrefix(define, name+"=")
		})
	}
	c.toCompiler(flag + name)
}

func (c *commandLine) linkerArgs() (args []string) {
	for _, in := range c.inputs {
		args = append(args, in.text)
	}
	return args
}

func (c *commandLine) sources() (sources []input) {
	return slices.DeleteFunc(slices.Clone(c.inputs), func(in input) bool { return in.language == "" })
}
