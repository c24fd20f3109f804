package terminal

import (
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/session"
)

// Outcome is all that is shown after a run, without the findings if they were shown live.
// It says nothing of a plain run that went well and was compiled.
func (s Style) Outcome(result *report.Report, mode session.Mode, live bool) (text string) {
	if mode == session.ModeProfile && result.Status != report.StatusCompileError {
		text = s.Profile(result)
	}
	text += s.Interpreted(result)
	if !live {
		text += s.Findings(result)
	}
	if len(result.Findings) > 0 || mode == session.ModeCheck || result.Seeds > 0 {
		text += s.FailedTests(result) + s.Summary(result)
	}
	return text
}
