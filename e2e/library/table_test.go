package library_test

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/simtbox/simtbox"
)

// Each thread has a slot for each row, which holds the result, what pointer
// arguments point to, and a word that tells that the row held.
const (
	slotWords = 16
	heldWord  = slotWords - 1
)

const tablePrelude = `
template <class A, class B> constexpr bool same = false;
template <class A> constexpr bool same<A, A> = true;
template <class T> constexpr bool same<const T, T> = true;
template <class T> __aicore__ T three() { return T{3}; }
template <class T> __aicore__ void keep(uint64_t* slot, T value) { *reinterpret_cast<T*>(slot) = value; }
template <class T, class U> __aicore__ T bits(U value) { return __builtin_bit_cast(T, value); }
`

const tableThreads = 32

func TestEveryRowCompilesLinksAndRuns(t *testing.T) {
	for header, rows := range supportedRows(t, func(r row) string { return r.header }) {
		t.Run(header, func(t *testing.T) {
			t.Parallel()
			source := tableHead(header) + tablePrelude + "__global__ void rows(uint64_t* slots) {\n" + tableBody(rows) + "}\n"
			expectRowsToHold(t, source, rows, tableThreads)
		})
	}
}

func TestEveryHybridRowCompilesLinksAndRuns(t *testing.T) {
	byHeader := map[string][]row{}
	for _, r := range allRows(t) {
		if r.group == "legacy-cpp" {
			// Each of these headers has all the older names.
			r.header = "simt_api/cpp/kernel_simt_math_intf.h"
		}
		if r.mode == "hybrid" || r.mode == "both" {
			byHeader[r.header] = append(byHeader[r.header], r)
		}
	}
	for header, rows := range byHeader {
		t.Run(header, func(t *testing.T) {
			t.Parallel()
			source := tableHead(header) + "#include \"kernel_operator.h\"\n" + strings.ReplaceAll(tablePrelude, "__aicore__", "__simt_callee__") + fmt.Sprintf(hybridTable, tableBody(rows))
			expectRowsToHold(t, source, rows, 0)
		})
	}
}

// hybridTable starts its threads by both names, which are rows too.
const hybridTable = `
__simt_vf__ void clear(__ubuf__ uint64_t* buffer) { for (int i = 0; i < 8; ++i) buffer[threadIdx.x * 8 + i] = 0; }
__simt_vf__ void threads(__gm__ uint64_t* slots, __ubuf__ uint64_t* buffer) {
%s}
__global__ __vector__ void rows(__gm__ uint64_t* slots) {
    __ubuf__ uint64_t buffer[32 * 8];
    asc_vf_call<clear>(dim3(32), buffer);
    AscendC::Simt::VF_CALL<threads>(AscendC::Simt::Dim3(32), slots, buffer);
}
`

// expectRowsToHold takes no threads for a hybrid kernel.
func expectRowsToHold(t *testing.T, source string, rows []row, threads int) {
	module := build(t, single(source))
	inBothExecutors(t, func(t *testing.T, options simtbox.Options) {
		slots := make([]uint64, len(rows)*tableThreads*slotWords)
		report := launch(t, module, "rows", 1, threads, options, slots)
		mustBeOK(t, report)
		if findings := unforeseen(report.Findings); len(findings) > 0 {
			t.Errorf("warnings: %+v", findings)
		}
		for i := range len(rows) * tableThreads {
			if slots[i*slotWords+heldWord] != 1 {
				t.Fatalf("thread %d: %+v does not hold", i%tableThreads, rows[i/tableThreads])
			}
		}
	})
}

func tableHead(header string) (source string) {
	if header != "(built in)" {
		source = fmt.Sprintf("#include %q\n", header)
	}
	if strings.Contains(header, "cooperative_groups") {
		source += "#include <cmath>\n#include <limits>\nusing namespace cooperative_groups;\n"
	}
	return source
}

func tableBody(rows []row) string {
	var source strings.Builder
	for i, r := range rows {
		fmt.Fprintf(&source, "{ uint64_t* slot = slots + (%d * blockDim.x + threadIdx.x) * %d; bool held = true; %s; slot[%d] = held; }\n",
			i, slotWords, statementFor(r), heldWord)
	}
	return source.String()
}

