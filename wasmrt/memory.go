package wasmrt

import (
	"bytes"
	"slices"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/machine/pages"
	"github.com/simtbox/simtbox/internal/report"
)

// Call is the host's call that asks for something: its name and its place.
type Call struct {
	Name  string
	Where report.Location
}

// Allocate makes a buffer of zeros. The error says why there is no room.
func (d *Device) Allocate(size uint64, name string, where report.Location) (*machine.Allocation, error) {
	return d.AllocateAligned(size, 0, name, where)
}

// AllocateAligned is Allocate at a multiple of a power of two. At least that many bytes before the buffer belong to no other.
func (d *Device) AllocateAligned(size, alignment uint64, name string, where report.Location) (*machine.Allocation, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	allocation := &machine.Allocation{Name: name, Where: where, Test: d.Test()}
	if err := d.allocate(allocation, size, alignment); err != nil {
		return nil, err
	}
	return allocation, nil
}

func (d *Device) allocate(allocation *machine.Allocation, size, alignment uint64) error {
	if err := d.heap.allocate(allocation, size, alignment); err != nil {
		return err
	}
	d.config.Observer.Allocated(allocation)
	return nil
}

// Borrow makes a buffer of the caller's pages. They go back, as kernels have left
// them, when the buffer is freed or the device closed. It counts as not yet written.
func (d *Device) Borrow(lent *pages.Movable, name string) (*machine.Allocation, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	allocation := &machine.Allocation{Name: name, Test: d.Test()}
	if err := d.heap.borrow(allocation, lent); err != nil {
		return nil, err
	}
	d.config.Observer.Allocated(allocation)
	return allocation, nil
}

// Free gives a buffer's memory back at once, whatever work may still use it.
func (d *Device) Free(allocation *machine.Allocation, call Call) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.onHost(call, func(task *machine.Task) { d.free(allocation, task) })
}

func (d *Device) free(allocation *machine.Allocation, task *machine.Task) {
	if d.heap.free(allocation, task.Where) {
		d.config.Observer.Freed(allocation, task)
	}
}

// HostCalled tells the observer that a call of the host's, which began at start, has returned.
func (d *Device) HostCalled(name string, start int64, where func() report.Location) {
	d.config.Observer.HostCalled(name, start, where)
}

// Find gives the buffer that an address is in or beside.
func (d *Device) Find(address machine.Address) (Buffer, bool) { return d.heap.find(address) }

// Usage gives the bytes that are allocated, and their limit.
func (d *Device) Usage() (used, limit uint64) {
	d.heap.mu.Lock()
	defer d.heap.mu.Unlock()
	return d.heap.used, d.heap.limit
}

// Copy moves or fills rows of bytes. Its device ranges must lie within buffers.
type Copy struct {
	// Transfer is the first row. Each further one is a pitch later.
	machine.Transfer
	// MayBeUnset tells that the bytes go from a checked program to the device.
	MayBeUnset               bool
	Rows, ToPitch, FromPitch uint64
	// Move does one row. A side that is not the device's is nil.
	Move func(row uint64, to, from []byte)
}

// Copy does a copy at once, outside any stream.
func (d *Device) Copy(c Copy, call Call) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.onHost(call, func(task *machine.Task) { d.move(c, task) })
}

// Write copies data to the device at once.
func (d *Device) Write(address machine.Address, data []byte, call Call) {
	d.Copy(Copy{
		Transfer: machine.Transfer{To: address, ToDevice: true, Size: uint64(len(data))},
		Rows:     1, Move: func(_ uint64, to, _ []byte) { copyChanges(to, data) },
	}, call)
}

// Read copies from the device at once.
func (d *Device) Read(address machine.Address, into []byte, call Call) {
	d.Copy(Copy{
		Transfer: machine.Transfer{From: address, FromDevice: true, Size: uint64(len(into))},
		Rows:     1, Move: func(_ uint64, _, from []byte) { copyChanges(into, from) },
	}, call)
}

// Peek gives a live buffer's own bytes, to be read. No observer learns of that.
func (d *Device) Peek(buffer *machine.Allocation) []byte { return d.bytes(buffer.Address, buffer.Size) }

// copyChanges leaves equal stretches alone, so that the zeros of a large buffer take memory on neither side.
func copyChanges(to, from []byte) {
	const stretch = 64 << 10
	for part := range slices.Chunk(from, stretch) {
		if !bytes.Equal(to[:len(part)], part) {
			copy(to, part)
		}
		to = to[len(part):]
	}
}

func (d *Device) move(c Copy, task *machine.Task) {
	for row, transfer := uint64(0), c.Transfer; row < c.Rows; row++ {
		var to, from []byte
		if transfer.ToDevice {
			to = d.bytes(transfer.To, transfer.Size)
		}
		if transfer.FromDevice {
			from = d.bytes(transfer.From, transfer.Size)
		}
		d.config.Observer.Transferring(task, transfer)
		c.Move(row, to, from)
		if c.MayBeUnset {
			d.config.Observer.Uploaded(task, transfer.To, to)
		}
		transfer.To = transfer.To.Add(c.ToPitch)
		transfer.From = transfer.From.Add(c.FromPitch)
	}
}

func (d *Device) bytes(address machine.Address, size uint64) []byte {
	content, ok := d.memory.Slice(address, size)
	if !ok {
		panic("BUG: a copy leaves device memory")
	}
	return content
}
