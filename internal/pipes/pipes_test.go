package pipes

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/machine/pages"
)

// A test's device has a shared window, and then global memory.
const (
	shared     = machine.DeviceBase
	global     = shared + machine.SharedWindowSize
	globalSize = 64 << 10
)

const (
	s, v, in, out = uint64(machine.Scalar), uint64(machine.Vector), uint64(machine.CopyIn), uint64(machine.CopyOut)
)

// rig is a core whose work is named by strings.
type rig struct {
	Core[string]
	t *testing.T
}

func newRig(t *testing.T) *rig {
	mapping, err := pages.Reserve(machine.EngineSize + machine.SharedWindowSize + globalSize)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = pages.Release(mapping) })
	function := &ir.Kernel{Kernel: hostabi.Kernel{Params: []hostabi.Param{{Size: 4}}}}
	kernel := &ir.Kernel{VectorFunctions: map[uint64]*ir.Kernel{0: function}}
	r := &rig{t: t}
	r.Start(&machine.Launch{Kernel: kernel, Memory: &machine.Memory{Base: shared, Mapping: mapping}}, shared)
	return r
}

func (r *rig) issue(name string, imported hostabi.Import, operands ...uint64) {
	r.t.Helper()
	var all Operands
	copy(all[:], operands)
	if fault := r.Issue(imported, &all, name); fault != nil {
		r.t.Fatalf("%s %s", name, fault.Action)
	}
}

func (r *rig) call(name string) { r.issue(name, hostabi.VFCall, 0, 32, 1, 1, global) }

// expect does all the work that can be done.
func (r *rig) expect(blocked bool, names ...string) {
	r.t.Helper()
	var done []string
	for work := r.Next(); work != nil; work = r.Next() {
		done = append(done, work.Origin)
		r.Done(work.Pipe)
	}
	if !slices.Equal(done, names) || r.Blocked() != blocked {
		r.t.Errorf("did %v and blocked is %v, want %v and %v", done, r.Blocked(), names, blocked)
	}
}

func TestAFlagHoldsBackOnlyItsPipe(t *testing.T) {
	r := newRig(t)
	r.issue("wait", hostabi.WaitFlag, in, v, 3)
	r.call("function")
	r.issue("other flag", hostabi.SetFlag, in, v, 2)
	r.issue("copy", hostabi.Copy, in, shared, global, 32, 1)
	r.expect(false, "copy")
	r.issue("set", hostabi.SetFlag, in, v, 3)
	r.expect(false, "function")
	r.issue("second wait", hostabi.WaitFlag, in, v, 3)
	r.Drain("end")
	r.expect(true)
	if stuck, _ := r.Stuck(machine.Dim3{}); stuck.Origin != "second wait" {
		t.Errorf("the deadlock is at %s", stuck.Origin)
	}
}

func TestWorkThatIsFreedTogetherRunsAsItWasIssued(t *testing.T) {
	r := newRig(t)
	r.call("first")
	running := r.Next().Pipe
	r.issue("", hostabi.SetFlag, v, out, 0)
	r.issue("", hostabi.WaitFlag, v, out, 0)
	r.issue("copy", hostabi.Copy, out, global, shared, 32, 1)
	r.call("second")
	r.expect(false)
	r.Done(running)
	r.expect(false, "copy", "second")
}

func TestAnAccessorWaitsOnlyForWhatConflicts(t *testing.T) {
	for _, c := range []struct {
		address, writes uint64
		blocked         bool
	}{
		{shared + 64, 0, true}, {shared + 93, 0, true}, {shared + 96, 1, false}, {shared + 32, 1, false},
		{global + 4, 0, false}, {global + 4, 1, true},
	} {
		r := newRig(t)
		r.issue("", hostabi.WaitFlag, s, in, 0)
		r.issue("copy", hostabi.Copy, in, shared, global, 32, 2, 64, 32)
		r.issue("accessor", hostabi.AwaitMemory, c.address, 4, c.writes)
		r.expect(c.blocked)
	}
}

func TestAnAccessorWaitsForEveryFunctionThatCanRun(t *testing.T) {
	r := newRig(t)
	r.call("first")
	r.call("second")
	r.issue("accessor", hostabi.AwaitMemory, shared, 4, 0)
	for range 2 {
		pipe := r.Next().Pipe
		if r.Next() != nil || !r.AwaitsFunction() {
			t.Fatal("scalar code does not wait")
		}
		r.Done(pipe)
	}
	r.expect(false)
}

