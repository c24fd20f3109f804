// Package cache keeps what the toolchain makes, by a digest of what it was made
// from. Entries appear by renaming, so any number of processes may share a folder.
package cache

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// The cache touches nothing in its folder but these.
const (
	results = "results"
	// Parts has a folder for each part.
	Parts = "parts"
)

// Cache is a folder of entries.
type Cache struct {
	Dir string
	// Shared, if set, is another cache's folder, which is read first and never written.
	Shared string
	// Limit is the size in bytes beyond which the entries used longest ago are removed.
	Limit int64
}

// Key digests its parts, so that no two lists of them give the same key.
func Key(parts ...string) string {
	digest := sha256.New()
	for _, part := range parts {
		digest.Write(binary.AppendUvarint(nil, uint64(len(part))))
		digest.Write([]byte(part))
	}
	return hex.EncodeToString(digest.Sum(nil)[:16])
}

// Read gives a result, unless it is absent or damaged.
func (c *Cache) Read(key string) ([]byte, bool) {
	for _, dir := range c.dirs() {
		name := filepath.Join(dir, results, key)
		stored, _ := os.ReadFile(name)
		if len(stored) >= crc32.Size && binary.LittleEndian.Uint32(stored) == crc32.ChecksumIEEE(stored[crc32.Size:]) {
			c.touch(dir, name)
			return stored[crc32.Size:], true
		}
	}
	return nil, false
}

// Write stores a result if it can. A full disk only costs the next run its time.
func (c *Cache) Write(key string, data []byte) {
	folder := filepath.Join(c.Dir, results)
	if os.MkdirAll(folder, 0o755) != nil {
		return
	}
	file, err := os.CreateTemp(folder, "new-")
	if err != nil {
		return
	}
	_, err = file.Write(append(binary.LittleEndian.AppendUint32(nil, crc32.ChecksumIEEE(data)), data...))
	if errors.Join(err, file.Close()) != nil || os.Rename(file.Name(), filepath.Join(folder, key)) != nil {
		os.Remove(file.Name())
	}
	c.trim()
}

// Part gives a folder of files that compilations read. If no process has made
// it yet, build is called to fill an empty one.
func (c *Cache) Part(ctx context.Context, key string, build func(dir string) error) (string, error) {
	if found := c.findPart(key); found != "" {
		return found, nil
	}
	part := filepath.Join(c.Dir, Parts, key)
	if err := os.MkdirAll(filepath.Dir(part), 0o755); err != nil {
		return "", c.unusable(err)
	}
	unlock, err := lock(ctx, part+".lock")
	if err != nil {
		return "", cmp.Or(ctx.Err(), c.unusable(err))
	}
	defer unlock()
	if found := c.findPart(key); found != "" {
		return found, nil
	}
	fresh, err := os.MkdirTemp(filepath.Dir(part), "new-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(fresh)
	if err := build(fresh); err != nil {
		return "", err
	}
	if err := os.Rename(fresh, part); err != nil && c.findPart(key) == "" {
		return "", err
	}
	c.trim()
	return part, nil
}

func (c *Cache) unusable(err error) error {
	return fmt.Errorf("cannot write the cache in %s (SIMTBOX_CACHE chooses another folder): %w", c.Dir, err)
}

func (c *Cache) findPart(key string) string {
	for _, dir := range c.dirs() {
		part := filepath.Join(dir, Parts, key)
		if _, err := os.Stat(part); err == nil {
			c.touch(dir, part)
			return part
		}
	}
	return ""
}

func (c *Cache) dirs() []string {
	if c.Shared == "" {
		return []string{c.Dir}
	}
	return []string{c.Shared, c.Dir}
}

func (c *Cache) touch(dir, entry string) {
	if dir == c.Dir {
		_ = os.Chtimes(entry, time.Time{}, time.Now()) // at worst the entry is made again
	}
}

// lock only saves work: where the file system has no locks, two processes may build the same part.
func lock(ctx context.Context, name string) (unlock func(), err error) {
	file, err := os.Create(name)
	if err != nil {
		return nil, err
	}
	for errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		select {
		case <-ctx.Done():
			file.Close()
			return nil, ctx.Err()
		case <-time.After(10 * time.Millisecond):
		}
	}
	return func() {
		os.Remove(name)
		file.Close()
	}, nil
}
