package confine

import (
	"slices"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"golang.org/x/sys/unix"
)

const namespaceFlags = unix.CLONE_NEWNS | unix.CLONE_NEWCGROUP | unix.CLONE_NEWUTS | unix.CLONE_NEWIPC |
	unix.CLONE_NEWUSER | unix.CLONE_NEWPID | unix.CLONE_NEWNET

// commonRules are what any process needs for itself and its files. They leave
// out sockets, other processes, and changes to files that Landlock does not
// govern: modes, owners, times and attributes.
func commonRules(pid uint64) []rule {
	rules := []rule{
		allow(`futex nanosleep clock_nanosleep sched_yield sched_getaffinity ppoll epoll_create1 epoll_ctl epoll_pwait eventfd2
			rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall set_robust_list rseq exit exit_group
			getpid gettid clock_gettime getrusage getrandom`),
		allow("mmap munmap mprotect mremap madvise brk"),
		allow(`read write pread64 pwrite64 writev lseek close fstat newfstatat getdents64 getcwd ftruncate fsync fdatasync
			unlinkat renameat renameat2 readlinkat`),
		allow("tgkill", is(0, pid)),
		allow("prlimit64", is(0, 0), is(2, 0)),
		// What its owner cannot read would be hidden from whoever measures and removes it.
		allow("mkdirat", has(2, unix.S_IRUSR), has(2, unix.S_IWUSR), has(2, unix.S_IXUSR)),
	}
	for _, creating := range [][]seccomp.Condition{{lacks(2, unix.O_CREAT)}, {has(3, unix.S_IRUSR), lacks(3, unix.S_ISUID|unix.S_ISGID)}} {
		// Landlock before Linux 6.2 lets whoever cannot write truncate.
		for _, truncating := range [][]seccomp.Condition{
			{lacks(2, unix.O_TRUNC)}, {has(2, unix.O_WRONLY), lacks(2, unix.O_RDWR)}, {has(2, unix.O_RDWR), lacks(2, unix.O_WRONLY)},
		} {
			rules = append(rules, allow("openat", slices.Concat(creating, truncating, []seccomp.Condition{lacks(2, unix.O_TMPFILE&^unix.O_DIRECTORY)})...))
		}
	}
	// F_SETOWN is not among these: it aims signals at any process.
	return append(rules, allowEach("fcntl", 1, unix.F_GETFD, unix.F_SETFD, unix.F_GETFL, unix.F_SETFL, unix.F_DUPFD, unix.F_DUPFD_CLOEXEC)...)
}

// libraryRules are what the C library adds, in a compiler or in a program.
func libraryRules() []rule {
	return []rule{
		allow(`arch_prctl set_tid_address uname sysinfo getuid geteuid getgid getegid getppid pipe2 dup2 dup3 chdir
			access faccessat faccessat2 stat lstat statx statfs fstatfs readlink rename unlink`),
		allow("mkdir", has(1, unix.S_IRUSR), has(1, unix.S_IWUSR), has(1, unix.S_IXUSR)),
	}
}

// childRules are for a copy of simtbox.
func childRules(r Restrictions, pid uint64) []rule {
	rules := append(commonRules(pid),
		allow("clone", has(0, unix.CLONE_THREAD), lacks(0, namespaceFlags)),
		allow("kill", is(0, 0)), // Its own process group, which it cannot leave.
	)
	if r.Subprocesses {
		rules = append(slices.Concat(rules, libraryRules()),
			allow("execve wait4 waitid pidfd_send_signal umask flock"),
			allow("landlock_create_ruleset landlock_add_rule landlock_restrict_self"),
			allow("prctl", is(0, unix.PR_SET_NO_NEW_PRIVS)),
			allow("clone", lacks(0, namespaceFlags|unix.CLONE_PARENT)),
			// So it has descriptors, and can signal, only itself and its children.
			allow("pidfd_open", is(0, pid)),
		)
	}
	if r.Launcher {
		// A connected stream cannot be aimed at any other socket.
		rules = append(slices.Concat(rules, allowEach("ioctl", 1, unix.SECCOMP_IOCTL_NOTIF_RECV, unix.SECCOMP_IOCTL_NOTIF_SEND)),
			allow("socketpair", is(0, unix.AF_UNIX), is(1, unix.SOCK_STREAM)),
			allow("sendmsg recvmsg shutdown getsockopt getsockname getpeername pipe2"),
		)
	}
	return rules
}

// programRules are for the user's host code. The launcher's last two calls pass
// by a key in an argument that they do not use, and that is gone with its memory.
func programRules(pid, key uint64) []rule {
	rules := slices.Concat(commonRules(pid), libraryRules(),
		allowEach("ioctl", 1, unix.TCGETS, unix.TCGETS2, unix.TIOCGWINSZ, unix.TIOCINQ),
		allowEach("prctl", 0, unix.PR_SET_NAME, unix.PR_GET_NAME),
		allowEach("fcntl", 1, unix.F_GETLK, unix.F_SETLK),
	)
	if version, _ := landlockVersion(); version >= landlockWithTruncation {
		rules = append(rules, allow("truncate"))
	}
	return append(rules,
		allow(`readv preadv pwritev sendfile copy_file_range dup pipe poll select pselect6 epoll_wait fchdir rmdir fadvise64 msync mincore
			time gettimeofday clock_getres times alarm setitimer getitimer pause rt_sigsuspend rt_sigpending rt_sigtimedwait
			getcpu getrlimit sched_getparam sched_getscheduler sched_get_priority_min sched_get_priority_max`),
		// Its only sockets lead to simtbox.
		allow("recvmsg recvfrom sendto"),
		allow("kill", is(0, pid)),
		allow("umask", lacks(0, unix.S_IRWXU)),
		// Threads are counted. With files of their own they could hide some from the count of those.
		rule{"clone", seccomp.ActionUserNotify, []seccomp.Condition{has(0, unix.CLONE_THREAD), has(0, unix.CLONE_FILES), lacks(0, namespaceFlags)}},
		allow("sendmsg execve", is(5, key)),
		rule{calls: "clone fork vfork execve execveat socket socketpair kill tgkill tkill ptrace link linkat symlink symlinkat", action: seccomp.ActionErrno},
	)
}
