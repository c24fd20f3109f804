package confine

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
)

func TestOnlyFoldersOfEndedServersAreRemoved(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	// A kill leaves this: a folder that was in use a moment ago, without its lock.
	if err := os.MkdirAll(filepath.Join(os.TempDir(), "simtbox-jobs-1", "job-1"), 0o700); err != nil {
		t.Fatal(err)
	}
	live := make([]string, 16)
	var servers sync.WaitGroup
	for i := range live {
		servers.Go(func() {
			dir, remove, err := NewFolder()
			if live[i] = dir; err != nil {
				t.Error(err)
			} else {
				t.Cleanup(remove)
			}
		})
	}
	servers.Wait()
	slices.Sort(live)
	if found, _ := filepath.Glob(filepath.Join(os.TempDir(), "*")); !slices.Equal(found, live) {
		t.Errorf("the folders are %v, want %v", found, live)
	}
}
