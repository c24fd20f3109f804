package toolchain

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/report"
)

// Options are what a compiler's command line can say beyond a Request.
type Options struct {
	// SystemDirs and Includes are -isystem and -include.
	SystemDirs, Includes []string
	// Flags are clang's own, such as -O2, -Wall, -UNAME or -std=c++20.
	Flags []string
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

// isForSourceOnly tells the flags that leave the precompiled header alone.
func isForSourceOnly(flag string) bool {
	return strings.HasPrefix(flag, "-W") || strings.HasPrefix(flag, "-U") || strings.HasPrefix(flag, "-pedantic") || flag == "-w"
}

func (o Options) codeFlags() []string {
	return slices.DeleteFunc(slices.Clone(o.Flags), isForSourceOnly)
}

// choosesOtherStandard rules the precompiled header out: with one for C++20, clang 19 crashes on delete.
func (o Options) choosesOtherStandard() bool {
	return slices.ContainsFunc(o.Flags, func(flag string) bool { return strings.Contains(flag, "-std=") && !strings.HasSuffix(flag, "++17") })
}

func (o Options) frontEnd() []string {
	flags := slices.DeleteFunc(slices.Clone(o.Flags), func(flag string) bool { return !isForSourceOnly(flag) })
	return slices.Concat(each("-isystem", o.SystemDirs), each("-include", o.Includes), flags,
		[]string{"-Wno-dollar-in-identifier-extension", "-Wno-unknown-warning-option", "-Wno-duplicate-decl-specifier"})
}

// Object is the outcome of compiling one file for this machine.
type Object struct {
	// Code is the object file, or nil if the source has an error.
	Code []byte
	// Findings include clang's warnings. Sources is as in a Program.
	Findings []report.Finding
	Sources  map[string]string
	// Headers are the files that it includes, but for the toolchain's own.
	Headers []string
}

// CompileObject compiles the request's one source to a native object, which
// carries its kernel module and can be linked by any linker. If its device code
// refers to that of other files, it must be linked by Link.
func (t *Toolchain) CompileObject(ctx context.Context, request Request, options Options) (*Object, error) {
	request.Target = WholeProgram
	options.salt = fmt.Sprintf("%q %q %q %q", realPath("."), request.IncludeDirs, request.Defines, options.Flags)
	b, err := t.newBuild(ctx, request, options)
	if err != nil {
		return nil, err
	}
	defer b.close()
	findings, err := b.attempt(ctx, b.object)
	if err != nil {
		return nil, err
	}
	object := &Object{Findings: findings, Sources: b.texts()}
	if hasError(findings) {
		return object, nil
	}
	object.Headers = slices.DeleteFunc(slices.Sorted(maps.Keys(b.included)), func(name string) bool {
		return strings.HasPrefix(name, ownHeaders) || strings.HasPrefix(name, b.scratch)
	})
	object.Code, err = os.ReadFile(b.unit(0, ".o"))
	return object, err
}

func (b *build) object(ctx context.Context) error {
	host := pass{name: "host", dialect: b.dialect.plain, args: append(b.watchFlags(), "-emit-obj"), extension: ".o", plain: true}
	if b.isPlain(b.sources[0]) {
		return b.compileAll(ctx, host, b.allSources())
	}
	host.dialect, host.plain = b.dialect.host, false
	units, err := b.deviceIR(ctx)
	if errors.Is(err, errRejected) {
		// The host pass may have errors of its own.
		return errors.Join(b.compileAll(ctx, host, b.allSources()), err)
	} else if err != nil {
		return err
	}
	carried := deviceUnit{Symbol: symbolSuffix(b.unitID(0)), Join: b.options.Relocatable}
	var module []byte
	if len(units) > 0 {
		carried.IR = string(units[0])
		steps := b.newDeviceBuild()
		module, err = b.linkKernels(ctx, steps, units)
		b.report(steps.Findings...)
		if len(steps.Undefined) > 0 && !hasError(steps.Findings) {
			carried.Join = true
		} else if err != nil {
			return err
		}
	}
	embedding, err := b.embed(carried, module)
	if err != nil {
		return err
	}
	host.args = append(host.args, "-include", embedding)
	return b.compileAll(ctx, host, b.allSources())
}
