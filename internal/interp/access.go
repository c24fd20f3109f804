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
		if form.kind, form.combine = Update, combiners[v.Op.UpdateBase()]; form.combine == nil {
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
			if a.Result.Bits[lane] == a.Expected.Bits[lane]&a.Bits() {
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
	a.Lowest, a.Highest, a.AnyBits = survey(addresses, a.Mask)
	var doubtful Mask
	if addresses.Undefined != 0 {
		if a.Kind == Load {
			doubtful = addresses.safeToRead(a.Mask)
		}
		w.use(AsAddress, addresses, a.Mask&^doubtful)
	}
	if w.hooks.Accessing != nil || w.hooks.Accessed != nil {
		w.findParts(a)
	}
	if w.hooks.Accessing != nil {
		w.hooks.Accessing(w, a)
	}
	if !w.reachable(a) {
		return
	}
	w.perform(a, form)
	if w.hooks.Accessed != nil {
		w.hooks.Accessed(w, a)
	}
	for lane := range doubtful.Lanes() {
		result.SetTaint(lane, w.computed(addresses.Taint(lane), a.Bits()))
	}
	if form.extend != 0 {
		extendSigns(form.extend, result, a.Mask)
	}
}

// survey spares most later steps a pass over the lanes.
func survey(addresses *Register, mask Mask) (lowest, highest, anyBits uint32) {
	lowest = math.MaxUint32
	if low, past := mask.span(); past-low == mask.Count() {
		for _, address := range addresses.Bits[low:past] {
			lowest, highest, anyBits = min(lowest, uint32(address)), max(highest, uint32(address)), anyBits|uint32(address)
		}
		return lowest, highest, anyBits
	}
	for lane := range mask.Lanes() {
		address := uint32(addresses.Bits[lane])
		lowest, highest, anyBits = min(lowest, address), max(highest, address), anyBits|address
	}
	return lowest, highest, anyBits
}

// reachable ends the launch unless the chip could make the access.
func (w *Warp) reachable(a *Access) bool {
	e := w.execution
	last := uint32(len(e.memory)) - a.Size
	inMemory := a.Lowest >= e.Memory.Base && a.Highest-e.Memory.Base <= last
	if inMemory && (!a.Atomic || a.AnyBits&(a.Size-1) == 0) {
		return true
	}
	w.findParts(a)
	for lane := range a.Mask.Lanes() {
		if address := a.Address(lane); address-e.Memory.Base > last {
			e.fail(w, w.Stray(a, lane))
			break
		} else if inMemory && address%a.Size != 0 {
			e.fail(w, w.Misaligned(lane, a.Object(lane), address, a.Size, a.Size))
			break
		}
	}
	return false
}

func (w *Warp) perform(a *Access, form *accessForm) {
	e := w.execution
	switch {
	case a.Atomic && e.machine.config.Concurrent || a.Kind >= Exchange:
		e.update(a, form)
	case a.Kind == Load:
		e.load(a)
	default:
		if e.store(a) && !w.Block.onStacks(a) {
			e.version++
		}
	}
	if a.Result != nil {
		if a.Result.reset(); form.pointer {
			w.recallPointers(a)
		}
	}
	if (a.Kind == Store || a.Kind == Exchange) && a.Data.object != nil && a.Size >= 4 {
		w.rememberPointers(a)
	}
	if a.Observed && (a.Atomic || a.Waits || a.Mask&w.Uncached != 0) && !w.Block.onStacks(a) {
		w.poll(a)
	}
}

func (e *Execution) load(a *Access) {
	memory, base, addresses, result := e.memory, e.Memory.Base, &a.Addresses.Bits, &a.Result.Bits
	switch {
	case a.Lowest == a.Highest:
		a.Result.fill(read(memory[a.Lowest-base:], a.Size))
	case a.Size == 4:
		for lane := range a.Mask.Lanes() {
			at := uint64(uint32(addresses[lane]) - base)
			result[lane] = uint64(binary.LittleEndian.Uint32(memory[at : at+4]))
		}
	default:
		for lane := range a.Mask.Lanes() {
			result[lane] = read(memory[uint32(addresses[lane])-base:], a.Size)
		}
	}
}

// store reports whether it has changed memory.
func (e *Execution) store(a *Access) bool {
	memory, base, addresses, data := e.memory, e.Memory.Base, &a.Addresses.Bits, &a.Data.Bits
	var changed uint64
	if a.Size == 4 {
		for lane := range a.Mask.Lanes() {
			at := uint64(uint32(addresses[lane]) - base)
			bytes := memory[at : at+4]
			changed |= uint64(binary.LittleEndian.Uint32(bytes)) ^ data[lane]
			binary.LittleEndian.PutUint32(bytes, uint32(data[lane]))
		}
	} else {
		for lane := range a.Mask.Lanes() {
			bytes := memory[uint32(addresses[lane])-base:]
			changed |= read(bytes, a.Size) ^ data[lane]
			write(bytes, a.Size, data[lane])
		}
	}
	return changed&a.Bits() != 0
}

// update does an atomic access of any kind, a lane at a time.
func (e *Execution) update(a *Access, form *accessForm) {
	for lane := range a.Mask.Lanes() {
		for offset := a.Address(lane) - e.Memory.Base; ; {
			old := e.fetch(offset, a.Size)
			next := old
			if a.Kind == Update {
				next = form.combine(old, a.Data.Bits[lane]) & a.Bits()
			} else if a.Kind != Load && (a.Expected == nil || a.Expected.Bits[lane]&a.Bits() == old) {
				next = a.Data.Bits[lane] & a.Bits()
			}
			if a.Result != nil {
				a.Result.Bits[lane] = old
			}
			if next == old || e.replace(offset, a.Size, old, next) {
				break
			}
		}
	}
}

// around gives the aligned 8 bytes that hold an offset, and the place of its bits in them.
func (e *Execution) around(offset uint32) (word *uint64, shift uint32) {
	return (*uint64)(unsafe.Pointer(&e.memory[offset&^7])), offset % 8 * 8
}

func (e *Execution) fetch(offset, size uint32) uint64 {
	word, shift := e.around(offset)
	return atomic.LoadUint64(word) >> shift & (math.MaxUint64 >> (64 - 8*size))
}

// replace is a compare-and-swap, which may fail for a change to the bytes nearby.
func (e *Execution) replace(offset, size uint32, old, next uint64) bool {
	if e.version++; !e.machine.config.Concurrent {
		write(e.memory[offset:], size, next)
		return true
	}
	word, shift := e.around(offset)
	before := atomic.LoadUint64(word)&^(math.MaxUint64>>(64-8*size)<<shift) | old<<shift
	return atomic.CompareAndSwapUint64(word, before, before^(old^next)<<shift)
}

// Peek reads up to 8 bytes of device memory, or gives false for an address outside it.
func Peek(memory *machine.Memory, address, size uint32) (bits uint64, ok bool) {
	var padded [8]byte
	bytes, ok := memory.Slice(address, uint64(size))
	copy(padded[:], bytes)
	return binary.LittleEndian.Uint64(padded[:]), ok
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
	for lane := range mask.Lanes() {
		r.Bits[lane], _ = ir.Eval(op, r.Bits[lane], 0)
	}
	for lane := range (r.Undefined & mask).Lanes() {
		r.taints[lane].Bits, _ = ir.Eval(op, r.taints[lane].Bits, 0)
	}
}
