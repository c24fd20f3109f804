package toolchain

import (
	"context"
	"debug/elf"
	"debug/macho"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/data/textfile"
)

// IsExecutable tells a linked program from source.
func IsExecutable(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	if file, err := elf.Open(path); err == nil {
		defer file.Close()
		return slices.ContainsFunc(file.Progs, func(segment *elf.Prog) bool { return segment.Type == elf.PT_INTERP }) || file.Type == elf.ET_EXEC
	}
	file, err := macho.Open(path)
	return err == nil && file.Close() == nil && file.Type == macho.TypeExec
}

// Linked gives the Program of an executable that simtbox cc has built.
func (t *Toolchain) Linked(ctx context.Context, path string) (*Program, error) {
	launcher, err := t.Launcher(ctx)
	return &Program{Path: path, Launcher: launcher, Libraries: kitLibraries(path)}, err
}

// Source gives the text of one of the program's files.
func (p *Program) Source(file string) ([]byte, error) {
	if p.Path != "" {
		return ReadSource(file)
	}
	text, ok := p.Sources[file]
	if !ok {
		return nil, fs.ErrNotExist
	}
	return []byte(text), nil
}

// ReadSource reads a file that a line table names. That may be any file, so it reads only C and C++.
func ReadSource(file string) ([]byte, error) {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || !IsSourceOrHeader(file) {
		return nil, fs.ErrNotExist
	}
	saved, err := os.ReadFile(file)
	return textfile.ToUTF8(saved), err
}

// SourcesIn lets a module, whose line tables anyone may have written, quote the source files in a folder and no others.
func SourcesIn(folder string) func(file string) ([]byte, error) {
	return func(file string) ([]byte, error) {
		if file = strings.TrimPrefix(file, folder+string(filepath.Separator)); !filepath.IsLocal(file) {
			return nil, fs.ErrNotExist
		}
		return ReadSource(filepath.Join(folder, file))
	}
}

// IsSourceOrHeader tells C and C++ from data by the file's ending.
func IsSourceOrHeader(name string) bool {
	return IsSource(name) || slices.Contains(strings.Fields(".c .cxx .c++ .cce .h .hh .hpp .cuh .inl"), strings.ToLower(filepath.Ext(name)))
}
