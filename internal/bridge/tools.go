package bridge

import (
	"context"
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/tools/profile"
	"github.com/simtbox/simtbox/internal/tools/replay"
)

// replayRequest asks for up to Limit steps of one thread, from its block's step From on.
type replayRequest struct {
	Block  machine.Dim3 `json:"block"`
	Thread machine.Dim3 `json:"thread"`
	From   int          `json:"from"`
	Limit  int          `json:"limit"`
}

type history struct {
	Steps []step `json:"steps"`
	Next  *int   `json:"next"`
}

type step struct {
	Step   int      `json:"step"`
	File   string   `json:"file"`
	Line   int      `json:"line"`
	Pipe   string   `json:"pipe,omitempty"`
	Events []string `json:"events"`
}

func (s *server) replay(ctx context.Context, m *module, call session.Call, options session.Options, r *replayRequest) (*reply, error) {
	subject, err := session.LaunchSubject(m.Module, call, options)
	if err != nil {
		return nil, err
	}
	h, err := subject.Rerun().History(ctx, replay.Request{Block: r.Block, From: r.From, Limit: r.Limit}, r.Thread)
	if err != nil {
		return nil, err
	}
	result := history{Steps: []step{}, Next: h.Next}
	for _, moment := range h.Moments {
		events := append([]string{}, moment.Events...)
		for _, mark := range moment.Marks {
			events = append(events, string(mark.Kind)+": "+mark.Message)
		}
		result.Steps = append(result.Steps, step{moment.Step, moment.File, moment.Line, moment.Pipe, events})
	}
	text := strings.Replace(s.style.History(h, options.Sources), "see more with --from ", "see more with start=", 1)
	return &reply{Result: result, Text: text}, nil
}

func (s *server) compare(candidates []profile.Candidate) (*reply, error) {
	if slices.ContainsFunc(candidates, func(c profile.Candidate) bool { return c.Report == nil }) {
		return nil, refuse(wrongArgument, "each candidate needs a report")
	}
	comparison, err := profile.Compare(candidates)
	if err != nil {
		return nil, refuse(wrongArgument, "%v", err)
	}
	return &reply{Result: comparison, Text: s.style.Comparison(comparison)}, nil
}
