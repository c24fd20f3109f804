package acl

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"strings"
	"time"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
	"github.com/simtbox/simtbox/wasmrt"
)

const (
	// maxData bounds what a call reads of the host's memory, other than by a copy.
	maxData = 1 << 20
	// printChunk is how much of the kernels' output goes to the host at once.
	printChunk = 64 << 10
	noTimeout  = -1
	// hostAddresses is beyond the memory of any process.
	hostAddresses = 1 << 56
)

// Thread is one host thread's view of the runtime. Its calls come one at a time.
type Thread struct {
	*Runtime
	host Host

	current *deviceContext
	// limitingStream is the one whose limits on cores hold for this thread, if any.
	limitingStream *stream
	lastError      Code
	// messages are those of the failed calls, newest first.
	messages []string

	// The call in progress. Subject starts the sentences about it.
	frame      Frame
	subject    subject
	frames     []report.Location
	haveFrames bool
	word       [8]byte
}

// NewThread makes a thread that has no context yet.
func (r *Runtime) NewThread(host Host) *Thread { return &Thread{Runtime: r, host: host} }

// Call makes the call of that name. The caller must stop the program if the
// run's context has ended meanwhile.
func (t *Thread) Call(name string, frame Frame) Code {
	t.frame, t.subject, t.haveFrames = frame, subject{name: name}, false
	t.mu.Lock()
	defer t.mu.Unlock()
	start := machine.Now()
	failed := t.dispatch(name)
	// The other calls are the C++ runtime's own preparations for a launch.
	if name == "launch" || strings.HasPrefix(name, "acl") {
		t.device.HostCalled(name, start, t.where)
	}
	if failed == nil {
		return success
	}
	t.record(failed)
	return failed.code
}

func (t *Thread) dispatch(name string) *failure {
	call, acts := actions[name]
	if !acts {
		call = immediate[name]
	}
	if call.run == nil {
		return unsupported("is a part of the ACL")
	}
	if t.host.InCallback() {
		if acts {
			return misuse(notSupported, "is called from a function of aclrtLaunchHostFunc, which may not allocate, free, wait or queue work")
		}
		t.current = t.hostFunctionContext.Load()
	}
	if failed := t.require(call.need); failed != nil {
		return failed
	}
	failed := call.run(t, &t.frame.Values)
	// The vendor's reference forbids this, but its runtime does not look.
	if failed == nil && call.need != needsNothing && t.finalized {
		t.warn("comes after aclFinalize")
	}
	return failed
}

func (t *Thread) require(n need) *failure {
	switch {
	case n != needsContext:
	case t.hasDefaultDevice && (t.current == nil || t.current.destroyed):
		return t.useDefaultContext()
	case t.current == nil:
		return misuse(contextNull, "needs a device, but this thread has not called aclrtSetDevice")
	case t.current.destroyed:
		return misuse(contextNull, "needs a device, but this thread's context is gone").note("it was destroyed here", t.current.destroyedAt)
	}
	return nil
}

func (t *Thread) stack() []report.Location {
	if !t.haveFrames {
		t.frames, t.haveFrames = t.host.Stack(), true
	}
	return t.frames
}

func (t *Thread) where() report.Location { return innermost(t.stack()) }

func (t *Thread) call() wasmrt.Call { return wasmrt.Call{Name: t.subject.name, Where: t.where()} }

// unlocked lets other threads make calls while f takes its time.
func (t *Thread) unlocked(f func()) {
	t.mu.Unlock()
	defer t.mu.Lock()
	f()
}

// wait runs a wait of the device's, and then passes on what kernels have printed.
func (t *Thread) wait(wait func(time.Duration) error, milliseconds int32, onTimeout Code) *failure {
	timeout := time.Duration(milliseconds) * time.Millisecond
	if milliseconds < noTimeout {
		return misuse(runtimeParamInvalid, "is given a timeout of %d ms; -1 means none", milliseconds)
	} else if milliseconds == noTimeout {
		timeout = wasmrt.Forever
	}
	var err error
	t.unlocked(func() {
		err = wait(timeout)
		t.passOutput()
	})
	if errors.Is(err, wasmrt.ErrTimeout) {
		return fail(onTimeout, "has waited for %d ms, and the work is not done", milliseconds)
	} else if err != nil {
		return fail(runtimeInternalError, "was stopped: %s", say.Cause(err))
	}
	return nil
}

