package acl

import (
	"cmp"
	"encoding/binary"
	"math"

	"github.com/simtbox/simtbox/internal/say"
)

// The limits of a two-dimensional copy.
const (
	maxWidth  = 5_000_000
	maxHeight = 5 << 20
)

// direction is an aclrtMemcpyKind.
type direction uint32

const (
	hostToHost direction = iota
	hostToDevice
	deviceToHost
	deviceToDevice
	anyDirection
	hostThroughBuffer
)

func (d direction) String() string {
	return [...]string{"ACL_MEMCPY_HOST_TO_HOST", "ACL_MEMCPY_HOST_TO_DEVICE", "ACL_MEMCPY_DEVICE_TO_HOST", "ACL_MEMCPY_DEVICE_TO_DEVICE"}[d]
}

func (x *transfer) direction() direction {
	d := hostToHost
	if IsDeviceAddress(x.to.address) {
		d += hostToDevice
	}
	if IsDeviceAddress(x.from.address) {
		d += deviceToHost
	}
	return d
}

// checkKind compares the kind that the call names with its pointers, which decide.
func (t *Thread) checkKind(x *transfer, kind direction) *failure {
	actual := x.direction()
	switch kind {
	case anyDirection:
		kind = actual
	case hostThroughBuffer:
		kind = hostToDevice
	}
	if kind > hostThroughBuffer {
		return misuse(invalidParam, "is given kind %d, which is no ACL_MEMCPY_ value that it takes", int32(kind))
	}
	if kind != actual && x.to.address != 0 && x.from.address != 0 && x.width > 0 {
		t.warn("is given %v, but its pointers make it %v", kind, actual)
	}
	return nil
}

func checkCapacity(count, capacity uint64) *failure {
	if count > capacity {
		return misuse(runtimeParamInvalid, "is to write %d bytes, but its second argument gives the destination only %d", count, capacity)
	}
	return nil
}

// linear reads (dst, destMax, src, count, kind).
func (t *Thread) linear(a arguments) (*transfer, *failure) {
	x := &transfer{to: side{address: a[0]}, from: side{address: a[2]}, width: a[3], height: 1}
	if x.width == 0 {
		return x, nil
	}
	if failed := checkCapacity(a[3], a[1]); failed != nil && a[0] != 0 && a[2] != 0 {
		return nil, failed
	}
	return x, t.checkKind(x, direction(a[4]))
}

// linearInStream is linear for a stream, which has no way from the host to the host.
func (t *Thread) linearInStream(a arguments) (*transfer, *failure) {
	x, failed := t.linear(a)
	if failed == nil && x.direction() == hostToHost && x.to.address != 0 && x.from.address != 0 && x.width > 0 {
		return nil, misuse(notSupported, "cannot copy from the host to the host")
	}
	return x, failed
}

// rectangle reads (dst, dpitch, src, spitch, width, height, kind).
func (t *Thread) rectangle(a arguments, async bool) (*transfer, *failure) {
	x := &transfer{to: side{address: a[0], pitch: a[1]}, from: side{address: a[2], pitch: a[3]}, width: a[4], height: a[5]}
	switch d, kind := x.direction(), direction(a[6]); {
	case x.width == 0 || x.height == 0:
		return x, nil
	case x.width > min(x.to.pitch, x.from.pitch):
		return nil, misuse(invalidParam, "is given a width of %d bytes, more than a pitch (%d and %d)", x.width, x.to.pitch, x.from.pitch)
	case kind == hostToHost || kind > anyDirection:
		return nil, misuse(invalidParam, "is given kind %d, which is no ACL_MEMCPY_ value that it takes", int32(kind))
	case x.width > maxWidth || x.height > maxHeight:
		return nil, misuse(runtimeParamInvalid, "is given %d rows of %d bytes; the limits are %d and %d", x.height, x.width, maxHeight, maxWidth)
	case x.to.address == 0 || x.from.address == 0:
		return nil, misuse(invalidParam, "is given a null pointer")
	case d == hostToHost:
		return nil, misuse(runtimeParamInvalid, "cannot copy from the host to the host")
	case !async && (d == deviceToDevice || kind == deviceToDevice):
		return nil, misuse(notSupported, "cannot copy from the device to the device; aclrtMemcpy2dAsync can")
	}
	if x.height == 1 || x.to.pitch == x.width && x.from.pitch == x.width {
		x.width, x.height, x.to.pitch, x.from.pitch = x.width*x.height, 1, 0, 0
	}
	return x, t.checkKind(x, direction(a[6]))
}

func (t *Thread) rectangleNow(a arguments) (*transfer, *failure)      { return t.rectangle(a, false) }
func (t *Thread) rectangleInStream(a arguments) (*transfer, *failure) { return t.rectangle(a, true) }

