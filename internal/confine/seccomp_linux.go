package confine

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"github.com/elastic/go-seccomp-bpf/arch"
	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// rule gives some system calls an action, if all its conditions hold.
type rule struct {
	// calls are names with spaces between. Those that this processor lacks are left out.
	calls      string
	action     seccomp.Action
	conditions []seccomp.Condition
}

func allow(calls string, conditions ...seccomp.Condition) rule {
	return rule{calls, seccomp.ActionAllow, conditions}
}

func is(argument uint32, value uint64) seccomp.Condition {
	return seccomp.Condition{Argument: argument, Operation: seccomp.Equal, Value: value}
}

// has holds if one of the bits is set, and lacks if none is.
func has(argument uint32, bits uint64) seccomp.Condition {
	return seccomp.Condition{Argument: argument, Operation: seccomp.BitsSet, Value: bits}
}

func lacks(argument uint32, bits uint64) seccomp.Condition {
	return seccomp.Condition{Argument: argument, Operation: seccomp.BitsNotSet, Value: bits}
}

// allowEach allows a call whose argument is one of the values.
func allowEach(call string, argument uint32, values ...uint64) (rules []rule) {
	for _, value := range values {
		rules = append(rules, allow(call, is(argument, value)))
	}
	return rules
}

// assemble makes a filter in which the first rule that matches decides. Calls
// without a rule fail with ENOSYS, on which libraries fall back to older ones:
// clone for clone3, whose flags a filter cannot see.
func assemble(rules []rule) ([]bpf.Instruction, error) {
	processor, err := arch.GetInfo("")
	if err != nil {
		return nil, err
	}
	var groups []seccomp.SyscallGroup
	for _, r := range rules {
		names := slices.DeleteFunc(strings.Fields(r.calls), func(name string) bool {
			_, known := processor.SyscallNames[name]
			return !known
		})
		if len(r.conditions) == 0 && len(names) > 0 {
			groups = append(groups, seccomp.SyscallGroup{Action: r.action, Names: names})
			continue
		}
		for _, name := range names {
			groups = append(groups, seccomp.SyscallGroup{Action: r.action, NamesWithCondtions: []seccomp.NameWithConditions{{Name: name, Conditions: r.conditions}}})
		}
	}
	// After a condition has failed, the library goes on with the argument in place
	// of the call's number. So each group is a policy of its own, which loads the
	// number again, and whose last instruction gives way to the next policy.
	var filter []bpf.Instruction
	for _, group := range groups {
		policy, err := (&seccomp.Policy{DefaultAction: seccomp.ActionErrno, Syscalls: []seccomp.SyscallGroup{group}}).Assemble()
		if err != nil {
			return nil, err
		}
		filter = append(filter, policy[:len(policy)-1]...)
	}
	return append(filter, bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)}), nil
}

// encode gives the filter as the kernel takes it.
func encode(rules []rule) ([]bpf.RawInstruction, error) {
	filter, err := assemble(rules)
	if err != nil {
		return nil, fmt.Errorf("making the seccomp filter: %w", err)
	}
	return bpf.Assemble(filter)
}

func seccompAvailable() error {
	action := uint32(unix.SECCOMP_RET_USER_NOTIF)
	_, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_GET_ACTION_AVAIL, 0, uintptr(unsafe.Pointer(&action)))
	if errno != 0 {
		return fmt.Errorf("the kernel does not offer seccomp filters: %w", errno)
	}
	return nil
}

// filterSystemCalls binds every thread. Without seccomp it does nothing.
func filterSystemCalls(r Restrictions) error {
	if available := seccompAvailable() == nil; !available {
		return nil
	}
	filter, err := encode(childRules(r, uint64(unix.Getpid())))
	if err != nil {
		return err
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: (*unix.SockFilter)(unsafe.Pointer(&filter[0]))}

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
