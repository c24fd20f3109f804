package cache

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var content = strings.Repeat("0123456789", 20000)

func fill(dir string) error {
	return errors.Join(os.Mkdir(dir+"/sub", 0o755), os.WriteFile(dir+"/sub/file", []byte(content), 0o755), os.Symlink("sub/file", dir+"/link"))
}

func mustPart(t *testing.T, c *Cache) string {
	t.Helper()
	part, err := c.Part(t.Context(), "key", fill)
	if err != nil {
		t.Fatal(err)
	}
	return part
}

func overwrite(name, text string) error { return os.WriteFile(name, []byte(text), 0o644) }

var damages = map[string]func(part string) error{
	"a deleted file": func(part string) error { return os.Remove(part + "/sub/file") },
	"a cut-off file": func(part string) error { return os.Truncate(part+"/sub/file", 1000) },
	"a longer file":  func(part string) error { return overwrite(part+"/sub/file", content+"\x00") },
	"one other byte, with the size and time kept": func(part string) error {
		file := part + "/sub/file"
		info, err := os.Stat(file)
		if err != nil {
			return err
		}
		return errors.Join(overwrite(file, content[:100000]+"1"+content[100001:]), os.Chtimes(file, info.ModTime(), info.ModTime()))
	},
	"a lost right to execute": func(part string) error { return os.Chmod(part+"/sub/file", 0o644) },
	"a stray file":            func(part string) error { return overwrite(part+"/sub/vector", "") },
	"a link to elsewhere": func(part string) error {
		return errors.Join(os.Remove(part+"/link"), os.Symlink("sub/fill", part+"/link"))
	},
	"a deleted checksum":  func(part string) error { return os.Remove(filepath.Join(part, sealName)) },
	"an emptied part":     func(part string) error { return errors.Join(os.RemoveAll(part), os.Mkdir(part, 0o755)) },
	"a file for the part": func(part string) error { return errors.Join(os.RemoveAll(part), overwrite(part, "")) },
}

func TestDamagedPartIsMadeAgain(t *testing.T) {
	for name, damage := range damages {
		t.Run(name, func(t *testing.T) {
			owner := &Cache{Dir: t.TempDir(), Limit: 1 << 30}
			part := mustPart(t, owner)
			if err := damage(part); err != nil {
				t.Fatal(err)
			}
			damaged := stampFiles(part)
			guest := &Cache{Dir: t.TempDir(), Shared: owner.Dir, Limit: 1 << 30}
			if own := mustPart(t, guest); !strings.HasPrefix(own, guest.Dir) || stampFiles(part) != damaged {
				t.Errorf("the shared cache was used or changed, for %s", own)
			}
			if again := mustPart(t, owner); again != part || owner.Mended() != 1 {
				t.Errorf("got %s after %d mendings", again, owner.Mended())
			}
			if text, err := os.ReadFile(part + "/link"); err != nil || string(text) != content || mustPart(t, guest) != part {
				t.Errorf("the part is not whole again: %v", err)
			}
		})
	}
}

func TestFileInPlaceOfTheCachesFolders(t *testing.T) {
	c := &Cache{Dir: t.TempDir(), Limit: 1 << 30}
	if err := errors.Join(overwrite(filepath.Join(c.Dir, Parts), ""), overwrite(filepath.Join(c.Dir, results), "")); err != nil {
		t.Fatal(err)
	}
	mustPart(t, c)
	c.Write("key", nil)
	if _, found := c.Read("key"); !found {
		t.Error("the result was not kept")
	}
}

func TestWorkIsRepeatedIfItsPartChanges(t *testing.T) {
	c := &Cache{Dir: t.TempDir(), Limit: 1 << 30}
	tries, failure := 0, errors.New("the work's own failure")
	err := c.Steadily(func() error {
		part := mustPart(t, c)
		if tries++; tries == 1 {
			return os.Truncate(part+"/sub/file", 1)
		}
		return failure
	})
	if tries != 2 || !errors.Is(err, failure) {
		t.Errorf("after %d tries: %v", tries, err)
	}
	if err := c.Steadily(func() error { return os.RemoveAll(mustPart(t, c)) }); err == nil || !strings.Contains(err.Error(), "keeps changing") {
		t.Errorf("got %v", err)
	}
}

func TestPartOfAChangingPartIsNotKept(t *testing.T) {
	c := &Cache{Dir: t.TempDir(), Limit: 1 << 30}
	tries := 0
	copied, err := c.Part(t.Context(), "copy", func(dir string) error {
		file := mustPart(t, c) + "/sub/file"
		if tries++; tries == 1 {
			if err := os.Truncate(file, 1); err != nil {
				return err
			}
		}
		text, err := os.ReadFile(file)
		return errors.Join(err, overwrite(dir+"/copy", string(text)))
	})
	if text, _ := os.ReadFile(copied + "/copy"); err != nil || string(text) != content {
		t.Errorf("the copy has %d bytes: %v", len(text), err)
	}
}
