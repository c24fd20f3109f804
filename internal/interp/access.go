package interp

import (
	"encoding/binary"
	"math"
	"sync/atomic"
	"unsafe"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/wasm"
)

func formOf(v *ir.Value) *accessForm {
	if v.Op == ir.Intrinsic {
		op := hostabi.CombineOp(v.Args[2].Aux)
		if v.Calls(hostabi.Atomic64) {
			return &accessForm{kind: Update, size: 8, align: 8, atomic: true, combine: op.Apply64}
		}
		combine := func(old, operand uint64) uint64 { return uint64(op.Apply(uint32(old), uint32(operand))) }
		return &accessForm{kind: Update, size: op.Size(), align: op.Size(), atomic: true, combine: combine}
	}
	info := v.Op.Info()
	form := &accessForm{
		size: uint32(info.Size), align: uint32(min(v.Align, info.Size)),
		atomic: info.Class >= wasm.AtomicLoad, extend: extensions[v.Op],
	}
	switch info.Class {
	case wasm.Store, wasm.AtomicStore:
		form.kind = Store
	case wasm.CompareExchange:
		form.kind = CompareExchange
	case wasm.AtomicUpdate:
		form.kind, form.combine = Update, combiners[v.Op.UpdateBase()]
		if form.combine == nil {
			form.kind = Exchange
		}
	}
	return form
}

var extensions = map[ir.Op]ir.Op{
	wasm.I32Load8S: wasm.I32Extend8S, wasm.I32Load16S: wasm.I32Extend16S,
	wasm.I64Load8S: wasm.I64Extend8S, wasm.I64Load16S: wasm.I64Extend16S, wasm.I64Load32S: wasm.I64Extend32S,
}

var combiners = map[ir.Op]func(old, operand uint64) uint64{
	wasm.I32AtomicRMWAdd: func(old, operand uint64) uint64 { return old + operand },
	wasm.I32AtomicRMWSub: func(old, operand uint64) uint64 { return old - operand },
	wasm.I32AtomicRMWAnd: func(old, operand uint64) uint64 { return old & operand },
	wasm.I32AtomicRMWOr:  func(old, operand uint64) uint64 { return old | operand },
	wasm.I32AtomicRMWXor: func(old, operand uint64) uint64 { return old ^ operand },
}

// Bits has a bit for each that the access moves.
func (a *Access) Bits() uint64 { return math.MaxUint64 >> (64 - 8*a.Size) }

// Wrote gives the lanes that have written, once Accessed.
func (a *Access) Wrote() (lanes Mask) {
	switch a.Kind {
	case Load:
		return 0
	case CompareExchange:
		for lane := range a.Mask.Lanes() {
			if a.Result.At(lane) == a.Expected.At(lane)&a.Bits() {
				lanes |= Lane(lane)
			}
		}
		return lanes
	}
	return a.Mask
}

// access does one memory instruction for the active lanes.
func (w *Warp) access(form *accessForm, v *ir.Value, result, addresses, first, second *Register) {
	e := w.execution
	a := &e.access
	a.Kind, a.Atomic, a.Observed, a.Waits = form.kind, form.atomic, form.observed, form.waits
	a.Mask, a.Size, a.Align, a.Instruction = w.Active, form.size, form.align, v
	a.Addresses, a.Data, a.Expected, a.Result = addresses, first, nil, result
	switch form.kind {
	case Load:
		a.Data = nil
	case Store:
		a.Result = nil
	case CompareExchange:
		a.Data, a.Expected = second, first
	}
	a.survey()
	var onlyChoosing Mask
	if addresses.Undefined != 0 {
		if a.Kind == Load {
			onlyChoosing = addresses.safeToRead(a.Mask)
		}
		w.use(AsAddress, addresses, a.Mask&^onlyChoosing)
	}
	if w.hooks.Accessing != nil || w.hooks.Accessed != nil || e.worker != nil {
		w.findParts(a)
	}
	if w.hooks.Accessing != nil {
		w.hooks.Accessing(w, a)
	}
	if !w.reachable(a) {
		return
	}
	if !w.perform(a, form) {
		w.state = faulted
		e.GiveUp()
		return
	}
	if w.hooks.Accessed != nil {
		w.hooks.Accessed(w, a)
	}
	for lane := range onlyChoosing.Lanes() {
		result.SetTaint(lane, w.computed(addresses.Taint(lane), a.Bits()))
	}
	if form.extend != 0 {
		extendSigns(form.extend, result, a.Mask)
	}
}

