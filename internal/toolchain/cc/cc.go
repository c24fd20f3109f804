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
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/simtbox/simtbox/internal/data/textfile"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/terminal"
	"github.com/simtbox/simtbox/internal/toolchain"
	"github.com/simtbox/simtbox/internal/version"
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
	stdout, stderr io.Writer
	kit            toolchain.Kit
	scratch        string
	// inheritedDirs are the folders of C++ headers that the environment names.
	inheritedDirs []string
}

// Run does what a bisheng command line asks.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	line, err := parse(args)
	if err == nil {
		err = line.check()
	}
	if err != nil {
		return UsageError{err}
	}
	switch line.query {
	case "--help", "-h":
		return ErrHelp
	case "--version":
		_, err := fmt.Fprintf(stdout, "simtbox cc %s, standing in for bisheng\n", version.String())
		return err
	case "-dumpversion":
		_, err := fmt.Fprintln(stdout, version.String())
		return err
	}
	d := &driver{commandLine: line, stdout: stdout, stderr: stderr}
	if d.tools, err = toolchain.New(toolchain.Config{}); err != nil {
		return err
	}
	// Other compilers of the same build read the kit directly, so each command mends it for them.
	if d.kit, err = Kit(ctx, d.tools); err != nil {
		return err
	}
	if line.query != "" {
		folders := map[string]string{"--print-cmake-dir": d.kit.Package(), "--print-include-dir": d.kit.Headers(), "--print-lib-dir": d.kit.Libraries()}
		_, err = fmt.Fprintln(stdout, folders[d.query])
		return err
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
	isFile := func(in input) bool { return !strings.HasPrefix(in.text, "-") }
	switch sources := c.sources(); {
	case c.query != "":
	case !slices.ContainsFunc(c.inputs, isFile) || len(sources) == 0 && (c.action == compileOnly || c.action == listDependencies):
		return errors.New("there is no file to compile")
	case c.action == compileOnly && c.output != "" && len(sources) > 1:
		return errors.New("-c makes an object of each source, so -o cannot name them all")
	case c.action == archive && c.output == "":
		return errors.New("-lib needs -o to name the library")
	}
	if output, err := os.Stat(c.output); err == nil {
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

// compiled is what one source gave.
type compiled struct {
	printed, rule string
	err           error
}

// compileSources puts an object in the place of each source among the inputs.
func (d *driver) compileSources(ctx context.Context) error {
	results := make([]compiled, len(d.inputs))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, in := range d.inputs {
		if in.language == "" {
			continue
		}
		object := withEnding(filepath.Base(in.text), ".o")
		if d.action == compileOnly {
			object = cmp.Or(d.output, object)
		} else {
			object = filepath.Join(d.scratch, fmt.Sprint(i, "-", object))
		}
		d.inputs[i].text = object
		group.Go(func() error {
			results[i] = d.compile(ctx, in, object)
			return nil
		})
	}
	err := group.Wait()
	var rules string
	for _, result := range results {
		fmt.Fprint(d.stderr, result.printed)
		err, rules = cmp.Or(err, result.err), rules+result.rule
	}
	switch {
	case err != nil || rules == "":
		return err
	case d.action != listDependencies:
		return os.WriteFile(cmp.Or(d.deps.file, withEnding(cmp.Or(d.output, "a"), ".d")), []byte(rules), 0o666)
	case cmp.Or(d.deps.file, d.output) != "":
		return os.WriteFile(cmp.Or(d.deps.file, d.output), []byte(rules), 0o666)
	}
	_, err = io.WriteString(d.stdout, rules)
	return err
}

func (d *driver) compile(ctx context.Context, in input, object string) (result compiled) {
	var headers []string
	if in.language == "c" {
		result.printed, headers, result.err = d.compileC(ctx, in.text, object)
	} else {
		result.printed, headers, result.err = d.compileCxx(ctx, in, object)
	}
	if result.err != nil || !d.deps.wanted {
		return result
	}
	switch {
	case d.action == listDependencies:
		result.rule = d.deps.rule(withEnding(filepath.Base(in.text), ".o"), in.text, headers)
	case d.action != compileOnly:
		result.rule = d.deps.rule(cmp.Or(d.output, "a.out"), in.text, headers)
	default:
		result.err = os.WriteFile(cmp.Or(d.deps.file, withEnding(object, ".d")), []byte(d.deps.rule(object, in.text, headers)), 0o666)
	}
	return result
}

func (d *driver) compileCxx(ctx context.Context, in input, output string) (printed string, headers []string, err error) {
	request, options := d.request, d.options
	request.Sources, options.Ascend = []string{in.text}, in.language == "asc"
	request.IncludeDirs, options.SystemDirs = d.outsideKit(request.IncludeDirs), d.outsideKit(slices.Concat(options.SystemDirs, d.inheritedDirs))
	object, err := d.tools.CompileObject(ctx, request, options)
	if err != nil {
		return "", nil, err
	}
	if printed = d.show(object.Findings); object.Code == nil {
		return printed, nil, ErrRefused
	}
	return printed, object.Headers, os.WriteFile(output, object.Code, 0o666)
}

// compileC leaves a C file to clang, with the headers of the ACL.
func (d *driver) compileC(ctx context.Context, name, output string) (printed string, headers []string, err error) {
	list := filepath.Join(d.scratch, filepath.Base(output)+".headers")
	args := []string{"-c", "-fPIC", "-o", output, "-Xclang", "-header-include-file", "-Xclang", list, "-isystem", d.kit.Headers()}
	for flag, values := range map[string][]string{
		"-I": d.request.IncludeDirs, "-D": d.request.Defines, "-isystem": d.options.SystemDirs, "-include": d.options.Includes,
	} {
		for _, value := range values {
			args = append(args, flag, value)
		}
	}
	flags := slices.DeleteFunc(slices.Clone(d.options.Flags), func(flag string) bool { return strings.Contains(flag, "++") })
	printed, err = d.tools.Driver(ctx, slices.Concat(args, flags, []string{"-x", "c", name})...)
	listed, _ := os.ReadFile(list) // absent if nothing is included
	return terminal.SafeLines(printed), strings.FieldsFunc(string(listed), func(r rune) bool { return r == '\n' }), err
}

func (d *driver) link(ctx context.Context) error {
	var args []string
	for _, in := range d.inputs {
		args = append(args, in.text)
	}
	printed, findings, err := d.tools.Link(ctx, d.kit, args, cmp.Or(d.output, "a.out"))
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
