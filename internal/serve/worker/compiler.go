package worker

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"sync"

	"github.com/simtbox/simtbox/internal/confine"
	"github.com/simtbox/simtbox/internal/serve/queue"
	"github.com/simtbox/simtbox/internal/toolchain"
)

// readyCompilers is how many children wait to compile. They start much faster than they work.
const readyCompilers = 2

// compiler compiles jobs' files in children, and remembers the latest programs.
type compiler struct {
	config   Config
	folder   string
	programs *cache[*toolchain.Program]

	ctx       context.Context
	stop      func()
	rewarming sync.Mutex

	mu sync.Mutex
	// preparing is closed when the latest try to set up the toolchain has ended.
	preparing chan struct{}
	failure   error
	// setup is what a child, with no environment, could not find by itself.
	setup    prepared
	children *pool
}

// prepared is what the parent makes once for all children.
type prepared struct {
	toolchain.Config
	// launcher comes from no child, since it is what confines a program.
	launcher []byte
}

func newCompiler(config Config, folder string) *compiler {
	c := &compiler{config: config, folder: folder, programs: newCache[*toolchain.Program]()}
	c.ctx, c.stop = context.WithCancel(context.Background())
	c.prepare()
	return c
}

// prepare starts to set up the toolchain, unless that is under way or done. It
// tries again after a failure, since clang may have been installed by now.
func (c *compiler) prepare() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.preparing != nil && c.failure == nil {
		return c.preparing
	}
	c.preparing, c.failure = make(chan struct{}), nil
	go func() {
		setup, access, err := c.warm()
		if err != nil && c.ctx.Err() == nil {
			c.config.Log.Warn("source cannot be compiled; uploaded modules still run", "error", err)
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.setup, c.failure = setup, err; err == nil {
			c.children = newPool(readyCompilers, func() (*confine.Child, error) { return confine.Spawn(c.folder, access, true) })
			c.inBackground(func() { _ = c.warmHybrid() }) // after a failure, the first hybrid job has it tried again
		}
		close(c.preparing)
	}()
	return c.preparing
}

func (c *compiler) warm() (prepared, confine.Access, error) {
	tools, err := c.newToolchain()
	if err == nil {
		err = os.MkdirAll(c.config.CacheDir, 0o700)
	}
	if err == nil {
		err = tools.Warm(c.ctx)
	}
	var launcher []byte
	if err == nil {
		launcher, err = tools.Launcher(c.ctx)
	}
	if err != nil {
		return prepared{}, confine.Access{}, err
	}
	readable, err := tools.SystemPaths(c.ctx)
	// After an upgrade, which outdates SystemPaths, clang may need other shared libraries.
	readable = append(readable, toolchain.LibraryFolders()...)
	setup := prepared{toolchain.Config{LLVMDir: tools.LLVMDir(), SharedCacheDir: c.config.CacheDir}, launcher}
	return setup, confine.Access{Read: append(readable, c.config.CacheDir)}, err
}

// warmHybrid comes after the rest, so that no pure program waits for it.
func (c *compiler) warmHybrid() error {
	tools, err := c.newToolchain()
	if err != nil {
		return err
	}
	return tools.WarmHybrid(c.ctx)
}

func (c *compiler) newToolchain() (*toolchain.Toolchain, error) {
	return toolchain.New(toolchain.Config{CacheDir: c.config.CacheDir, TempDir: c.folder})
}

// warmAgain mends the cache after it was removed, or LLVM was upgraded.
func (c *compiler) warmAgain() {
	c.inBackground(func() {
		_, _, err := c.warm()
		c.config.Log.Warn("a job found no precompiled headers, so they were made again", "error", errors.Join(err, c.warmHybrid()))
	})
}

// inBackground starts work on the cache, unless some is going on.
func (c *compiler) inBackground(work func()) {
	if c.rewarming.TryLock() {
		go func() {
			defer c.rewarming.Unlock()
			work()
		}()
	}
}

func (c *compiler) close() {
	c.stop()
	c.rewarming.Lock()
	<-c.prepare()
	if c.children != nil {
		c.children.close()
	}
}

// compile gives a program that the caller must not change.
func (c *compiler) compile(ctx context.Context, job *queue.Job) (*toolchain.Program, error) {
	key := sourceDigest(job)
	if program, ok := c.programs.get(key); ok {
		return program, nil
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-c.prepare():
	}
	c.mu.Lock()
	children, setup, failure := c.children, c.setup, c.failure
	c.mu.Unlock()
	if children == nil {
		return nil, &queue.Problem{Status: http.StatusServiceUnavailable, Detail: fmt.Sprint("the server cannot compile: ", failure)}
	}

	t := &task{Job: queue.Job{Request: queue.Request{Source: job.Request.Source}, Limits: job.Limits}, Toolchain: &setup.Config}
	said, err := supervise(ctx, children, t, compileBounds(job.Limits), unheard{})
	if err != nil {
		return nil, err
	}
	var answer compiled
	if err := said.decode(&answer); err != nil {
		return nil, err
	} else if answer.Cold {
		c.warmAgain()
	}
	program := &answer.Program
	program.Kernels, program.Host, program.Path, program.Launcher = said.parts[kernelsFrame], nil, "", nil
	if host := said.parts[hostFrame]; len(host) > 0 {
		program.Host, program.Launcher = host, setup.launcher
	}
	if !program.Failed() { // A failure may be the moment's, such as a lack of memory.
		c.programs.add(key, program, len(said.result.Body)+len(program.Kernels)+len(program.Host))
	}
	return program, nil
}

// sourceDigest stands for all that the compiled program depends on.
func sourceDigest(job *queue.Job) digest {
	identity, _ := json.Marshal([]any{job.Request.Source, job.Limits.Module}) // Strings and numbers always encode.
	return sha256.Sum256(identity)
}

func compileRequest(r queue.Source) toolchain.Request {
	request := toolchain.Request{Target: toolchain.WholeProgram, Files: map[string][]byte{}, Defines: r.Defines, Instantiate: r.Instantiate, WatchHost: true}
	if r.KernelsOnly {
		request.Target = toolchain.KernelsOnly
	}
	for name, text := range r.Files {
		request.Files[name] = []byte(text)
	}
	return request
}

// unheard is the listener of a child that has no events.
type unheard struct{}

func (unheard) Output(string, []byte) {}
func (unheard) Add([]byte)            {}
