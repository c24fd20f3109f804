package worker

import (
	"context"
	"crypto/sha256"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"

	"github.com/simtbox/simtbox/internal/confine"
	"github.com/simtbox/simtbox/internal/host/wasi"
	"github.com/simtbox/simtbox/internal/serve/queue"
	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/toolchain"
)

// codeFolder is wazero's cache in a child. The program cannot see it.
const codeFolder = "code"

// machineCode is a host module as a file of wazero's cache.
type machineCode struct {
	Name string
	Data []byte
}

// translate gives a host module's machine code. A child of its own makes it, so
// that it takes none of the time to run, and so that what later jobs get depends
// on the module alone, never on what some run of it was given.
func (r *Runner) translate(ctx context.Context, job *queue.Job, module []byte) (machineCode, error) {
	t := &task{Job: queue.Job{Limits: job.Limits}, Program: toolchain.Program{Host: module}, Translate: true}
	if job.Request.Mode == string(session.ModeCheck) { // Only this mode changes the code.
		t.Job.Request.Mode = job.Request.Mode
	}
	key := sha256.Sum256(slices.Concat([]byte(t.Job.Request.Mode+"\x00"), module))
	code, ok := r.machineCode.get(key)
	if ok {
		return code, nil
	}
	said, err := supervise(ctx, r.executors, t, compileBounds(job.Limits), unheard{})
	if err == nil {
		err = said.decode(&code.Name)
	}
	if err == nil {
		code.Data = said.parts[hostFrame]
		r.machineCode.add(key, code, len(code.Name)+len(code.Data))
	}
	return code, err
}

// translate answers with the file's name, which is empty if there is no file to keep.
func (c *child) translate(ctx context.Context) (queue.Result, error) {
	debug.SetMemoryLimit(int64(c.Job.Limits.CompileMemory / 2))
	if err := confine.Restrict(confine.Restrictions{FileSize: uint64(compileScratch)}); err != nil {
		return queue.Result{}, err
	}
	config := wasi.Config{Program: c.Program.Host, Check: c.Job.Request.Mode == string(session.ModeCheck), CacheDir: codeFolder}
	if err := wasi.Precompile(ctx, config); err != nil {
		return queue.Result{}, err
	}
	names, _ := filepath.Glob(filepath.Join(codeFolder, "*", "*"))
	for _, name := range names {
		if data, err := os.ReadFile(name); err == nil && queue.Size(len(data)) <= partLimit(c.Job.Limits) {
			c.parent.send(hostFrame, data)
			return queue.Answer("", name), nil
		}
	}
	return queue.Answer("", ""), nil
}

// install gives the folder to use as wazero's cache, if any.
func (code machineCode) install() (cacheDir string) {
	if os.MkdirAll(filepath.Dir(code.Name), 0o700) != nil || os.WriteFile(code.Name, code.Data, 0o600) != nil {
		return ""
	}
	return codeFolder
}
