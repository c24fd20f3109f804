//go:build !linux

package confine

import (
	"errors"
	"os"
	"syscall"
)

// Available says why processes cannot be confined here.
func Available() error { return errors.New("only Linux has Landlock and seccomp") }

func confineThread(Access) error                  { return nil }
func filterSystemCalls(Restrictions) error        { return nil }
func isMainThread() bool                          { return false }
func residentSize(int) uint64                     { return 0 }
func removedFilesSize(int, string, uint64) uint64 { return 0 }
func offerToOOMKiller(int)                        {}
func adoptOrphans()                               {}

func childAttributes(bool) *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func executable() ([]string, error) {
	path, err := os.Executable()
	return []string{path}, err
}
