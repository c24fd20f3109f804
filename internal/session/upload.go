package session

import (
	"fmt"
	"strconv"

	"github.com/simtbox/simtbox/internal/data/arguments"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/wasmrt"
)

// placed is a launch's buffer on a device. Views of one storage share their allocation.
type placed struct {
	allocation   *machine.Allocation
	offset, size uint64
	// borrowed tells that the device works on the buffer's own pages.
	borrowed bool
}

func (p placed) address() machine.Address { return p.allocation.Address.Add(p.offset) }

func (p placed) peek(device *wasmrt.Device) []byte {
	return device.Peek(p.allocation)[p.offset:][:p.size]
}

// upload puts the module and the buffers on the device. It lends those that it can, if the inputs are not needed again.
func (l *boundLaunch) upload(s *session, lend bool) (launch machine.Launch, places []placed, err error) {
	launch = l.launch
	if launch.Module, err = s.device.Load(l.module); err != nil {
		return launch, nil, err
	}
	shared := map[*arguments.Storage]placed{}
	for i, buffer := range l.bound.Buffers {
		p, exists := shared[buffer.Storage]
		if !exists || buffer.Storage == nil {
			if p, err = l.allocate(s.device, buffer, lend); err != nil {
				return launch, nil, fmt.Errorf("buffer %s: %w", buffer.Name, err)
			}
			shared[buffer.Storage] = p
		}
		p.offset, p.size = buffer.Offset, uint64(len(buffer.Data))
		places = append(places, p)
		if call := (wasmrt.Call{Name: "write " + buffer.Name}); p.borrowed {
			announce(s.device, machine.Transfer{To: p.address(), ToDevice: true, Size: p.size}, call)
		} else {
			s.device.Write(p.address(), buffer.Data, call)
		}
		if err := l.bound.Place(i, uint64(p.address())); err != nil {
			return launch, nil, err
		}
	}
	return launch, places, nil
}

// allocate names a storage after its lowest view, from which findings count.
func (l *boundLaunch) allocate(device *wasmrt.Device, buffer *arguments.Buffer, lend bool) (p placed, err error) {
	size, storage := len(buffer.Data), buffer.Storage
	if storage != nil {
		size = len(storage.Data)
		for _, view := range l.bound.Buffers {
			if view.Storage == storage && view.Offset < buffer.Offset {
				buffer = view
			}
		}
	}
	if p.borrowed = lend && storage != nil && storage.Pages != nil; p.borrowed {
		p.allocation, err = device.Borrow(storage.Pages, nameInFindings(buffer))
	} else {
		p.allocation, err = device.Allocate(uint64(size), nameInFindings(buffer), report.Location{})
	}
	if err == nil && size == len(buffer.Data) {
		p.allocation.Shape = buffer.Shape
	}
	return p, err
}

// nameInFindings spares a message from speaking of "byte 8 of 0".
func nameInFindings(buffer *arguments.Buffer) string {
	if _, err := strconv.Atoi(buffer.Name); err == nil {
		return "arg" + buffer.Name
	}
	return buffer.Name
}

// announce tells the tools of a copy that borrowing has made needless.
func announce(device *wasmrt.Device, transfer machine.Transfer, call wasmrt.Call) {
	device.Copy(wasmrt.Copy{Transfer: transfer, Rows: 1, Move: func(uint64, []byte, []byte) {}}, call)
}

func (l *boundLaunch) download(device *wasmrt.Device, places []placed, overInputs bool) contents {
	after := l.inputs()
	for i, p := range places {
		if !overInputs {
			after[i] = make([]byte, p.size)
		}
		if call := (wasmrt.Call{Name: "read " + p.allocation.Name}); p.borrowed {
			announce(device, machine.Transfer{From: p.address(), FromDevice: true, Size: p.size}, call)
		} else {
			device.Read(p.address(), after[i], call)
		}
	}
	freed := map[*machine.Allocation]bool{}
	for _, p := range places {
		if !freed[p.allocation] {
			freed[p.allocation] = true
			device.Free(p.allocation, wasmrt.Call{Name: "free " + p.allocation.Name})
		}
	}
	return after
}
