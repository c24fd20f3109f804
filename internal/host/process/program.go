package process

import (
	"bytes"
	"cmp"
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"

	"github.com/simtbox/simtbox/internal/confine"
	"github.com/simtbox/simtbox/internal/say"
	"github.com/simtbox/simtbox/wasmrt"
)

const (
	// controlDescriptor is where whichever side is the child finds the control socket.
	controlDescriptor = 3
	// ownMemory is what the shared libraries, the stack's start and the first
	// channels take. It does not count against the program's limit.
	ownMemory = 16 << 20
)

// Program is ready to be run, any number of times.
type Program struct {
	Setup
	launcher *confine.Launcher
	arena    *arena
}

// Prepare does all that needs the right to start a process, and parses nothing
// of the program's. If it cannot be confined, the error wraps confine.ErrUnavailable.
func Prepare(setup Setup) (_ *Program, err error) {
	p := &Program{Setup: setup}
	rules := confine.Program{
		Launcher: p.Launcher, Image: p.Image, Args: p.Args, Confined: p.Confined, FileSize: p.FileLimit,
		Env: []string{fmt.Sprint("SIMTBOX_SOCKET=", controlDescriptor)},
	}
	for _, path := range []*string{&p.Path, &p.Dir} {
		if *path != "" {
			if *path, err = realPath(*path); err != nil {
				return nil, err
			}
		}
	}
	if rules.Path, rules.Dir = p.Path, p.Dir; !p.Confined {
		rules.Env = append(os.Environ(), rules.Env...)
	} else if rules.Dir = cmp.Or(p.Dir, "/"); p.Dir != "" {
		rules.Access.Write = []string{p.Dir}
	}
	if p.Confined {
		// Text is UTF-8 wherever the output goes, and the C library needs its files for any locale but "C".
		rules.Env, rules.Access.Read = append(rules.Env, "LANG=C.UTF-8"), append([]string{"/usr/lib/locale"}, p.Libraries...)
	}
	if rules.Dir != "" {
		rules.Env = append(rules.Env, "PWD="+rules.Dir)
	}
	shared := wasmrt.MemoryLimit(0)
	if p.MemoryLimit > 0 && p.MemoryLimit < shared {
		rules.AddressSpace, shared = p.MemoryLimit+ownMemory, p.MemoryLimit
	}
	if p.arena, err = newArena(shared + ownMemory); err != nil {
		return nil, err
	}
	if p.launcher, err = confine.NewLauncher(rules); err != nil {
		p.arena.close()
		return nil, err
	}
	return p, nil
}

// Close must not come during a run.
func (p *Program) Close() {
	p.launcher.Close()
	p.arena.close()
}

func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// mayRead reports whether simtbox may open a file that the program names. A
// confined program cannot make links, so it cannot change the answer afterwards.
func (s *Setup) mayRead(path string) bool {
	path, err := realPath(path)
	if info, missing := os.Stat(path); err != nil || missing != nil || !info.Mode().IsRegular() {
		return false
	}
	relative, err := filepath.Rel(s.Dir, path)
	return !s.Confined || err == nil && filepath.IsLocal(relative)
}

func (s *Setup) shortage(what say.Text) say.Text {
	if s.MemoryLimit == 0 {
		return say.F("this machine has no room for %s", what)
	}
	return say.F("the host's memory has no room for %s within the limit of %d bytes", what, s.MemoryLimit)
}

// staticSize is the memory that the image takes before it runs. Past the limit, the system would kill it without a word.
func (s *Setup) staticSize() (size uint64) {
	if file, err := elf.NewFile(bytes.NewReader(s.Image)); err == nil {
		for _, segment := range file.Progs {
			if segment.Type == elf.PT_LOAD {
				size = max(size, segment.Vaddr+segment.Memsz)
			}
		}
	}
	return size
}
