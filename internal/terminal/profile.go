package terminal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
	"github.com/simtbox/simtbox/internal/tools/profile"
)

// What is shown of a profile. The report has the rest.
const (
	maxProfiledKernels = 20
	// Lines with advice are shown beyond maxProfiledLines.
	maxProfiledLines = 6
	// The cost leaves out the work of a hybrid kernel's pipes, so lines with that are shown too.
	maxPipeLines   = 12
	maxQuotedRunes = 100
	// Launches of one shape are shown apart if they count in at most this many ways.
	maxToldApart = 4
)

const (
	costCounter = "estimated_cost"
	peakCounter = "ub_peak_bytes"
)

// launchGroup sums up launches of one kernel in one shape.
type launchGroup struct {
	report.Launch
	// indices are those of the launches in the report, and apart tells that others have the same shape.
	indices []int
	apart   bool
	// cheapest and dearest are two of them.
	cheapest, dearest int
}

// Profile shows each kernel's counters, and its costliest lines first.
func (s Style) Profile(r *report.Report) string {
	groups := groupLaunches(r.Launches)
	if len(groups) == 0 {
		return prefix + s.F("no kernel ran, so there is no profile") + "\n"
	}
	var out strings.Builder
	for _, group := range groups[:min(len(groups), maxProfiledKernels)] {
		out.WriteString(s.profileOf(group, r.Launches) + "\n")
	}
	if rest := len(groups) - maxProfiledKernels; rest > 0 {
		out.WriteString(s.F("%d more with a lower cost; --report has them all.", rest) + "\n")
	}
	return out.String() + s.paint(faint, s.F("The estimated cost is a ranking of a kernel's variants, not a time.")) + "\n"
}

// groupLaunches gives the costliest first.
func groupLaunches(launches []report.Launch) []*launchGroup {
	alike, ways := profile.Alike(launches), map[report.Shape]int{}
	for _, indices := range alike {
		ways[launches[indices[0]].Shape]++
	}
	var groups []*launchGroup
	byShape := map[report.Shape]*launchGroup{}
	for _, indices := range alike {
		first := launches[indices[0]]
		apart := ways[first.Shape] > 1 && ways[first.Shape] <= maxToldApart
		if apart || byShape[first.Shape] == nil {
			empty := report.Launch{Shape: first.Shape, Advised: first.Advised, Counters: report.Counters{}, CostTerms: report.Counters{}}
			byShape[first.Shape] = &launchGroup{Launch: empty, apart: apart, cheapest: indices[0], dearest: indices[0]}
			groups = append(groups, byShape[first.Shape])
		}
		for _, index := range indices {
			byShape[first.Shape].add(launches, index)
		}
	}
	slices.SortStableFunc(groups, func(a, b *launchGroup) int { return costlierFirst(a.Counters, b.Counters) })
	return groups
}

func costlierFirst(a, b report.Counters) int { return cmp.Compare(b[costCounter], a[costCounter]) }

func (g *launchGroup) add(launches []report.Launch, index int) {
	launch := launches[index]
	g.indices = append(g.indices, index)
	if costlierFirst(launch.Counters, launches[g.cheapest].Counters) > 0 {
		g.cheapest = index
	} else if costlierFirst(launch.Counters, launches[g.dearest].Counters) < 0 {
		g.dearest = index
	}
	profile.Add(g.CostTerms, launch.CostTerms)
	profile.Add(g.Counters, launch.Counters)
	for _, line := range launch.Lines {
		i := slices.IndexFunc(g.Lines, func(l report.Line) bool { return l.Line == line.Line && l.File == line.File })
		if i < 0 {
			i = len(g.Lines)
			g.Lines = append(g.Lines, report.Line{File: line.File, Line: line.Line, Source: line.Source, Counters: report.Counters{}})
		}
		if profile.Add(g.Lines[i].Counters, line.Counters); g.Lines[i].Advice == nil {
			g.Lines[i].Advised = line.Advised
		}
	}
}

func (s Style) profileOf(g *launchGroup, launches []report.Launch) string {
	var out strings.Builder
	total := g.Counters[costCounter]
	title := fmt.Sprintf("%s<<<%s, %s>>>", Safe(g.Kernel), extent(g.Grid), extent(g.Block))
	if g.Hybrid {
		title = fmt.Sprintf("%s<<<%s>>>", Safe(g.Kernel), extent(g.Grid))
	}
	out.WriteString(s.F("%s: estimated cost %d", s.paint(bold, title), total) + s.whichLaunches(g, launches) + "\n")
	for _, fact := range facts(g.Counters) {
		fmt.Fprintf(&out, "  %s\n", s.row(fact.topic, fact.text))
	}
	out.WriteString(s.costTerms(g))
	for _, advice := range g.AdviceIn(s.Language) {
		fmt.Fprintf(&out, "  %s\n", s.advice(advice))
	}
	slices.SortStableFunc(g.Lines, func(a, b report.Line) int { return costlierFirst(a.Counters, b.Counters) })
	pipeLines := 0
	for i, line := range g.Lines {
		share := percent(line.Counters[costCounter], total)
		piped := line.Counters["copies"]+line.Counters["vector_lanes"] > 0
		if piped {
			pipeLines++
		}
		if len(line.Advice) > 0 || piped && pipeLines <= maxPipeLines || i < maxProfiledLines && (share > 0 || i == 0) {
			out.WriteString("\n" + s.profiledLine(line, share))
		}
	}
	return out.String()
}

