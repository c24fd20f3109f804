// Package insight tests the replay command and the trace file as a user gets them.
package insight

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
)

var cases = filepath.Join(e2etest.Root(), "e2e", "cases")

func TestReplayCommand(t *testing.T) {
	for _, c := range []struct {
		args   string
		status int
		want   string
	}{
		{"ok/vec_add.asc --block 3 --thread 232", 0, "left at the condition at ok/vec_add.asc:9, without touching memory"},
		{"ok/vec_add.asc --block 3 --thread 231 --seed 4", 0, "writes sum[999] = -1491.5"},
		{"ok/vec_add.asc --steps 2", 0, "see more with --from 2"},
		{"ok/vec_add.asc --writer sum[40]", 0, "ok/vec_add.asc:9: sum[40] = -53 was last written by thread (40,0,0) of block (0,0,0)"},
		{"ok/vec_add.asc --writer sum[40] --step 1", 0, "Nothing has written sum[40]"},
		{"ok/vec_add.asc --writer b[1]", 0, "ok/vec_add.asc:31: b[1] = 5 was last written by aclrtMemcpy"},
		{"bug/host_pointer_argument.asc", 0, "ended the launch with a fault at bug/host_pointer_argument.asc:8"},
		{"bug/misaligned_float4.asc --mode check", 0, "misaligned: thread (0,0,0)"},
		{"ok/vec_add.asc --writer sum[1000]", 125, "they run from sum[0] to sum[999]"},
		{"ok/vec_add.asc --writer c[0]", 125, "it touches a, b, sum"},
		{"ok/vec_add.asc --thread 256", 125, "there is no thread (256,0,0)"},
		{"ok/vec_add.asc --block 4", 125, "there is no block (4,0,0)"},
		{"ok/vec_add.asc --launch 1", 125, "there is no launch 1"},
		{"ok/vec_add.asc --step 1", 125, "--step needs --writer"},
		{"bug/kernel_calls_host_function.asc", 120, "compile-error"},
	} {
		result := e2etest.Run(t, cases, append([]string{"replay"}, strings.Fields(c.args)...)...)
		if result.Status != c.status || !strings.Contains(result.Stdout+result.Stderr, c.want) {
			t.Errorf("replay %s: want %d and %q, got %v", c.args, c.status, c.want, result)
		}
	}
}

// outline gives each kind of event in a trace with its arguments' names, and counts the blocks.
func outline(t *testing.T, path string) (kinds []string, blocks float64) {
	var trace struct {
		OtherData   struct{ Version int }
		TraceEvents []struct {
			Ph, Cat string
			Args    map[string]any
		}
	}
	if err := json.Unmarshal([]byte(e2etest.Read(t, path)), &trace); err != nil || trace.OtherData.Version != 1 {
		t.Fatalf("%s has version %d: %v", path, trace.OtherData.Version, err)
	}
	for _, event := range trace.TraceEvents {
		for name := range maps.Keys(event.Args) {
			kinds = append(kinds, event.Ph+" "+event.Cat+" "+name)
		}
		if event.Cat == "blocks" {
			blocks += event.Args["count"].(float64)
		}
	}
	slices.Sort(kinds)
	return slices.Compact(kinds), blocks
}

func TestTraceKeepsItsFormat(t *testing.T) {
	promised, allBlocks := outline(t, "testdata/two_streams_event.v1.json")
	for _, command := range []string{"run", "check"} {
		path := filepath.Join(t.TempDir(), "trace.json")
		if result := e2etest.Run(t, cases, command, "--trace", path, "ok/two_streams_event.asc"); result.Status != 0 {
			t.Fatal(result)
		}
		kinds, blocks := outline(t, path)
		if blocks != allBlocks || slices.ContainsFunc(promised, func(kind string) bool { return !slices.Contains(kinds, kind) }) {
			t.Errorf("%s traces %v blocks and %q, want %v and %q", command, blocks, kinds, allBlocks, promised)
		}
	}
}
