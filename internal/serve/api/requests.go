package api

import (
	"bytes"
	"context"
	"errors"
	"mime"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/labstack/echo/v4"

	"github.com/simtbox/simtbox/internal/data/arguments"
	"github.com/simtbox/simtbox/internal/data/textfile"
	"github.com/simtbox/simtbox/internal/serve/queue"
	"github.com/simtbox/simtbox/internal/session"
)

const (
	maxArgumentsSize = 256 * queue.KiB
	maxKernelName    = 4 << 10
	maxInstantiated  = 256
	// maxRecodedSize bounds the server's time for a request that is not UTF-8.
	maxRecodedSize = 4 * queue.MiB
	// earlyCheckSize is the size of request up to which a launch's arguments are
	// parsed before it is queued. Larger ones are left to the sandbox.
	earlyCheckSize = 64 << 10
)

// jobReader makes a job of a request.
type jobReader func(echo.Context, *upload) (*queue.Job, error)

func (s *Server) newJob(kind queue.Kind) *queue.Job {
	return &queue.Job{Kind: kind, Limits: s.Limits.Job}
}

func (u *upload) readAll() ([]byte, error) { return u.read(u.limits.Request, "--max-request") }

func (u *upload) hasType(wanted string) bool {
	mediaType, _, _ := mime.ParseMediaType(u.c.Request().Header.Get(echo.HeaderContentType))
	return mediaType == wanted
}

// readJSON takes a body as editors and shells save it. encoding/json alone would
// refuse a byte-order mark, and replace what is not UTF-8 without a word.
func (u *upload) readJSON() ([]byte, error) {
	body, err := u.readAll()
	if err != nil {
		return nil, err
	}
	return recodeJSON(body)
}

func recodeJSON(body []byte) ([]byte, error) {
	switch {
	case bytes.HasPrefix(body, []byte("\x00asm")):
		return nil, queue.Invalid("Content-Type", "send a module to /modules as application/wasm")
	case queue.Size(len(body)) > maxRecodedSize && !utf8.Valid(body):
		return nil, queue.Invalid("body", "must be UTF-8, since it is larger than %v", maxRecodedSize)
	}
	return textfile.ToUTF8(body), nil
}

func (s *Server) readRun(_ echo.Context, u *upload) (*queue.Job, error) {
	body, err := u.readJSON()
	if err != nil {
		return nil, err
	}
	f, job := parseFields(body), s.newJob(queue.KindRun)
	request := &job.Request
	request.Source, request.Inputs = s.readSource(f), readInputs(f)
	f.read("stdin", &request.Stdin, "a string")
	f.read("args", &request.Args, "a list of strings")
	if all := strings.Join(request.Args, " "); strings.Contains(all, "\x00") {
		f.fail("args", "an argument cannot hold a zero byte")
	} else if queue.Size(len(all)) > maxArgumentsSize {
		f.fail("args", "the limit is %v in all", maxArgumentsSize)
	}
	readSettings(f, job)
	return job, f.finish()
}

// readSettings reads what runs and launches have in common.
func readSettings(f *fields, job *queue.Job) {
	request := &job.Request
	f.read("mode", &request.Mode, "run, check or profile")
	if _, err := session.ParseMode(clip(request.Mode)); err != nil {
		f.fail("mode", "%v", err)
	}
	request.Seed, request.Seeded = f.number("seed")
	if milliseconds, _ := f.number("timeout_ms"); milliseconds > 0 && milliseconds < uint64(job.Limits.RunTime.Milliseconds()) {
		job.Limits.RunTime = time.Duration(milliseconds) * time.Millisecond
	}
}

func (s *Server) readLaunch(c echo.Context, u *upload) (*queue.Job, error) {
	body, err := u.readAll()
	if err != nil {
		return nil, err
	}
	job, err := s.parseLaunch(body, u.hasType(binaryType))
	if err != nil || job.Request.Files != nil {
		return job, err
	}
	return job, s.checkModule(c.Request().Context(), job.Request.Module)
}

func (s *Server) parseLaunch(body []byte, binary bool) (_ *queue.Job, err error) {
	job := s.newJob(queue.KindLaunch)
	request := &job.Request
	text, attached, _ := bytes.Cut(body, []byte{0})
	if request.Binary = binary; binary {
		body, request.Bytes = text, attached
	} else if len(attached) > 0 && bytes.Contains(text, []byte(`"offset"`)) {
		return nil, queue.Invalid("Content-Type", "send a launch that has bytes after its JSON as %s", binaryType)
	}
	if body, err = recodeJSON(body); err != nil {
		return nil, err
	}
	f := parseFields(body)
	hasModule, hasFiles, hasDefines := f.read("module", &request.Module, "a module's id"), f.raw("files") != nil, f.raw("defines") != nil
	switch {
	case hasModule == hasFiles:
		f.fail("module", `give either "module" or "files"`)
	case hasFiles:
		request.Source = s.readSource(f)
	case hasDefines && len(readDefines(f)) > 0:
		f.fail("defines", "a module is compiled already; give them with its files")
	}
	f.read("kernel", &request.Kernel, "a kernel's name")
	checkKernelName(f, "kernel", request.Kernel)
	if request.KernelsOnly = true; hasFiles && strings.Contains(request.Kernel, "<") {
		request.Instantiate = []string{request.Kernel}
	}
	request.Grid = f.shape("grid")
	// Only the module knows whether the kernel is hybrid, and takes none.
	request.NoBlock = f.raw("block") == nil
	if !request.NoBlock {
		request.Block = f.shape("block")
	}
	request.DynUbufSize, _ = f.number("dyn_ubuf_size")
	f.read("args", &request.KernelArgs, "a list of numbers, buffers and structs")
	request.Expected = arguments.JSONExpectations{Expect: f.raw("expect"), Rtol: f.raw("rtol"), Atol: f.raw("atol")}
	if len(body) <= earlyCheckSize {
		_, err := request.Call(request.Bytes)
		if wrong, ok := errors.AsType[*arguments.Error](err); ok {
			f.fail(wrong.Field, "%s", wrong.Message)
		}
	}
	readSettings(f, job)
	return job, f.finish()
}

func checkKernelName(f *fields, field, name string) {
	if name == "" || len(name) > maxKernelName || strings.ContainsFunc(name, unicode.IsControl) {
		f.fail(field, "must be a kernel's name, on one line of up to %d bytes", maxKernelName)
	}
}

func (s *Server) checkModule(ctx context.Context, id string) error {
	if !queue.IsID(id) {
		return queue.MissingModule()
	}
	_, err := s.Store.Module(ctx, id)
	if errors.Is(err, queue.ErrNotFound) {
		return queue.MissingModule()
	}
	return err
}

func (s *Server) readModule(_ echo.Context, u *upload) (*queue.Job, error) {
	job := s.newJob(queue.KindModule)
	if u.hasType("application/wasm") {
		var err error
		job.Upload, err = u.read(s.Limits.Job.Module, "--max-module")
		return job, err
	}
	body, err := u.readJSON()
	if err != nil {
		return nil, err
	}
	f, request := parseFields(body), &job.Request
	request.Source = s.readSource(f)
	request.KernelsOnly = true
	if f.read("instantiate", &request.Instantiate, `a list of template kernels, such as ["scale<float>"]`) {
		if len(request.Instantiate) > maxInstantiated {
			f.fail("instantiate", "the limit is %d kernels", maxInstantiated)
		}
		for _, name := range request.Instantiate {
			checkKernelName(f, "instantiate", name)
		}
	}
	return job, f.finish()
}
