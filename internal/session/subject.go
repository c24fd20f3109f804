package session

import (
	"context"
	"hash/maphash"
	"io"
	"os"

	"github.com/simtbox/simtbox/internal/host/tape"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/tools/replay"
	"github.com/simtbox/simtbox/internal/tools/search"
)

// Subject is a run or a launch that can be repeated.
type Subject struct {
	// Run calls this package's Run or Launch with the options that it is given.
	Run     func(context.Context, Options) (*report.Report, error)
	Options Options
	// Clocks are the Bytes of the first run's Tape. Without them, the first
	// repetition is recorded for the others.
	Clocks []byte
}

// Replay gives a window of one block's steps. A question about something that
// the run does not have is a *replay.RequestError.
func (s Subject) Replay(ctx context.Context, request replay.Request) (*replay.Recording, error) {
	return s.Rerun().Record(ctx, request)
}

// LastWriter gives the last write to an element, or nil if there is none.
func (s Subject) LastWriter(ctx context.Context, request replay.WriterRequest) (*replay.Touch, error) {
	return s.Rerun().LastWriter(ctx, request)
}

// Rerun answers any number of questions about one and the same run.
func (s Subject) Rerun() replay.Rerun { return s.repeater().rerun() }

// Record makes the first run, and gives its report beside the Rerun.
func (s Subject) Record(ctx context.Context) (replay.Rerun, *report.Report, error) {
	r := s.repeater()
	result, err := r.repeat(ctx, r.Options)
	return r.rerun(), result, err
}

func (r *repeater) rerun() replay.Rerun {
	if r.Options.Mode == ModeProfile {
		r.Options.Mode = ModeRun
	}
	return func(ctx context.Context, tools []interp.Tool, found report.Sink) (*report.Report, error) {
		options := r.Options.silent()
		options.Tools, options.OnFinding = tools, found
		return r.repeat(ctx, options)
	}
}

// Search runs count seeds, from that of the options on. Only the first run's
// output is passed on.
func (s Subject) Search(ctx context.Context, count int) (*report.Report, error) {
	r := s.repeater()
	r.oneSchedule, r.Options.randomSeed = false, r.Options.Seed
	run := func(ctx context.Context, seed uint64, tools ...interp.Tool) (search.Outcome, error) {
		options := r.Options
		r.Options = r.Options.silent()
		written := map[string]bool{}
		options.Seed, options.Tools = &seed, tools
		options.OnWrite = func(path string) { written[path] = true }
		result, err := r.repeat(ctx, options)
		return search.Outcome{Report: result, Files: hashFiles(written)}, err
	}
	return search.Run(run).Seeds(ctx, *r.Options.Seed, count, s.Options.Sources)
}

func (o Options) silent() Options {
	o.Stdout, o.Stderr, o.OnFinding, o.Observers = nil, nil, nil, nil
	return o
}

var fileSeed = maphash.MakeSeed()

// hashFiles leaves out those that are gone.
func hashFiles(paths map[string]bool) map[string]uint64 {
	hashes := map[string]uint64{}
	for path := range paths {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if file, err := os.Open(path); err == nil {
			var hash maphash.Hash
			hash.SetSeed(fileSeed)
			_, _ = io.Copy(&hash, file) // what can be read of it must do
			_ = file.Close()
			hashes[path] = hash.Sum64()
		}
	}
	return hashes
}

// repeater gives each run the input and the clocks of the first.
type repeater struct {
	Subject
	input *keptInput
	// oneSchedule is set if all runs have one seed, and so should do the same.
	oneSchedule bool
}

func (s Subject) repeater() *repeater {
	if s.Options.Seed == nil {
		s.Options.Seed = new(uint64)
	}
	return &repeater{s, &keptInput{source: s.Options.Stdin}, true}
}

func (r *repeater) repeat(ctx context.Context, options Options) (*report.Report, error) {
	if options.Stdin != nil {
		options.Stdin = &keptReader{keptInput: r.input}
	}
	if r.Clocks == nil {
		options.Tape = tape.New(r.oneSchedule)
		defer func() { r.Clocks = options.Tape.Bytes() }()
		return r.Run(ctx, options)
	}
	var err error
	if options.Tape, err = tape.Play(r.Clocks, r.oneSchedule); err != nil {
		return nil, err
	}
	return r.Run(ctx, options)
}
