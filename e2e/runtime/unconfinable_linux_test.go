package runtime_test

import (
	"runtime"
	"strings"
	"testing"

	seccomp "github.com/elastic/go-seccomp-bpf"

	"github.com/simtbox/simtbox/e2e/e2etest"
)

// The test's thread, and so what it starts, loses a call that confining needs. That thread ends with the test.
func TestSystemThatCannotConfineRunsNothingInTheSandbox(t *testing.T) {
	dir := e2etest.Folder(t, map[string]string{"main.asc": "#include <cstdio>\nint main() { puts(\"it ran\"); }"})
	e2etest.Binary(t)
	for _, call := range []string{"landlock_create_ruleset", "landlock_restrict_self", "seccomp"} {
		t.Run(call, func(t *testing.T) {
			runtime.LockOSThread()
			policy := seccomp.Policy{DefaultAction: seccomp.ActionAllow, Syscalls: []seccomp.SyscallGroup{{Action: seccomp.ActionErrno, Names: []string{call}}}}
			if err := seccomp.LoadFilter(seccomp.Filter{NoNewPrivs: true, Policy: policy}); err != nil {
				t.Fatal(err)
			}
			if result := e2etest.Run(t, dir, "run", "main.asc"); result.Status != 125 || result.Stdout != "" || !strings.Contains(result.Stderr, "--host native") {
				t.Error(result)
			}
			if result := e2etest.Run(t, dir, "run", "--host", "native", "main.asc"); result.Status != 0 || result.Stdout != "it ran\n" {
				t.Error(result)
			}
		})
	}
}
