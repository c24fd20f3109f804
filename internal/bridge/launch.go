package bridge

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/data/allclose"
	"github.com/simtbox/simtbox/internal/data/arguments"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/session"
)

type launchRequest struct {
	Kernel      string              `json:"kernel"`
	Grid        machine.Dim3        `json:"grid"`
	Block       *machine.Dim3       `json:"block"`
	DynUbufSize uint64              `json:"dyn_ubuf_size"`
	Args        []argument          `json:"args"`
	Expect      map[string]argument `json:"expect"`
	Storages    []storageHeader     `json:"storages"`
	Options     json.RawMessage     `json:"options"`
	// A Trial, which is a profile, and a Replay change no array or buffer.
	Trial  bool           `json:"trial"`
	Replay *replayRequest `json:"replay"`
}

func (r *launchRequest) call(o options) (call session.Call, views []*view) {
	call = session.Call{
		Kernel: r.Kernel, Grid: r.Grid, NoBlock: r.Block == nil, DynShared: r.DynUbufSize,
		Args: convertList(r.Args, &views), Tolerance: allclose.Tolerance{Rtol: o.Rtol, Atol: o.Atol},
	}
	if r.Block != nil {
		call.Block = *r.Block
	}
	for _, name := range slices.Sorted(maps.Keys(r.Expect)) {
		call.Expect = append(call.Expect, arguments.Expectation{Buffer: name, Wanted: r.Expect[name].convert(&views)})
	}
	return call, views
}

func (c *connection) launch(ctx context.Context, m *module, r *launchRequest, sent *staged) (*reply, error) {
	given, err := parseOptions(r.Options)
	if err != nil {
		return nil, err
	}
	options, err := given.session()
	if err = cmp.Or(err, sent.err); err != nil {
		return nil, err
	}
	options.Engine, options.Sources, options.Stdout = c.engine, m.sources(), c.wire
	call, views := r.call(given)
	done, err := c.attach(views, sent)
	if err != nil {
		return nil, err
	}
	defer done()

	var result *report.Report
	var buffers []*arguments.Buffer
	switch {
	case given.Seeds != nil && (r.Trial || r.Replay != nil):
		return nil, refuse(wrongArgument, "seeds= is for a launch; a replay or a profile follows one seed=")
	case r.Replay != nil:
		return c.replay(ctx, m, call, options, r.Replay)
	case r.Trial:
		result, err = session.ProfileLaunch(ctx, m.Module, call, options)
	case given.Seeds != nil:
		result, buffers, err = session.SearchLaunch(ctx, m.Module, call, options, *given.Seeds)
	default:
		result, buffers, err = session.Launch(ctx, m.Module, call, options)
	}
	if err != nil {
		return nil, err
	}
	answer := &reply{Report: result, Text: c.style.Outcome(result, options.Mode, false), Warnings: c.warningsOf(result)}
	return answer, answer.addChanges(r.Storages, sent, buffers)
}

// addChanges adds all of the launch's results, or none if some cannot be delivered.
func (answer *reply) addChanges(headers []storageHeader, sent *staged, results []*arguments.Buffer) error {
	for i, storage := range sent.storages {
		var names []string
		for _, buffer := range results {
			if buffer.Storage == storage {
				names = append(names, buffer.Name)
			}
		}
		switch {
		case names == nil || !sent.changed(i):
		case headers[i].Fixed == "":
			answer.Changed, answer.payloads = append(answer.Changed, i), append(answer.payloads, storage.Data)
		case answer.Report.Status == report.StatusOK:
			return refuse(wrongArgument, "%s changed %s, but %s", answer.Report.Launches[0].Kernel, strings.Join(names, " or "), whyFixed[headers[i].Fixed])
		default: // its own fault is the likelier cause
			answer.Changed, answer.payloads = nil, nil
			return nil
		}
	}
	return nil
}
