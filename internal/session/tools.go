package session

import (
	"slices"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/tools/check"
	"github.com/simtbox/simtbox/internal/tools/profile"
)

// tools gives the caller's and then the mode's, and all who observe the device.
// A replay relies on that order, to know an access before a finding about it.
func (s *session) tools() ([]interp.Tool, observers) {
	tools := slices.Clone(s.options.Tools)
	switch s.options.Mode {
	case ModeCheck:
		tools = append(tools, check.New(s.report))
	case ModeProfile:
		tools = append(tools, profile.New(profile.Config{Budgets: s.options.Budgets, Sources: s.options.Sources}))
	}
	var all observers
	for _, tool := range tools {
		if observer, ok := tool.(machine.Observer); ok {
			all = append(all, observer)
		}
	}
	return tools, append(all, s.options.Observers...)
}
