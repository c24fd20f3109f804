package session

import (
	"bytes"

	"github.com/simtbox/simtbox/internal/data/dtypes"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
	"github.com/simtbox/simtbox/internal/tools/lastwrite"
	"github.com/simtbox/simtbox/wasmrt"
)

// mismatch is a buffer that differs from what was expected.
type mismatch struct {
	*report.Difference
	buffer int
	// got is the first wrong element, and again is what the launch that looked for its writer left there.
	got, again []byte
	write      lastwrite.Write
	// stop is why that launch did not finish, if it did not.
	stop *report.Finding
}

func (m *mismatch) firstWrong(buffer []byte) []byte {
	return bytes.Clone(buffer[m.First.Offset:][:dtypes.DType(m.First.DType).Size()])
}

func (l *boundLaunch) compare(device *wasmrt.Device, places []placed) (wrong []mismatch) {
	for _, expected := range l.expected {
		content := places[expected.Buffer].peek(device)
		if m := (mismatch{Difference: expected.Compare(content), buffer: expected.Buffer}); m.Difference != nil {
			m.got = m.firstWrong(content)
			wrong = append(wrong, m)
		}
	}
	return wrong
}

func (l *boundLaunch) reportMismatches(s *session, wrong []mismatch) error {
	if wrong == nil {
		return nil
	}
	err := l.findWriters(s, wrong)
	for _, m := range wrong {
		s.report(m.finding(&l.launch, s.options.Seeded()))
	}
	return err
}

// findWriters launches again under the same seed, or else seed 0, so that a launch that passes pays for no tool.
func (l *boundLaunch) findWriters(first *session, wrong []mismatch) error {
	finder, given := &lastwrite.Finder{}, first.options
	options := Options{Seed: given.seed(), Cores: given.Cores, MaxBlocks: given.MaxBlocks, DeviceMemory: given.DeviceMemory, OmitOutput: true, Tools: []interp.Tool{finder}}
	if options.Seed == nil {
		options.Seed = new(uint64)
	}
	s, err := start(first.ctx, options, l.module.Foreign)
	if err != nil {
		return err
	}
	launch, places, err := l.upload(s, false)
	completed := false
	if err == nil {
		for _, m := range wrong {
			finder.Elements = append(finder.Elements, lastwrite.Element{Address: places[m.buffer].address().Add(m.First.Offset), Size: uint64(len(m.got))})
		}
		_, completed = s.await(launch)
	}
	for i := 0; completed && i < len(wrong); i++ {
		m, element := &wrong[i], finder.Elements[i]
		m.again, m.write, m.Address = m.firstWrong(places[m.buffer].peek(s.device)), element.Last, uint64(element.Address)
		if m.write.Site != nil {
			m.Writer = report.WrittenByKernel
		} else if bytes.Equal(m.got, m.again) {
			m.Writer = report.NotWritten
		}
	}
	r, err := s.finish(nil, completed, nil)
	for i := 0; err == nil && !completed && len(r.Findings) > 0 && i < len(wrong); i++ {
		wrong[i].stop = &r.Findings[0]
	}
	return err
}

func (m *mismatch) finding(launch *machine.Launch, seeded bool) report.Finding {
	finding, writer := *launch.AtKernel(report.Mismatch, report.Error, say.Text{}), say.F("its writer is not known")
	switch w := m.write; m.Writer {
	case report.WrittenByKernel:
		finding = w.Launch.Finding(report.Mismatch, say.Text{}, w.Site.Stack(), w.Block, w.Thread)
		writer = say.F("%s wrote it last", w.Launch.Who(w.Block, w.Thread))
	case report.NotWritten:
		writer = say.F("nothing wrote it")
	}
	finding.Mismatch = m.Difference
	finding.Text = say.F("%s differs from its expected output in %d of %s, with a largest error of %s; the first is %s, and %s",
		m.Buffer, m.Differing, say.Count(m.Elements, "element"), m.LargestError, sayWrong(m.First), writer)
	note := func(format say.Phrase, args ...any) {
		finding.Notes = append(finding.Notes, report.Note{Text: say.F(format, args...)})
	}
	if m.Largest.Offset != m.First.Offset {
		note("the largest error is at %s", sayWrong(m.Largest))
	}
	if m.NaNs > 0 && m.Differing > 1 {
		note("NaNs make up %d of the wrong elements", m.NaNs)
	}
	if m.Rtol != 0 || m.Atol != 0 {
		note("the tolerances are rtol %g and atol %g", m.Rtol, m.Atol)
	}
	switch {
	case m.stop != nil:
		text := say.F("the launch was run again to find the writer, and did not finish: %s", m.stop.Text)
		finding.Notes = append(finding.Notes, report.Note{Text: text, Location: m.stop.Location})
	case m.again != nil && !seeded && !bytes.Equal(m.got, m.again):
		note("the writer was looked for under seed 0, which leaves %s there; so the result depends on the schedule, and check mode may find a race",
			dtypes.DType(m.First.DType).Format(dtypes.Bits(m.again)))
	}
	return finding
}

func sayWrong(element report.WrongElement) say.Text {
	return say.F("%s, which is %s and should be %s", element.Name, element.Got, element.Wanted)
}
