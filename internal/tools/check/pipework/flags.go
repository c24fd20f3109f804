package pipework

import (
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/pipes"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// flags pairs the settings of the program's own flags with their waits, in the order of their issue.
type flags struct {
	unpaired []setting
}

type setting struct {
	flag pipes.Flag
	site *interp.Site
	// waits marks a wait that was issued before its setting.
	waits bool
	// more counts the further calls of the same kind.
	more int
}

func (c *Core) countFlag(work *interp.PipeWork) {
	if work.Import != hostabi.SetFlag && work.Import != hostabi.WaitFlag || !work.Flag.IsProgramsOwn() {
		return
	}
	call := setting{flag: work.Flag, site: work.Origin.Site(), waits: work.Import == hostabi.WaitFlag}
	i := slices.IndexFunc(c.unpaired, func(s setting) bool { return s.flag == call.flag })
	switch {
	case i < 0:
		c.unpaired = append(c.unpaired, call)
	case c.unpaired[i].waits != call.waits:
		if c.unpaired[i].more--; c.unpaired[i].more < 0 {
			c.unpaired = slices.Delete(c.unpaired, i, i+1)
		}
	case call.waits:
		c.unpaired[i].more++
	default:
		earlier := c.unpaired[i].site
		c.launch.report(Key{report.APIMisuse, call.site, earlier}, func() report.Finding {
			finding := c.pipeFinding(report.APIMisuse, call.flag.Source, call.site, say.F(
				"block %v sets %v again with no wait since it was set%s; a flag is one bit, so the chip may lose a setting and hang",
				c.scalar.Index, call.flag, interp.At(earlier.Location(), call.site.Location())))
			finding.Notes = report.AddNote(nil, earlier.Location(), "it was set here")
			return finding
		})
		c.unpaired[i].site, c.unpaired[i].more = call.site, c.unpaired[i].more+1
	}
}

// End comes when the block has ended.
func (c *Core) End() {
	for _, s := range c.unpaired {
		c.launch.report(Key{report.APIMisuse, s.site, nil}, func() report.Finding {
			return c.pipeFinding(report.APIMisuse, s.flag.Source, s.site, say.F(
				"block %v ends with %v still set; on the chip a later kernel's wait would pass too early, so wait for it before the end", c.scalar.Index, s.flag))
		})
	}
}