// statements are for the rows that are not plain declarations.
var statements = map[string]string{
	"assert(expr)":                   "assert(slot[0] == 0)",
	"assert(expr, fmt, ...)":         `assert(slot[0] == 0, "%lu", slot[0])`,
	"ascendc_assert(expr)":           "ascendc_assert(slot[0] == 0)",
	"ascendc_assert(expr, fmt, ...)": `ascendc_assert(slot[0] == 0, "%lu", slot[0])`,
	"__trap":                         "if (slot[0] != 0) __trap()",
	"printf":                         `static_assert(same<decltype(printf("")), void>); printf("%lu\n", slot[0])`,

	"asc_vf_call":            "held = blockDim.x == 32",
	"AscendC::Simt::VF_CALL": "held = blockDim.x == 32",
	"AscendC::Simt::PRINTF":  `AscendC::Simt::PRINTF("%lu\n", slot[0])`,
	"AscendC::Simt::Cast": "using namespace AscendC; held = Simt::Cast<int, float, RoundMode::CAST_CEIL>(2.25f) == 3 &&" +
		"Simt::Cast<half, float, RoundMode::CAST_RINT, Simt::SatMode::SAT>(1e9f) == half(65504) &&" +
		"Simt::Cast<int, float, RoundMode::CAST_EVEN>(3.5f) == 4 && Simt::Cast<half, float, RoundMode::CAST_ZERO>(2051.5f) == half(2050)",
	"AscendC::Simt::UintDiv": "held = AscendC::Simt::UintDiv<uint32_t>(threadIdx.x * 1000, 0x24924925, 3) == threadIdx.x * 1000 / 7 &&" +
		"AscendC::Simt::UintDiv<uint64_t>(7ul << 40, 0x2492492492492493, 3) == 1ul << 40",

	"__asc_fp8_interpretation_t": "held = __asc_fp8_interpretation_t(__ASC_E4M3) == 0 && __ASC_E5M2 == 1",
	"__asc_saturation_t":         "held = __asc_saturation_t(__ASC_NOSAT) == 0 && __ASC_SATFINITE == 1",
	"__asc_fp8x2_storage_t":      "static_assert(same<__asc_fp8x2_storage_t, unsigned short>)",
	"cooperative_groups::thread_block_tile": "thread_block_tile<4> tile = tiled_partition<4>(this_thread_block());" +
		"held = tile.meta_group_size() == 8",
	"cooperative_groups::block_tile_memory": "static_assert(same<block_tile_memory<>, block_tile_memory<1024>>)",
	"template <unsigned int MaxBlockSize> thread_block this_thread_block(block_tile_memory<MaxBlockSize>& scratch)": "__ubuf__ block_tile_memory<32> scratch;" +
		"held = this_thread_block(scratch).size() == 32",
	"cooperative_groups::group_type": "held = unsigned(group_type::thread_block_type) == 0 &&" +
		"unsigned(group_type::tiled_group_type) == 1 && unsigned(group_type::coalesced_group_type) == 2",
}

func statementFor(r row) string {
	for _, key := range []string{r.signature, r.name} {
		if statement, ok := statements[key]; ok {
			return statement
		}
	}
	switch r.group {
	case "constant":
		return constantStatement(r)
	case "vector-type":
		return vectorStatement(r)
	case "coop-groups":
		return groupStatement(r)
	case "legacy-cpp":
		return olderStatement(r)
	}
	s := parseSignature(r.signature)
	return callStatement(s, s.name)
}

func constantStatement(r row) string {
	if typ, ok := strings.CutPrefix(r.meaning, "bit pattern of a "); ok {
		word := map[bool]string{true: "uint32_t", false: "uint16_t"}[typ == "float"]
		return fmt.Sprintf("static_assert(same<decltype(%s), %s>); held = bits<%s>(%[1]s) == %[4]s", r.name, typ, word, r.signature)
	}
	typ := "decltype(" + r.signature + ")"
	if r.meaning != "" {
		typ = strings.TrimSuffix(strings.Fields(r.meaning)[1], ";")
	}
	return fmt.Sprintf("static_assert(same<decltype(%s), %s> && %[1]s == (%[2]s)(%[3]s))", r.name, typ, r.signature)
}

var vectorMembers = regexp.MustCompile(`^(\D.*?) (x, y.*)$`)

func vectorStatement(r row) string {
	size := strings.TrimPrefix(r.meaning, "size = align = ")
	statement := fmt.Sprintf("static_assert(sizeof(%s) == %s && alignof(%[1]s) == %[2]s); %[1]s v{}; keep(slot, v)", r.name, size)
	if parts := vectorMembers.FindStringSubmatch(r.signature); parts != nil {
		for i, member := range strings.Split(parts[2], ", ") {
			statement += fmt.Sprintf("; static_assert(same<decltype(v.%s), %s> && __builtin_offsetof(%s, %[1]s) == %[4]d * sizeof(v.x))",
				member, parts[1], r.name, i)
		}
	}
	return statement
}

