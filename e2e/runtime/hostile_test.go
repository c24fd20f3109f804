package runtime_test

import (
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/session"
)

func TestHostileProgramsGetTheirEnds(t *testing.T) {
	for _, c := range []struct {
		name             string
		options          session.Options
		status           report.Status
		stdout, mentions string
	}{
		{"flood_of_bare_threads", session.Options{}, report.StatusLimit, "511 done\n", "limit of 512"},
		{"nonsense_on_the_control_socket", session.Options{}, report.StatusFault, "", "damaged its link"},
		{"deaf_to_signals", session.Options{Timeout: time.Second / 2}, report.StatusLimit, "", "time limit"},
		{"stops_itself", session.Options{Timeout: time.Second / 2}, report.StatusLimit, "", "time limit"},
		{"maps_past_the_limit", session.Options{HostMemory: 32 << 20}, report.StatusOK, "done\n", ""},
	} {
		result := run(t, compile(t, "hostile.asc"), c.options, c.name)
		if result.Status != c.status || result.Stdout != c.stdout || c.mentions != "" && !strings.Contains(result.Findings[0].Message, c.mentions) {
			t.Errorf("%s: %+v", c.name, result)
		}
	}
}

// A kernel without 32-bit calls ends the program at the instruction instead.
func TestSystemCallsOfOtherProcessorsAreRefused(t *testing.T) {
	result := run(t, compile(t, "hostile.asc"), session.Options{}, "system_calls_of_other_processors")
	if runtime.GOARCH == "amd64" && result.Stdout != "done\n" && result.Status != report.StatusFault {
		t.Errorf("%+v", result)
	}
}

func TestSharedMemoryThatChangesInMidCallHarmsOnlyTheProgram(t *testing.T) {
	for seed := range 12 {
		options := session.Options{Mode: []session.Mode{session.ModeRun, session.ModeCheck}[seed%2], Timeout: time.Second / 4}
		if result := run(t, compile(t, "hostile.asc"), options, "shared_memory_changes_in_mid_call", strconv.Itoa(seed)); result.Status == report.StatusOK {
			t.Errorf("seed %d: %+v", seed, result)
		}
	}
}
