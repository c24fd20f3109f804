// Package cc stands in for bisheng, the vendor's compiler. It builds native
// objects, libraries and programs whose kernels run in simtbox.
package cc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/data/textfile"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/terminal"
	"github.com/simtbox/simtbox/internal/toolchain"
)

// ErrRefused says that the source or the link has errors, which have been printed.
var ErrRefused = toolchain.ErrRefused

// ErrHelp says that the command line asks for the usage.
var ErrHelp = errors.New("help was asked for")

// UsageError is a fault in the command line.
type UsageError struct{ error }

type driver struct {
	*commandLine
	tools          *toolchain.Toolchain
	stdin          io.Reader
	stdout, stderr io.Writer
	kit            toolchain.Kit
	scratch        string
	// inheritedDirs are the folders of C++ headers that the environment names.
	inheritedDirs []string
}

// Run does what a bisheng command line asks.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) error {
	line, err := parse(args)
	if err == nil {
		err = line.check()
	}
	if err != nil {
		return UsageError{err}
	}
	if slices.Contains([]string{"--help", "-help", "-h"}, line.query) {
		return ErrHelp
	}
	d := &driver{commandLine: line, stdin: stdin, stdout: stdout, stderr: stderr}
	if d.tools, err = toolchain.New(toolchain.Config{}); err != nil {
		return err
	}
	// Other compilers of the same build read the kit directly, so each command mends it for them.
	if d.kit, err = Kit(ctx, d.tools); err != nil {
		return err
	}
	if line.query != "" {
		return d.answer(ctx)
	}
	for _, variable := range []string{"CPATH", "CPLUS_INCLUDE_PATH"} {
		d.inheritedDirs = append(d.inheritedDirs, filepath.SplitList(os.Getenv(variable))...)
	}
	if d.scratch, err = os.MkdirTemp("", "simtbox-cc-"); err != nil {
		return err
	}
	defer os.RemoveAll(d.scratch)
	return d.build(ctx)
}

func (c *commandLine) check() error {
	isFile := func(in input) bool { return in.language != "" || !strings.HasPrefix(in.text, "-") }
	switch sources := c.sources(); {
	case c.query != "":
	case !slices.ContainsFunc(c.inputs, isFile) || len(sources) == 0 && c.action != link && c.action != archive:
		return errors.New("there is no file to compile")
	case c.action == compileOnly && c.output != "" && len(sources) > 1:
		return errors.New("-c makes an object of each source, so -o cannot name them all")
	case c.action == archive && c.output == "":
		return errors.New("-lib needs -o to name the library")
	case c.options.Watch && slices.ContainsFunc(slices.Concat(c.options.Flags, c.options.HostFlags), toolchain.IsInterceptingSanitizer):
		return errors.New("--sanitizer and -fsanitize both watch the host's memory; choose one")
	}
	if output, err := os.Stat(c.output); err == nil && output.Mode().IsRegular() {
		for _, in := range c.inputs {
			if info, err := os.Stat(in.text); err == nil && os.SameFile(info, output) {
				return fmt.Errorf("-o would overwrite the input %s", in.text)
			}
		}
	}
	return nil
}

func (d *driver) build(ctx context.Context) error {
	// With -dc the vendor's compiler makes objects too, unless it is told what to link.
	if d.options.Relocatable && d.action == link && len(d.sources()) == len(d.files()) && (d.output == "" || filepath.Ext(d.output) == ".o") {
		d.action = compileOnly
	}
	if err := d.compileSources(ctx); err != nil {
		return err
	}
	switch d.action {
	case archive:
		return d.tools.Archive(ctx, d.output, d.files())
	case link:
		return d.link(ctx)
	}
	return nil
}

// files lists the inputs that are not flags or their values.
func (d *driver) files() (names []string) {
	for _, in := range d.inputs {
		if _, err := os.Stat(in.text); err == nil || in.language != "" || strings.HasSuffix(in.text, ".o") {
			names = append(names, in.text)
		}
	}
	return names
}

func (d *driver) link(ctx context.Context) error {
	printed, findings, err := d.tools.Link(ctx, d.kit, append(d.linkerArgs(), d.coverage.libraries()...), cmp.Or(d.output, "a.out"))
	fmt.Fprint(d.stderr, terminal.SafeLines(printed)+d.show(findings))
	return err
}

func (d *driver) show(findings []report.Finding) (text string) {
	collector := report.NewCollector(func(name string) ([]byte, error) {
		saved, err := os.ReadFile(name)
		return []byte(textfile.Decode(saved)), err
	}, nil)
	for _, finding := range findings {
		collector.Add(finding)
	}
	for _, finding := range collector.Report(nil).Findings {
		text += terminal.StyleFor(d.stderr).Finding(finding)
	}
	return text
}
