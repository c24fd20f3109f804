package search

import (
	"cmp"
	"hash/maphash"
	"maps"
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// prints is a tool that hashes what each of the kernels' calls of printf prints, in any order.
type prints map[report.Location]uint64

// Watch implements interp.Tool.
func (p prints) Watch(e *interp.Execution) interp.Hooks {
	// A block that prints runs in series.
	fork := func(*interp.Execution) interp.Hooks { return interp.Hooks{} }
	return interp.Hooks{Fork: fork, Called: func(w *interp.Warp, call *interp.Call) {
		if call.Import != hostabi.Print {
			return
		}
		var sum uint64
		for lane := range w.Active.Lanes() {
			arguments, _ := e.Memory.Slice(call.Args[1].Address(lane), call.Args[2].At(lane)*hostabi.PrintArgumentSize)
			sum += interp.Mix(maphash.Bytes(hashSeed, arguments[:min(len(arguments), pageSize)]) + call.Args[0].At(lane))
		}
		p[w.Site().Location()] += sum
	}}
}

// blame points a finding at the first call that prints otherwise in another run.
func (p prints) blame(finding *report.Finding, other prints) {
	places := slices.AppendSeq(slices.Collect(maps.Keys(p)), maps.Keys(other))
	slices.SortFunc(places, func(a, b report.Location) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
	})
	finding.Location = firstDifferent(places, p, other)
	if finding.Place() != "" {
		finding.Notes = []report.Note{{Text: say.F("the kernels leave the same memory under both, but this call prints different values")}}
	}
}
