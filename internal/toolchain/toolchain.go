package toolchain

import (
	"context"
	"errors"
	"os/exec"
)

// Config says where a Toolchain keeps its files and how it starts programs.
// The zero value suits the command line.
type Config struct {
	// CacheDir defaults to $SIMTBOX_CACHE, or simtbox in the user's cache folder.
	CacheDir string
	// SharedCacheDir is another Toolchain's CacheDir, which is read first and never written.
	SharedCacheDir string
	// TempDir holds each compilation's scratch folder. It defaults to the system's.
	TempDir string
	// Confine, if set, may change or wrap each command that reads the user's
	// source or something made from it. The command writes only below scratch.
	Confine func(cmd *exec.Cmd, scratch string) error
}

// Toolchain compiles programs. It is safe for concurrent use, also beside
// other processes with the same cache.
type Toolchain struct{}

// New finds LLVM, without running it. The error says what to install.
func New(config Config) (*Toolchain, error) { return &Toolchain{}, nil }

// Compile builds a program, or takes it from the cache. Errors in the source
// are findings of the Program; the error is a *RequestError, the context's, or
// a failure of the toolchain itself.
func (t *Toolchain) Compile(ctx context.Context, request Request) (*Program, error) {
	return nil, errors.ErrUnsupported
}

// Warm fills the cache with all that compiling for the sandbox needs.
func (t *Toolchain) Warm(ctx context.Context) error { return errors.ErrUnsupported }

// SystemPaths lists the folders that the compiler reads and runs programs from,
// beside the caches and the system's shared libraries.
func (t *Toolchain) SystemPaths() []string { return nil }

// Part is one thing that must be installed.
type Part struct {
	Name string
	// Path is where it was found, or empty if it is missing.
	Path string
}

// Survey looks for every part. If one is missing, install is the shell command
// that installs it on this system.
func Survey() (parts []Part, install string) { return nil, "" }
