package acl

import (
	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/say"
)

// The values of aclrtDeviceLimit.
const (
	simtStack = iota
	divergenceStack
	simdStack
	simdPrintBuffer
	simtPrintBuffer
	limitCount
)

// limits are in bytes. Only the first two have an effect: on the warnings about large local arrays and deep recursion.
type limits [limitCount]uint64

var defaultLimits = limits{machine.DefaultStack, machine.DefaultDivergenceStack, 32 << 10, 32 << 10, 2 << 20}

func (l *limits) set(limit, value uint64) error {
	const stackUnit, largestStack = 128, 1 << 32
	switch limit {
	case simtStack, divergenceStack, simdStack:
		if value > largestStack {
			return say.Errorf("a stack of %d bytes is too large", value)
		}
		value = (value + stackUnit - 1) / stackUnit * stackUnit
	case simtPrintBuffer:
		if value < 1<<20 || value > 64<<20 {
			return say.Errorf("the printf buffer takes 1 to 64 MB, not %d bytes", value)
		}
	}
	l[limit] = value
	return nil
}

func checkLimit(limit uint64) *failure {
	if limit >= limitCount {
		return misuse(invalidParam, "is given %d, which is no ACL_RT_DEV_LIMIT_ value", int32(limit))
	}
	return nil
}

func (t *Thread) setLimit(a arguments) *failure {
	if failed := checkLimit(a[0]); failed != nil {
		return failed
	}
	if err := t.limits.set(a[0], a[1]); err != nil {
		return misuse(invalidParam, "cannot set the limit: %v", err)
	}
	return nil
}

func (t *Thread) getLimit(a arguments) *failure {
	if failed := checkLimit(a[0]); failed != nil {
		return failed
	}
	value := t.limits[a[0]]
	if a[0] == simtStack {
		value *= hostabi.WarpSize
	}
	return t.put(a[1], 8, value)
}
