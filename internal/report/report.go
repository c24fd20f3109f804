// Package report holds the result of a run in the one shape that the command
// line, the HTTP API and the websocket share.
package report

import (
	"slices"

	"github.com/simtbox/simtbox/internal/say"
)

// Version is the format of Report.
const Version = 1

// Report is everything that a run produced.
type Report struct {
	Version int    `json:"version"`
	Status  Status `json:"status"`
	// ExitCode is the program's own, or nil if main did not return.
	ExitCode *int      `json:"exit_code"`
	Stdout   string    `json:"stdout"`
	Stderr   string    `json:"stderr"`
	Findings []Finding `json:"findings"`
	Launches []Launch  `json:"launches"`
	// OmittedLaunches counts those that ran and are not listed.
	OmittedLaunches int `json:"omitted_launches,omitempty"`
	// Omitted counts the findings past MaxFindings, and Suppressed those that
	// a simtbox:ignore comment silenced.
	Omitted    int `json:"omitted_findings,omitempty"`
	Suppressed int `json:"suppressed_findings,omitempty"`
	// Seeds counts the runs of a search. The rest of the report is the first one's.
	Seeds int `json:"seeds,omitempty"`
	// Unrepeatable says why this seeded run cannot be replayed faithfully, if it cannot.
	Unrepeatable        string `json:"unrepeatable,omitempty"`
	ChineseUnrepeatable string `json:"unrepeatable_zh,omitempty"`
	// OutputTruncated tells that Stdout and Stderr are only the start of the output.
	OutputTruncated bool `json:"output_truncated,omitempty"`
}

// Doubt is Unrepeatable in both languages.
func (r *Report) Doubt() say.Text {
	return say.Text{Message: r.Unrepeatable, Chinese: r.ChineseUnrepeatable}
}

// Status sums up a run.
type Status string

// The statuses; the first that applies is given.
const (
	StatusCancelled    Status = "cancelled"
	StatusCompileError Status = "compile-error"
	StatusLimit        Status = "limit"
	StatusFault        Status = "fault"
	StatusFailed       Status = "failed"
	StatusOK           Status = "ok"
)

// Shape is a launch's kernel, and how many threads with how much shared memory run it.
type Shape struct {
	Kernel      string    `json:"kernel"`
	Grid        [3]uint32 `json:"grid"`
	Block       [3]uint32 `json:"block"`
	DynUbufSize uint32    `json:"dyn_ubuf_size"`
	// Hybrid marks a kernel of scalar code, whose Block is one thread.
	Hybrid bool `json:"hybrid,omitempty"`
}

// Launch is one kernel launch that ran.
type Launch struct {
	Shape
	Milliseconds float64  `json:"ms"`
	Counters     Counters `json:"counters"`
	Lines        []Line   `json:"lines"`
	// CostTerms add up to a profile's estimated cost.
	CostTerms Counters `json:"cost_terms,omitempty"`
	// Interpreted says why a plain run could not use compiled code, if so.
	Interpreted        string `json:"interpreted,omitempty"`
	ChineseInterpreted string `json:"interpreted_zh,omitempty"`
	// Advised is on the shape of the launch.
	Advised
}

// Advised is a profile's advice, with the same in Chinese at the same index.
type Advised struct {
	Advice        []string `json:"advice,omitempty"`
	ChineseAdvice []string `json:"advice_zh,omitempty"`
}

// Advise keeps those of the texts that say something.
func Advise(texts ...say.Text) (a Advised) {
	for _, text := range texts {
		if !text.IsZero() {
			a.Advice, a.ChineseAdvice = append(a.Advice, text.Message), append(a.ChineseAdvice, text.Chinese)
		}
	}
	return a
}

// AdviceIn gives the advice in a language.
func (a Advised) AdviceIn(language say.Language) []string {
	if language.Chinese && len(a.ChineseAdvice) == len(a.Advice) && !slices.Contains(a.ChineseAdvice, "") {
		return a.ChineseAdvice
	}
	return a.Advice
}

// Counters are a profile's counts by name.
type Counters map[string]uint64

// Line is the profile of one source line in one launch.
type Line struct {
	File     string   `json:"file"`
	Line     int      `json:"line"`
	Counters Counters `json:"counters"`
	// Source is the text of the line.
	Source string `json:"source,omitempty"`
	// Advised says what makes the line slow, and what to change.
	Advised
	// Samples has the line's costliest access to each kind of memory.
	Samples []Sample `json:"samples,omitempty"`
}

// Sample is one memory instruction of one warp.
type Sample struct {
	// Space is "global" or "shared", and Op is "read", "write" or "atomic".
	Space  string `json:"space"`
	Op     string `json:"op"`
	Object string `json:"object,omitempty"`
	// Block is a linear index.
	Block uint64 `json:"block"`
	Warp  int    `json:"warp"`
	Mask  uint32 `json:"mask"`
	Size  uint32 `json:"size"`
	// Addresses has one for each lane of Mask, lowest first. Those in shared
	// memory count from its start.
	Addresses []uint64 `json:"addresses"`
}