// survey finds the pattern and the bounds of the addresses, which spares most later steps a pass over the lanes.
func (a *Access) survey() {
	r, mask := a.Addresses, a.Mask
	first, past := mask.span()
	if past-first == 1 {
		a.Pattern, a.Regular = Stepping(r.At(first), 0), true
	} else if a.Pattern, a.Regular = r.Pattern(); !a.Regular {
		a.Pattern, a.Regular = findPattern(r.Bits(), mask)
	}
	var lowest, highest, anyBits uint64
	switch p := a.Pattern; {
	case a.Regular && p.Jump == 0:
		from, to := p.At(first), p.At(past-1)
		lowest, highest, anyBits = min(from, to), max(from, to), from|uint64(p.Step)
	case a.Regular && mask == AllLanes:
		lowest, highest = p.extremes()
		anyBits = p.Base | uint64(p.Step|p.Jump)
	default:
		lowest, highest, anyBits = boundsOf(r.Bits(), mask, &a.scratch)
	}
	a.Lowest, a.Highest, a.AnyBits = machine.Address(lowest), machine.Address(highest), machine.Address(anyBits)
}

// Outside gives those of the lanes whose bytes do not lie within size bytes from their own start. The starts have no rows.
func (a *Access) Outside(lanes Mask, starts Pattern, size uint64) Mask {
	last := size - uint64(a.Size)
	if size < uint64(a.Size) {
		return lanes
	}
	if a.Regular && a.Pattern.steps == starts.steps || lanes&(lanes-1) == 0 {
		if first := lanes.First(); a.Addresses.At(first)-starts.At(first) <= last {
			return 0
		}
		return lanes
	}
	var outside Mask
	addresses, start, step := a.Addresses.Bits(), starts.Base, uint64(starts.Step)
	for lane := range addresses {
		if addresses[lane]-start > last {
			outside |= Lane(lane)
		}
		start += step
	}
	return outside & lanes
}

// IsRun reports whether each lane's bytes follow those of the lane before, with none left out.
func (a *Access) IsRun() bool {
	return a.Regular && a.Pattern.Jump == 0 && a.Mask.IsRun() && (a.Pattern.Step == int32(a.Size) || a.Mask&(a.Mask-1) == 0)
}

// perform reports false if the access ends a wave.
func (w *Warp) perform(a *Access, form *accessForm) bool {
	e := w.execution
	switch far := a.farLanes(); {
	case e.worker != nil:
		if !w.performInWave(a, form) {
			return false
		}
	case far == 0:
		w.move(a, form, e.window, a.Mask)
	default:
		if near := a.Mask &^ far; near != 0 {
			w.move(a, form, e.window, near)
		}
		w.move(a, form, e.Memory.Far(), far)
	}
	if a.Result != nil {
		a.Result.reset()
		// Scalar code hands on most pointers through structs, and is seldom what takes the time.
		if form.pointer || w.Block.IsScalar() && a.Size >= 4 {
			w.recallPointers(a)
		}
	}
	if (a.Kind == Store || a.Kind == Exchange) && a.Data.object != nil && a.Size >= 4 {
		w.rememberPointers(a)
	}
	if a.Observed && (a.Atomic || a.Waits || a.Mask&w.Uncached != 0 || w.invalidated) && !w.Block.onStacks(a) {
		w.poll(a)
	}
	return true
}

// move does an access for those of its lanes that go to one region.
func (w *Warp) move(a *Access, form *accessForm, region machine.Region, lanes Mask) {
	switch e := w.execution; {
	case a.Atomic && e.machine.config.Concurrent || a.Kind >= Exchange:
		e.update(a, form, region, lanes)
	case a.Kind == Load:
		a.load(region, lanes)
	default:
		if a.store(region, lanes) && !w.Block.onStacks(a) {
			e.version++
		}
	}
}

func (a *Access) load(region machine.Region, lanes Mask) {
	memory, base := region.Bytes, uint64(region.Base)
	switch lowest := uint64(a.Lowest) - base; {
	case a.Lowest == a.Highest:
		a.Result.fill(read(memory[lowest:], a.Size))
	case a.Size == 4 && lanes == AllLanes && a.IsRun():
		loadWords(a.Result.overwrite(), (*words)(memory[lowest:]))
	case a.Size == 4:
		gatherWords(a.Result.overwrite(), memory, a.Addresses.Bits(), base, lanes)
	default:
		addresses, result := a.Addresses.Bits(), a.Result.overwrite()
		for lane := range lanes.Lanes() {
			result[lane] = read(memory[addresses[lane]-base:], a.Size)
		}
	}
}

