package wasi

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	wasi "github.com/tetratelabs/wazero/experimental/sys"
	"github.com/tetratelabs/wazero/experimental/sysfs"
	"github.com/tetratelabs/wazero/sys"

	"github.com/simtbox/simtbox/internal/report"
)

// folder is the program's whole file system: one directory at its real path,
// so that absolute paths into it work, and /dev/null. wazero's own mounts would
// follow a symbolic link out of the directory.
type folder struct {
	wasi.UnimplementedFS
	// path is empty if the program sees no directory.
	path string
	// root vets each name before files is given it.
	root    *os.Root
	files   wasi.FS
	refused func(name string)
	// onWrite may be nil.
	onWrite func(path string)
}

func openFolder(dir string, refused func(name string)) (*folder, error) {
	f := &folder{refused: refused}
	if dir == "" {
		return f, nil
	}
	var err error
	if f.path, err = filepath.Abs(dir); err == nil {
		f.root, err = os.OpenRoot(f.path)
	}
	if err != nil {
		return nil, fmt.Errorf("opening the program's folder: %w", err)
	}
	f.files = sysfs.DirFS(f.path)
	return f, nil
}

func (f *folder) close() {
	if f.root != nil {
		_ = f.root.Close() // it was only read
	}
}

func (g *guest) pathRefused(name string) {
	reason := "this run has no folder"
	if g.Dir != "" {
		reason = "it is outside the one folder that the sandbox shows (--dir)"
	}
	g.report(report.Portability, fmt.Sprintf("the program is refused %q, since %s", name, reason), g.stack)
}

// below gives the rest of a clean absolute path that is at or below another.
func below(ancestor, name string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(name+"/", strings.TrimSuffix(ancestor, "/")+"/")
	return path.Clean(rest), ok
}

// Whether an operation follows a symbolic link at the end of a name.
const (
	follow   = true
	noFollow = false
)

// inside runs an operation on a name relative to the folder, if it stays within.
func (f *folder) inside(name string, follows bool, operation func(name string) wasi.Errno) wasi.Errno {
	name = path.Clean("/" + name)
	if relative, ok := below(f.path, name); ok && f.root != nil {
		stat := f.root.Lstat
		if follows {
			stat = f.root.Stat
		}
		_, err := stat(relative)
		if err == nil || errors.Is(err, fs.ErrNotExist) {
			return operation(relative)
		}
		if errno, ok := errors.AsType[syscall.Errno](err); ok {
			return wasi.UnwrapOSError(errno)
		}
	}
	f.refused(name)
	return wasi.EACCES
}

func (f *folder) OpenFile(name string, flag wasi.Oflag, perm fs.FileMode) (file wasi.File, errno wasi.Errno) {
	if name == "." && f.path != "/" {
		return topDirectory{}, 0
	}
	if name == "dev/null" {
		return sysfs.DirFS("/dev").OpenFile("null", flag&(wasi.O_RDONLY|wasi.O_RDWR|wasi.O_WRONLY), 0)
	}
	errno = f.inside(name, follow, func(name string) (errno wasi.Errno) {
		// WASI has no modes, and wazero's default would keep the file from other users.
		file, errno = f.files.OpenFile(name, flag, perm|0o666)
		if errno == 0 && flag&(wasi.O_RDWR|wasi.O_WRONLY) != 0 && f.onWrite != nil {
			f.onWrite(filepath.Join(f.path, name))
		}
		return errno
	})
	return file, errno
}

// topDirectory is what the C library opens at the start. It cannot be listed.
type topDirectory struct{ wasi.UnimplementedFile }

var directoryAbove = sys.Stat_t{Mode: fs.ModeDir | 0o555, Nlink: 1}

func (topDirectory) IsDir() (bool, wasi.Errno)      { return true, 0 }
func (topDirectory) Stat() (sys.Stat_t, wasi.Errno) { return directoryAbove, 0 }

// isAbove tells the directories on the way to the folder, which can be seen to exist.
func (f *folder) isAbove(name string) bool {
	rest, ok := below(path.Clean("/"+name), f.path)
	return ok && rest != "."
}

func (f *folder) stat(name string, follows bool, stat func(wasi.FS, string) (sys.Stat_t, wasi.Errno)) (info sys.Stat_t, errno wasi.Errno) {
	if f.isAbove(name) {
		return directoryAbove, 0
	}
	errno = f.inside(name, follows, func(name string) (errno wasi.Errno) {
		info, errno = stat(f.files, name)
		return errno
	})
	return info, errno
}

func (f *folder) Stat(name string) (sys.Stat_t, wasi.Errno) {
	return f.stat(name, follow, wasi.FS.Stat)
}

func (f *folder) Lstat(name string) (sys.Stat_t, wasi.Errno) {
	return f.stat(name, noFollow, wasi.FS.Lstat)
}

func (f *folder) Mkdir(name string, perm fs.FileMode) wasi.Errno {
	if f.isAbove(name) {
		return wasi.EEXIST
	}
	return f.inside(name, noFollow, func(name string) wasi.Errno { return f.files.Mkdir(name, perm|0o777) })
}

func (f *folder) Rename(from, to string) wasi.Errno {
	return f.inside(from, noFollow, func(from string) wasi.Errno {
		return f.inside(to, noFollow, func(to string) wasi.Errno { return f.files.Rename(from, to) })
	})
}

func (f *folder) Rmdir(name string) wasi.Errno {
	return f.inside(name, noFollow, func(name string) wasi.Errno {
		if name == "." {
			return wasi.EPERM
		}
		return f.files.Rmdir(name)
	})
}

func (f *folder) Unlink(name string) wasi.Errno {
	return f.inside(name, noFollow, func(name string) wasi.Errno { return f.files.Unlink(name) })
}

func (f *folder) Readlink(name string) (target string, errno wasi.Errno) {
	errno = f.inside(name, noFollow, func(name string) (errno wasi.Errno) {
		target, errno = f.files.Readlink(name)
		return errno
	})
	return target, errno
}

func (f *folder) Utimens(name string, accessed, modified int64) wasi.Errno {
	return f.inside(name, follow, func(name string) wasi.Errno { return f.files.Utimens(name, accessed, modified) })
}

// Links would lead whoever collects the program's files elsewhere.
func (f *folder) Link(_, _ string) wasi.Errno    { return wasi.EPERM }
func (f *folder) Symlink(_, _ string) wasi.Errno { return wasi.EPERM }
