package cache

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// Part gives a folder of files that compilations read, after checking every
// byte of it. If it is absent or damaged, build is called to fill an empty one,
// which then takes its place. The key names the folder.
func (c *Cache) Part(ctx context.Context, key string, build func(dir string) error) (part string, err error) {
	if part = c.findPart(key); part != "" {
		return part, nil
	}
	err = c.Steadily(func() error {
		part, err = c.makePart(ctx, key, build)
		return err
	})
	return part, err
}

// Mended counts the damaged parts that have been replaced.
func (c *Cache) Mended() int { return int(c.mended.Load()) }

func (c *Cache) findPart(key string) string {
	for _, dir := range c.dirs() {
		part := filepath.Join(dir, Parts, key)
		// The stamps come first, so that they tell of damage during the check too.
		if stamps := stampFiles(part); isSealed(part, key) {
			c.touch(dir, part)
			c.loans.add(part, stamps)
			return part
		}
	}
	return ""
}

func (c *Cache) makePart(ctx context.Context, key string, build func(dir string) error) (string, error) {
	folder, err := c.makeFolder(Parts)
	if err != nil {
		return "", c.unusable(err)
	}
	part := filepath.Join(folder, key)
	unlock, err := lock(ctx, part+".lock")
	if err != nil {
		return "", cmp.Or(ctx.Err(), c.unusable(err))
	}
	defer unlock()
	if found := c.findPart(key); found != "" {
		return found, nil
	}
	fresh, err := os.MkdirTemp(folder, "new-")
	if err != nil {
		return "", c.unusable(err)
	}
	defer os.RemoveAll(fresh)
	// What is made from a part that changed meanwhile must not be sealed.
	changes := c.loans.changes()
	if err := build(fresh); err != nil {
		return "", err
	} else if c.loans.changes() != changes {
		return "", c.unsteady()
	}
	if err := seal(fresh, key); err != nil {
		return "", c.unusable(err)
	}
	if !isSealed(part, key) && discard(part) {
		c.mended.Add(1)
	}
	stamps := stampFiles(fresh)
	if err := os.Rename(fresh, part); err != nil {
		if found := c.findPart(key); found != "" {
			return found, nil
		}
		return "", c.unusable(err)
	}
	c.loans.add(part, stamps)
	c.trim()
	return part, nil
}

// discard renames first, so that the part's name is free at once.
func discard(part string) (gone bool) {
	bin, err := os.MkdirTemp(filepath.Dir(part), "old-")
	return err == nil && errors.Join(os.Rename(part, filepath.Join(bin, "part")), os.RemoveAll(bin)) == nil
}

func (c *Cache) unusable(err error) error {
	return fmt.Errorf("cannot write the cache in %s (SIMTBOX_CACHE chooses another folder): %w", c.Dir, err)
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
