package cc

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
	"github.com/simtbox/simtbox/internal/report"
)

// suiteFindings are what testdata/suite has, by kind, line and tests.
var suiteFindings = []string{
	"leak@18 [Kernels.Leak]",
	"out-of-bounds@4 [Small/Offsets.OfAKernelThatFillsABuffer/by1 Small/Offsets.OfAKernelThatFillsABuffer/by2]",
	"trap@12 [Kernels.DivideWithoutWaiting]",
	"uninitialized@8 [Kernels.ReadUnsetMemory]",
}

func (p project) findingsIn(file string) (outline []string) {
	p.Helper()
	r, err := report.Parse([]byte(e2etest.Read(p.T, p.dir, file)))
	if err != nil {
		p.Fatal(err)
	}
	for _, f := range r.Findings {
		outline = append(outline, fmt.Sprintf("%s@%d %v", f.Kind, f.Line, f.Tests()))
	}
	slices.Sort(outline)
	return outline
}

func (p project) expectSuiteFindings(environment, program string) e2etest.Result {
	p.Helper()
	result := p.try(environment + " SIMTBOX_MODE=check SIMTBOX_REPORT=report.json " + program + " --gtest_filter=-Crash.* 2>&1")
	if got := p.findingsIn("report.json"); result.Status != 121 || !slices.Equal(got, suiteFindings) {
		p.Errorf("%s %s: got %q: %v", environment, program, got, result)
	}
	return result
}

func newSuite(t *testing.T) project {
	p := newProjectWith(t, "suite")
	p.expect(`bisheng -shared -g "$PWD/kernels.asc" -o libkernels.so`, "")
	return p
}

func TestFindingsNameTheirTests(t *testing.T) {
	p := newSuite(t)
	p.expect(`g++ -c suite.cpp; g++ -s suite.o -Wl,--no-as-needed ./libkernels.so -lgtest -o stripped; g++ suite.o -lgtest -o loading`, "")
	p.expectSuiteFindings("", "./loading")
	// Under some seeds a launch runs only once the next test waits for it.
	for seed := range 4 {
		p.expectSuiteFindings(fmt.Sprint("SIMTBOX_SEED=", seed+1), "./stripped")
	}
	output := p.expectSuiteFindings("", "./stripped").Stdout
	for test, tag := range map[string]string{"Kernels.ReadUnsetMemory": "[uninitialized]", "Small/Offsets.OfAKernelThatFillsABuffer/by1": "[out-of-bounds]"} {
		_, during, _ := strings.Cut(output, "[ RUN      ] "+test)
		during, _, _ = strings.Cut(during, "[       OK ]")
		if strings.Count(output, tag) != 1 || !strings.Contains(during, tag) || !strings.Contains(during, "in test "+test+"\n") {
			t.Errorf("%s is not shown once, while %s runs: %s", tag, test, output)
		}
	}
	if result := p.try("./stripped --gtest_filter=Kernels.*Wait*"); !strings.Contains(result.Stderr, "tests with errors: Kernels.DivideWithoutWaiting\n") {
		t.Error("in a plain run:", result)
	}
	p.expect("SIMTBOX_MODE=check SIMTBOX_REPORT=deaths/ ./stripped --gtest_filter=Crash.*; simtbox report deaths", "[  PASSED  ] 1 test")
	p.expect("./stripped --gtest_list_tests", "ReadUnsetMemory")

	// Two shards and the child of a death test write side by side.
	p.expect(`mkdir .git build; cp stripped libkernels.so build; cd build; export SIMTBOX_MODE=check SIMTBOX_REPORT=../reports/ GTEST_TOTAL_SHARDS=2
		for shard in 0 1; do GTEST_SHARD_INDEX=$shard ./stripped --gtest_filter='-*Wait*:*by2' & done; wait
		echo "$(ls ../reports | wc -l) reports"; simtbox report ../reports --report ../all.json --sarif ../all.sarif || echo "status $?"`, "3 reports\nstatus 121\n")
	merged := strings.Join(p.findingsIn("all.json"), "\n")
	for _, want := range []string{suiteFindings[0], suiteFindings[3], "/by1]", "timeout@0"} {
		if !strings.Contains(merged, want) {
			t.Errorf("%s is not in %s", want, merged)
		}
	}
	if log := e2etest.Read(t, p.dir, "all.sarif"); !strings.Contains(log, `"uri": "kernels.asc"`) || !strings.Contains(log, `\nin test Kernels.Leak"`) {
		t.Error(log)
	}
}

// Many projects for the chip use the older ABI of std::string.
func TestSharedGoogleTestWithOldStrings(t *testing.T) {
	p := newSuite(t)
	p.expect(`sources=/usr/src/googletest/googletest; cxx="g++ -D_GLIBCXX_USE_CXX11_ABI=0"
		$cxx -shared -fPIC -I$sources $sources/src/gtest-all.cc -o libgtest.so; $cxx -s suite.cpp ./libgtest.so -o shared`, "")
	p.expectSuiteFindings("", "./shared")
}

func TestReportCommandReadsOldReports(t *testing.T) {
	p := newProjectWith(t, "reports")
	for script, want := range map[string]struct {
		status int
		text   string
	}{
		"cp version1.json twin.json; simtbox report version1.json twin.json": {121, "simtbox: 1 error in 2 launches\n"},
		"mkdir empty; simtbox report empty":                                  {125, "empty has no report"},
		"echo {} >other.json; simtbox report other.json":                     {125, "other.json: it is not a report"},
		"simtbox report version1.json --report version1.json":                {125, "would overwrite"},
	} {
		if result := p.try(script); result.Status != want.status || !strings.Contains(result.Stderr, want.text) {
			t.Errorf("%s\nwant %v: %v", script, want, result)
		}
	}
}
