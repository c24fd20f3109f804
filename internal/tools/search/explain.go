package search

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/data/values"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// partingLaunch is the first that changes global memory differently, or -1.
func partingLaunch(a, b *trial) int {
	for i := range min(len(a.effects.changes), len(b.effects.changes)) {
		if a.effects.changes[i] != b.effects.changes[i] {
			return i
		}
	}
	return -1
}

// explain narrows a difference down by running both seeds again: from a launch
// to a block and a page, and then to a write. So no run keeps all its writes.
func (run Run) explain(ctx context.Context, a, b *trial, d difference) (report.Finding, error) {
	finding := report.Finding{Kind: report.SeedDependent, Severity: report.Warning, Text: say.F("seeds %d and %d %s", a.seed, b.seed, d.what)}
	if d.visible {
		finding.Severity = report.Error
	}
	seeds := [2]uint64{a.seed, b.seed}
	launch := partingLaunch(a, b)
	if launch < 0 {
		a.prints.blame(&finding, b.prints)
		blameCopy(&finding, a.copies.sorted(), b.copies.sorted())
		return finding, nil
	}
	one, err := underBoth(ctx, run, seeds, func(stop func()) *effects { return &effects{focus: launch, stop: stop} })
	if err != nil {
		return finding, err
	}
	block, page := firstDifferent(one[1].order, one[0].blocks, one[1].blocks), firstDifferent(pagesOf(one), one[0].pages, one[1].pages)
	listed, err := underBoth(ctx, run, seeds, func(stop func()) *writes { return &writes{launch: launch, block: block, page: page, stop: stop} })
	if err == nil && listed[0].started != nil && listed[1].started != nil && !blameOvertaking(&finding, seeds, listed) {
		blameWrite(&finding, seeds, listed)
	}
	return finding, err
}

func underBoth[T interp.Tool](ctx context.Context, run Run, seeds [2]uint64, newTool func(stop func()) T) (tools [2]T, err error) {
	for i, seed := range seeds {
		running, stop := context.WithCancel(ctx)
		tools[i] = newTool(stop)
		_, err = run(running, seed, tools[i])
		stop()
		if cmp.Or(err, ctx.Err()) != nil {
			return tools, cmp.Or(err, ctx.Err())
		}
	}
	return tools, nil
}

func pagesOf(both [2]*effects) []machine.Address {
	return slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(both[0].pages)), maps.Keys(both[1].pages))))
}

func firstDifferent[K comparable](keys []K, a, b map[K]uint64) (first K) {
	if i := slices.IndexFunc(keys, func(key K) bool { return a[key] != b[key] }); i >= 0 {
		return keys[i]
	}
	return first
}

func blameCopy(finding *report.Finding, a, b []hostCopy) {
	for i := range min(len(a), len(b)) {
		if a[i].hash != b[i].hash {
			finding.Location = a[i].where
			finding.Notes = []report.Note{{Text: say.F(
				"the kernels write the same under both, but this %s reads different data; is it ordered after them?", a[i].name)}}
			return
		}
	}
}

func blameWrite(finding *report.Finding, seeds [2]uint64, listed [2]*writes) {
	heading := say.Phrase("the first write where they part")
	var pair [2]*write
	pair[0], pair[1] = firstParting(listed[0].ofBlock, listed[1].ofBlock)
	if pair[1] == nil {
		pair[1], pair[0] = firstParting(listed[1].ofBlock, listed[0].ofBlock)
	}
	if pair == [2]*write{} {
		heading = "each thread writes the same under both, but in another order; the last write"
		for at := pageSize - 1; at >= 0; at-- {
			if listed[0].final[at] != listed[1].final[at] {
				pair = [2]*write{&listed[0].last[at], &listed[1].last[at]}
			}
		}
	}
	for i, w := range pair {
		if w == nil || w.site == nil {
			continue
		}
		launch := w.launch
		if finding.Block == nil {
			place(finding, launch, w.site, launch.Grid.At(w.block), int(w.thread))
			finding.Notes = []report.Note{{Text: say.F("%s, in launch %d:", heading, launch.Index)}}
		}
		note := report.Note{Text: say.F("with --seed %d, %s", seeds[i], w.describe())}
		if where := w.site.Location(); where != finding.Location {
			note.Location = where
		}
		if other := pair[1-i]; other == nil || other.site == nil {
			note.Text = note.Append("; with --seed %d it does not", seeds[1-i])
		}
		finding.Notes = append(finding.Notes, note)
	}
}

func place(finding *report.Finding, launch *machine.Launch, site *interp.Site, block machine.Dim3, thread int) {
	located := launch.Finding(finding.Kind, finding.Text, site.Stack(), block, thread)
	located.Severity = finding.Severity
	*finding = located
}

func (w *write) describe() say.Text {
	target, scalar := say.F("address %#x", w.address), values.Scalar{Kind: hostabi.KindUnsigned, Size: uint32(w.size)}
	if o := w.object; o != nil {
		offset := w.address.Sub(o.Start)
		target = o.Element(int64(offset), uint32(w.size))
		element := o.ElementType()
		for _, m := range values.Members(o.Types(), element) {
			if uint64(m.Offset) == (offset-o.Shift)%uint64(max(element.Size, 1)) && m.Type.Size == scalar.Size {
				scalar = values.ScalarOf(m.Type)
			}
		}
	}
	if w.launch.Whole().Kernel.Hybrid {
		target = say.F("%s, on pipe %v", target, w.launch.Pipe)
	}
	who := w.launch.Who(w.launch.Grid.At(w.block), int(w.thread))
	if w.atomic {
		return say.F("%s updates %s with %s", who, target, scalar.Format(w.value))
	}
	return say.F("%s writes %s to %s", who, scalar.Format(w.value), target)
}
