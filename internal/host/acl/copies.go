package acl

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
	withinDevice
	betweenDevices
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
	case withinDevice, betweenDevices:
		kind = deviceToDevice
	}
	if kind > betweenDevices {
		return misuse(invalidParam, "is given kind %d, which is no ACL_MEMCPY_ value", int32(kind))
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
	if failed := checkCapacity(a[3], a[1]); failed != nil {
		return nil, failed
	}
	return x, t.checkKind(x, direction(a[4]))
}

func (t *Thread) memcpy(a arguments) *failure {
	x, failed := t.linear(a)
	if failed != nil {
		return failed
	}
	return t.transferNow(x)
}

func (t *Thread) memcpyAsync(a arguments) *failure {
	x, failed := t.linear(a)
	if failed != nil {
		return failed
	}
	if x.direction() == hostToHost && x.to.address != 0 && x.from.address != 0 && x.width > 0 {
		return misuse(notSupported, "cannot copy from the host to the host")
	}
	return t.transferIn(a[5], x)
}

// rectangle reads (dst, dpitch, src, spitch, width, height, kind).
func (t *Thread) rectangle(a arguments, async bool) (*transfer, *failure) {
	x := &transfer{to: side{address: a[0], pitch: a[1]}, from: side{address: a[2], pitch: a[3]}, width: a[4], height: a[5]}
	switch d, kind := x.direction(), direction(a[6]); {
	case x.width > min(x.to.pitch, x.from.pitch):
		return nil, misuse(invalidParam, "is given a width of %d bytes, more than a pitch (%d and %d)", x.width, x.to.pitch, x.from.pitch)
	case x.width > maxWidth || x.height > maxHeight:
		return nil, misuse(invalidParam, "is given %d rows of %d bytes; the limits are %d and %d", x.height, x.width, maxHeight, maxWidth)
	case d == hostToHost || kind == hostToHost:
		return nil, misuse(invalidParam, "cannot copy from the host to the host")
	case !async && (d == deviceToDevice || kind == deviceToDevice):
		return nil, misuse(invalidParam, "cannot copy from the device to the device; aclrtMemcpy2dAsync can")
	}
	if x.height == 1 || x.to.pitch == x.width && x.from.pitch == x.width {
		x.width, x.height, x.to.pitch, x.from.pitch = x.width*x.height, 1, 0, 0
	}
	return x, t.checkKind(x, direction(a[6]))
}

func (t *Thread) memcpy2d(a arguments) *failure {
	x, failed := t.rectangle(a, false)
	if failed != nil {
		return failed
	}
	return t.transferNow(x)
}

func (t *Thread) memcpy2dAsync(a arguments) *failure {
	x, failed := t.rectangle(a, true)
	if failed != nil {
		return failed
	}
	return t.transferIn(a[7], x)
}

// filling reads (dst, maxCount, value, count).
func (t *Thread) filling(a arguments) (*transfer, *failure) {
	if a[3] > 0 && a[0] != 0 && !IsDeviceAddress(a[0]) && t.pinned.find(a[0]) == nil && within(t.pinned.held, a[0]) == nil {
		return nil, misuse(runtimeParamInvalid, "is given ordinary host memory; it fills only what aclrtMalloc or aclrtMallocHost gave")
	}
	return &transfer{to: side{address: a[0]}, width: a[3], height: 1, fills: true, value: byte(a[2])}, checkCapacity(a[3], a[1])
}

func (t *Thread) memset(a arguments) *failure {
	x, failed := t.filling(a)
	if failed != nil {
		return failed
	}
	return t.transferNow(x)
}

func (t *Thread) memsetAsync(a arguments) *failure {
	x, failed := t.filling(a)
	if failed != nil {
		return failed
	}
	return t.transferIn(a[4], x)
}
