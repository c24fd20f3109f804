package confine

import (
	"slices"

	"golang.org/x/sys/unix"
)

const namespaceFlags = unix.CLONE_NEWNS | unix.CLONE_NEWCGROUP | unix.CLONE_NEWUTS | unix.CLONE_NEWIPC |
	unix.CLONE_NEWUSER | unix.CLONE_NEWPID | unix.CLONE_NEWNET

// jobRules are what the Go runtime and a program's files need. They leave out
// sockets, other processes, and changes to files that Landlock does not govern:
// modes, owners, times and attributes.
func jobRules(pid uint32) []rule {
	scheduling := allowAll(
		unix.SYS_FUTEX, unix.SYS_NANOSLEEP, unix.SYS_CLOCK_NANOSLEEP, unix.SYS_SCHED_YIELD, unix.SYS_SCHED_GETAFFINITY,
		unix.SYS_EPOLL_CREATE1, unix.SYS_EPOLL_CTL, unix.SYS_EPOLL_PWAIT, unix.SYS_EVENTFD2, unix.SYS_PPOLL,
		unix.SYS_RT_SIGACTION, unix.SYS_RT_SIGPROCMASK, unix.SYS_RT_SIGRETURN, unix.SYS_SIGALTSTACK,
		unix.SYS_RESTART_SYSCALL, unix.SYS_SET_ROBUST_LIST, unix.SYS_RSEQ, unix.SYS_EXIT, unix.SYS_EXIT_GROUP,
		unix.SYS_GETPID, unix.SYS_GETTID, unix.SYS_CLOCK_GETTIME, unix.SYS_GETRUSAGE, unix.SYS_GETRANDOM)
	memory := allowAll(unix.SYS_MMAP, unix.SYS_MUNMAP, unix.SYS_MPROTECT, unix.SYS_MREMAP, unix.SYS_MADVISE, unix.SYS_BRK)
	files := allowAll(
		unix.SYS_READ, unix.SYS_WRITE, unix.SYS_PREAD64, unix.SYS_PWRITE64, unix.SYS_WRITEV, unix.SYS_LSEEK, unix.SYS_CLOSE,
		unix.SYS_FSTAT, unix.SYS_NEWFSTATAT, unix.SYS_GETDENTS64, unix.SYS_GETCWD, unix.SYS_FTRUNCATE,
		unix.SYS_FSYNC, unix.SYS_FDATASYNC, unix.SYS_MKDIRAT, unix.SYS_UNLINKAT, unix.SYS_RENAMEAT, unix.SYS_RENAMEAT2,
		unix.SYS_READLINKAT)
	conditional := []rule{
		allow(unix.SYS_CLONE, argumentBits(0, unix.CLONE_THREAD|namespaceFlags, unix.CLONE_THREAD)),
		allow(unix.SYS_TGKILL, argumentIs(0, pid)),
		allow(unix.SYS_KILL, argumentIs(0, 0)), // Its own process group, which it cannot leave.
		allow(unix.SYS_PRLIMIT64, argumentIsNull(2)...),
		// Landlock before Linux 6.2 lets a reader truncate.
		allow(unix.SYS_OPENAT, argumentBits(2, unix.O_TRUNC, 0)),
		allow(unix.SYS_OPENAT, argumentBits(2, unix.O_ACCMODE, unix.O_WRONLY)),
		allow(unix.SYS_OPENAT, argumentBits(2, unix.O_ACCMODE, unix.O_RDWR)),
	}
	// F_SETOWN is not among these: it aims signals at any process.
	for _, command := range []uint32{unix.F_GETFD, unix.F_SETFD, unix.F_GETFL, unix.F_SETFL, unix.F_DUPFD_CLOEXEC} {
		conditional = append(conditional, allow(unix.SYS_FCNTL, argumentIs(1, command)))
	}
	return slices.Concat(scheduling, memory, files, conditional)
}

// subprocessRules are what starting and being a compiler adds.
func subprocessRules(pid uint32) []rule {
	return slices.Concat(allowAll(olderCalls...), allowAll(
		unix.SYS_EXECVE, unix.SYS_WAIT4, unix.SYS_WAITID, unix.SYS_PIDFD_SEND_SIGNAL, unix.SYS_PIPE2, unix.SYS_DUP3,
		unix.SYS_CHDIR, unix.SYS_SET_TID_ADDRESS, unix.SYS_UNAME, unix.SYS_SYSINFO, unix.SYS_UMASK, unix.SYS_FLOCK,
		unix.SYS_GETUID, unix.SYS_GETEUID, unix.SYS_GETGID, unix.SYS_GETEGID, unix.SYS_GETPPID,
		unix.SYS_FACCESSAT, unix.SYS_FACCESSAT2, unix.SYS_STATX, unix.SYS_STATFS, unix.SYS_FSTATFS,
		unix.SYS_LANDLOCK_CREATE_RULESET, unix.SYS_LANDLOCK_ADD_RULE, unix.SYS_LANDLOCK_RESTRICT_SELF,
	), []rule{
		allow(unix.SYS_PRCTL, argumentIs(0, unix.PR_SET_NO_NEW_PRIVS)),
		allow(unix.SYS_CLONE, argumentBits(0, namespaceFlags|unix.CLONE_PARENT, 0)),
		// So it has descriptors, and can signal, only itself and its children.
		allow(unix.SYS_PIDFD_OPEN, argumentIs(0, pid)),
	})
}
