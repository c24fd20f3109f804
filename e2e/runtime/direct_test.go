package runtime_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
	"github.com/simtbox/simtbox/internal/report"
)

// TestProgramThatStartsItsOwnDevice runs what simtbox cc builds.
func TestProgramThatStartsItsOwnDevice(t *testing.T) {
	dir := t.TempDir()
	app := filepath.Join(dir, "app")
	if result := e2etest.Run(t, ".", "cc", "testdata/processes.asc", "-o", app); result.Status != 0 {
		t.Fatal(result)
	}
	reportFile := filepath.Join(dir, "report.json")
	command := func(t *testing.T, scenario string, environment ...string) *exec.Cmd {
		_ = os.Remove(reportFile)
		c := e2etest.Command(t, ".", app, scenario)
		c.Env = append(append(c.Environ(), "SIMTBOX_REPORT="+reportFile), environment...)
		return c
	}
	status := func(t *testing.T) report.Status {
		var r report.Report
		if err := json.Unmarshal([]byte(e2etest.Read(t, reportFile)), &r); err != nil {
			t.Fatal(err)
		}
		return r.Status
	}

	for _, test := range []struct {
		scenario, variable string
		exit               int
		status             report.Status
		stdout, stderr     string
	}{
		{"two_threads", "SIMTBOX_MODE=check", 0, report.StatusOK, "done\n", ""},
		{"child_process", "SIMTBOX_SEED=3", 0, report.StatusOK, "done\n", ""},
		{"kernels_in_a_child", "SIMTBOX_MODE=", 0, report.StatusOK, "done\n", ""},
		{"children_die", "SIMTBOX_MODE=check", 0, report.StatusOK, "done\n", ""},
		{"main_ends_first", "SIMTBOX_MODE=", 0, report.StatusOK, "done\n", ""},
		{"overrun", "SIMTBOX_MODE=", 0, report.StatusOK, "from the device\ndone\n", ""},
		{"overrun", "SIMTBOX_MODE=check", 121, report.StatusFault, "from the device\ndone\n", "data[threadIdx.x] ="},
		{"exits_with_3", "SIMTBOX_MODE=check", 3, report.StatusFailed, "", ""},
		{"bad_source_of_a_copy", "SIMTBOX_MODE=check", 121, report.StatusFault, "", "aclrtMemcpy(d.data"},
		{"overrun", "SIMTBOX_MODE=fast", 125, "", "", `SIMTBOX_MODE: "fast" is not a mode`},
		{"waits_for_ever", "SIMTBOX_TIMEOUT=1s", 124, report.StatusLimit, "ready\n", "asc_atomic_add(data, 1)"},
		{"sleeps_for_ever", "SIMTBOX_TIMEOUT=1s", 124, report.StatusLimit, "ready\n", "for (;;) pause();"},
		{"overrun", "SIMTBOX_MODE=profile SIMTBOX_BUDGET=global_accesses=0", 121, report.StatusFault, "from the device\ndone\n", "[budget]"},
		{"overrun", "SIMTBOX_BUDGET=barriers=0", 125, "", "", "SIMTBOX_MODE=profile"},
		{"overrun", "SIMTBOX_SEED=x", 125, "", "", "SIMTBOX_SEED"},
		{"overrun", "SIMTBOX=" + dir + "/absent", 125, "", "", "set SIMTBOX"},
	} {
		t.Run(test.scenario+"/"+strings.Split(test.variable, "/")[0], func(t *testing.T) {
			result := e2etest.Finish(t, command(t, test.scenario, strings.Fields(test.variable)...))
			if result.Status != test.exit || result.Stdout != test.stdout || !strings.Contains(result.Stderr, test.stderr) {
				t.Error(result)
			}
			if test.status != "" && status(t) != test.status {
				t.Errorf("the report's status is %s", status(t))
			}
		})
	}

	// killWhenReady gives the program's errors. Both processes hold that pipe, so both have ended by then.
	killWhenReady := func(t *testing.T, c *exec.Cmd, victim func() int) string {
		var stderr strings.Builder
		c.Stderr = &stderr
		stdout, err := c.StdoutPipe()
		if err != nil || c.Start() != nil {
			t.Fatal("cannot start the program", err)
		}
		output := bufio.NewScanner(stdout)
		if !output.Scan() || syscall.Kill(victim(), syscall.SIGKILL) != nil || output.Scan() || c.Wait() == nil {
			t.Errorf("the program goes on: %s%s", output.Text(), &stderr)
		}
		return stderr.String()
	}
	for _, mode := range []string{"run", "check"} {
		t.Run("program is killed/"+mode, func(t *testing.T) {
			c := command(t, "waits_for_ever", "SIMTBOX_MODE="+mode)
			if killWhenReady(t, c, func() int { return c.Process.Pid }); status(t) != report.StatusCancelled {
				t.Errorf("the report's status is %s", status(t))
			}
		})
	}
	t.Run("device is killed", func(t *testing.T) {
		wrapper, idFile := filepath.Join(dir, "wrapper"), filepath.Join(dir, "id")
		script := fmt.Sprintf("#!/bin/sh\nprintf $$ > '%s'\nexec '%s' \"$@\"\n", idFile, e2etest.Binary(t))
		if err := os.WriteFile(wrapper, []byte(script), 0o700); err != nil {
			t.Fatal(err)
		}
		c := command(t, "sleeps_for_ever", "SIMTBOX="+wrapper)
		stderr := killWhenReady(t, c, func() int {
			id, err := strconv.Atoi(e2etest.Read(t, idFile))
			if err != nil {
				t.Fatal(err)
			}
			return id
		})
		if c.ProcessState.ExitCode() != 125 || !strings.Contains(stderr, "ended unexpectedly") {
			t.Errorf("%v: %s", c.ProcessState, stderr)
		}
	})
}
