package confine

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

func residentSize(pid int) uint64 {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	if err != nil {
		return 0
	}
	var mapped, resident uint64
	_, _ = fmt.Sscan(string(text), &mapped, &resident)
	return resident * uint64(os.Getpagesize())
}

// removedFilesSize is what a process and its descendants hold of the files that
// they have removed from dir. The size of one that is only mapped cannot be
// learnt, so it counts as half of the limit on a file.
func removedFilesSize(pid int, dir string, fileLimit uint64) (total uint64) {
	dir, _ = filepath.EvalSymlinks(dir) // the kernel gives real paths
	isRemoved := func(path string) bool {
		return strings.Contains(path, dir+"/") && strings.HasSuffix(path, " (deleted)")
	}
	sizes := map[uint64]uint64{}
	for pending := []int{pid}; len(pending) > 0; pending = pending[1:] {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*", pending[0]))
		measured := false
		for _, thread := range threads {
			children, _ := os.ReadFile(thread + "/children")
			for child := range strings.FieldsSeq(string(children)) {
				number, _ := strconv.Atoi(child)
				pending = append(pending, number)
			}
			// Threads share their files and mappings, but one that has ended shows none.
			measured = measured || measureRemoved(thread, isRemoved, fileLimit/2, sizes)
		}
	}
	for _, size := range sizes {
		total += max(size, entrySize)
	}
	return total
}

// measureRemoved adds sizes by inode, and reports whether the thread was alive.
func measureRemoved(thread string, isRemoved func(path string) bool, unknownSize uint64, sizes map[uint64]uint64) bool {
	mappings, _ := os.ReadFile(thread + "/maps")
	for line := range strings.Lines(string(mappings)) {
		if isRemoved(strings.TrimSuffix(line, "\n")) {
			inode, _ := strconv.ParseUint(strings.Fields(line)[4], 10, 64)
			sizes[inode] = unknownSize
		}
	}
	descriptors, _ := filepath.Glob(thread + "/fd/*")
	for _, descriptor := range descriptors {
		var status syscall.Stat_t
		if syscall.Stat(descriptor, &status) != nil || status.Nlink > 0 {
			continue
		}
		// A path that is too long to be told is no reason to pass a file over. Any other failure means
		// that it has just been closed, and it may have been the device's memory, which has no name either.
		if path, err := os.Readlink(descriptor); errors.Is(err, syscall.ENAMETOOLONG) || isRemoved(path) {
			sizes[status.Ino] = uint64(status.Size)
		}
	}
	return len(mappings) > 0
}
