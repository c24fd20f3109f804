package cache

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// inUse is how long after its last use a part may still be read by a compiler.
const inUse = 10 * time.Minute

type entry struct {
	path   string
	size   int64
	used   time.Time
	isPart bool
}

func (c *Cache) trim() {
	entries := c.entries()
	var total int64
	for _, e := range entries {
		total += e.size
	}
	slices.SortFunc(entries, func(a, b entry) int { return a.used.Compare(b.used) })
	for _, e := range entries {
		if total <= c.Limit {
			return
		}
		if e.isPart && time.Since(e.used) >= inUse && discard(e.path) || !e.isPart && os.Remove(e.path) == nil {
			total -= e.size
		}
	}
}

func (c *Cache) entries() (entries []entry) {
	eachFile(filepath.Join(c.Dir, results), func(path string, info fs.FileInfo) {
		entries = append(entries, entry{path: path, size: info.Size(), used: info.ModTime()})
	})
	found, _ := os.ReadDir(filepath.Join(c.Dir, Parts))
	for _, part := range found {
		if info, err := part.Info(); err == nil {
			e := entry{path: filepath.Join(c.Dir, Parts, part.Name()), used: info.ModTime(), isPart: true}
			eachFile(e.path, func(_ string, info fs.FileInfo) { e.size += info.Size() })
			entries = append(entries, e)
		}
	}
	return entries
}

// eachFile passes over what vanishes, since other processes trim too.
func eachFile(root string, visit func(string, fs.FileInfo)) {
	_ = filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			visit(path, info)
		}
		return nil
	})
}
