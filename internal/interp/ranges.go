package interp

import (
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// rangeStride is how many bytes a copy or fill moves between looks at the context.
const rangeStride = 1 << 16

// moveRange does memory.copy or memory.fill, as ordinary accesses in pieces.
func (w *Warp) moveRange(in *instruction, to, source, sizes *Register) {
	all := w.Active
	w.use(AsAddress, sizes, all)
	if !w.rangesFit(in, to, source, sizes) {
		return
	}
	var backward Mask
	alignment := uint64(8)
	for lane := range all.Lanes() {
		alignment |= to.At(lane) | sizes.At(lane)
		if in.op == opCopyRange {
			alignment |= source.At(lane)
			if to.At(lane)-source.At(lane) < sizes.At(lane) {
				backward |= Lane(lane)
			}
		}
	}
	piece := uint32(alignment & -alignment)
	load, store := accessForm{kind: Load, size: piece, align: 1}, accessForm{kind: Store, size: piece, align: 1}
	addresses, data := &w.execution.piece[0], &w.execution.piece[1]
	if in.op == opFillRange {
		data.copyFrom(source, all)
		for lane := range all.Lanes() {
			data.edit()[lane] = source.At(lane) & 0xff * 0x0101010101010101
			taint := source.Taint(lane)
			taint.Bits = taint.Bits & 0xff * 0x0101010101010101
			data.SetTaint(lane, taint)
		}
	}
	aim := func(start *Register, done uint64) *Register {
		addresses.copyFrom(start, w.Active)
		for lane := range w.Active.Lanes() {
			if backward.Has(lane) {
				addresses.edit()[lane] = start.At(lane) + sizes.At(lane) - done - uint64(piece)
			} else {
				addresses.edit()[lane] = start.At(lane) + done
			}
		}
		return addresses
	}
	for done := uint64(0); w.state == running && (done%rangeStride != 0 || !w.interrupted()); done += uint64(piece) {
		for lane := range w.Active.Lanes() {
			if done >= sizes.At(lane) {
				w.Active &^= Lane(lane)
			}
		}
		if w.Active == 0 {
			break
		}
		w.execution.machine.clock++
		if in.op == opCopyRange {
			w.access(&load, in.value, data, aim(source, done), nil, nil)
		}
		if w.state == running {
			w.access(&store, in.value, nil, aim(to, done), data, nil)
		}
	}
	w.Active = all
}

// rangesFit ends the launch at a huge size, such as a negative one, that leads out of
// device memory. Piece by piece it would take minutes to get there.
func (w *Warp) rangesFit(in *instruction, to, source, sizes *Register) bool {
	for lane := range w.Active.Lanes() {
		size := sizes.At(lane)
		fits := func(start *Register) bool {
			_, mapped := w.execution.Memory.Slice(start.Address(lane), size)
			return mapped
		}
		if size <= machine.WindowSize || fits(to) && (in.op == opFillRange || fits(source)) {
			continue
		}
		format := say.Phrase("%s copies %d bytes, which leads out of device memory")
		if in.op == opFillRange {
			format = "%s fills %d bytes, which leads out of device memory"
		}
		w.fail(report.OutOfBounds, lane, say.F(format, w.Who(lane), int64(size)))
		return false
	}
	return true
}
