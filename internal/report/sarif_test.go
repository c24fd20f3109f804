package report

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/internal/say"
)

func sarifOf(t *testing.T, source string, findings ...Finding) string {
	t.Helper()
	text, err := json.Marshal(collect(source, findings...).SARIF("1.0", "/project", func(string) ([]byte, error) { return []byte(source), nil }))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func expectOnce(t *testing.T, log string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if strings.Count(log, want) != 1 {
			t.Errorf("%s is not once in %s", want, log)
		}
	}
}

func TestSARIF(t *testing.T) {
	race := finding(Race, Error, 1, 2)
	race.File, race.Column, race.Test = "/project/src/a b.asc", 11, "Suite.Case"
	expectOnce(t, sarifOf(t, "/* 中 */ x = 1;\ny = x;\nz;\n", race),
		`"version":"2.1.0"`, `"ruleId":"race"`, `"level":"error"`, `"uri":"src/a%20b.asc"`, `"text":"m\nin test Suite.Case"`,
		`"contextRegion":{"endLine":2,"snippet":{"text":"/* 中 */ x = 1;\ny = x;"},"startLine":1}`,
		`"region":{"endColumn":15,"endLine":1,"snippet":{"text":"x = 1;"},"startColumn":9,"startLine":1}`,
		`"relatedLocations":[{"id":0,"message":{"text":"n"}`)
	if log := sarifOf(t, "x = 1;\n", finding(Trap, Error, 1)); strings.Contains(log, "contextRegion") {
		t.Errorf("the context is no larger than the region: %s", log)
	}
}

func TestSARIFCountsWhatIsOmitted(t *testing.T) {
	var findings []Finding
	for line := range MaxFindings + 2 {
		findings = append(findings, finding(Race, Error, line+1))
	}
	expectOnce(t, sarifOf(t, "", findings...), "Only the first 100 findings are listed, of 102.")
}

func TestSARIFHasNoResultTwice(t *testing.T) {
	a, b := finding(Race, Error, 1, 2), finding(Race, Error, 1, 2, 3)
	b.File, b.Column = "/project/./a.asc", 2
	expectOnce(t, sarifOf(t, "x;\ny;\nz;", a, b), `"ruleId"`, `"occurrenceCount":2`, `"id":0`, `"id":1`)
}

func TestSARIFHasNoLocationWithoutALine(t *testing.T) {
	nowhere, noted := Finding{Kind: Timeout, Severity: Error, Text: say.English("late")}, finding(Race, Error, 0, 0, 2)
	noted.Stack = []Location{{Function: "f"}, {Function: "g"}}
	log := sarifOf(t, "x;\ny;", nowhere, noted)
	expectOnce(t, log, `"associatedRule":{"id":"timeout","index":0},"level":"error","message":{"text":"late"}`, `"ruleId"`, `"text":"m\nn"`)
	if strings.Contains(log, "{}") || strings.Contains(log, "stacks") || strings.Count(log, "physicalLocation") != strings.Count(log, `"region"`) {
		t.Error(log)
	}
}

// The first two values are those of GitHub's upload action.
func TestFingerprints(t *testing.T) {
	fingerprint := func(source string, line int) string {
		files := sarifFiles{sources: NewSources(func(string) ([]byte, error) { return []byte(source), nil })}
		return files.fingerprint(at(line), "")
	}
	if got := fingerprint("", 1) + " " + fingerprint(" a\r\nb\n  \t\tc\n d", 2); got != "c129715d7a2bc9a3:1 54703d4cd895b18:1" {
		t.Error(got)
	}
	same := strings.Repeat("x = x + 1;\n", 40)
	if third := fingerprint(same, 3); !strings.HasSuffix(third, ":3") || third != fingerprint("// more\n"+same, 4) {
		t.Error(third)
	}
}

func TestURIsAreRelativeToTheRepository(t *testing.T) {
	top := t.TempDir()
	in := func(name string) string { return filepath.Join(top, name) }
	if err := errors.Join(os.MkdirAll(in("project/.git"), 0o700), os.MkdirAll(in("project/module/.git"), 0o700)); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ dir, file, want string }{
		{"project/build", in("project/module/k.asc"), "module/k.asc"},
		{"project/build", "../src/k.asc", "src/k.asc"},
		{"outside", in("project/src/k.asc"), "src/k.asc"},
		{"outside", in("outside/a:b.asc"), "./a:b.asc"},
		{"outside", "/elsewhere/k.asc", "file:///elsewhere/k.asc"},
	} {
		files := sarifFiles{in(c.dir), NewSources(func(string) ([]byte, error) { return nil, nil })}
		if got := files.uri(c.file); got != c.want {
			t.Errorf("%v: got %s", c, got)
		}
	}
}

func FuzzSavedReports(f *testing.F) {
	f.Add(`{"version":1,"status":"fault","findings":[{"kind":"race","file":"a","line":2,"column":9,"source":"x","test":"t","notes":[{"line":-1}]}]}`, "x\nx")
	f.Fuzz(func(t *testing.T, text, source string) {
		if r, err := Parse([]byte(text)); err == nil && strings.Contains(sarifOf(t, source, Merge([]*Report{r, r}).Findings...), `"locations":[{}]`) {
			t.Error("a location is empty")
		}
	})
}
