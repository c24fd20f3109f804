package acl

func (t *Thread) launchHostFunction(a arguments) *failure {
	s, failed := t.openStream(a[0])
	if failed != nil {
		return failed
	}
	if a[1] == 0 {
		return misuse(runtimeParamInvalid, "is given a null function")
	}
	t.unlocked(func() {
		call := t.host.Callback(a[1], a[2])
		s.CallHost(func() bool {
			t.hostFunctionContext.Store(s.context)
			return call()
		}, t.call())
	})
	return nil
}

// The rest keeps the books for runtime/reports.cpp.

func (t *Thread) subscribe(s *stream, a arguments) *failure {
	if s.reportThread != 0 {
		return misuse(streamSubscribe, "is given a stream that has a thread already")
	}
	s.reportThread = a[0]
	return nil
}

func (t *Thread) unsubscribe(s *stream, a arguments) *failure {
	if s.reportThread != a[0] {
		return misuse(threadSubscribe, "is given a thread that aclrtSubscribeReport has not given this stream")
	}
	s.reportThread = 0
	return nil
}

// findReportThread takes (function, block, stream, result).
func (t *Thread) findReportThread(s *stream, a arguments) *failure {
	switch {
	case a[1] > 1:
		return misuse(invalidParam, "is given %d, which is no ACL_CALLBACK_ value", int32(a[1]))
	case a[0] == 0:
		return misuse(runtimeParamInvalid, "is given a null function")
	case s.reportThread == 0:
		return misuse(noCallbackThread, "needs a stream that aclrtSubscribeReport has given a thread")
	}
	return t.put(a[3], 8, s.reportThread)
}

func (t *Thread) refuseReportTimeout(a arguments) *failure {
	return misuse(invalidParam, "is given a timeout of %d ms; it must be positive, or -1 for none", int32(a[0]))
}
