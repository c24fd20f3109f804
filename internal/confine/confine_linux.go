package confine

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// Available says why processes cannot be fully confined here, or nil if they can.
func Available() error {
	_, err := landlockVersion()
	return errors.Join(err, seccompAvailable())
}

func isMainThread() bool { return syscall.Gettid() == syscall.Getpid() }

// childAttributes have the kernel kill a child when its parent dies, unless the
// child must live to take its own children along.
func childAttributes(subprocesses bool) *syscall.SysProcAttr {
	if subprocesses {
		return &syscall.SysProcAttr{Setpgid: true}
	}
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// adoptOrphans lets us reap a killed child's children, which a container's first process may never do.
func adoptOrphans() { _ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// offerToOOMKiller has a machine that runs out of memory lose a job, not its server.
func offerToOOMKiller(pid int) {
	_ = os.WriteFile(fmt.Sprintf("/proc/%d/oom_score_adj", pid), []byte("1000"), 0)
}

// executable lists this program and then the files that it needs to start. The
// link in /proc stays good when an upgrade replaces the program.
var executable = sync.OnceValues(func() ([]string, error) {
	maps, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		return nil, err
	}
	files := []string{"/proc/self/exe", "/etc/ld.so.cache"}
	for line := range strings.Lines(string(maps)) {
		_, path, found := strings.Cut(strings.TrimSpace(line), " /")
		if found && strings.Contains(line, " r-x") && !slices.Contains(files, "/"+path) {
			files = append(files, "/"+path)
		}
	}
	return files, nil
})
