package acl

import (
	"cmp"
	"math"
	"time"
)

// settings are what a program can set and read back. Only waitSeconds changes what the device does.
type settings struct {
	options map[uint64]uint64
	cores   coreLimits
	// waitSeconds is the timeout of aclrtStreamWaitEvent, or 0.
	waitSeconds uint32
	// kernelMicroseconds is in the chip's time, which is not simulated.
	kernelMicroseconds uint64
}

const defaultKernelTimeout = 1091 * time.Second

func defaultSettings() settings {
	return settings{options: map[uint64]uint64{}, cores: coreLimits{}, kernelMicroseconds: uint64(defaultKernelTimeout.Microseconds())}
}

// The counts of aclSysParamOpt values.
const processOptions, contextOptions = 4, 3

func checkOption(option, count uint64) *failure {
	if option >= count {
		return misuse(invalidParam, "is given %d, which is no ACL_OPT_ value that it takes", int32(option))
	}
	return nil
}

func setOption(options map[uint64]uint64, count uint64, a arguments) *failure {
	failed := checkOption(a[0], count)
	if failed == nil {
		options[a[0]] = a[1]
	}
	return failed
}

func (t *Thread) setProcessOption(a arguments) *failure {
	return setOption(t.settings.options, processOptions, a)
}

func (t *Thread) setContextOption(a arguments) *failure {
	return setOption(t.current.options, contextOptions, a)
}

func (t *Thread) getProcessOption(a arguments) *failure {
	if failed := checkOption(a[0], processOptions); failed != nil {
		return failed
	}
	return t.put(a[1], 8, t.settings.options[a[0]])
}

func (t *Thread) getContextOption(a arguments) *failure {
	value, isSet := t.current.options[a[0]]
	if !isSet {
		return cmp.Or(checkOption(a[0], contextOptions), fail(optionNotSet, "asks for an option that has not been set"))
	}
	return t.put(a[1], 8, value)
}

// overflowToInfinity is the aclrtFloatOverflowMode of this chip.
const overflowToInfinity = 1

func (t *Thread) setOverflowMode(a arguments) *failure {
	if a[0] != overflowToInfinity {
		return unsupported("asks for another mode than ACL_RT_OVERFLOW_MODE_INFNAN")
	}
	return nil
}

func (t *Thread) setWaitTimeout(a arguments) *failure {
	t.settings.waitSeconds = uint32(a[0])
	return nil
}

// setKernelTimeout gives a call that takes (timeout, actual), where 0 means none.
func setKernelTimeout(unit time.Duration) handler {
	return func(t *Thread, a arguments) *failure {
		t.settings.kernelMicroseconds = cmp.Or(a[0]*uint64(unit.Microseconds()), math.MaxUint64)
		return t.putOptional(a[1], 8, t.settings.kernelMicroseconds)
	}
}

func (t *Thread) getKernelTimeout(a arguments) *failure {
	return t.put(a[0], 4, min(t.settings.kernelMicroseconds/1000, math.MaxUint32))
}

// coreLimits are by aclrtDevResLimitType. Libraries read them to choose their grids.
type coreLimits map[uint64]uint64

func allCores(kind uint64) (uint64, *failure) {
	if cores := []uint64{parts[0].vectorCores / 2, parts[0].vectorCores}; kind < uint64(len(cores)) {
		return cores[kind], nil
	}
	return 0, misuse(runtimeParamInvalid, "is given %d, which is no ACL_RT_DEV_RES_ value", int32(kind))
}

// putCores stores the stream's limit, or else the device's.
func (t *Thread) putCores(s *stream, kind, result uint64) *failure {
	cores, failed := allCores(kind)
	if failed != nil {
		return failed
	}
	if limit, isSet := t.settings.cores[kind]; isSet {
		cores = limit
	}
	if s != nil {
		if limit, isSet := s.cores[kind]; isSet {
			cores = limit
		}
	}
	return t.put(result, 4, cores)
}

func (l coreLimits) set(kind, cores uint64) *failure {
	switch most, failed := allCores(kind); {
	case failed != nil:
		return failed
	case cores > most:
		return misuse(runtimeParamInvalid, "is given %d cores; the device has %d of that kind", cores, most)
	}
	l[kind] = cores
	return nil
}

func (t *Thread) setDeviceCores(a arguments) *failure { return t.settings.cores.set(a[1], a[2]) }
func (t *Thread) getDeviceCores(a arguments) *failure { return t.putCores(nil, a[1], a[2]) }
func (t *Thread) getThreadCores(a arguments) *failure {
	return t.putCores(t.limitingStream, a[0], a[1])
}

func (t *Thread) resetDeviceCores(arguments) *failure {
	clear(t.settings.cores)
	return nil
}

func (t *Thread) setStreamCores(s *stream, a arguments) *failure { return s.cores.set(a[1], a[2]) }
func (t *Thread) getStreamCores(s *stream, a arguments) *failure { return t.putCores(s, a[1], a[2]) }

func (t *Thread) resetStreamCores(s *stream, _ arguments) *failure {
	clear(s.cores)
	return nil
}

func (t *Thread) useStreamCores(s *stream, _ arguments) *failure {
	t.limitingStream = s
	return nil
}

func (t *Thread) leaveStreamCores(s *stream, _ arguments) *failure {
	if t.limitingStream == s {
		t.limitingStream = nil
	}
	return nil
}
