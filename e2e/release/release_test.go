//go:build release

// Package release installs what `make dist` built, in each way that users can,
// and uses it outside the checkout. `make test-dist` runs it.
package release

import (
	"net/mail"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
	"github.com/simtbox/simtbox/e2e/servertest"
)

var dist = filepath.Join(e2etest.Root(), "dist")

func artifact(t *testing.T, suffix string) string {
	t.Helper()
	found, _ := filepath.Glob(filepath.Join(dist, "simtbox_*_"+suffix))
	if len(found) != 1 {
		t.Fatalf("want one *_%s in dist/, found %v; run `make dist`", suffix, found)
	}
	return found[0]
}

func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	return e2etest.MustSucceed(t, e2etest.Command(t, dir, program, args...))
}

func TestChecksumsCoverEveryFile(t *testing.T) {
	verified := run(t, dist, "sha256sum", "--check", "SHA256SUMS")
	if entries, _ := os.ReadDir(dist); strings.Count(verified, ": OK") != len(entries)-1 {
		t.Errorf("dist/ has %v, but only these have checksums:\n%s", entries, verified)
	}
}

func TestArchive(t *testing.T) {
	dir := t.TempDir()
	run(t, dir, "tar", "--strip-components=1", "-xzf", artifact(t, runtime.GOOS+"_"+runtime.GOARCH+".tar.gz"))
	licences := e2etest.Read(t, dir, "THIRD_PARTY_LICENSES")
	for _, name := range []string{"tetratelabs/wazero", "labstack/echo", "nats-server", "@codemirror/view"} {
		if !strings.Contains(licences, name) {
			t.Errorf("the licence of %s is missing", name)
		}
	}
	if strings.Contains(strings.ToLower(licences), "typescript") {
		t.Error("it has the licence of TypeScript, which only builds the page")
	}
	expectLinksToResolve(t, dir)
	run(t, dir, "bash", "-n", "completions/simtbox.bash")
	use(t, filepath.Join(dir, "simtbox"), filepath.Join(dir, "kernels"))
}

func expectLinksToResolve(t *testing.T, folder string) {
	t.Helper()
	links := 0
	for page := range strings.Lines(run(t, folder, "find", folder, "-name", "*.md")) {
		page = strings.TrimSpace(page)
		for _, link := range e2etest.RelativeLinks(e2etest.Read(t, page)) {
			links++
			file, _, _ := strings.Cut(link, "#")
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), file)); err != nil {
				t.Errorf("%s: the link to %s leads nowhere", page, link)
			}
		}
	}
	if links == 0 {
		t.Errorf("%s has no manual", folder)
	}
}

// The package goes into a root of its own, so that the test leaves the machine as it was.
func TestDebianPackage(t *testing.T) {
	root, deb := t.TempDir(), artifact(t, runtime.GOARCH+".deb")
	if plan := run(t, root, "apt-get", "install", "--simulate", "--reinstall", deb); !strings.Contains(plan, "Inst simtbox") {
		t.Errorf("apt would not install it:\n%s", plan)
	}
	if depends := run(t, root, "dpkg-deb", "--field", deb, "Depends"); !strings.Contains(depends, "clang-19") || !strings.Contains(depends, "g++") {
		t.Errorf("it depends on %s", depends)
	}
	if maintainer, err := mail.ParseAddress(strings.TrimSpace(run(t, root, "dpkg-deb", "--field", deb, "Maintainer"))); err != nil || maintainer.Name == "" {
		t.Errorf("its maintainer is %v: %v", maintainer, err)
	}
	unpacked := t.TempDir()
	run(t, root, "dpkg-deb", "--extract", deb, unpacked)
	expectLinksToResolve(t, filepath.Join(unpacked, "usr/share/doc/simtbox"))
	if err := os.MkdirAll(filepath.Join(root, "var/lib/dpkg"), 0o755); err != nil {
		t.Fatal(err)
	}
	install := e2etest.Command(t, root, "dpkg", "--root="+root, "--log=/dev/null", "--force-depends,not-root,bad-path", "--install", deb)
	e2etest.MustSucceed(t, install)
	use(t, filepath.Join(root, "usr/bin/simtbox"), filepath.Join(root, "usr/share/simtbox/kernels"))
}

func TestGoInstallFromAClone(t *testing.T) {
	dir := t.TempDir()
	clone := filepath.Join(dir, "clone")
	run(t, dir, "git", "clone", "--quiet", "file://"+e2etest.Root(), clone)
	// As in `make dist`, which has left the compiled packages in Go's cache.
	install := e2etest.Command(t, clone, "go", "install", "-trimpath", "./cmd/simtbox")
	install.Env = append(os.Environ(), "GOBIN="+dir)
	e2etest.MustSucceed(t, install)
	run(t, dir, "mv", "clone/kernels", "examples")
	if err := os.RemoveAll(clone); err != nil {
		t.Fatal(err)
	}
	use(t, filepath.Join(dir, "simtbox"), filepath.Join(dir, "examples"))
}

// use does what a newcomer does first, with an empty cache.
func use(t *testing.T, simtbox, examples string) {
	t.Setenv("SIMTBOX_CACHE", t.TempDir())
	dir, example := t.TempDir(), filepath.Join(examples, "01_vec_add.asc")
	run(t, dir, simtbox, "doctor")
	for _, command := range []string{"run", "check"} {
		if output := run(t, dir, simtbox, command, example); !strings.HasSuffix(output, "PASS\n") {
			t.Errorf("%s printed %q", command, output)
		}
	}

	site := servertest.StartFrom(t, simtbox).URL
	script := regexp.MustCompile(`<script[^>]* src="\.?/?([^"]+)"`).FindStringSubmatch(servertest.Fetch(t, site+"/", ""))
	if script == nil || len(servertest.Fetch(t, site+"/"+script[1], "")) < 10_000 {
		t.Errorf("the page lacks its script: %v", script)
	}
	answer := servertest.Fetch(t, site+"/api/v1/runs", `{"files": {"main.asc": "#include <cstdio>\nint main() { printf(\"%d\", 6 * 7); }"}}`)
	if !strings.Contains(answer, `"stdout":"42"`) {
		t.Errorf("the server answered %s", answer)
	}
}
