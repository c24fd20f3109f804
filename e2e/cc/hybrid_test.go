package cc

import (
	"os"
	"strings"
	"testing"
)

func TestPureAndHybridObjectsShareAProgram(t *testing.T) {
	p := newProject(t)
	if err := os.CopyFS(p.dir+"/hybrid", os.DirFS("testdata/hybrid")); err != nil {
		t.Fatal(err)
	}
	p.dir += "/hybrid"
	p.expect(`bisheng -c --enable-simt pure.asc; bisheng -c scalar.asc; bisheng -c threads.asc; bisheng -lib threads.o -o libthreads.a
		bisheng pure.o scalar.o -L. -lthreads -o program; ./program; SIMTBOX_MODE=check ./program`, "0 11 22\n0 11 22\n")
	p.expect(`simtbox run pure.asc scalar.asc threads.asc`, "0 11 22\n")
	if result := p.try(`bisheng -c --enable-simt scalar.asc`); result.Status == 0 ||
		!strings.Contains(result.Stderr, "scalar.asc:1:") || !strings.Contains(result.Stderr, "kernel_operator.h belongs to hybrid programs") {
		t.Error(result)
	}
}
