// Package library_test compiles and runs the device library, row by row of the
// vendor's table of functions in testdata/api.tsv.
package library_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/simtbox/simtbox"
)

// row is one line of the table.
type row struct {
	header, name, signature, group, meaning, accuracy, mode string
}

func (r row) supported() bool {
	return (r.mode == "simt" || r.mode == "both") && r.group != "legacy-cpp"
}

func allRows(t testing.TB) []row {
	t.Helper()
	text, err := os.ReadFile("testdata/api.tsv")
	if err != nil {
		t.Fatal(err)
	}
	var rows []row
	for _, line := range strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")[1:] {
		f := strings.Split(line, "\t")
		rows = append(rows, row{f[0], f[1], f[2], f[3], f[4], f[5], f[6]})
	}
	return rows
}

// supportedRows gives the rows of pure SIMT, gathered by a key.
func supportedRows(t testing.TB, key func(row) string) map[string][]row {
	t.Helper()
	gathered := map[string][]row{}
	for _, r := range allRows(t) {
		if r.supported() {
			gathered[key(r)] = append(gathered[key(r)], r)
		}
	}
	return gathered
}

// signature is a function's declaration.
type signature struct {
	result, name string
	params       []param
}

type param struct {
	typ, name string
	optional  bool
}

var (
	declaration = regexp.MustCompile(`^(?:template <.*?> )?(?:static )?(?:constexpr )?(.*) (\w+)\((.*)\)(?: const)?$`)
	parameter   = regexp.MustCompile(`^(.*?) (\w+)( = .*)?$`)
)

func parseSignature(text string) signature {
	parts := declaration.FindStringSubmatch(text)
	s := signature{result: parts[1], name: parts[2]}
	for text := range strings.SplitSeq(parts[3], ", ") {
		if p := parameter.FindStringSubmatch(text); p != nil {
			s.params = append(s.params, param{p[1], p[2], p[3] != ""})
		}
	}
	return s
}

func single(source string) simtbox.Source {
	return simtbox.Source{Files: map[string]string{"main.asc": source}}
}

func build(t testing.TB, source simtbox.Source) *simtbox.Module {
	t.Helper()
	module, err := simtbox.Build(t.Context(), source)
	if err != nil {
		t.Fatal(err)
	}
	return module
}

// launch runs a kernel in one dimension.
func launch(t testing.TB, module *simtbox.Module, kernel string, blocks, threads int, options simtbox.Options, args ...any) *simtbox.Report {
	t.Helper()
	report, err := module.Launch(t.Context(), simtbox.Launch{
		Kernel: kernel, Grid: simtbox.Dim3{X: uint32(blocks)}, Block: simtbox.Dim3{X: uint32(threads)}, Args: args,
	}, options)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func mustBeOK(t testing.TB, report *simtbox.Report) {
	t.Helper()
	if report.Status != simtbox.StatusOK {
		t.Fatalf("status %s: %+v\n%s", report.Status, report.Findings, report.Stdout)
	}
}

// A plain run is compiled for several lanes at once, and the others are interpreted.
var (
	plain   = simtbox.Options{}
	seeded  = simtbox.Options{Seed: new(uint64)}
	checked = simtbox.Options{Mode: simtbox.ModeCheck}
)

func inBothExecutors(t *testing.T, test func(*testing.T, simtbox.Options)) {
	t.Helper()
	t.Run("run", func(t *testing.T) { test(t, plain) })
	t.Run("check", func(t *testing.T) { test(t, checked) })
}
