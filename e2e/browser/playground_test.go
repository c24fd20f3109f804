package browser

import (
	"strings"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
	"github.com/simtbox/simtbox/e2e/servertest"
)

// The parts of the page that many tests look at.
const (
	editor     = "#editor .cm-content"
	cursorLine = "#editor .cm-activeLine"
	stepLine   = "#editor .step-line"
	output     = "#output .cm-content"
)

// serve starts a server whose time limits a busy machine does not reach.
func serve(t *testing.T, flags ...string) *servertest.Process {
	t.Helper()
	return servertest.Start(t, append(flags, "--max-compile-time", "5m", "--max-run-time", "5m")...)
}

// playground opens the page of a new server.
func playground(t *testing.T, flags ...string) *page {
	t.Helper()
	return open(t, serve(t, flags...).URL)
}

func (p *page) openExample(file string) {
	p.t.Helper()
	p.click("#examples")
	p.click(`[data-example="` + file + `"]`)
}

// editExample types an example's source into the editor, with one change.
func (p *page) editExample(file, old, replacement string) {
	p.t.Helper()
	source := e2etest.Read(p.t, e2etest.Root(), "kernels", file)
	if !strings.Contains(source, old) {
		p.t.Fatalf("%s has no %q", file, old)
	}
	p.fill(editor, strings.Replace(source, old, replacement, 1))
}

// perform presses Run, Check or Profile, and waits for a report with the status.
func (p *page) perform(mode, status string) {
	p.t.Helper()
	p.click("#do-" + mode)
	p.awaitReport(status)
}

func (p *page) awaitReport(status string) {
	p.t.Helper()
	p.await("#status b")
	if p.count(`#status[data-state="`+status+`"]`) == 0 {
		p.t.Fatalf("want the status %s, but the page shows: %s", status, p.text(".console"))
	}
}

// program launches a kernel k() with the given body, which starts on line 4.
func program(body, configuration string) string {
	return `#include <cstdio>
#include "acl/acl.h"
__global__ void k() {
` + body + `
}
int main() {
    aclInit(nullptr);
    aclrtSetDevice(0);
    k<<<` + configuration + `, 0, nullptr>>>();
    aclrtSynchronizeDevice();
    aclrtResetDevice(0);
    aclFinalize();
}
`
}
