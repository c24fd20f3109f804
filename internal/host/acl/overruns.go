package acl

import (
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
)

// checkHostExtent finds a copy that leaves an ordinary buffer of the host's. One that would write there is
// refused, which spares the program a crash. One that reads is made, as in a plain run.
func (t *Thread) checkHostExtent(x *transfer, s *side, writes bool) *failure {
	// The program looks at all bytes from the first row to the last, which a narrow column is not worth.
	const sparsest = 1 << 20
	size := x.extent(s)
	if !t.config.Check || size > max(sparsest, 16*x.width*x.height) {
		return nil
	}
	start, capacity := t.host.Overrun(s.address, size)
	if start == 0 {
		return nil
	}
	offset := s.address - start
	failed := fail(runtimeParamInvalid, "%s %d bytes at offset %d of a buffer of the host's, which has only %d", accessVerb(writes), size, offset, capacity).as(report.OutOfBounds)
	if writes {
		return failed
	}
	t.device.Report(Finding(report.OutOfBounds, machine.Does(t.subject, failed.message), t.stack()))
	return nil
}
