package confine

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The versions of Landlock that added a right. Without the first, a file cannot move between folders.
const (
	landlockWithMoves      = 2
	landlockWithTruncation = 3
)

const (
	readRights  = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR
	writeRights = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE |
		unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_REFER |
		unix.LANDLOCK_ACCESS_FS_REMOVE_FILE | unix.LANDLOCK_ACCESS_FS_REMOVE_DIR
	// fileRights are those that a rule on a single file may have.
	fileRights = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE |
		unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
)

var landlockVersion = sync.OnceValues(func() (int, error) {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0, fmt.Errorf("the kernel does not offer Landlock, which came with Linux 5.13: %w", errno)
	}
	return int(version), nil
})

// newRuleset makes the rules that take away every file but those in access.
func newRuleset(access Access) (*os.File, error) {
	version, err := landlockVersion()
	if err != nil {
		return nil, err
	}
	attributes := unix.LandlockRulesetAttr{Handled_access_fs: unix.LANDLOCK_ACCESS_FS_REFER - 1}
	if version >= landlockWithMoves {
		attributes.Handled_access_fs |= unix.LANDLOCK_ACCESS_FS_REFER
	}
	if version >= landlockWithTruncation {
		attributes.Handled_access_fs |= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	descriptor, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET,
		uintptr(unsafe.Pointer(&attributes)), unsafe.Sizeof(attributes.Handled_access_fs), 0)
	if errno != 0 {
		return nil, fmt.Errorf("making a Landlock rule set: %w", errno)
	}
	ruleset := os.NewFile(descriptor, "Landlock's rules")
	for rights, paths := range map[uint64][]string{
		readRights | unix.LANDLOCK_ACCESS_FS_EXECUTE: access.Read,
		readRights | writeRights:                     append([]string{"/dev/null"}, access.Write...),
	} {
		for _, path := range paths {
			if err := allowPath(descriptor, path, rights&attributes.Handled_access_fs); err != nil {
				return nil, errors.Join(fmt.Errorf("allowing %s in a sandbox: %w", path, err), ruleset.Close())
			}
		}
	}
	return ruleset, nil
}

// confineThread takes every file but those in access from the calling thread
// and from the processes that it starts. Without Landlock it does nothing.
func confineThread(access Access) error {
	if version, _ := landlockVersion(); version == 0 {
		return nil
	}
	ruleset, err := newRuleset(access)
	if err != nil {
		return err
	}
	defer ruleset.Close()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("giving up privileges: %w", err)
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset.Fd(), 0, 0); errno != 0 {
		return fmt.Errorf("entering Landlock: %w", errno)
	}
	return nil
}

func allowPath(ruleset uintptr, path string, rights uint64) error {
	file, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if errors.Is(err, unix.ENOENT) {
		return nil
	} else if err != nil {
		return err
	}
	defer func() { _ = unix.Close(file) }()
	var status unix.Stat_t
	if err := unix.Fstat(file, &status); err != nil {
		return err
	}
	if status.Mode&unix.S_IFMT != unix.S_IFDIR {
		rights &= fileRights
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: rights, Parent_fd: int32(file)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset,
		unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	if errno != 0 {
		return errno
	}
	return nil
}
