package search

import (
	"github.com/simtbox/simtbox/internal/data/dtypes"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
)

const pageSize = 4096

// write is one lane's write to global or shared memory. For an atomic, value is its operand.
type write struct {
	// launch is the dispatch, in a hybrid kernel.
	launch  *machine.Launch
	site    *interp.Site
	object  *interp.Object
	value   uint64
	block   uint64
	thread  uint16
	size    uint8
	atomic  bool
	shared  bool
	address machine.Address
}

// key is equal in two runs for the same write of the same thread.
func (w *write) key() uint64 {
	return interp.Mix(interp.Mix(interp.Mix(uint64(w.address))+uint64(w.site.Pos)) + w.value)
}

func onStack(b *interp.Block, address machine.Address) bool {
	_, own := b.StackOwner(address)
	_, scalars := b.Scalar().StackOwner(address)
	return own || scalars
}

// eachWrite visits the writes of an access, but not those to a thread's own stack.
func eachWrite(w *interp.Warp, a *interp.Access, visit func(*write)) {
	b := w.Block
	for lane := range a.Wrote().Lanes() {
		address := a.Address(lane)
		if onStack(b, address) {
			continue
		}
		one := write{
			launch: b.Execution.Launch, site: w.Site(), object: a.Object(lane), value: a.Data.At(lane) & a.Bits(), block: b.Linear,
			thread: uint16(w.Thread(lane)), size: uint8(a.Size), atomic: a.Kind == interp.Update, address: address,
		}
		if address-b.Shared < machine.SharedWindowSize {
			one.shared, one.address = true, address-b.Shared
		}
		visit(&one)
	}
}

// effects is a tool and an observer that sums up what launches do, in hashes
// that do not depend on the order in which threads ran.
type effects struct {
	machine.NoObserver
	// changes is by launch: the net change to global memory.
	changes []uint64
	// The rest is for the launch in focus, if there is one.
	focus  int
	stop   func()
	pages  map[machine.Address]uint64
	blocks map[uint64]uint64
	order  []uint64
}

// Watch implements interp.Tool.
func (s *effects) Watch(e *interp.Execution) interp.Hooks {
	for len(s.changes) <= e.Index {
		s.changes = append(s.changes, 0)
	}
	hooks := interp.Hooks{
		Accessing: func(w *interp.Warp, a *interp.Access) { s.weigh(w, a, ^uint64(0)) },
		Accessed:  func(w *interp.Warp, a *interp.Access) { s.weigh(w, a, 1) },
	}
	if s.stop != nil && e.Index == s.focus {
		s.pages, s.blocks = map[machine.Address]uint64{}, map[uint64]uint64{}
		hooks.BlockStarted = func(b *interp.Block) { s.order = append(s.order, b.Linear) }
		hooks.Accessed = func(w *interp.Warp, a *interp.Access) {
			var sum uint64
			eachWrite(w, a, func(one *write) { sum += interp.Mix(one.key() + uint64(one.thread)) })
			s.blocks[w.Block.Linear] += sum
			s.weigh(w, a, 1)
		}
	}
	return hooks
}

// weigh adds or takes away the bytes that an access may change.
func (s *effects) weigh(w *interp.Warp, a *interp.Access, sign uint64) {
	if a.Kind == interp.Load {
		return
	}
	b := w.Block
	var highest machine.Address
	for lane := range a.Mask.Lanes() {
		address := a.Address(lane)
		if onStack(b, address) || address-b.Shared < machine.SharedWindowSize || address <= highest && repeats(a, lane) {
			continue
		}
		highest = max(highest, address)
		data, _ := b.Execution.Memory.Slice(address, uint64(a.Size))
		sum := sign * weight(address, data)
		s.changes[b.Execution.Index] += sum
		if s.pages != nil && b.Execution.Index == s.focus {
			s.pages[address/pageSize] += sum
		}
	}
}

// weight is linear in the bytes, so it does not matter by which accesses they change.
func weight(address machine.Address, data []byte) (sum uint64) {
	for len(data) > 0 {
		size := min(len(data), int(4-address%4))
		sum += dtypes.Bits(data[:size]) << (8 * (address % 4)) * (interp.Mix(uint64(address/4)) | 1)
		address, data = address.Add(uint64(size)), data[size:]
	}
	return sum
}

// repeats reports whether a lower lane has the same address.
func repeats(a *interp.Access, lane int) bool {
	for lower := range (a.Mask & (interp.Lane(lane) - 1)).Lanes() {
		if a.Address(lower) == a.Address(lane) {
			return true
		}
	}
	return false
}

// LaunchEnded implements machine.Observer.
func (s *effects) LaunchEnded(_ *machine.Task, launch *machine.Launch, _ *report.Launch) {
	if s.stop != nil && launch.Index == s.focus {
		s.stop()
	}
}
