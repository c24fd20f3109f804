package profile_test

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/internal/data/arguments"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/toolchain"
	"github.com/simtbox/simtbox/internal/toolchain/toolchaintest"
	"github.com/simtbox/simtbox/internal/tools/profile"
)

type pipeKernels struct {
	source string
	module *ir.Module
}

func TestHybridKernels(t *testing.T) {
	source, err := os.ReadFile("testdata/pipes.asc")
	if err != nil {
		t.Fatal(err)
	}
	module, err := ir.Load(toolchaintest.Compile(t, toolchain.Request{Files: map[string][]byte{"main.asc": source}}).Kernels)
	if err != nil {
		t.Fatal(err)
	}
	k := pipeKernels{string(source), module}
	t.Run("counts and advice", k.testComments)
	t.Run("budgets", k.testBudgets)
	t.Run("advised flags leave no race", k.testAdvisedFlags)
}

func (k pipeKernels) launch(t *testing.T, kernel string, blocks uint32, options session.Options, script ...int) *report.Report {
	t.Helper()
	var words []byte
	for _, n := range append(script, -1) {
		words = binary.LittleEndian.AppendUint32(words, uint32(n))
	}
	buffer := arguments.Zeros("", 1<<15)
	call := session.Call{Kernel: kernel, Grid: machine.Dim3{blocks, 1, 1}, Args: []arguments.Argument{buffer, buffer, arguments.Bytes("", words)}}
	r, _, err := session.Launch(t.Context(), k.module, call, options)
	if err != nil || len(r.Launches) != 1 {
		t.Fatalf("%s: %v, %+v", kernel, err, r)
	}
	return r
}

func (k pipeKernels) testComments(t *testing.T) {
	const blocks = 6
	lines := map[int]report.Line{}
	for _, match := range regexp.MustCompile(`(?m)^KERNEL\((\w+)\)`).FindAllStringSubmatch(k.source, -1) {
		if match[1] == "scripted" {
			continue
		}
		first := k.launch(t, match[1], blocks, session.Options{Mode: session.ModeProfile, Cores: 1}).Launches[0]
		for _, line := range first.Lines {
			lines[line.Line] = line
		}
		for seed := range uint64(4) {
			other := k.launch(t, match[1], blocks, session.Options{Mode: session.ModeProfile, Cores: 3, Seed: new(seed + 1)}).Launches[0]
			same := func(a, b report.Line) bool {
				return reflect.DeepEqual(a.Counters, b.Counters) && slices.Equal(a.Advice, b.Advice)
			}
			if !reflect.DeepEqual(first.Counters, other.Counters) || !slices.EqualFunc(first.Lines, other.Lines, same) {
				t.Errorf("%s differs with seed %d:\n%v\n%v", match[1], seed+1, first, other)
			}
		}
	}
	for i, text := range strings.Split(k.source, "\n") {
		_, comment, _ := strings.Cut(text, ";  // ")
		counts, advice, advised := strings.Cut(comment, "advice: ")
		got := lines[i+1]
		if advised != (len(got.Advice) == 1) || len(got.Advice) > 1 || advised && !strings.Contains(got.Advice[0], advice) {
			t.Errorf("line %d has the advice %q, want %q", i+1, got.Advice, advice)
		}
		for pair := range slices.Chunk(strings.Fields(strings.TrimPrefix(counts, "=")), 2) {
			want := report.Counters{}
			for range blocks {
				n, err := strconv.ParseUint(pair[1], 10, 64)
				if err != nil || profile.CheckCounter(pair[0]) != nil {
					t.Fatalf("line %d has %q", i+1, pair)
				}
				profile.Add(want, report.Counters{pair[0]: n})
			}
			if got.Counters[pair[0]] != want[pair[0]] {
				t.Errorf("line %d has %s %d, want %d", i+1, pair[0], got.Counters[pair[0]], want[pair[0]])
			}
		}
	}
}

func (k pipeKernels) testBudgets(t *testing.T) {
	budgets := []profile.Budget{{Counter: "serial_copies", Limit: 13}, {Counter: "ub_peak_bytes", Limit: 3071}, {Counter: "largest_copy_bytes", Limit: 1024}}
	var got []string
	for _, finding := range k.launch(t, "one_buffer_in", 2, session.Options{Mode: session.ModeProfile, Budgets: budgets}).Findings {
		got = append(got, finding.Message)
	}
	slices.Sort(got)
	if want := []string{
		"serial_copies is 14 in a launch of one_buffer_in, over its budget of 13; this line has 14",
		"ub_peak_bytes is 3072 in a launch of one_buffer_in, over its budget of 3071; this line has 3072",
	}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

// Random programs with a barrier before each piece of work take all their advice at once, and the checker judges them.
func (k pipeKernels) testAdvisedFlags(t *testing.T) {
	const barriers = 6
	firstLine := 1 + strings.Count(k.source[:strings.Index(k.source, "BARRIER(0)")], "\n")
	random, replaced := rand.New(rand.NewPCG(1, 2)), 0
	for range 80 {
		script := slices.Repeat([]int{-1}, barriers)
		for range 4 + random.IntN(14) {
			script = append(script, random.IntN(barriers), random.IntN(4), random.IntN(3), random.IntN(3))
		}
		for _, line := range k.launch(t, "scripted", 1, session.Options{Mode: session.ModeProfile}, script...).Launches[0].Lines {
			if line.Counters["pipe_all_barriers"] > 0 && len(line.Advice) > 0 {
				script[line.Line-firstLine] = advisedPairs(line.Advice[0])
				replaced++
			}
		}
		if findings := k.launch(t, "scripted", 1, session.Options{Mode: session.ModeCheck}, script...).Findings; len(findings) > 0 {
			t.Fatalf("the script %v has %v", script, findings)
		}
	}
	if replaced < 250 {
		t.Errorf("only %d barriers were replaced", replaced)
	}
}

func advisedPairs(advice string) (pairs int) {
	for from := range machine.Pipes {
		for to := range machine.Pipes {
			if strings.Contains(advice, fmt.Sprintf("of %v_%v", from, to)) || from == to && strings.Contains(advice, fmt.Sprintf("<PIPE_%v>", from)) {
				pairs |= 1 << (from*machine.Pipes + to)
			}
		}
	}
	return pairs
}
