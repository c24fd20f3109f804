package confine

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
)

const (
	// childName is a child's argv[0], by which it knows what it is.
	childName = "simtbox-sandbox"
	// niceness keeps the server responsive while jobs use every core.
	niceness = 5
	// entrySize is what a file or folder costs, however empty it is.
	entrySize = 4096
	// lastWordsSize is how much of a child's standard error is kept.
	lastWordsSize = 8 << 10
)

// Child is a confined copy of this program, with an empty environment and a
// scratch folder as its working directory.
type Child struct {
	// Input and Output are the child's standard input and output.
	Input  io.WriteCloser
	Output io.Reader

	pid       int
	dir       string
	wait      func() error
	lastWords head
	mu        sync.Mutex
	reaped    bool
}

// IsChild reports whether Spawn started this process.
func IsChild() bool { return len(os.Args) > 0 && os.Args[0] == childName }

// EndWithParent makes a child kill itself and whatever it has started when its
// input closes, as it does when the parent dies.
func EndWithParent(input io.Reader) {
	go func() {
		_, _ = io.Copy(io.Discard, input)
		_ = syscall.Kill(0, syscall.SIGKILL)
	}()
}

// Spawn starts a child whose scratch folder is a new one within parent. Say
// whether it will have subprocesses that do not end with it by themselves.
func Spawn(parent string, access Access, subprocesses bool) (*Child, error) {
	self, err := executable()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(parent, "job-")
	if err != nil {
		return nil, err
	}
	adoptOrphans()
	c := &Child{dir: dir}
	cmd := &exec.Cmd{
		Path: self[0], Args: []string{childName}, Env: []string{}, Dir: dir,
		Stderr: &c.lastWords, SysProcAttr: childAttributes(subprocesses),
	}
	access = Access{Read: slices.Concat(self, access.Read), Write: slices.Concat([]string{dir}, access.Write)}
	if err := c.start(cmd, access); err != nil {
		return nil, errors.Join(fmt.Errorf("starting a sandbox: %w", err), os.Remove(dir))
	}
	return c, nil
}

func (c *Child) start(cmd *exec.Cmd, access Access) (err error) {
	if c.Input, err = cmd.StdinPipe(); err != nil {
		return err
	}
	if c.Output, err = cmd.StdoutPipe(); err != nil {
		return err
	}
	if c.wait, err = start(cmd, access); err != nil {
		return err
	}
	c.pid = cmd.Process.Pid
	// This fails only if we are nicer already.
	_ = syscall.Setpriority(syscall.PRIO_PGRP, c.pid, niceness)
	offerToOOMKiller(c.pid)
	return nil
}

// Kill ends the child and its children, which closes Output.
func (c *Child) Kill() { c.signal(syscall.SIGKILL) }

// Freeze takes the processor from the child and its children until Thaw.
func (c *Child) Freeze() { c.signal(syscall.SIGSTOP) }

// Thaw undoes Freeze.
func (c *Child) Thaw() { c.signal(syscall.SIGCONT) }

func (c *Child) signal(signal syscall.Signal) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.reaped { // Until then, no other process can have the number.
		_ = syscall.Kill(-c.pid, signal)
	}
}

// Close kills the child and removes its folder. It gives how the child ended,
// with the start of its standard error, and must be called once.
func (c *Child) Close() (ending string) {
	c.Kill()
	c.mu.Lock()
	c.reaped = true
	c.mu.Unlock()
	ending = "exit status 0"
	if err := c.wait(); err != nil {
		ending = err.Error()
	}
	// Its children are ours now, and must be gone before their files can be.
	for err := error(nil); err == nil || errors.Is(err, syscall.EINTR); {
		_, err = syscall.Wait4(-c.pid, nil, 0, nil)
	}
	_ = os.RemoveAll(c.dir) // What is left goes with the parent folder.
	return ending + "\n" + string(c.lastWords)
}

// Memory is the child's resident size in bytes, or 0 where it is not known.
func (c *Child) Memory() uint64 { return residentSize(c.pid) }

// ScratchExceeds reports whether the child's files take more than limit bytes,
// with those that it or its descendants have removed and still hold.
func (c *Child) ScratchExceeds(limit uint64) bool {
	hidden := removedFilesSize(c.pid, c.dir, limit)
	return hidden > limit || FolderExceeds(c.dir, limit-hidden)
}

// FolderExceeds reports whether the entries below dir take more than limit bytes.
func FolderExceeds(dir string, limit uint64) bool {
	var total uint64
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if errors.Is(err, syscall.ENAMETOOLONG) {
			total = limit + 1 // Nothing may hide where we cannot measure it.
		} else if err == nil && path != dir {
			if info, err := entry.Info(); err == nil {
				total += max(uint64(info.Size()), entrySize)
			}
		}
		if total > limit {
			return fs.SkipAll
		}
		return nil
	})
	return total > limit
}

// head keeps the first bytes written to it.
type head []byte

func (h *head) Write(data []byte) (int, error) {
	*h = append(*h, data[:min(len(data), lastWordsSize-len(*h))]...)
	return len(data), nil
}
