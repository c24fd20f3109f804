package cc

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/simtbox/simtbox/internal/terminal"
	"github.com/simtbox/simtbox/internal/toolchain"
)

// unit is one source on its way through the compiler.
type unit struct {
	input
	// object is its name under -c, and output the file that is written.
	object, output string
	coverage       []string

	printed string
	headers []string
	err     error
}

// compileSources puts an object in the place of each source among the inputs.
func (d *driver) compileSources(ctx context.Context) error {
	var units []*unit
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, in := range d.inputs {
		if in.language == "" {
			continue
		}
		u := &unit{input: in, object: withEnding(filepath.Base(in.text), ".o")}
		u.output = filepath.Join(d.scratch, fmt.Sprint(i, "-", u.object))
		if d.action == compileOnly {
			u.object = cmp.Or(d.output, u.object)
			u.output = u.object
		}
		units, d.inputs[i].text = append(units, u), u.output
		group.Go(func() error {
			u.err = d.compile(ctx, u)
			return nil
		})
	}
	err := group.Wait()
	for _, u := range units {
		fmt.Fprint(d.stderr, u.printed)
		err = cmp.Or(err, u.err)
	}
	if err == nil && d.action == preprocess {
		err = d.printText(units)
	}
	if err == nil && d.deps.wanted {
		err = d.writeDependencies(units)
	}
	return err
}

func (d *driver) compile(ctx context.Context, u *unit) (err error) {
	if u.coverage, err = d.coverage.frontEnd(u.object); err != nil {
		return err
	}
	name := u.text
	// Builds try a compiler's flags on these.
	if name == standardStream || name == os.DevNull {
		var text []byte
		if name == standardStream {
			text, err = io.ReadAll(d.stdin)
		}
		name = filepath.Join(d.scratch, filepath.Base(u.output)+".input")
		if err = cmp.Or(err, os.WriteFile(name, text, 0o600)); err != nil {
			return err
		}
	}
	if u.language == "asc" || u.language == "c++" {
		return d.compileCxx(ctx, u, name)
	}
	return d.leaveToClang(ctx, u, name)
}

func (d *driver) onlyPreprocesses() bool { return d.action >= preprocess }

func (d *driver) compileCxx(ctx context.Context, u *unit, name string) (err error) {
	request, options := d.request, d.options
	request.Sources, options.Ascend = []string{name}, options.Ascend || u.language == "asc"
	request.IncludeDirs, options.SystemDirs = d.outsideKit(request.IncludeDirs), d.outsideKit(slices.Concat(options.SystemDirs, d.inheritedDirs))
	var object *toolchain.Object
	if d.onlyPreprocesses() {
		object, err = d.tools.Preprocess(ctx, request, options, d.preprocessorFlags)
	} else {
		options.HostFlags = slices.Concat(options.HostFlags, u.coverage)
		object, err = d.tools.CompileObject(ctx, request, options)
	}
	if err != nil {
		return err
	}
	if u.printed, u.headers = d.show(object.Findings), object.Headers; object.Code == nil {
		return ErrRefused
	}
	return os.WriteFile(u.output, object.Code, 0o666)
}

// leaveToClang compiles C or assembly, with the headers of the ACL.
func (d *driver) leaveToClang(ctx context.Context, u *unit, name string) error {
	list := filepath.Join(d.scratch, filepath.Base(u.output)+".headers")
	args := []string{"-c", "-fPIC", "-Qunused-arguments", "-o", u.output, "-isystem", d.kit.Headers()}
	if d.onlyPreprocesses() {
		args = slices.Concat(args, []string{"-E"}, d.preprocessorFlags)
	}
	for flag, values := range map[string][]string{
		"-I": d.request.IncludeDirs, "-D": d.request.Defines, "-isystem": d.options.SystemDirs, "-include": d.options.Includes,
		"-Xclang": append([]string{"-sys-header-deps", "-header-include-file", list}, u.coverage...),
	} {
		for _, value := range values {
			args = append(args, flag, value)
		}
	}
	flags := slices.DeleteFunc(slices.Concat(d.options.Flags, d.options.HostFlags), func(flag string) bool {
		return strings.Contains(flag, "-std") && strings.Contains(flag, "++")
	})
	printed, err := d.tools.Driver(ctx, slices.Concat(args, flags, []string{"-x", u.language, name})...)
	listed, _ := os.ReadFile(list) // absent if nothing is included
	if u.headers = strings.FieldsFunc(string(listed), func(r rune) bool { return r == '\n' }); printed != "" {
		u.printed = terminal.SafeLines(printed) + "\n"
	}
	return err
}

func (d *driver) printText(units []*unit) error {
	var all []byte
	for _, u := range units {
		text, err := os.ReadFile(u.output)
		if err != nil {
			return err
		}
		all = append(all, text...)
	}
	return d.write(d.output, all)
}

// write goes to standard output if no file is named.
func (d *driver) write(name string, text []byte) error {
	if name != "" && name != standardStream {
		return os.WriteFile(name, text, 0o666)
	}
	_, err := d.stdout.Write(text)
	return err
}

func (d *driver) writeDependencies(units []*unit) error {
	rules := map[string]string{}
	for _, u := range units {
		target, file := u.object, withEnding(cmp.Or(d.output, u.object), ".d")
		switch d.action {
		case link, archive:
			target, file = cmp.Or(d.output, "a.out"), withEnding(cmp.Or(d.output, "a"), ".d")
		case listDependencies:
			file = d.output
		}
		rules[cmp.Or(d.deps.file, file)] += d.deps.rule(target, u.text, u.headers)
	}
	for file, text := range rules {
		if err := d.write(file, []byte(text)); err != nil {
			return err
		}
	}
	return nil
}
