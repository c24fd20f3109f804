package cc

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/simtbox/simtbox/internal/version"
)

// answer prints the fact that the command line asks for.
func (d *driver) answer(ctx context.Context) (err error) {
	var text string
	switch d.query {
	case "--print-cmake-dir":
		text = d.kit.Package() + "\n"
	case "--print-include-dir":
		text = d.kit.Headers() + "\n"
	case "--print-lib-dir":
		text = d.kit.Libraries() + "\n"
	case "--print-clangd-config":
		text, err = d.clangdConfig(ctx)
	case "-dumpversion", "-dumpfullversion":
		text = version.String() + "\n"
	case "--version", "-v":
		// Build tools choose their flags by the word clang.
		text, err = d.tools.Driver(ctx, "--version")
		text = fmt.Sprintf("simtbox cc %s, standing in for bisheng\n%s", version.String(), text)
	default:
		text, err = d.tools.Driver(ctx, append([]string{"--driver-mode=g++", "-Qunused-arguments", d.query}, d.linkerArgs()...)...)
	}
	out := d.stdout
	if err != nil || d.query == "-v" {
		out = d.stderr
	}
	if _, failed := io.WriteString(out, text); err == nil {
		err = failed
	}
	return err
}

// clangdConfig turns the commands of a compilation database into ones that clangd can follow.
func (d *driver) clangdConfig(ctx context.Context) (string, error) {
	const layout = `# From simtbox cc --print-clangd-config. It names a folder of this machine.
If:
  PathExclude: '.*\.c'
CompileFlags:
  Compiler: clang++
  Remove: [-x, %s]
  Add:
    - %s
Diagnostics:
  # A kernel may be both __global__ and __aicore__.
  Suppress: [attributes_are_not_compatible]
`
	added, err := d.tools.EditorFlags(ctx)
	quote := func(words []string) (quoted []string) {
		for _, word := range words {
			quoted = append(quoted, "'"+strings.ReplaceAll(word, "'", "''")+"'")
		}
		return quoted
	}
	return fmt.Sprintf(layout, strings.Join(quote(vendorFlags()), ", "), strings.Join(quote(added), "\n    - ")), err
}

// vendorFlags are patterns for the flags that clang does not know.
func vendorFlags() (patterns []string) {
	for _, f := range ownFlags {
		for name := range strings.FieldsSeq(f.names) {
			if f.form == valued || f.form == prefix {
				name += "*"
			}
			patterns = append(patterns, name)
		}
	}
	return patterns
}
