package confine

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// attempt tells a child what to try. Every path is in the test's own folder.
type attempt struct {
	Action, Path string
	Subprocesses bool
}

var actions = map[string]func(path string) error{
	"read":  func(path string) error { _, err := os.ReadFile(path); return err },
	"list":  func(path string) error { _, err := os.ReadDir(path); return err },
	"write": func(path string) error { return os.WriteFile(path, []byte("changed"), 0o600) },
	"fill":  func(path string) error { return os.WriteFile(path, make([]byte, 2<<20), 0o600) },
	"hide": func(path string) error {
		file, err := syscall.Open(path, syscall.O_WRONLY|syscall.O_CREAT, 0o600)
		return errors.Join(err, syscall.Ftruncate(file, 1<<20), os.Remove(path))
	},
	"chmod": func(path string) error { return os.Chmod(path, 0o777) },
	"link":  func(path string) error { return os.Symlink(path, "link") },
	"truncate": func(path string) error {
		_, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_TRUNC, 0)
		return err
	},
	"socket": func(string) error { _, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0); return err },
	"signal": func(string) error { return syscall.Kill(os.Getppid(), 0) },
	"leave":  func(string) error { return syscall.Setpgid(0, 0) },
	"raise": func(string) error {
		return syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 30, Max: 1 << 30})
	},
	"execute": func(string) error { return exec.Command("/bin/true").Run() },
	"read in subprocess": func(path string) error {
		return exec.Command("/bin/cat", path).Run()
	},
	"start sleeper": func(string) error {
		sleeper := exec.Command("/bin/sleep", "600")
		sleeper.Stdout = os.Stdout
		return sleeper.Start()
	},
	"environment": func(string) error {
		if len(os.Environ()) > 0 {
			return nil
		}
		return os.ErrNotExist
	},
}

var systemFolders = []string{"/bin", "/usr", "/lib", "/lib64"}

func TestMain(m *testing.M) {
	if !IsChild() {
		m.Run()
		return
	}
	var a attempt
	if err := json.NewDecoder(os.Stdin).Decode(&a); err != nil {
		panic(err)
	}
	if err := Restrict(Restrictions{Subprocesses: a.Subprocesses, FileSize: 1 << 20}); err != nil {
		panic(err)
	}
	EndWithParent(os.Stdin)
	fmt.Println(actions[a.Action](a.Path))
	_, _ = io.Copy(io.Discard, os.Stdin)
	select {}
}

func try(t *testing.T, a attempt, readable string) (child *Child, outcome string) {
	t.Helper()
	if err := Available(); err != nil {
		t.Fatalf("this test needs Landlock and seccomp: %v", err)
	}
	child, err := Spawn(t.TempDir(), Access{Read: append([]string{readable}, systemFolders...)}, a.Subprocesses)
	if err != nil {
		t.Fatal(err)
	}
	if err := json.NewEncoder(child.Input).Encode(a); err != nil {
		t.Fatal(err)
	}
	outcome, err = bufio.NewReader(child.Output).ReadString('\n')
	if err != nil {
		t.Fatalf("the child ended: %s", child.Close())
	}
	t.Cleanup(func() { child.Close() })
	return child, strings.TrimSpace(outcome)
}

func TestChildReachesOnlyWhatItIsGiven(t *testing.T) {
	cache, secrets := t.TempDir(), t.TempDir()
	cached, canary := filepath.Join(cache, "header"), filepath.Join(secrets, "canary")
	for _, path := range []string{cached, canary} {
		if err := os.WriteFile(path, []byte("intact"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const allowed, denied, filtered = "<nil>", "permission denied", "function not implemented"
	for _, c := range []struct{ action, path, job, compiler string }{
		{"write", "own", allowed, allowed},
		{"fill", "own", "file too large", "file too large"},
		{"read", cached, allowed, allowed},
		{"write", cached, denied, denied},
		{"truncate", cached, filtered, filtered},
		{"read", canary, denied, denied},
		{"list", secrets, denied, denied},
		{"chmod", canary, filtered, filtered},
		{"link", canary, filtered, filtered},
		{"socket", "", filtered, filtered},
		{"signal", "", filtered, filtered},
		{"leave", "", filtered, filtered},
		{"raise", "", filtered, filtered},
		{"environment", "", "does not exist", "does not exist"},
		{"execute", "", filtered, allowed},
		{"read in subprocess", cached, filtered, allowed},
		{"read in subprocess", canary, filtered, "exit status 1"},
	} {
		for subprocesses, want := range map[bool]string{false: c.job, true: c.compiler} {
			if _, got := try(t, attempt{c.action, c.path, subprocesses}, cache); !strings.Contains(got, want) {
				t.Errorf("%s %s (subprocesses: %v) gave %q, want %q", c.action, c.path, subprocesses, got, want)
			}
		}
	}
	for _, path := range []string{cached, canary} {
		if text, err := os.ReadFile(path); string(text) != "intact" {
			t.Errorf("afterwards the parent reads %q, %v from %s", text, err, path)
		}
	}
}

// The sleeper holds the child's output open, so its end shows as the end of that.
func TestSubprocessesEndWithTheChild(t *testing.T) {
	for name, end := range map[string]func(*Child){
		"killed":      (*Child).Kill,
		"parent gone": func(p *Child) { _ = p.Input.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			child, outcome := try(t, attempt{Action: "start sleeper", Subprocesses: true}, t.TempDir())
			if outcome != "<nil>" {
				t.Fatal(outcome)
			}
			end(child)
			if _, err := io.ReadAll(child.Output); err != nil {
				t.Fatal(err)
			}
		})
	}
}

func TestUsageIsMeasured(t *testing.T) {
	for _, action := range []string{"fill", "hide"} {
		child, _ := try(t, attempt{Action: action, Path: "own"}, t.TempDir())
		if !child.ScratchExceeds(1<<20-1) || child.ScratchExceeds(1<<20) {
			t.Errorf("after %s, the scratch folder does not measure 1 MiB", action)
		}
		if size := child.Memory(); size < 1<<20 || size > 1<<30 {
			t.Errorf("the child's memory measures %d bytes", size)
		}
	}
}
