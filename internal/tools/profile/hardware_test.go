package profile_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/toolchain/toolchaintest"
)

// measured has the published microseconds of testdata/hardware.asc's launches, and for B cycles.
var measured = map[string]float64{
	"T0": 6.262, "T1": 8.649, "T2": 36.337, "T3": 28.190, "T4": 27.113, "T5": 23.912, "T6": 15.152, "T7": 12.074,
	"B0": 1078, "B1": 1081, "B2": 1107, "B64": 3760, "B128": 3760,
	"A1": 87.60, "A2": 1.84, "A3": 351.47, "A4": 2.25, "A5": 421.59, "A6": 159.88,
	"A9": 15.54, "A10": 111.30, "A11": 2233.62, "A12": 2136.16, "A13": 9.29, "A14": 61.10, "A15": 1120.19, "A16": 2135.92,
	"A17": 1.89, "A18": 58.46,
	"S1a": 27889, "S1n": 81223, "S2a": 27834, "S2n": 46657, "S3a": 27855, "S3n": 46666, "S4a": 27810, "S4n": 46664,
	"S5a": 17417, "S5n": 21288, "S6a": 32984, "S6n": 38354, "S7a": 60901, "S7n": 77791,
	"E1": 1.221, "E32": 1.557, "E64": 2.173, "E128": 3.141, "E1024": 16.422,
	"L32": 110.540, "L64": 58.583, "L1024": 78.289, "G4": 10.831, "G8": 6.569, "G16": 4.500, "G32": 3.696, "G64": 4.133,
	"P1a": 4886.076, "P1b": 866.103, "P2a": 86.478, "P2b": 45.371, "P3a": 81.811, "P3b": 31.772, "P4a": 56.82, "P4b": 50.895,
}

// An order lists launches from the slowest on the chip down. Those with a slash between them are level.
var (
	fromCounters = []string{
		"T2 T5 T6 T7 T0", "B64/B128 B0/B1/B2", "A1 A2", "A3 A4", "A5 A6", "A18 A17", "A11/A12/A16 A15 A10 A14 A9 A13",
		"S1n S1a", "S2n S2a", "S3n S3a", "S4n S4a", "S5n S5a", "S6n S6a", "S7n S7a",
		"P1a P1b", "P2a P2b", "P3a P3b", "P4a P4b",
	}
	beyondCounters = []string{"T1 T0", "T3 T5", "T4 T5", "E1024 E128 E64 E32 E1", "L32 L1024 L64", "G4 G8 G16 G64 G32"}
)

// TestEstimateRanksAsTheChipDoes also keeps the tables of docs/profile.md true.
func TestEstimateRanksAsTheChipDoes(t *testing.T) {
	source, err := os.ReadFile("testdata/hardware.asc")
	if err != nil {
		t.Fatal(err)
	}
	r, err := session.Run(t.Context(), toolchaintest.Program(t, string(source)), session.Options{Mode: session.ModeProfile})
	if err != nil {
		t.Fatal(err)
	}
	names := strings.Fields(r.Stdout)
	if len(names) != len(measured) || len(r.Launches) != len(names) {
		t.Fatalf("%d names and %d launches: %+v", len(names), len(r.Launches), r.Findings)
	}
	cost := map[string]uint64{}
	for i, name := range names {
		cost[name] = r.Launches[i].Counters["estimated_cost"]
	}
	page, err := os.ReadFile("../../../docs/profile.md")
	if err != nil {
		t.Error(err)
	}
	for i, order := range append(fromCounters, beyondCounters...) {
		row, holds := rank(order, cost)
		t.Log(row)
		if !holds && i < len(fromCounters) {
			t.Errorf("the estimate misses the order %s", order)
		}
		// The estimates themselves move a little with the compiler's release.
		if start, verdict := row[:strings.Index(row, "|  ")], row[strings.LastIndex(row[:len(row)-1], "|"):]; !hasRow(string(page), start, verdict) {
			t.Errorf("docs/profile.md lacks the row %s", row)
		}
	}
}

func hasRow(page, start, end string) bool {
	for line := range strings.SplitSeq(page, "\n") {
		if strings.HasPrefix(line, start) && strings.HasSuffix(line, end) {
			return true
		}
	}
	return false
}

func rank(order string, cost map[string]uint64) (row string, holds bool) {
	var times, costs, misses []string
	levels := strings.Fields(order)
	for i, level := range levels {
		for name := range strings.SplitSeq(level, "/") {
			times, costs = append(times, fmt.Sprint(measured[name])), append(costs, fmt.Sprint(cost[name]))
			for faster := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(levels[i+1:], " "), "/", " ")) {
				if cost[name] <= cost[faster] {
					misses = append(misses, name+" > "+faster)
				}
			}
		}
	}
	verdict := "yes"
	if misses != nil {
		verdict = "**no**: misses " + strings.Join(misses, ", ")
	}
	title := strings.ReplaceAll(strings.Join(levels, " > "), "/", ", ")
	return fmt.Sprintf("| %s | %s |  %s | %s |", title, strings.Join(times, ", "), strings.Join(costs, ", "), verdict), misses == nil
}
