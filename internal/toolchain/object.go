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
	"github.com/simtbox/simtbox/internal/toolchain/device"
)

// Object is the outcome of compiling one file for this machine.
type Object struct {
	// Code is the object file or the preprocessed text, or nil if the source has an error.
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
	return t.compileOne(ctx, request, options, func(ctx context.Context, b *build) ([]byte, error) {
		if err := b.object(ctx); err != nil {
			return nil, err
		}
		return os.ReadFile(b.unit(0, ".o"))
	})
}

func (t *Toolchain) compileOne(ctx context.Context, request Request, options Options, steps func(context.Context, *build) ([]byte, error)) (*Object, error) {
	request.Target, request.Defines = WholeProgram, options.takeLibraryOptions(request.Defines)
	options.salt = fmt.Sprintf("%q %q %q %q %q", realPath("."), request.IncludeDirs, request.Defines, options.Flags, options.DeviceFlags)
	b, err := t.newBuild(ctx, request, options)
	if err != nil {
		return nil, err
	}
	defer b.close()
	var code []byte
	findings, err := b.attempt(ctx, func(ctx context.Context) (err error) {
		code, err = steps(ctx, b)
		return err
	})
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
	object.Code = append([]byte{}, code...)
	return object, nil
}

// hostPass is that of an object, without its action.
func (b *build) hostPass() pass {
	host := pass{name: "host", dialect: b.dialect.host, extension: ".o", plain: b.isPlain(b.sources[0]), side: b.options.HostFlags}
	if host.plain {
		host.dialect = b.dialect.plain
	}
	return host
}

// linkedUnit is the kernel module of an object's IR.
type linkedUnit struct {
	ir     string
	steps  *device.Build
	module []byte
}

func (b *build) object(ctx context.Context) error {
	host := b.hostPass()
	if host.plain {
		return b.compileHost(ctx, host)
	}
	units, err := b.deviceIR(ctx, b.devicePass())
	if errors.Is(err, errRejected) {
		// The host pass may have errors of its own.
		return errors.Join(b.compileHost(ctx, host), err)
	} else if err != nil {
		return err
	}
	carried := deviceUnit{Symbol: symbolSuffix(b.unitID(0)), Join: b.options.Relocatable}
	var module []byte
	if len(units) > 0 {
		carried.IR = string(units[0])
		// The passes may be repeated for the host's sake alone, and this step takes longest.
		if b.linked.module == nil || b.linked.ir != carried.IR {
			b.linked = linkedUnit{ir: carried.IR, steps: b.newDeviceBuild()}
			b.linked.module, err = b.linkKernels(ctx, b.linked.steps, units)
		}
		steps := b.linked.steps
		module = b.linked.module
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
	return b.compileHost(ctx, host)
}
