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

// eachWrite visits the writes of an access, but not those to a thread's own stack or the library's state.
func eachWrite(w *interp.Warp, a *interp.Access, visit func(*write)) {
	b := w.Block
	for lane := range a.Wrote().Lanes() {
		address := a.Address(lane)
		if b.Owns(address) && address-b.Shared >= machine.SharedWindowSize {
			continue
		}
		if o := a.Object(lane); o != nil && o.Internal {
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
	if s.stop == nil || e.Index != s.focus {
		hooks := weighing(func(change uint64) { s.changes[e.Index] += change }, nil)
		hooks.Fork = s.fork
		return hooks
	}
	s.pages, s.blocks = map[machine.Address]uint64{}, map[uint64]uint64{}
	hooks := weighing(func(change uint64) { s.changes[e.Index] += change }, s.pages)
	weighAfter := hooks.Accessed
	hooks.BlockStarted = func(b *interp.Block) { s.order = append(s.order, b.Linear) }
	hooks.Accessed = func(w *interp.Warp, a *interp.Access) {
		var sum uint64
		eachWrite(w, a, func(one *write) { sum += interp.Mix(one.key() + uint64(one.thread)) })
		s.blocks[w.Block.Linear] += sum
		weighAfter(w, a)
	}
	return hooks
}

func (s *effects) fork(worker *interp.Execution) interp.Hooks {
	var sum uint64
	hooks := weighing(func(change uint64) { sum += change }, nil)
	weighAfter := hooks.Accessed
	hooks.Accessed = func(w *interp.Warp, a *interp.Access) {
		if a.IsBlindUpdate() && !w.Block.Owns(a.Lowest) {
			worker.GiveUp() // its effect is not in memory yet
		}
		weighAfter(w, a)
	}
	hooks.Kept = func() { s.changes[worker.Index], sum = s.changes[worker.Index]+sum, 0 }
	return hooks
}

// weighing gives the hooks that tell of changes to global memory, and also sum them by page unless pages is nil.
func weighing(add func(change uint64), pages map[machine.Address]uint64) interp.Hooks {
	return interp.Hooks{
		Accessing: func(w *interp.Warp, a *interp.Access) { add(weigh(w.Block, a, ^uint64(0), pages)) },
		Accessed:  func(w *interp.Warp, a *interp.Access) { add(weigh(w.Block, a, 1, pages)) },
	}
}

// weigh gives the weight, times a sign, of the bytes that an access may change.
func weigh(b *interp.Block, a *interp.Access, sign uint64, pages map[machine.Address]uint64) (total uint64) {
	switch {
	case a.Kind == interp.Load, len(a.Parts) == 1 && b.Owns(a.Lowest) && b.Owns(a.Highest):
		return 0
	case a.IsRun() && pages == nil:
		data, _ := b.Execution.Memory.Slice(a.Lowest, a.Highest.Sub(a.Lowest)+uint64(a.Size))
		return sign * weight(a.Lowest, data)
	}
	var highest machine.Address
	for lane := range a.Mask.Lanes() {
		address := a.Address(lane)
		if b.Owns(address) || address <= highest && repeats(a, lane) {
			continue
		}
		highest = max(highest, address)
		data, _ := b.Execution.Memory.Slice(address, uint64(a.Size))
		sum := sign * weight(address, data)
		if total += sum; pages != nil {
			pages[address/pageSize] += sum
		}
	}
	return total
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
