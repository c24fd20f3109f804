package interp

import (
	"bytes"
	"math"
	"math/bits"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/pipes"
)

// The copies of a hybrid kernel are the accesses of a warp that runs no code.
// So they carry what is undefined, and every tool sees them.

var (
	copyKernel      = &ir.Kernel{}
	copyInstruction = &ir.Value{Op: ir.Intrinsic, Aux: uint64(hostabi.Copy)}
)

// copier is the warp that does a pipe's copies.
func (c *core) copier(work *pipes.Work[issue]) *Warp {
	e := c.scalar.Execution
	if e.copiers[work.Pipe] == nil {
		e.copiers[work.Pipe], _ = e.newDispatch(work.Pipe, dispatchKey{function: copyKernel, block: machine.Dim3{WarpSize, 1, 1}}) // it needs no memory
	}
	b := e.copiers[work.Pipe]
	c.join(b, work.Origin.site)
	b.Warps[0].state = running
	return b.Warps[0]
}

func (c *core) transfer(work *pipes.Work[issue]) {
	t, w := &work.Transfer, c.copier(work)
	e := w.execution
	e.machine.clock += t.Cost() / (4 * WarpSize)
	if e.machine.config.Concurrent {
		t.Move(e.Memory)
		e.version++
		return
	}
	target, source := w.objectOfCopy(work.Origin.to, t.To), w.objectOfCopy(work.Origin.from, t.From)
	for row := uint64(0); row < t.Rows && w.state == running; row++ {
		if to, from := t.Row(row); t.Fills || t.Merge.Combines() || !w.moveRow(&Row{[2]RowSide{{source, from}, {target, to}}, t.Length}) {
			w.transferRow(t, row, target, source)
		}
	}
}

// Row is one of a copy, from the first side to the second.
type Row struct {
	Sides [2]RowSide
	Size  uint64
}

// RowSide is where a row is read or written.
type RowSide struct {
	Object *Object
	Start  machine.Address
}

// moveRow reports false if the row needs accesses.
func (w *Warp) moveRow(row *Row) bool {
	e := w.execution
	if e.hooks.MovingRow == nil && (e.hooks.Accessing != nil || e.hooks.Accessed != nil) {
		return false
	}
	for _, side := range row.Sides {
		o := side.Object
		if o == nil || o.Space > Shared || o.OfOtherBlock || o.OfScalar || o.Constant || o.Internal || row.Size > o.Size || uint64(o.Offset(w, 0, side.Start)) > o.Size-row.Size {
			return false
		}
	}
	from, readable := e.Memory.Slice(row.Sides[0].Start, row.Size)
	to, writable := e.Memory.Slice(row.Sides[1].Start, row.Size)
	if !readable || !writable || e.hooks.MovingRow != nil && !e.hooks.MovingRow(w, row) {
		return false
	}
	for i, side := range row.Sides {
		if e.worker != nil && side.Object.Space == Global {
			e.worker.noteRange(side.Object.Allocation, hull{side.Start, side.Start.Add(row.Size)}, i == 1, e.Memory)
		}
	}
	if !bytes.Equal(to, from) {
		copy(to, from)
		e.version++
	}
	w.interrupted()
	return true
}

func (w *Warp) transferRow(t *pipes.Transfer, row uint64, target, source *Object) {
	e := w.execution
	to, from := t.Row(row)
	// Most elements have 4 bytes, and the checker is fastest where all accesses have one size.
	piece := uint64(1) << bits.TrailingZeros64(uint64(to|from)|t.Length|4)
	store := accessForm{kind: Store, align: 1}
	if t.Merge.Combines() {
		piece, store.kind, store.atomic, store.combine = uint64(t.Merge.Size()), Update, true, t.Merge.Apply
	}
	store.size = uint32(piece)
	load := accessForm{kind: Load, size: store.size, align: 1}
	addresses, data, old := &e.piece[0], &e.piece[1], &e.piece[2]
	aim := func(start machine.Address, object *Object) *Register {
		addresses.object = object
		addresses.setPattern(Stepping(uint64(start), int32(piece)), 0)
		return addresses
	}
	backward := !t.Fills && to.Sub(from) < t.Length
	for done := uint64(0); done < t.Length && w.state == running; done += piece * WarpSize {
		size, offset := min(t.Length-done, piece*WarpSize), done
		if backward {
			offset = t.Length - done - size
		}
		w.Active = math.MaxUint32 >> (WarpSize - size/piece)
		w.Live = w.Active
		if t.Fills {
			data.reset()
			for lane := range WarpSize {
				data.overwrite()[lane] = bits.RotateLeft64(t.Pattern, -8*int((offset+uint64(lane)*piece)%8)) & (1<<(8*piece) - 1)
			}
		} else {
			w.access(&load, copyInstruction, data, aim(from.Add(offset), source), nil, nil)
		}
		if w.state == running {
			w.access(&store, copyInstruction, old, aim(to.Add(offset), target), data, nil)
		}
		e.transferred++
		if e.transferred%rangeStride == 0 && w.state == running {
			w.interrupted()
		}
	}
}

// objectOfCopy gives the object of a whole copy, which is that of its first byte unless the pointer knows.
func (w *Warp) objectOfCopy(known *Object, start machine.Address) *Object {
	if known != nil && known != anyObject {
		return w.Block.seenByFunction(known, start)
	}
	return w.ObjectNear(start)
}
