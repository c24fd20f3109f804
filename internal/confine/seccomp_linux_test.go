package confine

import (
	"encoding/binary"
	"testing"

	"github.com/elastic/go-seccomp-bpf/arch"
	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// judge runs a filter as the kernel would, so that no call is really made.
func judge(t *testing.T, rules []rule) func(call int, arguments ...uint64) (action uint32) {
	filter, err := assemble(rules)
	if err != nil {
		t.Fatal(err)
	}
	machine, err := bpf.NewVM(filter)
	if err != nil {
		t.Fatal(err)
	}
	processor, _ := arch.GetInfo("")
	return func(call int, arguments ...uint64) uint32 {
		// The machine loads words as a network has them.
		words := append(make([]uint32, 0, 16), uint32(call), uint32(processor.ID), 0, 0)
		for _, argument := range arguments {
			words = append(words, uint32(argument), uint32(argument>>32))
		}
		data, _ := binary.Append(nil, binary.BigEndian, words[:16])
		action, err := machine.Run(data)
		if err != nil {
			t.Fatal(err)
		}
		return uint32(action)
	}
}

func TestNoArgumentPassesForAnotherCall(t *testing.T) {
	const pid, key = 70000, 0x1122334455667788
	decide := judge(t, programRules(pid, key))
	for other := range uint64(1024) {
		for _, call := range []int{unix.SYS_KILL, unix.SYS_TGKILL, unix.SYS_EXECVE, unix.SYS_SENDMSG} {
			if decide(call, other, other, other, other, other, other) == unix.SECCOMP_RET_ALLOW {
				t.Fatalf("call %d passes with the argument %d", call, other)
			}
		}
	}
	if decide(unix.SYS_KILL, pid) != unix.SECCOMP_RET_ALLOW || decide(unix.SYS_EXECVE, 0, 0, 0, 0, 0, key) != unix.SECCOMP_RET_ALLOW {
		t.Error("the program cannot signal itself, or the launcher cannot execute it")
	}
}

func TestOnlyWritersTruncate(t *testing.T) {
	decide := judge(t, commonRules(1))
	for flags, allowed := range map[uint64]bool{
		unix.O_RDONLY: true, unix.O_WRONLY | unix.O_TRUNC | unix.O_CREAT: true, unix.O_RDWR | unix.O_TRUNC: true,
		unix.O_RDONLY | unix.O_TRUNC: false, unix.O_ACCMODE | unix.O_TRUNC: false,
	} {
		if got := decide(unix.SYS_OPENAT, 0, 0, flags, 0o666) == unix.SECCOMP_RET_ALLOW; got != allowed {
			t.Errorf("opening with the flags %#o is allowed: %v", flags, got)
		}
	}
}
