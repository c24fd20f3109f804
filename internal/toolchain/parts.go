package toolchain

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/simtbox/simtbox/internal/toolchain/cache"
)

//go:embed all:include helpers runtime
var embedded embed.FS

// digest stands for the embedded files below the given folders.
func digest(files fs.FS, folders ...string) string {
	var parts []string
	for _, folder := range folders {
		_ = fs.WalkDir(files, folder, func(name string, _ fs.DirEntry, _ error) error {
			content, _ := fs.ReadFile(files, name) // a folder has none
			parts = append(parts, name, string(content))
			return nil
		})
	}
	return cache.Key(parts...)
}

func digestOf(folders ...string) func() string {
	return sync.OnceValue(func() string { return digest(embedded, folders...) })
}

var (
	headersDigest = digestOf("include")
	helpersDigest = digestOf("helpers")
	runtimeDigest = digestOf(append([]string{"runtime"}, hostHeaders...)...)
)

// ownFiles gives a folder that has the embedded files.
func (t *Toolchain) ownFiles(ctx context.Context) (string, error) {
	return t.cache.Part(ctx, "files-"+cache.Key(headersDigest(), helpersDigest(), runtimeDigest()), func(dir string) error {
		return os.CopyFS(dir, embedded)
	})
}

// remembered gives the words that find gives for this installation and question,
// and keeps them as a part. It may use the folder that it is called with.
func (t *Toolchain) remembered(ctx context.Context, kind string, question []string, find func(dir string) ([]string, error)) (words []string, err error) {
	const name = "answer.json"
	err = t.cache.Steadily(func() error {
		dir, err := t.cache.Part(ctx, kind+"-"+cache.Key(append([]string{t.identity}, question...)...), func(dir string) error {
			found, err := find(dir)
			if err != nil {
				return err
			}
			return writeJSON(filepath.Join(dir, name), found)
		})
		if err != nil {
			return err
		}
		text, err := os.ReadFile(filepath.Join(dir, name))
		return errors.Join(err, json.Unmarshal(text, &words))
	})
	return words, err
}

func writeJSON(name string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(name, text, 0o644)
}

// ownPart makes a part by running clang's front end on embedded files.
func (t *Toolchain) ownPart(ctx context.Context, key string, commands func(files string) [][]string) (string, error) {
	return t.cache.Part(ctx, key, func(dir string) error {
		files, err := t.ownFiles(ctx)
		if err != nil {
			return err
		}
		view, err := newOverlay(files).save(filepath.Join(dir, "overlay.json"))
		if err != nil {
			return err
		}
		var tasks []func(context.Context) error
		for _, args := range commands(files) {
			tasks = append(tasks, func(ctx context.Context) error {
				_, err := runOwn(ctx, dir, t.llvm.clang, slices.Concat([]string{"-cc1"}, view, args)...)
				return err
			})
		}
		return parallel(ctx, tasks...)
	})
}

// ownObjects compiles the embedded C++ files that match the patterns.
func (t *Toolchain) ownObjects(ctx context.Context, contents string, args []string, patterns ...string) ([]string, error) {
	var sources []string
	for _, pattern := range patterns {
		matches, _ := fs.Glob(embedded, pattern) // the patterns are constants
		sources = append(sources, matches...)
	}
	objectOf := func(source string) string { return strings.TrimSuffix(path.Base(source), ".cpp") + ".o" }
	key := "objects-" + cache.Key(slices.Concat([]string{t.identity, contents}, args, sources)...)
	dir, err := t.ownPart(ctx, key, func(files string) (commands [][]string) {
		for _, source := range sources {
			commands = append(commands, slices.Concat(args, []string{"-O2", "-w", "-emit-obj", "-o", objectOf(source), "-x", "c++", filepath.Join(files, source)}))
		}
		return commands
	})
	objects := make([]string, len(sources))
	for i, source := range sources {
		objects[i] = filepath.Join(dir, objectOf(source))
	}
	return objects, err
}
