package interp

import "github.com/simtbox/simtbox/internal/machine"

// The chip stops a kernel only at an address that has no memory. In the window
// that is what compiled code tests, so the gaps between buffers pass. The far
// region is mostly gaps, and there an address must be in or beside a buffer.

// maxFarBuffers is how many a launch remembers, to spare it asking the device.
const maxFarBuffers = 8

// reachable ends the launch unless the chip could make the access.
func (w *Warp) reachable(a *Access) bool {
	e := w.execution
	aligned := !a.Atomic || a.AnyBits&machine.Address(a.Size-1) == 0
	if aligned && e.holdsAll(a) {
		return true
	}
	w.findParts(a)
	for lane := range a.Mask.Lanes() {
		if !e.HasMemory(a.Address(lane), a.Size) {
			e.fail(w, w.Stray(a, lane))
			return false
		}
	}
	for lane := range a.Mask.Lanes() {
		if address := a.Address(lane); !aligned && uint64(address)%uint64(a.Size) != 0 {
			e.fail(w, w.Misaligned(lane, a.Object(lane), address, a.Size, a.Size))
			return false
		}
	}
	return true
}

// holdsAll reports whether all lanes are in the window, or in one far buffer that has been seen before.
func (e *Execution) holdsAll(a *Access) bool {
	if a.Within(e.window.Base, uint64(len(e.window.Bytes))) {
		return true
	}
	for _, buffer := range e.farBuffers {
		if buffer != nil && a.Within(buffer.Address, buffer.Size) {
			return true
		}
	}
	return false
}

// HasMemory reports whether a launch goes on after an access to these bytes.
func (e *Execution) HasMemory(address machine.Address, size uint32) bool {
	if _, mapped := e.Memory.Slice(address, uint64(size)); !mapped || address < machine.FarBase {
		return mapped
	}
	for _, buffer := range e.farBuffers {
		if buffer != nil && address.Sub(buffer.Address) < buffer.Size {
			return true
		}
	}
	buffer := e.Device.Allocation(address)
	copy(e.farBuffers[1:], e.farBuffers[:])
	e.farBuffers[0] = buffer
	return buffer != nil
}

// Within reports whether the bytes of all lanes lie in a range.
func (a *Access) Within(start machine.Address, size uint64) bool {
	return a.Lowest >= start && size >= uint64(a.Size) && a.Highest.Sub(start) <= size-uint64(a.Size)
}

// farLanes gives those of a reachable access that leave the window.
func (a *Access) farLanes() (far Mask) {
	switch {
	case a.Highest < machine.FarBase:
		return 0
	case a.Lowest >= machine.FarBase:
		return a.Mask
	}
	for lane := range a.Mask.Lanes() {
		if a.Address(lane) >= machine.FarBase {
			far |= Lane(lane)
		}
	}
	return far
}
