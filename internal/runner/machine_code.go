package runner

import (
	"context"
	"crypto/sha256"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"

	"github.com/simtbox/simtbox/internal/host"
	"github.com/simtbox/simtbox/internal/jobs"
	"github.com/simtbox/simtbox/internal/sandbox"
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
func (r *Runner) translate(ctx context.Context, job *jobs.Job, module []byte) (machineCode, error) {
	t := &task{Job: jobs.Job{Limits: job.Limits}, Program: toolchain.Program{Host: module}, Translate: true}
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
func (c *child) translate(ctx context.Context) (jobs.Result, error) {
	debug.SetMemoryLimit(int64(c.Job.Limits.CompileMemory / 2))
	if err := sandbox.Restrict(sandbox.Restrictions{FileSize: uint64(compileScratch)}); err != nil {
		return jobs.Result{}, err
	}
	config := host.Config{Program: c.Program.Host, Check: c.Job.Request.Mode == string(session.ModeCheck), CacheDir: codeFolder}
	if err := host.Precompile(ctx, config); err != nil {
		return jobs.Result{}, err
	}
	names, _ := filepath.Glob(filepath.Join(codeFolder, "*", "*"))
	for _, name := range names {
		if data, err := os.ReadFile(name); err == nil && jobs.Size(len(data)) <= partLimit(c.Job.Limits) {
			c.parent.send(hostFrame, data)
			return jobs.Answer("", name), nil
		}
	}
	return jobs.Answer("", ""), nil
}

// install gives the folder to use as wazero's cache, if any.
func (code machineCode) install() (cacheDir string) {
	if os.MkdirAll(filepath.Dir(code.Name), 0o700) != nil || os.WriteFile(code.Name, code.Data, 0o600) != nil {
		return ""
	}
	return codeFolder
}