// store reports whether it has changed memory.
func (a *Access) store(region machine.Region, lanes Mask) bool {
	memory, base, data := region.Bytes, uint64(region.Base), a.Data.Bits()
	if a.Size == 4 && lanes == AllLanes && a.IsRun() {
		return storeWords((*words)(memory[uint64(a.Lowest)-base:]), data)
	}
	addresses := a.Addresses.Bits()
	if a.Size == 4 {
		return scatterWords(memory, addresses, base, data, lanes)
	}
	var changed uint64
	for lane := range lanes.Lanes() {
		bytes := memory[addresses[lane]-base:]
		changed |= read(bytes, a.Size) ^ data[lane]
		write(bytes, a.Size, data[lane])
	}
	return changed&a.Bits() != 0
}

// update does an atomic access of any kind, a lane at a time.
func (e *Execution) update(a *Access, form *accessForm, region machine.Region, lanes Mask) {
	addresses := a.Addresses.Bits()
	for lane := range lanes.Lanes() {
		for offset := addresses[lane] - uint64(region.Base); ; {
			old := fetch(region.Bytes, offset, a.Size)
			next := old
			if a.Kind == Update {
				next = form.combine(old, a.Data.At(lane)) & a.Bits()
			} else if a.Kind != Load && (a.Expected == nil || a.Expected.At(lane)&a.Bits() == old) {
				next = a.Data.At(lane) & a.Bits()
			}
			if a.Result != nil {
				a.Result.overwrite()[lane] = old
			}
			if next == old || e.replace(region.Bytes, offset, a.Size, old, next) {
				break
			}
		}
	}
}

// around gives the aligned 8 bytes that hold an offset, and the place of its bits in them.
func around(memory []byte, offset uint64) (word *uint64, shift uint64) {
	return (*uint64)(unsafe.Pointer(&memory[offset&^7])), offset % 8 * 8
}

func fetch(memory []byte, offset uint64, size uint32) uint64 {
	word, shift := around(memory, offset)
	return atomic.LoadUint64(word) >> shift & (math.MaxUint64 >> (64 - 8*size))
}

// replace is a compare-and-swap, which may fail for a change to the bytes nearby.
func (e *Execution) replace(memory []byte, offset uint64, size uint32, old, next uint64) bool {
	e.version++
	if !e.machine.config.Concurrent {
		write(memory[offset:], size, next)
		return true
	}
	word, shift := around(memory, offset)
	before := atomic.LoadUint64(word)&^(math.MaxUint64>>(64-8*size)<<shift) | old<<shift
	return atomic.CompareAndSwapUint64(word, before, before^(old^next)<<shift)
}

// Peek reads up to 8 bytes of device memory, or gives false for an address outside it.
func Peek(memory *machine.Memory, address machine.Address, size uint32) (bits uint64, ok bool) {
	bytes, ok := memory.Slice(address, uint64(size))
	return machine.Extend(bytes, false), ok
}

func read(bytes []byte, size uint32) uint64 {
	switch size {
	case 1:
		return uint64(bytes[0])
	case 2:
		return uint64(binary.LittleEndian.Uint16(bytes))
	case 4:
		return uint64(binary.LittleEndian.Uint32(bytes))
	}
	return binary.LittleEndian.Uint64(bytes)
}

func write(bytes []byte, size uint32, bits uint64) {
	switch size {
	case 1:
		bytes[0] = byte(bits)
	case 2:
		binary.LittleEndian.PutUint16(bytes, uint16(bits))
	case 4:
		binary.LittleEndian.PutUint32(bytes, uint32(bits))
	default:
		binary.LittleEndian.PutUint64(bytes, bits)
	}
}

func extendSigns(op ir.Op, r *Register, mask Mask) {
	if r.form&uniform != 0 {
		bits, _ := ir.Eval(op, r.lanes[0], 0)
		r.fill(bits)
	} else {
		for lane := range mask.Lanes() {
			r.lanes[lane], _ = ir.Eval(op, r.lanes[lane], 0)
		}
	}
	for lane := range (r.Undefined & mask).Lanes() {
		r.taints[lane].Bits, _ = ir.Eval(op, r.taints[lane].Bits, 0)
	}
}
