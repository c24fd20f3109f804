// Package gallery tests the playground's examples, in kernels/.
package gallery

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
	"github.com/simtbox/simtbox/internal/report"
)

var folder = filepath.Join(e2etest.Root(), "kernels")

// example is an entry of gallery.json.
type example struct {
	File           string
	Title, Summary struct{ En, Zh string }
	Launch         *struct {
		Kernel, Grid, Block string
		Args                map[string]struct{ Value, Length string }
	}
	Bug *struct {
		Kind         report.Kind
		Wrong, Right string
	}
}

func examples(t *testing.T) (all []example) {
	var sections []struct{ Examples []example }
	if err := json.Unmarshal([]byte(e2etest.Read(t, folder, "gallery.json")), &sections); err != nil {
		t.Fatal(err)
	}
	for _, section := range sections {
		all = append(all, section.Examples...)
	}
	return all
}

func TestCatalogueListsEveryExampleInBothLanguages(t *testing.T) {
	var listed []string
	for _, e := range examples(t) {
		listed = append(listed, e.File)
		if slices.Contains([]string{e.Title.En, e.Title.Zh, e.Summary.En, e.Summary.Zh}, "") {
			t.Errorf("%s lacks a title or a summary", e.File)
		}
	}
	err := fs.WalkDir(os.DirFS(folder), ".", func(path string, _ fs.DirEntry, err error) error {
		if path == "python" { // pytest runs these, and the playground cannot
			return fs.SkipDir
		} else if strings.HasSuffix(path, ".asc") && !slices.Contains(listed, path) {
			t.Errorf("%s is not in gallery.json", path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestExamples(t *testing.T) {
	for _, e := range examples(t) {
		t.Run(e.File, func(t *testing.T) {
			t.Parallel()
			switch {
			case e.Bug != nil:
				testExercise(t, e)
			case e.Launch != nil:
				testLaunch(t, e)
			default:
				expectClean(t, folder, e.File)
			}
		})
	}
}

// expectClean wants a program to pass in every mode, with no finding.
func expectClean(t *testing.T, dir, file string) {
	for _, command := range [][]string{{"run"}, {"check"}, {"check", "--seed", "1"}, {"profile"}} {
		result, r := e2etest.Report(t, dir, command[0], append(command[1:], file)...)
		if result.Status != 0 || len(r.Findings) > 0 || !strings.HasSuffix(result.Stdout, "PASS\n") {
			t.Errorf("%v: %v", command, result)
		}
	}
}

func testExercise(t *testing.T, e example) {
	result, r := e2etest.Report(t, folder, "check", e.File)
	if !slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return f.Kind == e.Bug.Kind && f.Severity == report.Error }) {
		t.Errorf("check finds no %s: %v", e.Bug.Kind, result)
	}
	mended := strings.Replace(e2etest.Read(t, folder, e.File), e.Bug.Wrong, e.Bug.Right, 1)
	expectClean(t, e2etest.Folder(t, map[string]string{e.File: mended, "host.h": e2etest.Read(t, folder, "host.h")}), e.File)
}

// testLaunch launches a kernel as its form would. Each of its buffers starts as zeros.
func testLaunch(t *testing.T, e example) {
	extent := strings.NewReplacer(" ", "").Replace
	args := []string{e.File, e.Launch.Kernel, "--mode", "check", "--grid", extent(e.Launch.Grid), "--block", extent(e.Launch.Block)}
	saved := filepath.Join(t.TempDir(), "result.csv")
	for name, arg := range e.Launch.Args {
		if arg.Length == "" {
			args = append(args, name+"="+arg.Value)
		} else {
			args = append(args, name+"=zeros:"+arg.Length, "--out", name+"="+saved)
		}
	}
	if result, r := e2etest.Report(t, folder, "launch", args...); result.Status != 0 || len(r.Findings) > 0 {
		t.Fatal(result)
	}
	isSet := func(text string) bool {
		value, err := strconv.ParseFloat(text, 64)
		return err == nil && value != 0
	}
	if !slices.ContainsFunc(strings.Fields(e2etest.Read(t, saved)), isSet) {
		t.Error("the kernel wrote nothing")
	}
}
