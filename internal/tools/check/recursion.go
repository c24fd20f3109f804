package check

import (
	"cmp"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// divergenceEntry is the least that a place in the code and a mask of lanes can take of the chip's stack for them.
const divergenceEntry = 8

// checkRecursion warns of calls nested deeper than that stack has entries, once lanes have parted on the way down.
func (l *launch) checkRecursion(w *interp.Warp) {
	size := cmp.Or(l.started.ChipDivergenceStack, machine.DefaultDivergenceStack)
	if levels := int(size / divergenceEntry); w.Depth() > levels && w.Active != w.OutermostCall() {
		key, lane := findingKey{kind: report.Portability, warning: true, call: report.Location{Function: l.started.Kernel.Name}}, w.Active.First()
		if l.seen[key] == nil {
			finding := w.Finding(report.Portability, lane, say.F("%s recurses more than %d calls deep while its warp has diverged, but the chip's divergence stack "+
				"has %d bytes; use a loop, or raise simt_divergence_stack_size in the file given to aclInit", w.Who(lane), levels, size))
			l.add(key, 1, finding)
		}
	}
}
