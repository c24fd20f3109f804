package toolchain

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/dustin/go-humanize"

	"github.com/simtbox/simtbox/internal/confine"
	"github.com/simtbox/simtbox/internal/toolchain/cache"
)

const defaultCacheSize = "1GiB"

// Config says where a Toolchain keeps its files.
// The zero value suits the command line.
type Config struct {
	// LLVMDir is the installation to use, the folder above its bin. It
	// defaults to $SIMTBOX_LLVM, or the newest complete one in the usual places.
	LLVMDir string
	// CacheDir defaults to $SIMTBOX_CACHE, or simtbox in the user's cache folder.
	CacheDir string
	// SharedCacheDir is another Toolchain's CacheDir, which is read first and never written.
	SharedCacheDir string
	// TempDir holds each compilation's scratch folder. It defaults to the system's.
	TempDir string
}

// Toolchain compiles programs. It is safe for concurrent use, also beside
// other processes with the same cache.
type Toolchain struct {
	config Config
	llvm   *llvm
	// identity is part of every key.
	identity    string
	cache, kits *cache.Cache
	// canConfine is set if the system can hide files from LLVM's programs.
	canConfine bool
}

// New finds LLVM, without running it. The error says what to install.
func New(config Config) (*Toolchain, error) {
	found := findLLVM(config.LLVMDir)
	if missing := found.missing(); len(missing) > 0 {
		if chosen := cmp.Or(config.LLVMDir, os.Getenv("SIMTBOX_LLVM")); chosen != "" {
			return nil, fmt.Errorf("the LLVM in %s lacks: %s", chosen, strings.Join(missing, ", "))
		}
		return nil, fmt.Errorf("the compiler is not complete (missing: %s); install it with: %s", strings.Join(missing, ", "),
			strings.Join(found.installCommands(), ", or with: "))
	}
	results, err := OpenCache(config.CacheDir)
	if err != nil {
		return nil, err
	}
	t := &Toolchain{config: config, llvm: found, identity: found.identity(), cache: results}
	t.kits = &cache.Cache{Dir: filepath.Join(t.cache.Dir, "kits"), Limit: math.MaxInt64}
	t.canConfine = confine.CanHideFiles()
	if config.SharedCacheDir != "" {
		t.cache.Shared = realPath(config.SharedCacheDir)
	}
	return t, nil
}

// OpenCache gives the cache in a folder, or in the user's if that is empty.
func OpenCache(dir string) (*cache.Cache, error) {
	limit, err := humanize.ParseBytes(cmp.Or(os.Getenv("SIMTBOX_CACHE_SIZE"), defaultCacheSize))
	if err != nil {
		return nil, fmt.Errorf("SIMTBOX_CACHE_SIZE must be a size such as %s: %w", defaultCacheSize, err)
	}
	dir = cmp.Or(dir, os.Getenv("SIMTBOX_CACHE"))
	if dir == "" {
		if dir, err = defaultCacheDir(); err != nil {
			return nil, err
		}
	}
	return &cache.Cache{Dir: realPath(dir), Limit: int64(limit)}, nil
}

// defaultCacheDir falls back on a private temporary folder, since CI jobs often have no home.
func defaultCacheDir() (string, error) {
	if base, err := os.UserCacheDir(); err == nil {
		const writable = 2
		if dir := filepath.Join(base, "simtbox"); os.MkdirAll(dir, 0o755) == nil && syscall.Access(dir, writable) == nil {
			return dir, nil
		}
	}
	dir := filepath.Join(os.TempDir(), fmt.Sprintf("simtbox-cache-%d", os.Getuid()))
	_ = os.Mkdir(dir, 0o700) // what counts is what is there now
	if info, err := os.Lstat(dir); err == nil && info.IsDir() && info.Mode().Perm() == 0o700 {
		if owner, ok := info.Sys().(*syscall.Stat_t); ok && int(owner.Uid) == os.Getuid() {
			return dir, nil
		}
	}
	return "", fmt.Errorf("there is no cache folder in your home, and %s is not yours alone; set SIMTBOX_CACHE to a folder that you can write", dir)
}

// LLVMDir is the installation in use, for another Toolchain's Config.
func (t *Toolchain) LLVMDir() string { return t.llvm.root }