var groups = map[string]string{
	"thread_block":      "this_thread_block()",
	"thread_group":      "tiled_partition(this_thread_block(), 16)",
	"coalesced_group":   "coalesced_threads()",
	"thread_block_tile": "tiled_partition<16>(this_thread_block())",
	"tiled_group":       "tiled_group(tiled_partition<16>(this_thread_block()))",
}

func groupStatement(r row) string {
	s := parseSignature(strings.ReplaceAll(r.signature, "Size, ParentT", "Size,ParentT"))
	callee := r.name
	if path := strings.Split(r.name, "::"); len(path) == 3 {
		callee = groups[path[1]] + "." + s.name
		if strings.HasPrefix(r.signature, "static") {
			callee = "decltype(" + groups[path[1]] + ")::" + s.name
		}
	} else if strings.HasPrefix(s.result, "thread_block_tile") {
		callee += "<Size>"
	}
	return "using T = float; using ParentT = thread_block; constexpr unsigned Size = 16; " + callStatement(s, callee)
}

var (
	onIntegers    = regexp.MustCompile(`^(Atomic.*|Brev|Clz|Popc|BytePerm|Ffs)$`)
	newerFunction = regexp.MustCompile(`^like (\w+)$`)
)

// olderStatement also compares a function of values with the one that it is like, at two points.
func olderStatement(r row) string {
	s := parseSignature(r.signature)
	types := "using T = float; using U = int; "
	switch {
	case s.result == "U":
		types = "using T = int; using U = float; "
	case s.name == "MulHi":
		types = "using T = int; "
	case onIntegers.MatchString(s.name):
		types = "using T = uint32_t; "
	}
	statement := types + callStatement(s, r.name)
	newer := newerFunction.FindStringSubmatch(r.meaning)
	if newer == nil || strings.ContainsAny(r.signature, "*&") || s.result == "void" {
		return statement
	}
	for _, first := range []float64{0.3, 2.5} {
		var arguments []string
		for i, p := range s.params {
			if !p.optional {
				arguments = append(arguments, fmt.Sprintf("%s(threadIdx.x %% 8 * %g + %d)", p.typ, first, i))
			}
		}
		statement += fmt.Sprintf("{ %s older = %s(%s), newer = %s(%[3]s); held &= older == newer | (older != older & newer != newer); }",
			s.result, r.name, strings.Join(arguments, ", "), newer[1])
	}
	return statement
}

// callStatement calls a function with arguments of just its parameters' types,
// and again without the optional ones.
func callStatement(s signature, callee string) string {
	var arguments []string
	for _, p := range s.params {
		arguments = append(arguments, argumentFor(p))
	}
	counts := []int{len(arguments)}
	if required := slices.IndexFunc(s.params, func(p param) bool { return p.optional }); required >= 0 {
		counts = append(counts, required)
	}
	var statement string
	for _, count := range counts {
		call := callee + "(" + strings.Join(arguments[:count], ", ") + ")"
		statement += fmt.Sprintf("static_assert(same<decltype(%s), %s>);", call, s.result)
		if strings.HasPrefix(s.name, "make_") {
			// The whole of a vector of three would store its padding.
			call += ".y"
		} else if groups[strings.TrimSuffix(s.result, "<Size,ParentT>")] != "" {
			// So would a group.
			call += ".size()"
		}
		if s.result != "void" {
			call = "keep(slot, " + call + ")"
		}
		statement += call + ";"
	}
	return statement
}

func argumentFor(p param) string {
	switch group, isGroup := strings.CutSuffix(strings.TrimPrefix(p.typ, "const "), "&"); {
	case group == "T" && isGroup, group == "U" && isGroup:
		return "*reinterpret_cast<" + group + "*>(slot + 8)"
	case isGroup:
		return groups[strings.NewReplacer("<Size,ParentT>", "", "ParentT", "thread_block").Replace(group)]
	case strings.HasPrefix(p.typ, "__ubuf__"):
		return "reinterpret_cast<" + p.typ + ">(buffer + threadIdx.x * 8)"
	case strings.HasPrefix(p.typ, "__asc_"):
		return p.typ + "(1)"
	case strings.HasSuffix(p.typ, "*"):
		return "reinterpret_cast<" + p.typ + ">(slot + 8)"
	case p.name == "width" || p.name == "tilesz":
		return "three<" + p.typ + ">() + 5"
	case p.typ == "bool":
		return "threadIdx.x % 2 == 0"
	}
	return "three<" + p.typ + ">()"
}

