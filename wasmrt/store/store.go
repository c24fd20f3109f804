// Package store keeps machine code in the cache between runs.
//
// That code runs inside simtbox, unconfined, and a cache's folder may be shared, restored from elsewhere or
// within a program's reach. So each entry is signed with a secret that lies outside it, and belongs to one executable.
package store

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/simtbox/simtbox/internal/toolchain/cache"
	"github.com/simtbox/simtbox/internal/version"
)

const secretFile = "code-secret"

// Store is the signed part of a cache.
type Store struct {
	cache *cache.Cache
	// private is a folder of the user's alone, which is made at the first write.
	private    string
	executable string
}

// New gives a store whose secret lies in a private folder.
func New(entries *cache.Cache, private string) (*Store, error) {
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	return &Store{entries, private, fmt.Sprint(path, info.Size(), info.ModTime().UnixNano(), version.String())}, nil
}

// Key names the entry that this executable makes of the parts.
func (s *Store) Key(parts ...string) string {
	return cache.Key(append([]string{"machine code", s.executable}, parts...)...)
}

// Read gives an entry, unless it is absent, damaged or another's.
func (s *Store) Read(key string) ([]byte, bool) {
	signed, found := s.cache.Read(key)
	if !found || len(signed) < sha256.Size {
		return nil, false
	}
	secret, err := s.readSecret()
	data := signed[sha256.Size:]
	if err != nil || !hmac.Equal(signed[:sha256.Size], signature(secret, key, data)) {
		return nil, false
	}
	return data, true
}

// Write stores an entry if it can.
func (s *Store) Write(key string, data []byte) {
	secret, err := s.readSecret()
	if err != nil {
		secret, err = s.makeSecret()
	}
	if err == nil {
		s.cache.Write(key, append(signature(secret, key, data), data...))
	}
}

// Scratch makes a folder that only the user can change, for the caller to remove.
func (s *Store) Scratch() (string, error) {
	if err := os.MkdirAll(s.private, 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(s.private, "scratch-")
}

func signature(secret []byte, key string, data []byte) []byte {
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte(key))
	mac.Write(data)
	return mac.Sum(nil)
}

func (s *Store) readSecret() ([]byte, error) {
	secret, err := os.ReadFile(filepath.Join(s.private, secretFile))
	if err == nil && len(secret) < sha256.Size {
		err = fs.ErrInvalid
	}
	return secret, err
}

// makeSecret may replace another process's, whose entries are then made again.
func (s *Store) makeSecret() ([]byte, error) {
	scratch, err := s.Scratch()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	secret, draft := make([]byte, sha256.Size), filepath.Join(scratch, secretFile)
	_, err = rand.Read(secret)
	return secret, errors.Join(err, os.WriteFile(draft, secret, 0o600), os.Rename(draft, filepath.Join(s.private, secretFile)))
}
