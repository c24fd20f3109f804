package acl

import (
	"cmp"
	"slices"
	"time"

	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/wasmrt"
)

const maxStreams = 1984

type stream struct {
	*wasmrt.Stream
	handle         uint64
	context        *deviceContext
	hasFailureMode bool
}

func (t *Thread) roomForStream() *failure {
	if len(t.streams.live) >= maxStreams {
		return misuse(noStreamResource, "finds all %d streams in use", maxStreams)
	}
	return nil
}

func (t *Thread) addStream(c *deviceContext, queue *wasmrt.Stream) *stream {
	s := &stream{Stream: queue, context: c}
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

func (t *Thread) createStream(a arguments) *failure {
	if failed := cmp.Or(t.result(a[0]), t.roomForStream()); failed != nil {
		return failed
	}
	return t.putPointer(a[0], t.addStream(t.current, t.current.streams[0].NewSibling()).handle)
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

func (t *Thread) synchronizeStream(a arguments) *failure {
	s, failed := t.stream(a[0])
	if failed != nil {
		return failed
	}
	if failed := t.wait(s.Wait, int32(a[1]), streamSyncTimeout); failed != nil {
		return failed
	}
	return t.takeFault(s.Stream)
}

// takeFault words a kernel's fault as the chip's runtime does. The device has reported it.
func (t *Thread) takeFault(s *wasmrt.Stream) *failure {
	fault := s.TakeFault()
	if fault == nil {
		return nil
	}
	code, detail := coreException, ""
	switch fault.Kind {
	case report.Deadlock:
		code = coreTimeout
	case report.StackOverflow:
		detail = ", errcode:(354)"
	}
	return fail(code, "finds that a kernel has failed, fault kernel_name=%s%s: %s", t.symbol(fault.Kernel), detail, fault.Message)
}

// passed asks about a mark for a query.
func (t *Thread) passed(mark *wasmrt.Mark) (passed bool) {
	t.unlocked(func() {
		if passed = mark.Passed(); passed {
			t.passOutput()
		}
	})
	return passed
}

func (t *Thread) queryStream(a arguments) *failure {
	s, failed := t.stream(a[0])
	if failed != nil {
		return failed
	}
	return t.putFlag(a[1], !t.passed(s.Mark()))
}

func (t *Thread) setFailureMode(a arguments) *failure {
	const stopOnFailure = 1
	s, failed := t.stream(a[0])
	switch {
	case failed != nil:
		return failed
	case a[1] > stopOnFailure:
		return misuse(invalidParam, "is given mode %d; use ACL_CONTINUE_ON_FAILURE or ACL_STOP_ON_FAILURE", a[1])
	case s.hasFailureMode:
		return misuse(runtimeParamInvalid, "is called a second time for this stream")
	}
	if s.hasFailureMode = true; a[1] == stopOnFailure {
		s.StopOnFault()
	}
	return nil
}

func (t *Thread) launchHostFunction(a arguments) *failure {
	s, failed := t.openStream(a[0])
	if failed != nil {
		return failed
	}
	if a[1] == 0 {
		return misuse(invalidParam, "is given a null function")
	}
	t.unlocked(func() { s.CallHost(t.host.Callback(a[1], a[2]), t.call()) })
	return nil
}
