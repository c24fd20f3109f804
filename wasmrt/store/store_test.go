package store

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/simtbox/simtbox/internal/toolchain/cache"
)

func open(t *testing.T, entries *cache.Cache) *Store {
	s, err := New(entries, filepath.Join(t.TempDir(), "simtbox"))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestOnlyOwnWholeEntriesAreRead(t *testing.T) {
	entries := &cache.Cache{Dir: t.TempDir(), Limit: 1 << 20}
	s := open(t, entries)
	key, other := s.Key("kernel"), s.Key("another")
	s.Write(other, []byte("other code"))
	s.Write(key, []byte("code"))
	signed, _ := entries.Read(key)
	misplaced, _ := entries.Read(other)
	// Each of these passes the cache's own checksum.
	for name, spoil := range map[string]func(){
		"changed":        func() { entries.Write(key, append(slices.Clone(signed[:len(signed)-1]), 'x')) },
		"cut short":      func() { entries.Write(key, signed[:7]) },
		"another key's":  func() { entries.Write(key, misplaced) },
		"another user's": func() { open(t, entries).Write(key, []byte("code")) },
		"without secret": func() { _ = os.WriteFile(filepath.Join(s.private, secretFile), nil, 0o600) },
	} {
		s.Write(key, []byte("code"))
		if data, _ := s.Read(key); string(data) != "code" {
			t.Fatalf("the entry reads as %q", data)
		}
		spoil()
		if data, found := s.Read(key); found {
			t.Errorf("an entry that is %s reads as %q", name, data)
		}
	}
	if left, _ := os.ReadDir(s.private); len(left) != 1 {
		t.Errorf("the private folder has %v", left)
	}
}

func TestAnotherExecutableHasOtherKeys(t *testing.T) {
	s := open(t, &cache.Cache{})
	rebuilt := *s
	rebuilt.executable += " again"
	if s.Key("kernel") == rebuilt.Key("kernel") {
		t.Error("the keys are the same")
	}
}
