package terminal

import (
	"fmt"
	"strings"

	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
	"github.com/simtbox/simtbox/internal/tools/profile"
)

// whichLaunches follows the cost of a group.
func (s Style) whichLaunches(g *launchGroup, launches []report.Launch) string {
	switch count := say.Count(len(g.indices), "launch"); {
	case g.apart && len(g.indices) == 1:
		return s.F(" in launch %d", g.indices[0])
	case g.apart:
		return s.F(" in %s (%s)", count, listLaunches(g.indices))
	case g.cheapest != g.dearest:
		return s.F(" in %s, from %d in launch %d to %d in launch %d", count,
			launches[g.cheapest].Counters[costCounter], g.cheapest, launches[g.dearest].Counters[costCounter], g.dearest)
	case len(g.indices) > 1:
		return s.F(" in %s", count)
	}
	return ""
}

// costTerms splits a cost into its terms, without those that round to nothing.
func (s Style) costTerms(g *launchGroup) string {
	var out strings.Builder
	topic := s.F("cost")
	for _, term := range profile.Terms() {
		if share := percent(g.CostTerms[term.Name], g.Counters[costCounter]); share > 0 {
			text := term.Label.Say()
			if remark := term.Remark(g.Shape); !remark.IsZero() {
				text = say.F("%s: %s", text, remark)
			}
			fmt.Fprintf(&out, "  %s%3d%% %s\n", padded(topic, topicCells-1), share, s.Of(text))
			topic = ""
		}
	}
	return out.String()
}
