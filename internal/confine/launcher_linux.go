package confine

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// store keeps an executable in memory, where no folder needs to allow executing
// and nothing is left behind. The path holds where the file has that descriptor.
func (*Launcher) store(image []byte, descriptor int) (path string, file *os.File, err error) {
	created, err := unix.MemfdCreate("a.out", unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	if err != nil {
		return "", nil, err
	}
	file = os.NewFile(uintptr(created), "an executable")
	if _, err = file.Write(image); err == nil {
		_, err = unix.FcntlInt(file.Fd(), unix.F_ADD_SEALS, unix.F_SEAL_WRITE|unix.F_SEAL_GROW|unix.F_SEAL_SHRINK)
	}
	return fmt.Sprint("/proc/self/fd/", descriptor), file, err
}

// programConfinement leaves it to the launcher to add the shared libraries, which are its own too.
func programConfinement(p Program, s settings) (filter []byte, ruleset *os.File, err error) {
	instructions, err := encode(programRules(uint64(s.OwnPID), s.Key))
	if err == nil {
		filter, err = binary.Append(nil, binary.NativeEndian, instructions)
	}
	if err != nil {
		return nil, nil, err
	}
	access := Access{Read: slices.Concat(p.Access.Read, []string{"/etc/ld.so.cache", p.Path}), Write: p.Access.Write}
	ruleset, err = newRuleset(access)
	return filter, ruleset, err
}

// The kernel's seccomp_notif and seccomp_notif_resp.
type (
	notification struct {
		id uint64
		_  [72]byte
	}
	response struct {
		id    uint64
		_     int64
		errno int32
		flags uint32
	}
)

// boundThreads decides on each new thread until the program ends. No resource
// limit could: the one on processes counts all of a user's, and spares root.
func (p *Process) boundThreads(listener *os.File, pid int) {
	defer listener.Close()
	descriptor := listener.Fd()
	for waiting := []unix.PollFd{{Fd: int32(descriptor), Events: unix.POLLIN}}; ; {
		if _, err := unix.Ppoll(waiting, nil, nil); errors.Is(err, unix.EINTR) {
			continue
		} else if err != nil || waiting[0].Revents&unix.POLLIN == 0 {
			return
		}
		var request notification
		if _, _, errno := unix.Syscall(unix.SYS_IOCTL, descriptor, unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&request))); errno != 0 {
			continue // a signal has interrupted the call
		}
		answer := response{id: request.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
		// A folder has two links more than it has folders.
		var threads unix.Stat_t
		if unix.Stat(fmt.Sprintf("/proc/%d/task", pid), &threads) != nil || threads.Nlink-2 >= MaxThreads {
			answer.flags, answer.errno = 0, -int32(unix.EAGAIN)
			p.threadsRefused.Store(true)
		}
		_, _, _ = unix.Syscall(unix.SYS_IOCTL, descriptor, unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&answer)))
	}
}
