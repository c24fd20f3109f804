package library_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/simtbox/simtbox"
)

// outcome is what a kernel's body does in two threads.
type outcome struct {
	name, header, body string
	defines            []string
	stdout             string
	// finding is the kind of the only one, which is at the body's line.
	finding string
}

const failedAssertion = "[ASSERT] main.asc:2: void k(int): Assertion `zero > 0' failed."

var outcomes = []outcome{
	{name: "integers", body: `if (t) printf("%d %u %x %ld %llu %d %d\n", -1, -1, 255, -(1L << 40), ~0ULL, 'a', true);`,
		stdout: "-1 4294967295 ff -1099511627776 18446744073709551615 97 1\n"},
	{name: "floats", body: `if (t) printf("%f %f %F %s\n", 1.5f, half(-2), bfloat16_t(0.25f), "text");`,
		stdout: "1.500000 -2.000000 0.250000 text\n"},
	{name: "an index and an enum", body: `enum class E : char { e = 7 }; if (t) printf("%u %d\n", threadIdx.x, E::e);`, stdout: "1 7\n"},
	{name: "std::printf", header: "#include <cstdio>", body: `std::printf("hi\n");`, stdout: "hi\nhi\n"},
	{name: "a width", body: `if (t) printf("%5.1f\n", 2.25f);`, stdout: "  2.2\n", finding: "portability"},

	{name: "assert", body: `if (t) { printf("before\n"); assert(zero > 0); printf("after\n"); }`,
		stdout: "before\n" + failedAssertion + "\n", finding: "assert"},
	{name: "cassert", header: "#include <cassert>", body: `if (t) assert(zero > 0, "thread %d", t);`,
		stdout: failedAssertion + " thread 1\n", finding: "assert"},
	{name: "ascendc_assert", body: `if (t) ascendc_assert(zero > 0, "why\n");`, stdout: failedAssertion + " why\n", finding: "assert"},
	{name: "NDEBUG", defines: []string{"NDEBUG"}, body: `assert(++zero > 5); printf("%d", zero);`, stdout: "00"},
	{name: "ASCENDC_DUMP=0", defines: []string{"ASCENDC_DUMP=0"}, body: `assert(zero > 0); printf("%d", t);`},
	{name: "short macros", defines: []string{"T=float", "N=4", "A", "B", "Size=1", "x=y"}, body: `assert(N); printf("%f ", expf(0) + asc_shfl(T(t), 1));`,
		stdout: "2.000000 2.000000 "},
	{name: "libstdc++'s assertions", header: "#include <algorithm>", defines: []string{"_GLIBCXX_ASSERTIONS"},
		body: `if (t) printf("%d", std::clamp(7, 1, 2 + zero));`, stdout: "2"},
	{name: "trap", body: `if (t) __trap();`, finding: "trap"},

	{name: "_sat in range", body: `if (t) printf("%f", __float2half_rz_sat(1e9f));`, stdout: "65504.000000"},
	{name: "_sat overflows", body: `if (t) printf("%f", __float2half_rn_sat(1e9f));`, stdout: "inf", finding: "portability"},
	{name: "a tile of no legal size", body: `using namespace cooperative_groups; tiled_partition(this_thread_block(), 3 + zero);`, finding: "assert"},
}

func TestEachLanesMessageFollowsItsAssertion(t *testing.T) {
	module := build(t, single("\n__global__ void k(int zero) { assert(zero > 0, \"lane %d\", laneid()); }"))
	if got := launch(t, module, "k", 1, 2, seeded, 0).Stdout; got != failedAssertion+" lane 0\n"+failedAssertion+" lane 1\n" {
		t.Errorf("got %q", got)
	}
}

func TestPrintingAndFailing(t *testing.T) {
	for _, want := range outcomes {
		t.Run(want.name, func(t *testing.T) {
			t.Parallel()
			source := single(want.header + "\n__global__ void k(int zero) { const int t = laneid(); " + want.body + " }\n")
			source.Defines = want.defines
			module := build(t, source)
			inBothExecutors(t, func(t *testing.T, options simtbox.Options) {
				report := launch(t, module, "k", 1, 2, options, 0)
				var findings []string
				for _, finding := range report.Findings {
					findings = append(findings, strings.TrimSuffix(fmt.Sprintf("%s at %s:%d", finding.Kind, finding.File, finding.Line), " at main.asc:2"))
				}
				if report.Stdout != want.stdout || strings.Join(findings, ", ") != want.finding {
					t.Errorf("got %q and %+v\nwant %q and %q", report.Stdout, report.Findings, want.stdout, want.finding)
				}
			})
		})
	}
}
