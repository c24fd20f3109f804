// Package e2etest builds the simtbox command and runs it, for end-to-end tests.
package e2etest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/toolchain"
)

// Patience bounds one command, so that a hang fails its own test and not the whole package.
const Patience = 5 * time.Minute

// Root is the top folder of the checkout.
func Root() string { return root }

// Found before any test changes its folder, and not from a source file's path, which -trimpath hides.
var root = func() string {
	goMod, err := exec.CommandContext(context.Background(), "go", "env", "GOMOD").Output()
	if err != nil {
		panic("finding the checkout: " + err.Error())
	}
	return filepath.Dir(string(goMod))
}()

// Binary is the path of a simtbox that is built from the checkout.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

var build = sync.OnceValues(func() (string, error) {
	if err := dependOnSources(); err != nil {
		return "", err
	}
	// Test packages take turns, or one could start the file that another is still writing.
	lock, err := os.Open(Root())
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return "", err
	}
	// `go tool -n` leaves the executable in Go's build cache, where test
	// packages share it and nobody has to remove it.
	command := exec.Command("go", "tool", "-n", "github.com/simtbox/simtbox/cmd/simtbox")
	command.Dir = Root()
	command.Env = append(os.Environ(), "CGO_ENABLED=0")
	var stderr bytes.Buffer
	command.Stderr = &stderr
	path, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("building simtbox: %w\n%s", err, &stderr)
	}
	return strings.TrimSpace(string(path)), nil
})

// dependOnSources lists the command's folders. `go test` notes that, and so
// does not reuse a result after the command has changed.
func dependOnSources() error {
	for _, folder := range []string{"cmd", "hostabi", "internal", "kernels", "static", "wasmrt"} {
		if err := filepath.WalkDir(filepath.Join(Root(), folder), func(_ string, _ fs.DirEntry, err error) error { return err }); err != nil {
			return err
		}
	}
	return nil
}

// Result is what a command did.
type Result struct {
	Stdout, Stderr string
	Status         int
}

func (r Result) String() string {
	return fmt.Sprintf("exit status %d\nstdout:\n%s\nstderr:\n%s", r.Status, r.Stdout, r.Stderr)
}

// The tests read English, whatever the developer's locale.
func init() { _ = os.Setenv("LC_ALL", "C.UTF-8") }

// Command prepares a program to run in a folder. It is killed when the test ends.
func Command(t testing.TB, dir, program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), Patience)
	t.Cleanup(cancel)
	command := exec.CommandContext(ctx, program, args...)
	command.Dir, command.WaitDelay = dir, 5*time.Second
	return command
}

// Finish runs a command to its end.
func Finish(t testing.TB, command *exec.Cmd) Result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return Result{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// MustSucceed runs a command that must exit with 0, and gives its standard output.
func MustSucceed(t testing.TB, command *exec.Cmd) string {
	t.Helper()
	result := Finish(t, command)
	if result.Status != 0 {
		t.Fatalf("%v: %v", command, result)
	}
	return result.Stdout
}

// Run runs simtbox in a folder.
func Run(t testing.TB, dir string, args ...string) Result {
	t.Helper()
	return Finish(t, Command(t, dir, Binary(t), args...))
}

// Report runs a command of simtbox with --report, and reads that file.
func Report(t testing.TB, dir, command string, args ...string) (Result, *report.Report) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "report.json")
	result := Run(t, dir, append([]string{command, "--report", path}, args...)...)
	var r report.Report
	if text, err := os.ReadFile(path); err != nil || json.Unmarshal(text, &r) != nil {
		t.Fatalf("%s %v wrote no report: %v", command, args, result)
	}
	return result, &r
}

// Folder makes a temporary folder with these files in it.
func Folder(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// Read gives the text of a file.
func Read(t testing.TB, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// Clang is the path of the compiler that simtbox uses.
func Clang(t testing.TB) string {
	t.Helper()
	parts, install := toolchain.Survey()
	for _, part := range parts {
		if strings.HasPrefix(part.Name, "clang") && part.Path != "" {
			return part.Path
		}
	}
	t.Fatalf("there is no clang; run one of: %q", install)
	return ""
}
