package acl

import (
	"cmp"
	"slices"
	"time"

	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/wasmrt"
)

// deviceContext owns streams.
type deviceContext struct {
	handle uint64
	// streams starts with the null stream.
	streams     []*stream
	options     map[uint64]uint64
	destroyed   bool
	destroyedAt report.Location
}

func checkDevice(id uint64) *failure {
	if int32(id) != 0 {
		return misuse(invalidDeviceID, "is given device %d; the only one is 0", int32(id))
	}
	return nil
}

func (t *Thread) setDevice(arguments) *failure {
	uses := t.deviceUses
	failed := t.useDefaultContext()
	if failed == nil {
		t.deviceUses = uses + 1
	}
	return failed
}

func (t *Thread) useDefaultContext() *failure {
	if t.defaultContext == nil {
		if failed := t.roomForStream(); failed != nil {
			return failed
		}
		t.defaultContext, t.deviceUses = t.newContext(), 1
	}
	t.current, t.inEffect = t.defaultContext, t.limits
	return nil
}

func (t *Thread) newContext() *deviceContext {
	c := &deviceContext{options: map[uint64]uint64{}}
	c.handle = t.contexts.add(c)
	t.addStream(c, t.device.NewStream())
	return c
}

func (t *Thread) resetDevice(arguments) *failure {
	if t.deviceUses == 0 {
		return misuse(contextNull, "is called more often than aclrtSetDevice")
	}
	if t.deviceUses--; t.deviceUses > 0 {
		return nil
	}
	c := t.defaultContext
	t.defaultContext = nil
	return t.endContext(c)
}

func (t *Thread) resetDeviceForce(a arguments) *failure {
	t.deviceUses = min(t.deviceUses, 1)
	return t.resetDevice(a)
}

// endContext waits for the context's work, and destroys its streams.
func (t *Thread) endContext(c *deviceContext) *failure {
	c.destroyed, c.destroyedAt = true, t.where()
	t.contexts.remove(c.handle, c.destroyedAt)
	var failed *failure
	for len(c.streams) > 0 {
		failed = cmp.Or(t.endStream(c.streams[0], false), failed)
	}
	return failed
}

// requireCurrent is for the calls that programs use to ask whether there is a context.
func (t *Thread) requireCurrent() *failure {
	if failed := t.require(needsContext); failed != nil {
		return failed.as("")
	}
	return nil
}

func (t *Thread) getDevice(a arguments) *failure {
	if failed := t.requireCurrent(); failed != nil {
		return failed
	}
	return t.put(a[0], 4, 0)
}

func (t *Thread) createContext(a arguments) *failure {
	if failed := cmp.Or(t.result(a[0]), checkDevice(a[1]), t.roomForStream()); failed != nil {
		return failed
	}
	t.current, t.inEffect = t.newContext(), t.limits
	return t.putPointer(a[0], t.current.handle)
}

func (t *Thread) destroyContext(a arguments) *failure {
	c, failed := t.contexts.find(a[0])
	if failed != nil {
		return failed
	}
	if c == t.defaultContext {
		return misuse(runtimeParamInvalid, "is given the default context, which only aclrtResetDevice destroys")
	}
	return t.endContext(c)
}

func (t *Thread) setCurrentContext(a arguments) *failure {
	c, failed := t.contexts.find(a[0])
	if failed == nil {
		t.current = c
	}
	return failed
}

func (t *Thread) getCurrentContext(a arguments) *failure {
	if failed := t.requireCurrent(); failed != nil {
		return failed
	}
	return t.putPointer(a[0], t.current.handle)
}

func (t *Thread) getNullStream(a arguments) *failure {
	return t.putPointer(a[0], t.current.streams[0].handle)
}

func (t *Thread) getDefaultContextState(a arguments) *failure {
	return cmp.Or(t.putOptional(a[1], 4, 0), t.putFlag(a[2], t.defaultContext != nil))
}

func (t *Thread) synchronizeDevice(a arguments) *failure {
	c := t.current
	failed := t.waitForContext(c, int32(a[0]))
	if failed != nil {
		return failed
	}
	for _, s := range c.streams {
		failed = cmp.Or(failed, t.takeFault(s.Stream))
	}
	return failed
}

func (t *Thread) waitForContext(c *deviceContext, milliseconds int32) *failure {
	streams := slices.Clone(c.streams)
	return t.wait(func(timeout time.Duration) error {
		marks := make([]*wasmrt.Mark, len(streams))
		for i, s := range streams {
			marks[i] = s.Mark()
		}
		return t.device.WaitAll(timeout, marks...)
	}, milliseconds, streamSyncTimeout)
}
