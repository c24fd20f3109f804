package cache

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestOldestResultsGoAtTheLimit(t *testing.T) {
	c := &Cache{Dir: t.TempDir(), Limit: 3500}
	bystander := filepath.Join(c.Dir, "notes.txt")
	if err := os.WriteFile(bystander, make([]byte, 10000), 0o600); err != nil {
		t.Fatal(err)
	}
	for i := range 3 {
		c.Write(fmt.Sprint(i), make([]byte, 1000))
		if err := os.Chtimes(filepath.Join(c.Dir, results, fmt.Sprint(i)), time.Time{}, time.Unix(int64(i+1), 0)); err != nil {
			t.Fatal(err)
		}
	}
	c.Read("0")
	c.Write("3", make([]byte, 1000))
	for key, want := range map[string]bool{"0": true, "1": false, "2": true, "3": true} {
		if _, kept := c.Read(key); kept != want {
			t.Errorf("entry %s kept: %t", key, kept)
		}
	}
	if _, err := os.Stat(bystander); err != nil {
		t.Error("a file that is not the cache's was removed")
	}
}

func TestDamagedResultIsAbsent(t *testing.T) {
	c := &Cache{Dir: t.TempDir(), Limit: 1 << 20}
	c.Write("key", []byte("a whole result"))
	if err := os.Truncate(filepath.Join(c.Dir, results, "key"), 9); err != nil {
		t.Fatal(err)
	}
	if data, found := c.Read("key"); found {
		t.Errorf("read %q", data)
	}
}

func TestPartIsBuiltOnceAndShared(t *testing.T) {
	dir := t.TempDir()
	failure := errors.New("no room")
	if _, err := (&Cache{Dir: dir}).Part(t.Context(), "key", func(string) error { return failure }); !errors.Is(err, failure) {
		t.Fatalf("got %v", err)
	}
	var builds atomic.Int32
	use := func(c *Cache) {
		part, err := c.Part(t.Context(), "key", func(dir string) error {
			builds.Add(1)
			time.Sleep(20 * time.Millisecond)
			return os.WriteFile(filepath.Join(dir, "file"), []byte("made"), 0o600)
		})
		if text, _ := os.ReadFile(filepath.Join(part, "file")); err != nil || string(text) != "made" {
			t.Errorf("got %q, %v", text, err)
		}
	}
	var users sync.WaitGroup
	for range 8 {
		users.Go(func() { use(&Cache{Dir: dir}) })
	}
	users.Wait()
	use(&Cache{Dir: t.TempDir(), Shared: dir})
	if builds.Load() != 1 {
		t.Errorf("built %d times", builds.Load())
	}
}

func TestResultUnderAnotherKeyIsAbsent(t *testing.T) {
	c := &Cache{Dir: t.TempDir(), Limit: 1 << 20}
	c.Write("one", []byte("a whole result"))
	if err := os.Rename(filepath.Join(c.Dir, results, "one"), filepath.Join(c.Dir, results, "other")); err != nil {
		t.Fatal(err)
	}
	if data, found := c.Read("other"); found {
		t.Errorf("read %q", data)
	}
}
