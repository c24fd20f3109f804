package toolchain

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/toolchain/diagnose"
	"github.com/simtbox/simtbox/internal/toolchain/source"
)

// maxFileSize is the largest file that is taken for source.
const maxFileSize = 256 << 20

// build is one compilation.
type build struct {
	*Toolchain
	request Request
	dialect dialect
	options Options

	files   *source.Set
	sources []*source.File
	// late lists the headers that only clang found, because a macro names them.
	late    []string
	unasked unaskedHeaders
	// doubtsHybrid is set for the second try of files that did not compile as hybrid ones.
	doubtsHybrid bool

	// scratch is the build's own folder, and workDir the one that clang runs in.
	scratch, workDir string
	// view shows clang the respelled files, and hostView does for the host pass.
	view, hostView *overlay
	bodies         deviceBodies
	linked         linkedUnit
	// libraries are those that confined programs need to start.
	libraries []string

	mutex sync.Mutex
	// diagnostics are clang's, by pass; findings are ready to be shown.
	diagnostics map[string][]report.Finding
	findings    []report.Finding
	included    map[string]bool
}

func (t *Toolchain) newBuild(ctx context.Context, request Request, options Options) (b *build, err error) {
	if err := request.validate(); err != nil {
		return nil, err
	}
	b = &build{Toolchain: t, request: request, options: options}
	if b.dialect, err = t.newDialect(ctx, options); err != nil {
		return nil, err
	}
	return b, b.readFiles()
}

func (b *build) untrusted() bool { return b.request.Files != nil }

func (b *build) readFile(name string) ([]byte, error) {
	if b.untrusted() {
		if content, ok := b.request.Files[path.Clean(name)]; ok {
			return content, nil
		}
		return nil, fs.ErrNotExist
	}
	if text, ok := b.request.Unsaved[name]; ok {
		return []byte(text), nil
	}
	switch info, err := os.Stat(name); {
	case err != nil:
		return nil, errors.Unwrap(err)
	case info.IsDir():
		return nil, errors.New("it is a folder")
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > maxFileSize:
		return nil, fmt.Errorf("it is larger than %d MiB", maxFileSize>>20)
	}
	return os.ReadFile(name)
}

func (b *build) readFiles() error {
	b.files, b.sources = source.NewSet(b.readFile, slices.Concat(b.request.IncludeDirs, b.options.SystemDirs), b.request.Defines), nil
	for _, name := range b.request.Sources {
		file, err := b.files.Add(name)
		if err != nil {
			return badRequest("files", "cannot read %s: %v", name, err)
		}
		if strings.Contains(file.Text[:min(len(file.Text), 16)], "\x00") {
			return badRequest("files", "%s is not source text", name)
		}
		if !slices.Contains(b.sources, file) {
			b.sources = append(b.sources, file)
		}
	}
	for _, name := range slices.Concat(b.late, b.options.Includes) {
		if _, err := b.files.Add(name); err != nil {
			return badRequest("files", "cannot read %s: %v", name, err)
		}
	}
	b.files.Computed = b.files.Computed || b.options.hidesHeaders()
	b.files.Respell()
	return nil
}

func mentions(files []*source.File, words ...string) bool {
	return slices.ContainsFunc(files, func(file *source.File) bool {
		return slices.ContainsFunc(words, func(word string) bool { return len(file.Mentions(word)) > 0 })
	})
}

func (b *build) makeScratch() error {
	b.close()
	scratch, err := os.MkdirTemp(b.config.TempDir, "simtbox-")
	if err == nil {
		b.scratch = realPath(scratch)
	}
	return err
}

func (b *build) close() {
	if b.scratch != "" {
		os.RemoveAll(b.scratch)
	}
}

func (b *build) path(name string) string { return filepath.Join(b.scratch, name) }

// unit names a file of the scratch folder that belongs to a source.
func (b *build) unit(source int, extension string) string {
	return b.path(strconv.Itoa(source) + extension)
}

func (b *build) report(findings ...report.Finding) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.findings = append(b.findings, findings...)
}

