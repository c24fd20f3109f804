package acl

import (
	"cmp"
	"slices"
	"time"

	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/wasmrt"
)

const (
	maxStreams = 1984
	// leastPriority is the largest number.
	leastPriority = 7
)

// The values of aclrtStreamAttr that are more than a number to read back.
const failureModeAttribute, overflowAttribute, priorityAttribute = 1, 2, 5

type stream struct {
	*wasmrt.Stream
	handle  uint64
	context *deviceContext
	flags   uint32
	// attributes are by aclrtStreamAttr.
	attributes [priorityAttribute + 1]uint32
	cores      coreLimits
	// reportThread runs the functions of aclrtLaunchCallback.
	reportThread uint64
}

func (t *Thread) roomForStream() *failure {
	if len(t.streams.live) >= maxStreams {
		return misuse(noStreamResource, "finds all %d streams in use", maxStreams)
	}
	return nil
}

func (t *Thread) addStream(c *deviceContext, queue *wasmrt.Stream) *stream {
	s := &stream{Stream: queue, context: c, cores: coreLimits{}}
	s.handle = t.streams.add(s)
	c.streams = append(c.streams, s)
	return s
}

// stream finds a stream of the current context.
func (t *Thread) stream(handle uint64) (*stream, *failure) {
	if handle == 0 {
		return t.current.streams[0], nil
	}
	s, failed := t.streams.find(handle)
	if failed == nil && s.context != t.current {
		return nil, misuse(streamContext, "is given a stream of another context than the current one")
	}
	return s, failed
}

// openStream finds a stream that takes new work.
func (t *Thread) openStream(handle uint64) (*stream, *failure) {
	s, failed := t.stream(handle)
	if failed == nil && s.Halted() {
		return nil, fail(coreException, "is refused, since a kernel's fault has stopped the context's streams")
	}
	return s, failed
}

// createStream takes (result, priority, flags).
func (t *Thread) createStream(a arguments) *failure {
	const persistent, cpuSchedule, deviceUseOnly, allFlags = 0x4, 0x10, 0x20, 0x3f
	if failed := cmp.Or(t.result(a[0]), t.roomForStream()); failed != nil {
		return failed
	}
	if a[2]&(persistent|cpuSchedule|deviceUseOnly) != 0 {
		return unsupported("asks for a stream of a model or of the AI CPU")
	}
	s := t.addStream(t.current, t.current.streams[0].NewSibling())
	s.flags, s.attributes[priorityAttribute] = uint32(a[2]&allFlags), uint32(min(max(int32(a[1]), 0), leastPriority))
	return t.putPointer(a[0], s.handle)
}

func (t *Thread) getStreamID(s *stream, a arguments) *failure    { return t.put(a[1], 4, s.handle) }
func (t *Thread) getStreamFlags(s *stream, a arguments) *failure { return t.putWords(a[1], s.flags) }

func (t *Thread) getStreamPriority(s *stream, a arguments) *failure {
	return t.putWords(a[1], s.attributes[priorityAttribute])
}

func (t *Thread) getPriorityRange(a arguments) *failure {
	return cmp.Or(t.putOptional(a[0], 4, leastPriority), t.putOptional(a[1], 4, 0))
}

func (t *Thread) countFreeStreams(a arguments) *failure {
	return t.put(a[0], 4, uint64(maxStreams-len(t.streams.live)))
}

func (t *Thread) destroyStream(a arguments) *failure      { return t.destroyOwnStream(a[0], false) }
func (t *Thread) destroyStreamForce(a arguments) *failure { return t.destroyOwnStream(a[0], true) }

func (t *Thread) destroyOwnStream(handle uint64, force bool) *failure {
	s, failed := t.stream(handle)
	if failed != nil {
		return failed
	}
	if s == t.current.streams[0] {
		return misuse(invalidParam, "is given the null stream, which belongs to the context")
	}
	return t.endStream(s, force)
}

func (t *Thread) endStream(s *stream, force bool) *failure {
	t.streams.remove(s.handle, t.where())
	s.context.streams = slices.DeleteFunc(s.context.streams, func(other *stream) bool { return other == s })
	return t.wait(func(time.Duration) error { return s.Destroy(force) }, noTimeout, streamSyncTimeout)
}

func (t *Thread) synchronizeStream(s *stream, a arguments) *failure {
	if failed := t.wait(s.Wait, int32(a[1]), streamSyncTimeout); failed != nil {
		return failed
	}
	return t.takeFault(s.Stream)
}

// takeFault words a kernel's fault, or a gate's, as the chip's runtime does. The device has reported it.
func (t *Thread) takeFault(s *wasmrt.Stream) *failure {
	fault := s.TakeFault()
	if fault == nil {
		return nil
	}
	if fault.Kernel == "" {
		return fail(waitTimeout, "finds that %s", fault.Text)
	}
	code, detail := coreException, ""
	switch fault.Kind {
	case report.Deadlock:
		code = coreTimeout
	case report.StackOverflow:
		detail = ", errcode:(354)"
	}
	return fail(code, "finds that a kernel has failed, fault kernel_name=%s%s: %s", t.symbol(fault.Kernel), detail, fault.Text)
}

// passed asks about a mark for a query.
func (t *Thread) passed(mark *wasmrt.Mark) (passed bool) {
	if t.host.InCallback() {
		return mark.Reached()
	}
	t.unlocked(func() {
		if passed = mark.Passed(); passed {
			t.passOutput()
		}
	})
	return passed
}

func (t *Thread) queryStream(s *stream, a arguments) *failure {
	return t.putFlag(a[1], !t.passed(s.Mark()))
}

func (t *Thread) setFailureMode(s *stream, a arguments) *failure { return s.setFailureMode(a[1]) }

func (s *stream) setFailureMode(mode uint64) *failure {
	const stopOnFailure = 1
	switch {
	case mode > stopOnFailure:
		return misuse(runtimeParamInvalid, "is given mode %d; use ACL_CONTINUE_ON_FAILURE or ACL_STOP_ON_FAILURE", mode)
	case mode == stopOnFailure:
		s.attributes[failureModeAttribute] = stopOnFailure
		s.StopOnFault()
	case s.attributes[failureModeAttribute] == stopOnFailure:
		return misuse(notSupported, "cannot undo ACL_STOP_ON_FAILURE")
	}
	return nil
}

func checkStreamAttribute(attribute uint64) *failure {
	if attribute < failureModeAttribute || attribute > priorityAttribute {
		return misuse(runtimeParamInvalid, "is given %d, which is no ACL_STREAM_ATTR_ value", int32(attribute))
	}
	return nil
}

func (t *Thread) setStreamAttribute(s *stream, a arguments) *failure {
	value, failed := t.readWords("the value", a[2], 1)
	switch failed = cmp.Or(failed, checkStreamAttribute(a[1])); {
	case failed != nil:
		return failed
	case a[1] == failureModeAttribute:
		return s.setFailureMode(value[0])
	case a[1] == overflowAttribute && uint32(value[0]) != 0:
		return unsupported("asks for the detection of overflows")
	}
	s.attributes[a[1]] = uint32(value[0])
	return nil
}

func (t *Thread) getStreamAttribute(s *stream, a arguments) *failure {
	if failed := checkStreamAttribute(a[1]); failed != nil {
		return failed
	}
	return t.put(a[2], 8, uint64(s.attributes[a[1]]))
}
