package runtime_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/simtbox/simtbox/e2e/e2etest"
	"github.com/simtbox/simtbox/internal/host/tape"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/session"
)

func TestArgumentsStreamsAndExitCode(t *testing.T) {
	for _, host := range hosts {
		result := run(t, compile(t, "host.asc"), session.Options{Host: host, Stdin: strings.NewReader("a line\nmore")}, "echo", "两 words")
		if result.Stdout != "两 words|a line|" || result.Stderr != "to errors" || result.ExitCode == nil || *result.ExitCode != 7 {
			t.Errorf("%s: %+v", host, result)
		}
	}
}

func TestTimeLimitEndsAWaitForInput(t *testing.T) {
	for _, host := range hosts {
		input, writer := io.Pipe()
		program := compile(t, "host.asc")
		defer writer.Close()
		result := run(t, program, session.Options{Host: host, Stdin: input, Timeout: time.Second}, "echo", "")
		if result.Status != report.StatusLimit || !strings.Contains(result.Findings[0].Source, "getline") {
			t.Errorf("%s: %+v", host, result)
		}
	}
}

func TestOutputThatCannotBeWrittenIsAnError(t *testing.T) {
	_, full := io.Pipe()
	_ = full.Close()
	_, err := session.Run(t.Context(), compile(t, "host.asc"), session.Options{Stdout: full, Args: []string{"echo", "lost"}})
	if !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("the error is %v", err)
	}
}

func TestSandboxSeesOneFolder(t *testing.T) {
	top := e2etest.Folder(t, map[string]string{"canary": "secret", "dir/file": "", "dirt/file": ""})
	dir := filepath.Join(top, "dir")
	for link, target := range map[string]string{"in": "file", "out": "../canary", "whole": top, "dangling": "../new"} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Fatal(err)
		}
	}
	program := compile(t, "host.asc")
	allowed := []string{"file", "in", dir + "/file", "../dir/file"}
	refused := []string{"../canary", top + "/canary", "out", "whole/canary", "dangling", "../dirt/file"}
	result := run(t, program, session.Options{Dir: dir}, append(append([]string{"open_each"}, allowed...), refused...)...)
	if want := strings.Repeat("11 ", len(allowed)) + strings.Repeat("00 ", len(refused)) + "-1 done\n"; result.Stdout != want {
		t.Errorf("got %q, want %q", result.Stdout, want)
	}
	if len(result.Findings) == 0 || !strings.Contains(result.Findings[0].Message, "--dir") || result.Status != report.StatusOK {
		t.Errorf("no warning explains the refusals: %+v", result)
	}
	if got := run(t, program, session.Options{}, "open_each", "file", dir+"/file").Stdout; got != "00 00 -1 done\n" {
		t.Errorf("without a folder: %q", got)
	}
}

func TestHostMemoryLimit(t *testing.T) {
	program := compile(t, "host.asc")
	result := run(t, program, session.Options{HostMemory: 32 << 20}, "hoard")
	megabytes, _ := strconv.Atoi(strings.TrimSpace(result.Stdout))
	if megabytes < 32 || megabytes > 48 || result.Status != report.StatusLimit {
		t.Errorf("%+v", result)
	}
	for _, finding := range result.Findings {
		if finding.Kind != report.Limit || finding.Line == 0 || !strings.Contains(finding.Message, "limit of 33554432 bytes") {
			t.Errorf("%+v", finding)
		}
	}
	for _, name := range []string{"hoard_aligned", "hoard_pinned", "hoard_threads"} {
		result := run(t, program, session.Options{HostMemory: 32 << 20}, name)
		if result.Status != report.StatusLimit || len(result.Findings) != 1 || result.Findings[0].Line == 0 || !strings.Contains(result.Findings[0].Message, "33554432") {
			t.Errorf("%s: %+v", name, result)
		}
	}
	if result := run(t, program, session.Options{HostMemory: 1 << 10}, "hoard"); result.Status != report.StatusLimit {
		t.Errorf("below the program's size: %+v", result)
	}
}

func TestReadingsFollowTheSeedAndTheTape(t *testing.T) {
	program := compile(t, "host.asc")
	read := func(seed uint64, recording *tape.Tape) (random, clocks string) {
		random, clocks, _ = strings.Cut(run(t, program, session.Options{Seed: &seed, Tape: recording}, "readings").Stdout, "\n")
		return random, clocks
	}
	recording := tape.New(true)
	random, clocks := read(1, recording)
	if again, later := read(1, nil); again != random || later == clocks {
		t.Errorf("with the same seed: %s and %s, %s and %s", random, again, clocks, later)
	}
	if other, _ := read(2, nil); other == random {
		t.Errorf("two seeds give %s", other)
	}
	playing, err := tape.Play(recording.Bytes(), true)
	if err != nil {
		t.Fatal(err)
	}
	if again, replayed := read(1, playing); again != random || replayed != clocks || playing.Departure().Message != "" {
		t.Errorf("recorded %s, replayed %s", clocks, replayed)
	}
}

func TestSandboxRepeatsAddressesWhereTheSystemCan(t *testing.T) {
	repeats := func(host session.Host) bool {
		addresses := func() string { return run(t, compile(t, "host.asc"), session.Options{Host: host}, "addresses").Stdout }
		first := addresses()
		return addresses() == first
	}
	if native, sandbox := repeats(session.HostNative), repeats(session.HostSandbox); native != sandbox {
		t.Errorf("addresses repeat: %v in the native host, %v in the sandbox", native, sandbox)
	}
}

func TestProgramThatIsKilled(t *testing.T) {
	result := run(t, compile(t, "processes.asc"), session.Options{}, "killed")
	if result.Status != report.StatusFault || !strings.Contains(result.Findings[0].Message, "SIGKILL") {
		t.Errorf("%+v", result)
	}
}

func TestLimitOnAddressesBelowTheMachinesMemory(t *testing.T) {
	command := e2etest.Command(t, ".", "sh", "-c", `ulimit -v 8000000 && "$0" run ../../kernels/01_vec_add.asc`, e2etest.Binary(t))
	if result := e2etest.Finish(t, command); result.Status != 0 {
		t.Error(result)
	}
}