func (t *Thread) passOutput() {
	for t.device.HasOutput() {
		t.host.Print(t.device.TakeOutput(printChunk))
	}
}

// IsDeviceAddress tells the device's pointers from the host's.
func IsDeviceAddress(address uint64) bool { return machine.IsDeviceAddress(machine.Address(address)) }

// hostRange checks memory that the call reads or writes; what names it.
func (t *Thread) hostRange(what say.Phrase, address, size uint64) *failure {
	switch {
	case size == 0:
		return nil
	case address == 0:
		return misuse(invalidParam, "is given a null pointer for %s", what)
	case IsDeviceAddress(address):
		return fail(runtimeParamInvalid, "is given the device pointer %#x for %s, which must be in the host's memory", address, what).as(report.DevicePointer)
	case address >= hostAddresses || size >= hostAddresses:
		return fail(runtimeParamInvalid, "is given %d bytes at %#x for %s, which are not all in the host's memory", size, address, what).as(report.OutOfBounds)
	}
	return nil
}

// result checks a pointer for a result before the call has any effect.
func (t *Thread) result(address uint64) *failure { return t.hostRange("its result", address, 1) }

// put stores a result of size bytes.
func (t *Thread) put(address uint64, size int, value uint64) *failure {
	binary.LittleEndian.PutUint64(t.word[:], value)
	return t.putBytes(address, t.word[:size])
}

// putOptional is put for a result that the caller need not ask for.
func (t *Thread) putOptional(address uint64, size int, value uint64) *failure {
	if address == 0 {
		return nil
	}
	return t.put(address, size, value)
}

func (t *Thread) putWords(address uint64, words ...uint32) *failure {
	bytes, _ := binary.Append(nil, binary.LittleEndian, words) // their size is fixed
	return t.putBytes(address, bytes)
}

func (t *Thread) putPointer(address, value uint64) *failure {
	return t.put(address, 8, value)
}

func (t *Thread) putFlag(address uint64, flag bool) *failure {
	if flag {
		return t.put(address, 4, 1)
	}
	return t.put(address, 4, 0)
}

func (t *Thread) putString(address, capacity uint64, text string) *failure {
	return t.putBytes(address, append([]byte(text[:min(uint64(len(text)), capacity-1)]), 0))
}

func (t *Thread) putBytes(address uint64, bytes []byte) *failure {
	failed := t.hostRange("its result", address, uint64(len(bytes)))
	if failed == nil && len(bytes) > 0 {
		t.host.Write(address, bytes)
	}
	return failed
}

// putData stores the call's data, which the C++ runtime knows better than this side.
func (t *Thread) putData(a arguments) *failure {
	data, failed := t.data()
	if failed != nil {
		return failed
	}
	return t.putBytes(a[0], data)
}

// readWords reads an array of 64-bit numbers.
func (t *Thread) readWords(what say.Phrase, address, count uint64) ([]uint64, *failure) {
	if count > maxData {
		return nil, misuse(invalidParam, "is given %d elements for %s; the limit is %d", count, what, maxData)
	}
	bytes, failed := t.read(what, address, 8*count)
	words := make([]uint64, len(bytes)/8)
	_, _ = binary.Decode(bytes, binary.LittleEndian, words) // the sizes agree
	return words, failed
}

// data gives a copy of the range that the frame names.
func (t *Thread) data() ([]byte, *failure) {
	if t.frame.Size > maxData {
		return nil, misuse(invalidParam, "is given %d bytes of arguments; the limit is %d", t.frame.Size, maxData)
	}
	return t.read("its arguments", t.frame.Data, t.frame.Size)
}

func (t *Thread) read(what say.Phrase, address, size uint64) ([]byte, *failure) {
	if failed := t.hostRange(what, address, size); failed != nil || size == 0 {
		return nil, failed
	}
	bytes := make([]byte, size)
	t.host.Read(address, bytes)
	return bytes, nil
}

// noteSent lets a replay notice a program that does not repeat itself.
func (r *Runtime) noteSent(data []byte) {
	if r.config.Tape.Compares() {
		r.sent.Store(crc32.Update(r.sent.Load(), crc32.IEEETable, data))
	}
}
