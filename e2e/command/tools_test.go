package command

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
)

func TestIgnoreCommentSilencesOnlyItsKind(t *testing.T) {
	const racy = "data[0] = threadIdx.x; "
	expect(t, folderWith(t, program(racy+"// simtbox:ignore race\n", launchWarp)), "check main.asc", 0, "no errors", "1 ignored by comments")
	expect(t, folderWith(t, program(racy+"// simtbox:ignore leak\n", launchWarp)), "check main.asc", 121, "[race")
}

func TestSARIF(t *testing.T) {
	dir := e2etest.Folder(t, map[string]string{"src/my k.asc": program("data[threadIdx.x + 33] = 1;", launchWarp)})
	result := e2etest.Run(t, dir, "check", "--sarif", "-", dir+"/src/my k.asc")
	var log struct {
		Version string
		Runs    []struct {
			Results []struct {
				RuleID, Level string
				Locations     []struct {
					PhysicalLocation struct {
						ArtifactLocation struct{ URI string }
						Region           struct{ StartLine int }
					}
				}
			}
		}
	}
	if err := json.Unmarshal([]byte(result.Stdout), &log); err != nil || log.Version != "2.1.0" || len(log.Runs[0].Results) != 1 {
		t.Fatal(err, result)
	}
	finding := log.Runs[0].Results[0]
	place := finding.Locations[0].PhysicalLocation
	if finding.RuleID != "out-of-bounds" || finding.Level != "error" || place.ArtifactLocation.URI != "src/my%20k.asc" || place.Region.StartLine != kernelLine {
		t.Errorf("got %+v", finding)
	}
}

// orderDependent prints the order in which warps got to a counter.
var orderDependent = program(`if (threadIdx.x % 32 == 0) { int turn = asc_atomic_add(data, 1); printf("%u:%d ", blockIdx.x, turn); }`,
	"k<<<8, 64, 0, nullptr>>>(data);")

func TestSeedDecidesTheRunOnAnyCores(t *testing.T) {
	dir := folderWith(t, orderDependent)
	oneCore, allCores := expect(t, dir, "run --seed 5 --cores 1 main.asc", 0), expect(t, dir, "run --seed 5 main.asc", 0)
	if oneCore != allCores || oneCore == expect(t, dir, "run --seed 0 main.asc", 0) {
		t.Errorf("seed 5 gave %v and %v", oneCore, allCores)
	}
}

func TestSeedSearch(t *testing.T) {
	expect(t, folderWith(t, orderDependent), "run --seeds 4 main.asc", 121, "seed-dependent", "main.asc:4:")
	steady := folderWith(t, program("asc_atomic_add(data, 1);", launchWarp+` putchar(getchar());`))
	command := e2etest.Command(t, steady, e2etest.Binary(t), "check", "--seeds", "4", "main.asc")
	command.Stdin = strings.NewReader("x")
	if result := e2etest.Finish(t, command); result.Status != 0 || result.Stdout != "x" || !strings.Contains(result.Stderr, "4 seeds") {
		t.Error(result)
	}
}

func TestProfileAndBudget(t *testing.T) {
	dir := folderWith(t, program("data[2 * threadIdx.x] = 1;", launchWarp))
	result, r := e2etest.Report(t, dir, "profile", "main.asc")
	line := r.Launches[0].Lines[0]
	got := []uint64{uint64(line.Line), line.Counters["global_accesses"], line.Counters["global_lines"], line.Counters["global_lines_ideal"]}
	if !reflect.DeepEqual(got, []uint64{kernelLine, 1, 2, 1}) || !strings.Contains(result.Stderr, "data[2 * threadIdx.x] = 1;") || result.Stdout != "" {
		t.Errorf("got %v and %v", line, result)
	}
	expect(t, dir, "profile --budget global_lines=2 main.asc", 0)
	expect(t, dir, "profile --budget atomics=0 --budget global_lines=1 main.asc", 121, "global_lines", "[budget")
}

func TestTrace(t *testing.T) {
	dir := folderWith(t, program("", launchWarp))
	for _, line := range []string{"run", "check", "profile", "run --host native"} {
		expect(t, dir, line+" --trace t.json main.asc", 0)
		var trace struct{ TraceEvents []struct{ Name, Ph string } }
		if err := json.Unmarshal([]byte(e2etest.Read(t, dir, "t.json")), &trace); err != nil {
			t.Fatal(err)
		}
		slices := map[string]bool{}
		for _, event := range trace.TraceEvents {
			slices[event.Name] = slices[event.Name] || event.Ph == "X"
		}
		if !slices["k"] || !slices["aclrtMemset"] {
			t.Errorf("%s: the trace has %v", line, slices)
		}
	}
}
