package runtime_test

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/tools/replay"
)

func TestReplayIsFaithfulOrSaysThatItIsNot(t *testing.T) {
	program := compile(t, "replay.asc")
	for _, host := range hosts {
		for name, doubt := range map[string]string{
			"readings": "", "racing_threads": "host threads", "own_input": "other data or launches", "waiting_callback": "aclrtLaunchHostFunc",
		} {
			options := session.Options{Host: host, Dir: t.TempDir(), Args: []string{name}}
			rerun, first, err := session.Subject{Options: options, Run: func(ctx context.Context, options session.Options) (*report.Report, error) {
				return session.Run(ctx, program, options)
			}}.Record(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			recording, err := rerun.Record(t.Context(), replay.Request{})
			if err != nil {
				t.Fatal(err)
			}
			if got := recording.Unrepeatable; (got == "") != (doubt == "") || !strings.Contains(got, doubt) {
				t.Errorf("%s in %s: the doubt is %q", name, host, got)
			}
			if again, err := rerun(t.Context(), nil, nil); err != nil || doubt == "" && again.Stdout != first.Stdout {
				t.Errorf("%s in %s: %q and then %+v, %v", name, host, first.Stdout, again, err)
			}
		}
	}
}

func TestExecutableFromCcIsSeededAndReplayed(t *testing.T) {
	dir := e2etest.Folder(t, map[string]string{
		"replay.asc": e2etest.Read(t, "testdata/replay.asc"), "scenario.h": e2etest.Read(t, "testdata/scenario.h"),
	})
	if result := e2etest.Run(t, dir, "cc", "--sanitizer", "replay.asc", "-o", "app"); result.Status != 0 {
		t.Fatal(result)
	}
	for _, c := range []struct {
		command string
		status  int
		want    string
	}{
		{"replay app --thread 3 -- readings", 0, "data[threadIdx.x] = value;"},
		{"replay app -- racing_threads", 0, "cannot be replayed faithfully: the program has several host threads"},
		{"run --seeds 3 app -- readings", 0, "no errors"},
		{"run --seeds 2 app -- more_random_numbers_than_a_tape_holds", 0, "no errors"},
		{"run --seeds 3 app -- own_input", 0, "seeds cannot be compared"},
		{"check app -- early_read", 121, "the host reads byte 0"},
	} {
		result := e2etest.Run(t, dir, strings.Fields(c.command)...)
		if result.Status != c.status || !strings.Contains(result.Stdout+result.Stderr, c.want) {
			t.Errorf("%s: %v", c.command, result)
		}
	}
	random := func(seed string) string {
		command := e2etest.Command(t, dir, filepath.Join(dir, "app"), "readings")
		command.Env = append(command.Environ(), "SIMTBOX_SEED="+seed)
		return strings.Fields(e2etest.Finish(t, command).Stdout)[0]
	}
	if one := random("1"); one != random("1") || one == random("2") {
		t.Errorf("std::random_device does not follow the seed: %s", one)
	}
}

func TestHostIsChosenByFlagOrVariable(t *testing.T) {
	dir := e2etest.Folder(t, map[string]string{"outside": "", "work/main.asc": `#include <cstdio>
int main() { for (int i = 0; i < 200; ++i) fputs(i % 2 ? "e" : "o\n", i % 2 ? stderr : stdout); return !fopen("../outside", "r"); }`})
	for _, c := range []struct {
		variable, flags string
		status          int
	}{{"", "", 1}, {"native", "", 0}, {"native", "--host sandbox", 1}, {"", "--host native", 0}, {"other", "", 125}} {
		command := e2etest.Command(t, filepath.Join(dir, "work"), e2etest.Binary(t), strings.Fields("run main.asc "+c.flags)...)
		command.Env = append(command.Environ(), "SIMTBOX_HOST="+c.variable)
		output, _ := command.CombinedOutput()
		if status := command.ProcessState.ExitCode(); status != c.status || status != 125 && !strings.HasPrefix(string(output), strings.Repeat("o\ne", 100)) {
			t.Errorf("%+v: status %d, %s", c, status, output)
		}
	}
}
