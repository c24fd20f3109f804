//go:build !linux

package confine

// CanHideFiles reports whether the kernel has the Landlock that RunCommand needs.
func CanHideFiles() bool { return false }
