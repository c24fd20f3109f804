package docs

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
	"github.com/simtbox/simtbox/e2e/servertest"
)

const defaultAddress = "127.0.0.1:8080"

// shell runs one page's commands, each with the variables and the folder that the last one left.
type shell struct {
	dir, state string
	status     int
}

func newShell(t *testing.T) *shell {
	dir, tools := t.TempDir(), t.TempDir()
	state := filepath.Join(tools, "state")
	if err := errors.Join(
		os.CopyFS(filepath.Join(dir, "kernels"), os.DirFS(filepath.Join(e2etest.Root(), "kernels"))),
		os.Symlink(e2etest.Binary(t), filepath.Join(tools, "simtbox")),
		os.WriteFile(state, fmt.Appendf(nil, "PATH=%q:$PATH\n", tools), 0o644),
	); err != nil {
		t.Fatal(err)
	}
	return &shell{dir: dir, state: state}
}

func (s *shell) run(t *testing.T, command string) string {
	script := fmt.Sprintf(`exec 2>&1; set -a; source %[1]q
trap '{ export -p; printf "cd %%q\n" "$PWD"; } >%[1]q' EXIT
(exit %d)
%s`, s.state, s.status, command)
	result := e2etest.Finish(t, e2etest.Command(t, s.dir, "bash", "-c", script))
	s.status = result.Status
	return result.Stdout
}

func TestCommands(t *testing.T) {
	eachPage(t, func(t *testing.T, p page) {
		if slices.ContainsFunc(p.blocks(), func(b block) bool {
			return b.language != "sh" && strings.Contains(b.text, defaultAddress)
		}) {
			p.text = strings.ReplaceAll(p.text, defaultAddress, strings.TrimPrefix(servertest.Start(t).URL, "http://"))
		}
		sh := newShell(t)
		for _, b := range p.blocks() {
			if b.file != "" {
				path := filepath.Join(sh.dir, b.file)
				if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(b.text), 0o644)); err != nil {
					t.Fatal(err)
				}
			} else if b.language == "console" {
				runSteps(t, sh, b.steps())
			}
		}
	})
}

func runSteps(t *testing.T, sh *shell, steps []step) {
	for i, s := range steps {
		output, shown := sh.run(t, s.command), strings.Join(s.output, "\n")
		mayFail := strings.Contains(shown, "error") || strings.Contains(shown, "simtbox:") ||
			i+1 < len(steps) && steps[i+1].command == "echo $?"
		if missing := firstMissing(s.output, output); missing != "" {
			t.Errorf("$ %s\nlacks the line\n%s\nin\n%s", s.command, missing, output)
		} else if sh.status != 0 && !mayFail {
			t.Errorf("$ %s\nended with status %d:\n%s", s.command, sh.status, output)
		}
	}
}

// firstMissing looks for the wanted lines in order, where "..." is any text.
func firstMissing(wanted []string, output string) string {
	squeeze := func(line string) string { return strings.Join(strings.Fields(line), " ") }
	lines := strings.Split(output, "\n")
	for _, want := range wanted {
		if want = squeeze(want); want == "" || want == "..." {
			continue
		}
		pattern := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(want), `\.\.\.`, ".*") + "$")
		at := slices.IndexFunc(lines, func(line string) bool { return pattern.MatchString(squeeze(line)) })
		if at < 0 {
			return want
		}
		lines = lines[at+1:]
	}
	return ""
}
