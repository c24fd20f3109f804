package toolchain

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/simtbox/simtbox/internal/debuginfo"
	"github.com/simtbox/simtbox/internal/toolchain/cache"
	"github.com/simtbox/simtbox/internal/toolchain/diagnose"
	"github.com/simtbox/simtbox/internal/toolchain/source"
)

// isPlain tells ordinary C++, which may use the device library's names for itself, from Ascend C.
func (b *build) isPlain(file *source.File) bool {
	if ending := strings.ToLower(path.Ext(file.Name)); b.options.Ascend || ending == ".asc" || ending == ".cu" {
		return false
	}
	forced := slices.ContainsFunc(b.options.Includes, func(name string) bool { return b.namesDevice(b.files.File(name)) })
	usesLibrary := slices.ContainsFunc(file.Reach(), func(reached *source.File) bool { return strings.Contains(reached.Text, "simt_api/") })
	return !forced && !usesLibrary && !b.namesDevice(file) && !b.isHybrid(file)
}

// pass is one side's run of the front end.
type pass struct {
	name string
	// dialect is the part of the arguments that a precompiled header depends on.
	dialect, args []string
	// side is the flags that the command line has for this pass alone.
	side      []string
	extension string
	// plain is set for ordinary C++, which gets no prelude.
	plain bool
	// quiet drops the warnings, where -w would also hide the one that is made an error.
	quiet bool
	// namesConstants makes findings of the warnings of diagnose.ConstantFlags.
	namesConstants bool
	// header gives the dialect's precompiled header. The cache reads all of it each time that it is asked.
	header func() (string, error)
}

// compileAll runs a pass over some of the sources, by index.
func (b *build) compileAll(ctx context.Context, p pass, sources []int) error {
	in := func(dialect []string) pass {
		p := p
		p.dialect, p.header = dialect, sync.OnceValues(func() (string, error) { return b.precompiled(ctx, dialect) })
		return p
	}
	pure, mixed := in(p.dialect), in(hybrid(p.dialect))
	rejected := make([]bool, len(b.sources))
	var tasks []func(context.Context) error
	for _, i := range sources {
		tasks = append(tasks, func(ctx context.Context) (err error) {
			own := pure
			if !p.plain && b.isHybrid(b.sources[i]) {
				own = mixed
			}
			rejected[i], err = b.compile(ctx, own, i)
			return err
		})
	}
	if err := parallel(ctx, tasks...); err != nil || !slices.Contains(rejected, true) {
		return err
	}
	return errRejected
}

const memberMacro = "-D" + source.MemberMacro

func (b *build) compile(ctx context.Context, p pass, source int) (rejected bool, err error) {
	view, prelude, err := b.prelude(p, source)
	if err != nil {
		return false, err
	}
	name := b.sources[source].Name
	if strings.HasPrefix(name, "-") || strings.HasPrefix(name, "@") {
		name = "./" + name
	}
	headerList := b.unit(source, "."+p.name+".headers")
	args := slices.Concat([]string{"-cc1"}, p.dialect, prelude, b.options.frontEnd(), diagnose.VarargsFlags, p.args, []string{
		"-cuid=" + b.unitID(source), "-main-file-name", "./" + path.Base(name), "-sys-header-deps", "-header-include-file", headerList,
		memberMacro, "-o", b.unit(source, p.extension), name,
	})
	if b.unasked != usualHeaders && b.isPlain(b.sources[source]) && !b.files.Computed {
		args = append(args, "-U__SIMTBOX__")
	}
	if b.untrusted() && !b.confined() {
		args = append(args, "-fno-gnu-inline-asm")
	}
	for _, folder := range b.request.IncludeDirs {
		args = append(args, "-I"+folder)
	}
	for _, define := range b.files.Defines() {
		args = append(args, "-D"+define)
	}
	args = append(args, sourceFlags(p.side)...)
	output, err := b.runReading(ctx, view.contents(), b.workDir, b.llvm.clang, args...)
	diagnostics := diagnose.RefuseNarrowVarargs(diagnose.Parse(output), !p.quiet)
	if p.namesConstants {
		diagnostics = diagnose.NameUndefinedConstants(diagnostics, func(name string) string {
			if file := b.files.File(name); file != nil {
				return file.Respelled
			}
			return ""
		})
	}
	var failed *failedError
	if rejected = (err == nil || errors.As(err, &failed)) && hasError(diagnostics); err != nil && !rejected {
		return false, err
	}
	headers, _ := os.ReadFile(headerList) // absent if clang gave up at once

	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.diagnostics[fmt.Sprintf("%06d %s", source, p.name)] = diagnostics
	for header := range strings.Lines(strings.NewReplacer(`\\`, `\`, `\"`, `"`).Replace(string(headers))) {
		b.included[path.Clean(strings.TrimSuffix(header, "\n"))] = true
	}
	return rejected, nil
}

// hostObjects runs the host pass of a whole program, and gives the files that it wrote.
func (b *build) hostObjects(ctx context.Context) (objects []string, err error) {
	for i := range b.sources {
		objects = append(objects, b.unit(i, ".o"))
	}
	// The kernel module is handed to the device directly, so the program embeds an empty one.
	args := []string{"-fcuda-include-gpubinary", ownHeaders + "/simtbox/no_kernels"}
	err = b.compileHost(ctx, pass{name: "host", dialect: b.dialect.host, args: args, extension: ".o", quiet: true})
	if err != nil || b.llvm.version == oldestLLVM {
		return objects, err
	}
	return append(objects, b.path("handles.o")), b.defineHandles(ctx)
}

// defineHandles makes the object of a variable for each file that newer clangs leave to their driver.
func (b *build) defineHandles(ctx context.Context) error {
	var ir []byte
	for i := range b.sources {
		ir = fmt.Appendf(ir, "@%s%s = hidden global ptr null\n", handleSymbol, symbolSuffix(b.unitID(i)))
	}
	if err := os.WriteFile(b.path("handles.ll"), ir, 0o600); err != nil {
		return err
	}
	_, err := b.run(ctx, b.llvm.llc, "-relocation-model=pic", "-filetype=obj", "handles.ll", "-o", "handles.o")
	return err
}

// unitID sets a file's static kernels apart from all others that may be linked with them.
func (b *build) unitID(source int) string {
	return cache.Key(b.sources[source].Name, b.options.salt)
}

// unseenHeaders lists the user's headers that clang read without their having been respelled.
func (b *build) unseenHeaders() (names []string) {
	if !b.files.Computed {
		return nil
	}
	for name := range b.included {
		if _, isOwn := b.request.Files[name]; b.files.File(name) == nil && debuginfo.IsUserFile(name) && (isOwn || !b.untrusted()) && !strings.HasPrefix(name, b.scratch) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (b *build) allSources() []int {
	indices := make([]int, len(b.sources))
	for i := range indices {
		indices[i] = i
	}
	return indices
}