func TestAFullQueueMakesScalarCodeWait(t *testing.T) {
	r := newRig(t)
	r.issue("wait", hostabi.WaitFlag, s, v, 0)
	for calls := 0; !r.Blocked(); calls++ {
		if r.call("function"); calls > maxQueued {
			t.Fatal("the queue has no bound")
		}
	}
	r.expect(true)
}

func TestMerges(t *testing.T) {
	for _, c := range []struct {
		how, element    Merge
		old, value, sum uint64
	}{
		{add, int8Type, 0x7f, 1, 0x80}, {maximum, int8Type, 0x80, 1, 1}, {minimum, int8Type, 1, 0xff, 0xff},
		{add, int16Type, 0xffff, 2, 1}, {minimum, int16Type, 5, 0x8000, 0x8000}, {maximum, int32Type, 1 << 31, 0, 0},
		{add, halfType, 0x3c00, 0x3c00, 0x4000}, {minimum, halfType, 0x3c00, 0xbc00, 0xbc00},
		{add, bfloatType, 0x3f80, 0x3f80, 0x4000}, {maximum, bfloatType, 0xbf80, 0x3f80, 0x3f80},
		{add, floatType, uint64(math.Float32bits(1.5)), uint64(math.Float32bits(2)), uint64(math.Float32bits(3.5))},
		{maximum, floatType, uint64(math.Float32bits(-1)), uint64(math.Float32bits(-2)), uint64(math.Float32bits(-1))},
	} {
		merge := c.how | c.element<<8
		size := uint64(merge.Size())
		element := func(bits uint64) []byte {
			return []byte{byte(bits), byte(bits >> 8), byte(bits >> 16), byte(bits >> 24)}[:size]
		}
		guard := bytes.Repeat([]byte{0xaa}, int(size))
		memory := append(make([]byte, 0, 16), slices.Concat(guard, element(c.old), guard, guard)...)
		merge.into(memory, size, element(c.value))
		if want := slices.Concat(guard, element(c.sum), guard, guard); !bytes.Equal(memory, want) {
			t.Errorf("%+v gives % x", c, memory)
		}
	}
}

// FuzzIssue makes calls with any operands. What is accepted must stay within memory, and what is stuck must have a cause.
func FuzzIssue(f *testing.F) {
	f.Add(uint8(hostabi.Copy), in, uint64(shared), uint64(global), uint64(32), uint64(3), uint64(64), uint64(0), uint64(0))
	f.Add(uint8(hostabi.Copy), out, uint64(global+64), uint64(shared), uint64(6), uint64(2), ^uint64(63), uint64(32), uint64(add|halfType<<8))
	f.Add(uint8(hostabi.Copy), v, uint64(shared), uint64(shared), uint64(1), uint64(3), uint64(1<<63), uint64(1<<63), uint64(0))
	f.Add(uint8(hostabi.Fill), out, uint64(global), uint64(7), uint64(globalSize), uint64(1), uint64(0), uint64(0), uint64(0))
	f.Add(uint8(hostabi.VFCall), uint64(0), uint64(32), uint64(32), uint64(1), uint64(global), uint64(0), uint64(0), uint64(0))
	for imported := hostabi.SetFlag; imported <= hostabi.UBBuffer; imported++ {
		f.Add(uint8(imported), in, v, uint64(255), uint64(0), uint64(0), uint64(0), uint64(0), uint64(0))
	}
	f.Fuzz(func(t *testing.T, number uint8, a, b, c, d, e, g, h, i uint64) {
		imported, operands := hostabi.Import(number), Operands{a, b, c, d, e, g, h, i}
		if !imported.IsScalar() || imported > hostabi.UBBuffer || imported == hostabi.VFCall && a != 0 {
			return
		}
		for i, letter := range imported.Info().Params {
			if letter == 'i' {
				operands[i] = uint64(uint32(operands[i]))
			}
		}
		r := newRig(t)
		for range 2 {
			if r.Issue(imported, &operands, "") != nil {
				return
			}
		}
		r.Drain("")
		for work := r.Next(); work != nil; work = r.Next() {
			if work.Import != hostabi.VFCall && work.Cost() < 1<<24 {
				work.Move(r.launch.Memory)
			}
			r.Done(work.Pipe)
		}
		if r.Blocked() {
			if stuck, _ := r.Stuck(machine.Dim3{}); stuck.Import != hostabi.WaitFlag && stuck.Import != hostabi.Lock {
				t.Errorf("%s is stuck", stuck.Import)
			}
		}
	})
}
