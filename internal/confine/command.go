package confine

import "os/exec"

// RunCommand runs a command that can open no file but those in access, and
// waits for it. Its system calls are not filtered. Unless CanHideFiles, it is
// not confined at all.
func RunCommand(cmd *exec.Cmd, access Access) error {
	wait, err := start(cmd, access)
	if err != nil {
		return err
	}
	return wait()
}
