package acl

import (
	"cmp"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
	"github.com/simtbox/simtbox/wasmrt"
)

// chipGrain is what the chip rounds the size of a buffer up to.
const chipGrain = 32

func (t *Thread) checkAllocation(result, size uint64) *failure {
	failed := t.result(result)
	if failed == nil && size == 0 {
		return misuse(invalidParam, "is asked for 0 bytes")
	}
	return failed
}

func (t *Thread) malloc(a arguments) *failure {
	if failed := t.checkAllocation(a[0], a[1]); failed != nil {
		return failed
	}
	allocation, err := t.device.Allocate(a[1], "", t.where())
	if err != nil {
		return fail(memoryAllocation, "fails: %v", err).as(report.Limit)
	}
	return t.putPointer(a[0], uint64(allocation.Address))
}

func (t *Thread) free(a arguments) *failure {
	address := a[0]
	if address == 0 {
		return misuse(invalidParam, "is given a null pointer")
	}
	if !IsDeviceAddress(address) {
		if t.pinned.find(address) != nil {
			return misuse(runtimeParamInvalid, "is given memory from aclrtMallocHost; use aclrtFreeHost")
		}
		return misuse(runtimeParamInvalid, "is given the host pointer %#x", address)
	}
	buffer, found := t.device.Find(machine.Address(address))
	switch {
	case !found || buffer.Internal:
		return misuse(runtimeParamInvalid, "is given %#x, which aclrtMalloc did not give", address)
	case uint64(buffer.Address) != address:
		return notTheStart(int64(address)-int64(buffer.Address), buffer.Where)
	case buffer.Freed:
		return doubleFree(buffer.Size, buffer.Where, buffer.FreedAt)
	}
	if failed := t.refuseMirror(buffer); failed != nil {
		return failed
	}
	t.device.Free(buffer.Allocation, t.call())
	return nil
}

func notTheStart(offset int64, allocatedAt report.Location) *failure {
	return misuse(runtimeParamInvalid, "is given a pointer that is %d bytes from the start of its buffer", offset).note("allocated here", allocatedAt)
}

func doubleFree(size uint64, allocatedAt, freedAt report.Location) *failure {
	return fail(runtimeParamInvalid, "frees %s a second time", describe(size, allocatedAt)).
		as(report.UseAfterFree).note("first freed here", freedAt).note("allocated here", allocatedAt)
}

func useAfterFree(verb say.Phrase, size uint64, allocatedAt, freedAt report.Location) *failure {
	return fail(runtimeParamInvalid, "%s %s after they were freed", verb, describe(size, allocatedAt)).
		as(report.UseAfterFree).note("freed here", freedAt).note("allocated here", allocatedAt)
}

func describe(size uint64, allocatedAt report.Location) say.Text {
	if allocatedAt.Line == 0 {
		return say.F("the %d bytes of a buffer", size)
	}
	if caller := allocatedAt.CalledFrom.Location().Place(); caller != "" {
		return say.F("the %d bytes allocated at %s", size, caller)
	}
	return say.F("the %d bytes allocated at line %d", size, allocatedAt.Line)
}

func (t *Thread) getMemInfo(a arguments) *failure {
	used, limit := t.device.Usage()
	return cmp.Or(t.put(a[1], 8, limit-used), t.put(a[2], 8, limit))
}

// The values of aclrtMemLocationType.
const (
	locationHost = iota
	locationDevice
	locationUnregistered
)

func (t *Thread) getPointerAttributes(a arguments) *failure {
	const smallPage, hugePage = 4 << 10, 2 << 20
	location, page := uint32(locationUnregistered), uint32(smallPage)
	switch {
	case a[0] == 0:
		return misuse(invalidParam, "is given a null pointer")
	case IsDeviceAddress(a[0]):
		if failed := t.askAbout(a[0], 1); failed != nil {
			return failed
		}
		location, page = locationDevice, hugePage
	case t.pinned.find(a[0]) != nil:
		location = locationHost
	}
	return t.putWords(a[1], 0, location, page)
}

// getAddressRange takes (pointer, start, size).
func (t *Thread) getAddressRange(a arguments) *failure {
	var start, size uint64
	if pinned := t.pinned.find(a[0]); pinned != nil {
		start, size = pinned.address, pinned.size()
	} else if failed := t.askAbout(a[0], 1); failed != nil {
		return failed
	} else {
		buffer, _ := t.device.Find(machine.Address(a[0]))
		start, size = uint64(buffer.Address), buffer.Size
	}
	return cmp.Or(t.putOptional(a[1], 8, start), t.putOptional(a[2], 8, size))
}

// tendCache takes (pointer, size). Memory is coherent here, so there is only the range to check.
func (t *Thread) tendCache(a arguments) *failure { return t.askAbout(a[0], a[1]) }

func (t *Thread) prefetch(_ *stream, a arguments) *failure {
	if a[2] != 0 {
		return misuse(notSupported, "takes only ACL_RT_CMO_TYPE_PREFETCH")
	}
	return t.tendCache(a)
}

// askAbout checks a range of device memory that the call does not touch.
func (t *Thread) askAbout(address, size uint64) *failure {
	if address == 0 || size == 0 {
		return misuse(invalidParam, "is given a null pointer, or a size of 0")
	}
	if failed := t.deviceRange("asks about", address, size); failed != nil {
		return failed.as(report.APIMisuse)
	}
	return nil
}

// deviceRange checks that an access lies in a live buffer. The verb is "reads" or "writes".
func (t *Thread) deviceRange(verb say.Phrase, address, size uint64) *failure {
	buffer, found := t.device.Find(machine.Address(address))
	if !found {
		return fail(runtimeParamInvalid, "%s %d bytes at %#x, where there is no buffer", verb, size, address).as(report.OutOfBounds)
	}
	capacity := buffer.Size
	if buffer.Freed {
		return useAfterFree(verb, capacity, buffer.Where, buffer.FreedAt)
	}
	if offset := address - uint64(buffer.Address); offset > t.usable(buffer) || size > t.usable(buffer)-offset {
		return overrun(verb, int64(offset), size, capacity, buffer.Where)
	}
	return t.refuseMirror(buffer)
}

// usable lets a plain run use a buffer's padding, as the chip does.
func (t *Thread) usable(buffer wasmrt.Buffer) uint64 {
	if t.config.Check || buffer.Internal {
		return buffer.Size
	}
	return (buffer.Size + chipGrain - 1) / chipGrain * chipGrain
}

func overrun(verb say.Phrase, offset int64, size, capacity uint64, allocatedAt report.Location) *failure {
	relation := say.F("before the start of %s", describe(capacity, allocatedAt))
	if offset >= 0 {
		relation = say.F("%d past the end of %s", uint64(offset)+size-capacity, describe(capacity, allocatedAt))
	}
	return fail(runtimeParamInvalid, "%s %d bytes at offset %d, %s", verb, size, offset, relation).
		as(report.OutOfBounds).note("allocated here", allocatedAt)
}