func filling(address, size uint64, pattern []byte) *transfer {
	return &transfer{to: side{address: address}, width: size, height: 1, pattern: pattern}
}

func (t *Thread) isOrdinary(address, size uint64) bool {
	return size > 0 && address != 0 && !IsDeviceAddress(address) && t.pinned.find(address) == nil && within(t.pinned.held, address) == nil
}

// fillingBytes reads (dst, maxCount, value, count).
func (t *Thread) fillingBytes(a arguments) (*transfer, *failure) {
	if t.isOrdinary(a[0], a[3]) {
		// Shipped libraries do this, and pass their tests on the chip.
		t.warn("is given ordinary host memory, which the vendor leaves undefined; use memset")
	}
	return filling(a[0], a[3], []byte{byte(a[2])}), checkCapacity(a[3], a[1])
}

// fillingWords reads (dst, maxBytes, value, words).
func (t *Thread) fillingWords(a arguments) (*transfer, *failure) {
	size := 4 * min(a[3], hostAddresses)
	if t.isOrdinary(a[0], size) {
		return nil, misuse(invalidParam, "is given ordinary host memory; it fills only what aclrtMalloc or aclrtMallocHost gave")
	}
	x := filling(a[0], size, binary.LittleEndian.AppendUint32(nil, uint32(a[2])))
	if failed := cmp.Or(checkAlignment(x, 4), checkCapacity(size, a[1])); failed != nil {
		return nil, failed.coded(invalidParam)
	}
	return x, nil
}

// value reads (dst, value, flags).
func (t *Thread) value(a arguments) (*transfer, *failure) {
	if !IsDeviceAddress(a[0]) || a[2] != 0 {
		return nil, misuse(runtimeParamInvalid, "needs a device pointer, and flags of 0")
	}
	x := filling(a[0], 8, binary.LittleEndian.AppendUint64(nil, a[1]))
	return x, checkAlignment(x, 8)
}

func checkAlignment(x *transfer, unit uint64) *failure {
	if x.width > 0 && x.to.address%unit != 0 {
		return misuse(runtimeParamInvalid, "is given an address that is no multiple of %d", unit)
	}
	return nil
}

// A describer reads a call's arguments as a transfer.
type describer func(*Thread, arguments) (*transfer, *failure)

func now(describe describer) handler {
	return func(t *Thread, a arguments) *failure {
		x, failed := describe(t, a)
		if failed != nil {
			return failed
		}
		return t.transferNow(x)
	}
}

// queued takes the index of the stream among the arguments.
func queued(describe describer, stream int) handler {
	return func(t *Thread, a arguments) *failure {
		x, failed := describe(t, a)
		if failed != nil {
			return failed
		}
		return t.transferIn(a[stream], x)
	}
}

// batch gives a call that takes (dsts, destMaxs, srcs, sizes, count, attributes, firsts, count of attributes),
// and then the index of a failure as a result if it gives that. Each copy gets the argument after those as its stream.
func batch(copyOne handler, givesIndex bool) handler {
	return func(t *Thread, a arguments) *failure {
		result, stream := uint64(0), a[8]
		if givesIndex {
			result, stream = a[8], a[9]
		}
		copies, failed := t.readBatch(a)
		if failed = cmp.Or(failed, t.putOptional(result, 8, math.MaxUint64)); failed != nil {
			return failed
		}
		for i, c := range copies {
			if failed := copyOne(t, &[10]uint64{c[0], c[1], c[2], c[3], uint64(anyDirection), stream}); failed != nil {
				return cmp.Or(t.putOptional(result, 8, uint64(i)), failed)
			}
		}
		return nil
	}
}

// readBatch leaves the attributes alone, since the pointers decide the direction.
func (t *Thread) readBatch(a arguments) (copies [][4]uint64, failed *failure) {
	if a[4] == 0 || a[5] == 0 || a[6] == 0 {
		return nil, misuse(invalidParam, "is given no copies, or no attributes")
	}
	for column, what := range []say.Phrase{"the destinations", "their capacities", "the sources", "the sizes"} {
		values, failed := t.readWords(what, a[column], a[4])
		if failed != nil {
			return nil, failed
		}
		if copies == nil {
			copies = make([][4]uint64, len(values))
		}
		for i, value := range values {
			copies[i][column] = value
		}
	}
	for _, c := range copies {
		if failed := checkCapacity(c[3], c[1]); failed != nil {
			return nil, failed.coded(invalidParam)
		}
		if c[3] > 0 && IsDeviceAddress(c[0]) == IsDeviceAddress(c[2]) {
			return nil, misuse(runtimeParamInvalid, "copies only between the host and the device")
		}
	}
	return copies, nil
}
