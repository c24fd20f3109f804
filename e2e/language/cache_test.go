package language

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
)

var damages = map[string]func(file string, content []byte) error{
	"deleted": func(file string, _ []byte) error { return os.Remove(file) },
	"cut off": func(file string, content []byte) error { return os.Truncate(file, int64(len(content)/2)) },
	"one bit flipped, with the size and time kept": func(file string, content []byte) error {
		info, err := os.Stat(file)
		if err != nil {
			return err
		}
		content[len(content)/2] ^= 1
		return errors.Join(os.WriteFile(file, content, 0), os.Chtimes(file, info.ModTime(), info.ModTime()))
	},
}

// largestFiles gives one file of each part, kit and result in a cache.
func largestFiles(t *testing.T, cache string) (files []string) {
	for _, pattern := range []string{"parts/*", "kits/parts/*", "results/*"} {
		entries, _ := filepath.Glob(filepath.Join(cache, pattern))
		if len(entries) == 0 {
			t.Fatalf("the cache has no %s", pattern)
		}
		for _, entry := range entries {
			largest, size := "", int64(0)
			if err := filepath.Walk(entry, func(path string, info fs.FileInfo, err error) error {
				if err == nil && info.Mode().IsRegular() && info.Size() > size {
					largest, size = path, info.Size()
				}
				return err
			}); err != nil {
				t.Fatal(err)
			}
			files = append(files, largest)
		}
	}
	return files
}

func TestDamagedCacheMendsItself(t *testing.T) {
	dir, cache := t.TempDir(), t.TempDir()
	t.Setenv("SIMTBOX_CACHE", cache)
	example := filepath.Join(e2etest.Root(), "kernels", "01_vec_add.asc")
	use := func(when string) (diagnosis string) {
		for _, result := range []e2etest.Result{e2etest.Run(t, dir, "run", example), e2etest.Run(t, dir, "cc", example, "-o", "built")} {
			if result.Status != 0 || result.Stderr != "" {
				t.Fatalf("%s: %v", when, result)
			}
		}
		if result := e2etest.Finish(t, e2etest.Command(t, dir, "./built")); !strings.HasSuffix(result.Stdout, "PASS\n") {
			t.Fatalf("%s: %v", when, result)
		}
		return e2etest.Run(t, dir, "doctor").Stdout
	}
	if diagnosis := use("at first"); strings.Contains(diagnosis, "damaged") || !strings.Contains(diagnosis, "compiles and links") {
		t.Fatal(diagnosis)
	}
	files := largestFiles(t, cache)
	for name, damage := range damages {
		damaged := map[string][]byte{}
		for _, file := range files {
			if err := damage(file, []byte(e2etest.Read(t, file))); err != nil {
				t.Fatal(err)
			}
			damaged[file], _ = os.ReadFile(file)
		}
		// Some parts serve only submitted source, and wait for doctor.
		if diagnosis := use(name); !strings.Contains(diagnosis, "was damaged") || !strings.Contains(diagnosis, "compiles and links") {
			t.Errorf("%s: %s", name, diagnosis)
		}
		for _, file := range files {
			if now, _ := os.ReadFile(file); bytes.Equal(now, damaged[file]) {
				t.Errorf("%s is still %s", file, name)
			}
		}
	}
}
