package check

import (
	"math"

	"github.com/simtbox/simtbox/internal/interp"
)

// wordSize is that of the pieces in which a row is logged, since histories are fastest where all accesses have one size.
const wordSize = 4

// movingRow follows a row of a copy as one access, if it is all defined. Only a worker can, which logs its accesses to buffers unseen.
func (l *launch) movingRow(w *interp.Warp, row *interp.Row) bool {
	b := l.blockOf(w)
	if l.fork == nil || b.nans != nil || l.overlapping != nil || (uint64(row.Sides[0].Start|row.Sides[1].Start)|row.Size)%wordSize != 0 {
		return false
	}
	l.pieces = l.room[:len(row.Sides)]
	for i, side := range row.Sides {
		p := &l.pieces[i]
		l.locate(p, w, b, side.Object, interp.AllLanes)
		if t := p.target; t != nil && (t.contested || t.freedBy != nil || len(t.rivals) > 0 || t.ofStructs) {
			return false
		}
	}
	from, to := &l.pieces[0], &l.pieces[1]
	source := from.contents
	if from.target != nil {
		source = &from.target.standIn.real.contents
	}
	for i, side := range row.Sides {
		if b.core.TouchRow(w, side.Object, side.Start, row.Size, i == 1) {
			l.pieces[i].forgetStale(w)
		}
	}
	if source.missing > 0 {
		if _, undefined := source.countUndefined(row.Sides[0].Start.Sub(from.base), row.Size); undefined > 0 {
			return false
		}
	}
	to.contents.define(row.Sides[1].Start.Sub(to.base), row.Size)
	for i, class := range []class{plainRead, plainWrite} {
		if p := &l.pieces[i]; p.target != nil {
			l.logRow(w, b, p.target, class, row.Sides[i].Start.Sub(p.base), row.Size)
		}
	}
	// The destination stands for the row's last store.
	l.pieces[0] = *to
	return true
}

func (l *launch) logRow(w *interp.Warp, b *block, t *target, class class, offset, size uint64) {
	l.noteUse(t)
	one := touch{
		laneZero:  newCell(l.now, w.Site(), pipeThreads+int(w.Block.Execution.Pipe)),
		touchKind: touchKind{size: wordSize, grain: 2, class: class, regular: true},
	}
	s, bytes := t.standIn, 0
	for done := uint64(0); done < size; done += wordSize * interp.WarpSize {
		one.offsets, one.lanes = interp.Stepping(offset+done, wordSize), math.MaxUint32>>(interp.WarpSize-min((size-done)/wordSize, interp.WarpSize))
		bytes += s.writer.add(&one, phase{b.born, b.barrier}, uint32(w.Site().Pos), nil, 0)
	}
	s.use.bytes, s.use.classes[class] = s.use.bytes+bytes, true
	l.execution.Weigh(bytes)
}
