package confine

// CanHideFiles reports whether the kernel has the Landlock that RunCommand needs.
func CanHideFiles() bool {
	_, err := landlockVersion()
	return err == nil
}