func (b *build) explainer() diagnose.Program {
	return diagnose.Program{Files: b.files}
}

// errRejected ends a step whose findings say what is wrong.
var errRejected = errors.New("the source has errors")

// attempt runs the steps, and again if the passes show that they were given too little or too much.
func (b *build) attempt(ctx context.Context, steps func(context.Context) error) (findings []report.Finding, err error) {
	err = b.cache.Steadily(func() error {
		b.doubtsHybrid, b.linked = false, linkedUnit{}
		findings, err = b.converge(ctx, steps)
		if err != nil || !hasError(findings) || !slices.ContainsFunc(b.sources, b.mayBePure) {
			return err
		}
		b.doubtsHybrid = true
		if asPure, err := b.converge(ctx, steps); err == nil && !hasError(asPure) {
			findings = asPure
		}
		return ctx.Err()
	})
	return findings, err
}

func (b *build) converge(ctx context.Context, steps func(context.Context) error) ([]report.Finding, error) {
	if b.configuresLibrary() || b.dialect.choosesLaterStandard() {
		b.unasked = noHeaders
	}
	for {
		if err := b.prepare(ctx); err != nil {
			return nil, err
		}
		err := steps(ctx)
		if err != nil && !errors.Is(err, errRejected) {
			return nil, err
		}
		parsed := b.diagnosticsOf("")
		switch late := b.unseenHeaders(); {
		case len(late) > 0:
			b.late = append(b.late, late...)
			if err := b.readFiles(); err != nil {
				return nil, err
			}
		case b.unasked != noHeaders && diagnose.ClashesWithLibrary(parsed, slices.ContainsFunc(b.sources, b.isPlain)):
			b.unasked++
		case b.files.ReconcileArms(parsed):
		case b.files.Refuse(slices.Concat(b.diagnosticsOf("device"), b.assemblyErrors()), b.lacking):
		case b.reconsiderBodies():
		default:
			return b.conclude(parsed)
		}
	}
}

// diagnosticsOf gives those of one pass, or of both for "".
func (b *build) diagnosticsOf(pass string) (parsed []report.Finding) {
	for _, key := range slices.Sorted(maps.Keys(b.diagnostics)) {
		if strings.HasSuffix(key, pass) {
			parsed = append(parsed, b.diagnostics[key]...)
		}
	}
	return parsed
}

func (b *build) conclude(parsed []report.Finding) ([]report.Finding, error) {
	if err := b.badKernelRequest(parsed); err != nil {
		return nil, err
	}
	if b.options.Pure && hasError(parsed) {
		if wrong := b.wrongMode(); wrong != nil {
			return wrong, nil
		}
	}
	findings := b.explainer().Explain(parsed)
	if !hasError(findings) {
		findings = append(findings, b.findings...)
	}
	for _, file := range b.files.Files {
		if b.included[file.Name] || slices.Contains(b.sources, file) {
			findings = append(findings, file.Remarks...)
		}
	}
	return findings, nil
}

func (b *build) program(ctx context.Context) (*Program, error) {
	program := &Program{}
	findings, err := b.attempt(ctx, func(ctx context.Context) (err error) {
		// An error on one side must not hide those of the other, so neither stops the other.
		var kernelsErr, hostErr error
		var sides sync.WaitGroup
		sides.Go(func() { program.Kernels, kernelsErr = b.kernels(ctx) })
		if b.request.Target == WholeProgram {
			program.Host, hostErr = b.hostProgram(ctx)
		}
		sides.Wait()
		if kernelsErr == nil || hostErr != nil && errors.Is(kernelsErr, errRejected) {
			return hostErr
		}
		return kernelsErr
	})
	if err != nil {
		return nil, err
	}
	if program.Findings, program.Sources = findings, b.texts(); program.Failed() {
		program.Kernels, program.Host = nil, nil
	}
	return program, nil
}

func (b *build) texts() map[string]string {
	texts := map[string]string{}
	for _, file := range b.files.Files {
		texts[file.Name] = file.Text
	}
	return texts
}
