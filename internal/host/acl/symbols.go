package acl

import (
	"slices"

	"github.com/simtbox/simtbox/hostabi"
)

// variable finds a __gm__ variable. The call has its symbol as its data, and starts with (module, size, handle, unloads).
func (t *Thread) variable(a arguments) (address, size uint64, failed *failure) {
	symbol, failed := t.data()
	switch {
	case failed != nil:
		return 0, 0, failed
	case a[2] == 0:
		return 0, 0, misuse(invalidParam, "is given a null symbol")
	case len(symbol) == 0:
		return 0, 0, misuse(invalidSymbol, "is given %#x, which is not the start of a __gm__ variable, or is that of a const one", a[2])
	}
	module, failed := t.module(modulePlace{a[0], a[3]}, a[1])
	if failed != nil {
		return 0, 0, failed
	}
	objects := module.Description.Objects
	i := slices.IndexFunc(objects, func(o hostabi.Object) bool { return o.Symbol == string(symbol) })
	if i < 0 {
		return 0, 0, misuse(invalidSymbol, "is given the variable %s, which was not compiled for the device", symbol)
	}
	return uint64(module.Addresses[i]), uint64(objects[i].Size), nil
}

func (t *Thread) getSymbolAddress(a arguments) *failure {
	address, _, failed := t.variable(a)
	if failed != nil {
		return failed
	}
	return t.putPointer(a[4], address)
}

func (t *Thread) getSymbolSize(a arguments) *failure {
	_, size, failed := t.variable(a)
	if failed != nil {
		return failed
	}
	return t.put(a[4], 8, size)
}

// symbolCopy reads (the other side, count, offset, kind, capacity) after the variable.
func symbolCopy(wanted direction) describer {
	return func(t *Thread, a arguments) (*transfer, *failure) {
		other, count, offset, kind := a[4], a[5], a[6], direction(a[7])
		if count == 0 {
			return &transfer{}, nil
		}
		address, size, failed := t.variable(a)
		switch {
		case failed != nil:
			return nil, failed
		case kind != wanted && kind != anyDirection:
			return nil, misuse(invalidParam, "is given kind %d; use %v", int32(kind), wanted)
		case offset > size || count > size-offset:
			return nil, misuse(invalidParam, "is to copy %d bytes at offset %d of a variable that has %d", count, offset, size)
		case count > a[8]:
			return nil, checkCapacity(count, a[8]).coded(invalidParam)
		}
		x := &transfer{to: side{address: address + offset}, from: side{address: other}, width: count, height: 1}
		if wanted == deviceToHost {
			x.to, x.from = x.from, x.to
		}
		return x, t.checkKind(x, kind)
	}
}

// getKernelHandle takes (handle, whether it is a kernel's, result).
func (t *Thread) getKernelHandle(a arguments) *failure {
	if a[1] == 0 {
		return misuse(invalidFunction, "is given a function that is not a kernel")
	}
	return t.putPointer(a[2], a[0])
}