func quoteLine(text string) string {
	source := []rune(strings.TrimSpace(text))
	if len(source) > maxQuotedRunes {
		source = append(source[:maxQuotedRunes], []rune("...")...)
	}
	return Safe(string(source))
}

func (s Style) profiledLine(line report.Line, share uint64) string {
	var out strings.Builder
	fmt.Fprintf(&out, "  %3d%%  %s%s\n", share, s.place(report.Location{File: line.File, Line: line.Line}), quoteLine(line.Source))
	for _, fact := range facts(line.Counters) {
		if !fact.routine {
			fmt.Fprintf(&out, "        %s\n", s.paint(faint, s.row(fact.topic, fact.text)))
		}
	}
	for _, advice := range line.AdviceIn(s.Language) {
		fmt.Fprintf(&out, "        %s\n", s.advice(advice))
	}
	return out.String()
}

// topicCells is the width of a row's first column, with the gap after it.
const topicCells = 10

func (s Style) row(topic say.Phrase, text say.Text) string {
	return padded(s.F(topic), topicCells) + s.Of(text)
}

func (s Style) advice(text string) string {
	label := s.F("advice:")
	return s.paint(yellow, label) + padded("", topicCells-cells(label)) + Safe(text)
}

// fact is a row of counters. A routine one is not worth a row under each line.
type fact struct {
	topic   say.Phrase
	text    say.Text
	routine bool
}

func facts(c report.Counters) (all []fact) {
	add := func(topic say.Phrase, present uint64, routine bool, text say.Text) {
		if present > 0 {
			all = append(all, fact{topic, text, routine})
		}
	}
	count := func(name string, noun say.Noun) say.Text { return say.Count(c[name], noun) }
	global := say.F("%s, %s (ideal %d)", count("global_accesses", "access"), count("global_lines", "line"), c["global_lines_ideal"])
	if lookups := c["cache_hits"] + c["cache_misses"]; lookups > 0 {
		global = global.Append(", %d%% cache hits", percent(c["cache_hits"], lookups))
	}
	add("VFs", c["vf_calls"], false, count("vf_calls", "call"))
	sizes := count("largest_copy_bytes", "byte")
	if smallest := c["smallest_copy_bytes"]; smallest != c["largest_copy_bytes"] {
		sizes = say.F("%d to %s", smallest, sizes)
	}
	add("copies", c["copies"], false, say.F("%s in, %d out; %d of %s each", count("copy_in_bytes", "byte"), c["copy_out_bytes"], c["copies"], sizes))
	add("vectors", c["vector_lanes"], false,
		say.F("%d%% of %s in use", percent(c["vector_lanes"]-c["vector_lanes_idle"], c["vector_lanes"]), count("vector_lanes", "lane")))
	add("PIPE_ALL", c["pipe_all_barriers"], false, count("pipe_all_barriers", "barrier"))
	add("UB", c[peakCounter], false, say.F("%s at most", count(peakCounter, "byte")))
	add("global", c["global_accesses"], false, global)
	add("shared", c["ubuf_accesses"], false,
		say.F("%s, %s (ideal %d)", count("ubuf_accesses", "access"), count("ubuf_passes", "pass"), c["ubuf_accesses"]))
	add("stack", c["local_accesses"], false, count("local_accesses", "access"))
	atomics := say.F("%d", c["atomics"])
	if queue := c["atomic_queue"]; queue > 0 {
		atomics = atomics.Append(", with %s at the busiest line", count("atomic_queue", "operation"))
	}
	if passes := c["ubuf_atomic_passes"]; passes > 0 {
		atomics = atomics.Append(", with %s in shared memory", count("ubuf_atomic_passes", "pass"))
	}
	add("atomics", c["atomics"], false, atomics)
	add("barriers", c["barriers"], false, say.F("%s of a warp", count("barriers", "arrival")))
	add("branches", c["branches"], c["divergent_branches"] == 0, say.F("%d, of which %d divergent", c["branches"], c["divergent_branches"]))
	active := percent(c["active_lanes"], 32*c["instructions"])
	add("lanes", c["instructions"], active == 100, say.F("%d%% active in %s", active, count("instructions", "instruction")))
	return all
}

func percent(part, whole uint64) uint64 { return (100*part + whole/2) / max(whole, 1) }

// extent writes a grid or a block as a launch would.
func extent(d [3]uint32) string {
	switch {
	case d[2] != 1:
		return fmt.Sprintf("dim3(%d, %d, %d)", d[0], d[1], d[2])
	case d[1] != 1:
		return fmt.Sprintf("dim3(%d, %d)", d[0], d[1])
	}
	return fmt.Sprint(d[0])
}
