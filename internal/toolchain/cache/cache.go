// Package cache keeps what the toolchain makes, by a digest of what it was made
// from. Entries appear by renaming, so any number of processes may share a folder.
// Each is checked whenever it is asked for, and a damaged one counts as absent.
package cache

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync/atomic"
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

	loans  loans
	mended atomic.Int32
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
		if len(stored) >= crc32.Size && binary.LittleEndian.Uint32(stored) == checksumOf(key, stored[crc32.Size:]) {
			c.touch(dir, name)
			return stored[crc32.Size:], true
		}
	}
	return nil, false
}

// Write stores a result if it can. A full disk only costs the next run its time.
func (c *Cache) Write(key string, data []byte) {
	folder, err := c.makeFolder(results)
	if err != nil {
		return
	}
	file, err := os.CreateTemp(folder, "new-")
	if err != nil {
		return
	}
	_, err = file.Write(append(binary.LittleEndian.AppendUint32(nil, checksumOf(key, data)), data...))
	if errors.Join(err, file.Close()) != nil || os.Rename(file.Name(), filepath.Join(folder, key)) != nil {
		os.Remove(file.Name())
	}
	// Trimming looks at every entry, so it is done about once for each 64th of the limit that is written.
	if rand.Int64N(c.Limit/64+1) <= int64(len(data)) {
		c.trim()
	}
}

// checksumOf covers the key, so that a result under another's name is damaged too.
func checksumOf(key string, data []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE([]byte(key)), crc32.IEEETable, data)
}

// makeFolder makes one of the cache's own folders, in place of any file of that name.
func (c *Cache) makeFolder(name string) (string, error) {
	folder := filepath.Join(c.Dir, name)
	if info, err := os.Stat(folder); err == nil && !info.IsDir() {
		os.Remove(folder)
	}
	return folder, os.MkdirAll(folder, 0o755)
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
