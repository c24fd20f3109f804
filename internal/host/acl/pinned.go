package acl

import (
	"encoding/binary"
	"slices"
	"sort"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
	"github.com/simtbox/simtbox/wasmrt"
)

// pinnedBuffer is host memory from aclrtMallocHost.
type pinnedBuffer struct {
	address     uint64
	bytes       []byte
	allocatedAt report.Location
	freedAt     report.Location
	test        string
	// lastUses has the end of each stream's latest work on the buffer.
	lastUses map[*wasmrt.Stream]*wasmrt.Mark
}

func (b *pinnedBuffer) size() uint64 { return uint64(len(b.bytes)) }

// busy forgets the work on the buffer that is done, and reports whether any is left.
func (b *pinnedBuffer) busy() bool {
	for s, mark := range b.lastUses {
		if mark.Reached() {
			delete(b.lastUses, s)
		}
	}
	return len(b.lastUses) > 0
}

// mostUnset is how much of a fresh buffer check fills with its pattern, as the program does on its heap.
const mostUnset = 64 << 20

// rememberedFrees is how many freed buffers a second free is recognised for.
const rememberedFrees = 256

type pinnedMemory struct {
	// live is in the order of addresses, and freed in that of time.
	live, freed []*pinnedBuffer
	// held are freed, but keep their memory until the streams are done with it
	// and they have left the quarantine.
	held []*pinnedBuffer
}

// index is the place of the first live buffer that ends after the address.
func (p *pinnedMemory) index(address uint64) int {
	return sort.Search(len(p.live), func(i int) bool { return p.live[i].address+p.live[i].size() > address })
}

func (p *pinnedMemory) find(address uint64) *pinnedBuffer {
	if i := p.index(address); i < len(p.live) && p.live[i].address <= address {
		return p.live[i]
	}
	return nil
}

func (t *Thread) mallocHost(a arguments) *failure {
	if failed := t.checkAllocation(a[0], a[1]); failed != nil {
		return failed
	}
	t.releaseHeld()
	buffer := &pinnedBuffer{allocatedAt: t.where(), test: t.device.Test(), lastUses: map[*wasmrt.Stream]*wasmrt.Mark{}}
	var err error
	if buffer.address, buffer.bytes, err = t.host.Pin(a[1]); err != nil {
		return fail(badAlloc, "fails: %v", err).as(report.Limit)
	}
	if t.config.Check {
		fill(buffer.bytes[:min(len(buffer.bytes), mostUnset)], binary.LittleEndian.AppendUint32(nil, machine.UnsetWord))
	}
	t.pinned.live = slices.Insert(t.pinned.live, t.pinned.index(buffer.address), buffer)
	return t.putPointer(a[0], buffer.address)
}

func (t *Thread) freeHost(a arguments) *failure {
	p, address := &t.pinned, a[0]
	buffer := p.find(address)
	if buffer == nil {
		return p.notPinned(address)
	}
	if buffer.address != address {
		return notTheStart(int64(address-buffer.address), buffer.allocatedAt)
	}
	t.checkHostUse(hostUse{start: address, end: address + buffer.size(), writes: true, verb: "frees"})
	i := p.index(address)
	p.live = slices.Delete(p.live, i, i+1)
	buffer.freedAt = t.where()
	p.freed = append(p.freed[max(len(p.freed)+1-rememberedFrees, 0):], buffer)
	p.held = append(p.held, buffer)
	t.host.Revoke(address, buffer.bytes)
	t.inFlight = slices.DeleteFunc(t.inFlight, func(use *hostUse) bool { return use.buffer == buffer })
	t.releaseHeld()
	return nil
}

func (p *pinnedMemory) notPinned(address uint64) *failure {
	switch freed := within(p.freed, address); {
	case freed != nil && freed.address == address:
		return doubleFree(freed.size(), freed.allocatedAt, freed.freedAt)
	case address == 0:
		return misuse(invalidParam, "is given a null pointer")
	case IsDeviceAddress(address):
		return misuse(runtimeParamInvalid, "is given a device pointer; use aclrtFree")
	}
	return misuse(runtimeParamInvalid, "is given %#x, which aclrtMallocHost did not give", address)
}

// within finds the latest of some buffers that has the address.
func within(buffers []*pinnedBuffer, address uint64) *pinnedBuffer {
	for _, buffer := range slices.Backward(buffers) {
		if address-buffer.address < buffer.size() {
			return buffer
		}
	}
	return nil
}

func (t *Thread) releaseHeld() {
	var bytesLeft uint64
	for _, buffer := range t.pinned.held {
		bytesLeft += buffer.size()
	}
	countLeft := len(t.pinned.held)
	t.pinned.held = slices.DeleteFunc(t.pinned.held, func(buffer *pinnedBuffer) bool {
		quarantined := bytesLeft <= t.config.Quarantine && countLeft <= rememberedFrees
		if bytesLeft, countLeft = bytesLeft-buffer.size(), countLeft-1; quarantined || buffer.busy() {
			return false
		}
		t.host.Unpin(buffer.address, buffer.bytes)
		return true
	})
}

// HostMayWait reports whether the streams have work that the program could be
// waiting for without a call, by looking at pinned memory.
func (r *Runtime) HostMayWait() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.ContainsFunc(r.pinned.live, (*pinnedBuffer).busy)
}

func (r *Runtime) reportPinnedLeaks() {
	for _, buffer := range r.pinned.live {
		message := say.F("the %d bytes of host memory allocated here are never given to aclrtFreeHost", buffer.size())
		leak := Finding(report.Leak, message, []report.Location{buffer.allocatedAt})
		leak.Test = buffer.test
		r.device.Report(leak)
	}
}
