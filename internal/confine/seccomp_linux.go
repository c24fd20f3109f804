package confine

import (
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// rule allows a system call if all its conditions hold. A call may have several.
type rule struct {
	call       uint32
	conditions []condition
}

// condition holds if the masked word at an offset of seccomp_data has the value.
type condition struct{ offset, mask, value uint32 }

// Offsets in seccomp_data. Both architectures are little-endian.
const (
	callOffset      = 0
	archOffset      = 4
	argumentsOffset = 16
)

func allow(call uint32, conditions ...condition) rule { return rule{call, conditions} }

func allowAll(calls ...uint32) []rule {
	rules := make([]rule, len(calls))
	for i, call := range calls {
		rules[i] = allow(call)
	}
	return rules
}

func argumentBits(index, mask, value uint32) condition {
	return condition{argumentsOffset + 8*index, mask, value}
}

func argumentIs(index, value uint32) condition { return argumentBits(index, ^uint32(0), value) }

func argumentIsNull(index uint32) []condition {
	low := argumentIs(index, 0)
	high := low
	high.offset += 4
	return []condition{low, high}
}

func seccompAvailable() error {
	action := uint32(unix.SECCOMP_RET_KILL_PROCESS)
	_, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_GET_ACTION_AVAIL, 0, uintptr(unsafe.Pointer(&action)))
	if errno != 0 {
		return fmt.Errorf("the kernel does not offer seccomp filters: %w", errno)
	}
	return nil
}

// filterSystemCalls binds every thread. Without seccomp it does nothing.
func filterSystemCalls(subprocesses bool) error {
	if available := seccompAvailable() == nil; !available {
		return nil
	}
	rules := jobRules(uint32(unix.Getpid()))
	if subprocesses {
		rules = append(rules, subprocessRules(uint32(unix.Getpid()))...)
	}
	filter := assemble(rules)
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}

	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("giving up privileges: %w", err)
	}
	// SPEC_ALLOW keeps older kernels from turning off store bypass, which slows
	// kernels badly and guards only against code in this same process.
	const flags = unix.SECCOMP_FILTER_FLAG_TSYNC | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	thread, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return fmt.Errorf("installing the seccomp filter: %w", errno)
	} else if thread != 0 {
		return fmt.Errorf("installing the seccomp filter: thread %d did not take it", thread)
	}
	return nil
}

// assemble makes the filter. Calls without a rule fail with ENOSYS, on which
// libraries fall back to older ones: clone for clone3, whose flags a filter
// cannot see.
func assemble(rules []rule) []unix.SockFilter {
	load := func(offset uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
	}
	skipUnless := func(value uint32, count int) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: value, Jf: uint8(count)}
	}
	answer := func(action uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: action}
	}
	const conditionLength = 3
	filter := []unix.SockFilter{
		load(archOffset),
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: auditArch, Jt: 1},
		answer(unix.SECCOMP_RET_KILL_PROCESS),
	}
	for _, rule := range rules {
		rest := conditionLength*len(rule.conditions) + 1
		filter = append(filter, load(callOffset), skipUnless(rule.call, rest))
		for _, c := range rule.conditions {
			rest -= conditionLength
			mask := unix.SockFilter{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: c.mask}
			filter = append(filter, load(c.offset), mask, skipUnless(c.value, rest))
		}
		filter = append(filter, answer(unix.SECCOMP_RET_ALLOW))
	}
	return append(filter, answer(unix.SECCOMP_RET_ERRNO|uint32(unix.ENOSYS)))
}
