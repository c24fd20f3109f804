package pipes

import (
	"math"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// One transfer may move maxMoved bytes, of which a row counts as at least rowCost. It cannot be interrupted.
const (
	maxMoved = 1 << 32
	rowCost  = 64
)

// Transfer is a copy or a fill of rows, each a stride after the start of the
// last. Both sides lie in device memory.
type Transfer struct {
	To, From             machine.Address
	Length, Rows         uint64
	ToStride, FromStride int64
	// Fills tells that each row gets the Pattern's bytes again and again.
	Fills   bool
	Pattern uint64
	Merge   Merge
}

// Row gives the start of a row on both sides.
func (t *Transfer) Row(i uint64) (to, from machine.Address) {
	return t.To.Add(i * uint64(t.ToStride)), t.From.Add(i * uint64(t.FromStride))
}

// Cost is about the bytes that the transfer moves.
func (t *Transfer) Cost() uint64 { return t.Rows * max(t.Length, rowCost) }

// span gives the range that holds all the rows of one side. One that no memory could hold gets the greatest size.
func (t *Transfer) span(start machine.Address, stride int64) (lowest machine.Address, size uint64) {
	const longest = machine.DeviceEnd
	if t.Rows == 1 {
		return start, t.Length
	}
	if limit := longest / int64(t.Rows-1); stride > limit || stride < -limit {
		return start, math.MaxUint64
	}
	distance := stride * int64(t.Rows-1)
	return start.Add(uint64(min(distance, 0))), uint64(max(distance, -distance)) + t.Length
}

// touches reports whether a row of one side overlaps a range.
func (t *Transfer) touches(start machine.Address, stride int64, address machine.Address, size uint64) bool {
	row, _ := t.span(start, stride)
	if step := uint64(max(stride, -stride)); step > 0 && address >= row.Add(t.Length) {
		// Only the first row that ends after the address can tell.
		row = row.Add(min(address.Sub(row.Add(t.Length))/step+1, t.Rows-1) * step)
	}
	return address.Sub(row) < t.Length || row.Sub(address) < size
}

func (c *Core[T]) transfer(imported hostabi.Import, operands *Operands, origin T) *machine.Fault {
	pipe := operands[0]
	t := Transfer{To: machine.Address(operands[1]), Length: operands[3], Rows: operands[4], ToStride: int64(operands[5])}
	writes := say.Phrase("copies to")
	if imported == hostabi.Fill {
		t.Fills, t.Pattern, writes = true, operands[2], "fills"
	} else {
		t.From, t.FromStride, t.Merge = machine.Address(operands[2]), int64(operands[6]), Merge(operands[7])
	}
	switch {
	case pipe == uint64(machine.Scalar) || pipe >= uint64(machine.Pipes):
		return fault(report.APIMisuse, "copies on pipe %d, which cannot copy", pipe)
	case !t.Merge.exists():
		return fault(report.APIMisuse, "copies with the atomic mode %#x, which does not exist", uint32(t.Merge))
	case t.Length == 0 || t.Rows == 0:
		return nil
	case t.Cost() > maxMoved:
		return fault(report.Limit, "copies %d rows of %d bytes, which is more than 4 GiB", t.Rows, t.Length)
	case t.Merge.Combines() && (uint64(t.To)|uint64(t.ToStride)*min(t.Rows-1, 1)|t.Length)%uint64(t.Merge.Size()) != 0:
		return fault(report.Misaligned, "makes an atomic copy that is not aligned to its elements of %d bytes", t.Merge.Size())
	}
	if fault := c.checkSide(&t, writes, t.To, t.ToStride, machine.Pipe(pipe) != machine.CopyOut); fault != nil {
		return fault
	}
	if !t.Fills {
		if fault := c.checkSide(&t, "copies from", t.From, t.FromStride, machine.Pipe(pipe) != machine.CopyIn); fault != nil {
			return fault
		}
	}
	c.push(imported, machine.Pipe(pipe), origin).Transfer = t
	return nil
}

// checkSide lets pass what the chip would. Whether a copy stays within its buffer is for the checker to say.
func (c *Core[T]) checkSide(t *Transfer, does say.Phrase, start machine.Address, stride int64, inBuffer bool) *machine.Fault {
	lowest, size := t.span(start, stride)
	_, mapped := c.launch.Memory.Slice(lowest, size)
	switch offset, startsInBuffer := lowest.Sub(c.shared), start.Sub(c.shared) < machine.SharedWindowSize; {
	case inBuffer && !startsInBuffer:
		return fault(report.OutOfBounds, "%s address %#x, which is not in the Unified Buffer", does, start)
	case inBuffer && (offset > machine.UsableBuffer || size > machine.UsableBuffer-offset):
		return fault(report.OutOfBounds, "%s bytes beyond the ends of the Unified Buffer, starting at its byte %d", does, start.Sub(c.shared))
	case inBuffer:
	case startsInBuffer:
		return fault(report.OutOfBounds, "%s the Unified Buffer, where global memory is needed", does)
	case !mapped && start >= 4096 && !machine.IsDeviceAddress(start):
		return fault(report.HostPointer, "%s a host pointer; the device can reach only memory from aclrtMalloc", does)
	case !mapped || lowest >= machine.FarBase && !c.nearOneBuffer(lowest, size):
		return fault(report.OutOfBounds, "%s address %#x, and leaves device memory", does, start)
	}
	return nil
}

// nearOneBuffer is what an access needs in the far region, which is mostly gaps.
func (c *Core[T]) nearOneBuffer(lowest machine.Address, size uint64) bool {
	buffer := c.launch.Device.Allocation(lowest)
	return buffer != nil && buffer == c.launch.Device.Allocation(lowest.Add(size-1))
}
