// Package trace_test reads the pipes in the traces of hybrid kernels.
package trace_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
)

const (
	firstCore = 4
	step      = 1000
)

type event struct {
	Name, Cat, Ph string
	Ts, Dur       float64
	Pid, Tid, ID  int
	Args          map[string]any
	// row is the name of its track.
	row string
}

type file struct {
	TraceEvents []event
	OtherData   struct {
		Omitted int `json:"omitted_pipe_blocks"`
		Cut     int `json:"cut_pipe_blocks"`
	}
}

// traced keeps only the events in logical time.
func traced(t *testing.T, arguments string) file {
	t.Helper()
	path := filepath.Join(t.TempDir(), "trace.json")
	result := e2etest.Run(t, "testdata", append(strings.Fields("launch kernels.asc "+arguments), "x=zeros:8192", "--trace", path)...)
	var f file
	if err := json.Unmarshal([]byte(e2etest.Read(t, path)), &f); err != nil {
		t.Fatal(err, result)
	}
	rows := map[int]string{}
	for i, e := range f.TraceEvents {
		if e.Name == "thread_name" {
			rows[e.Tid] = e.Args["name"].(string)
		}
		f.TraceEvents[i].row, f.TraceEvents[i].Tid = rows[e.Tid], 0
	}
	f.TraceEvents = slices.DeleteFunc(f.TraceEvents, func(e event) bool { return e.Pid < firstCore || e.Ph == "M" })
	return f
}

func (f file) count(prefix string) (n int) {
	for _, e := range f.TraceEvents {
		if strings.HasPrefix(e.Name, prefix) {
			n++
		}
	}
	return n
}

func TestWorkStartsAsEarlyAsTheProgramAllowsInEveryMode(t *testing.T) {
	plain := traced(t, "everything --grid 2")
	var got []string
	last := map[string]string{}
	for _, e := range plain.TraceEvents {
		switch {
		case e.Pid != firstCore:
		case e.Ph == "f":
			got = append(got, fmt.Sprintf("%s > %s", last["s"], e.row))
		case e.Ph == "X" && (e.Cat == "work" || e.row == "S"):
			got = append(got, fmt.Sprintf("step %d, %s: %s", int(e.Ts/step), e.row, e.Name))
		}
		last[e.Ph] = e.row
	}
	// Block 1 comes to SyncAll a step later.
	want := []string{
		"step 0, MTE2: copy 32 B (kernels.asc:15)",
		"MTE2 > V",
		"step 1, V: twice (kernels.asc:14)",
		"step 1, MTE2: copy 32 B (kernels.asc:17)",
		"step 2, V: vector operation (kernels.asc:19)",
		"V > MTE3",
		"step 3, MTE3: copy 32 B (kernels.asc:22)",
		"step 4, S: tensor access (kernels.asc:24)",
		"step 5, S: SyncAll (kernels.asc:26)",
		"step 5, V: vector operation (kernels.asc:27)",
	}
	if !slices.Equal(got, want) {
		t.Errorf("core 0 has\n%s", strings.Join(got, "\n"))
	}
	for _, mode := range []string{"--mode check", "--mode profile", "--seed 1", "--seed 2 --cores 1", "--seed 3"} {
		if other := traced(t, "everything --grid 2 "+mode); !reflect.DeepEqual(plain, other) {
			t.Errorf("with %s:\n%v\nwant\n%v", mode, other, plain)
		}
	}
}

func TestLongLaunchesAreCutAndSaySo(t *testing.T) {
	for _, mode := range []string{"", "--mode profile"} {
		f := traced(t, "repeats count=300 --grid 100 "+mode)
		if f.OtherData.Omitted != 3 || f.OtherData.Cut != 97 || f.count("cut: the block") != 97 || f.count("cut: 3 more blocks") != 1 || f.count("vector") != 97*257 {
			t.Errorf("%q: %+v, with %d operations", mode, f.OtherData, f.count("vector"))
		}
	}
	if f := traced(t, "repeats count=300 --grid 70"); f.OtherData.Omitted+f.OtherData.Cut+f.count("cut") != 0 || f.count("vector") != 70*300 {
		t.Errorf("%+v, with %d operations", f.OtherData, f.count("vector"))
	}
}

func TestADeadlockShowsItsWait(t *testing.T) {
	for _, mode := range []string{"", "--mode check"} {
		if f := traced(t, "stuck --grid 1 "+mode); f.count("still waiting: WaitFlag MTE2_V 0 (kernels.asc:35)") != 1 {
			t.Errorf("%q: %v", mode, f)
		}
	}
}