// Of the other rows, those whose name is not also pure SIMT's are refused by
// name in a pure program, and the manual says why.
func TestRowsLeftOutAreRefusedAndDocumented(t *testing.T) {
	manual, err := os.ReadFile("../../docs/device-library.md")
	if err != nil {
		t.Fatal(err)
	}
	supported := supportedRows(t, func(r row) string { return r.name })
	seen := map[string]bool{}
	for _, r := range allRows(t) {
		name, use, reason := r.name, r.name+"(0);", "SIMT threads cannot|hybrid"
		if r.group == "note" || r.group == "legacy-cpp" || name == "asc_vf_call" || supported[name] != nil || seen[name] {
			continue
		}
		seen[name] = true
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if !strings.Contains(string(manual), "`"+name+"`") {
				t.Error("the manual does not list it")
			}
			mustBeRefused(t, fmt.Sprintf("#include %q\n__global__ void k() { %s }\n", r.header, use), reason)
		})
	}
}

// mustBeRefused wants one error, in the user's file, whose message matches.
func mustBeRefused(t *testing.T, source, pattern string) {
	t.Helper()
	_, err := simtbox.Build(t.Context(), single(source))
	var refusal *simtbox.CompileError
	if !errors.As(err, &refusal) {
		t.Fatalf("got %v, want a compile error", err)
	}
	found := slices.DeleteFunc(refusal.Findings, func(f simtbox.Finding) bool { return f.Severity != "error" })
	if len(found) != 1 || found[0].File != "main.asc" || !regexp.MustCompile("(?i)"+pattern).MatchString(found[0].Message) {
		t.Errorf("want one error that matches %q, got:\n%v", pattern, err)
	}
}

func TestMisuseStatesTheRule(t *testing.T) {
	for call, rule := range map[string]string{
		"asc_atomic_add((short*)p, 1)":                                     "asc_atomic_add takes a pointer to a 32- or 64-bit integer, float, half",
		"asc_atomic_or((float*)p, 1)":                                      "asc_atomic_or takes a pointer to a 32- or 64-bit integer$",
		"asc_atomic_inc((int*)p, 1)":                                       "uint32_t or uint64_t",
		"asc_atomic_cas((half*)p, 1, 2)":                                   "asc_atomic_cas takes",
		"asc_shfl(*(float4*)p, 0)":                                         "member by member",
		"asc_reduce_add(*(int64_t*)p)":                                     "asc_reduce_add takes an int32_t",
		`printf("%f", *(half2*)p)`:                                         "printf takes numbers and pointers",
		"std::numeric_limits<half2>::max()":                                "a vector has no numeric_limits",
		"std::exp(*(double*)p)":                                            "the device has no 'exp' of doubles",
		"std::round(*(double*)p)":                                          "the device has no 'round' of doubles",
		"std::pow(*(float*)p, 2.0)":                                        "the device has no 'pow' of doubles",
		"std::fma(*(double*)p, 2, 1)":                                      "the device has no 'fma' of doubles",
		"tiled_partition<3>(this_thread_block())":                          "a power of two",
		"tiled_partition<4>(tiled_partition<4>(this_thread_block()))":      "a larger tile",
		"tiled_partition<64>(this_thread_block()).ballot(1)":               "only sync, shfl, any and all",
		"binary_partition(tiled_partition<64>(this_thread_block()), true)": "at most 32 threads",
	} {
		t.Run(call, func(t *testing.T) {
			t.Parallel()
			mustBeRefused(t, "#include <cmath>\n#include <limits>\nusing namespace cooperative_groups;\n__global__ void k(void* p) { "+call+"; }\n", rule)
		})
	}
}

func TestNarrowFloatCannotPassAnEllipsis(t *testing.T) {
	const start = "struct Pair { int a, b; };\nusing Real = bfloat16_t;\nvoid note(int, ...) {}\n"
	_, err := simtbox.Compile(t.Context(), single(start+"int main() { note(1, Pair{}); Real x = 1;\nnote(1, x); }\n"))
	if refusal, ok := errors.AsType[*simtbox.CompileError](err); !ok || len(refusal.Findings) != 1 || refusal.Findings[0].Line != 5 {
		t.Errorf("want only the bfloat16_t on line 5 refused, got %v", err)
	}
}
