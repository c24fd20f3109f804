package wasi

import (
	"github.com/simtbox/simtbox/internal/host/acl"
	"github.com/simtbox/simtbox/internal/wasm"
)

// nullRange is the addresses that trap. WebAssembly has no such thing, so an
// access subtracts it in 32 bits and adds it back as its static offset, which
// does not wrap. The range is the far end of the stack.
const nullRange = acl.NullRange

// widestAccess is the size of the largest load or store.
const widestAccess = 8

// needsGuard leaves out accesses to globals and to the stack frame, and those
// through a pointer that has just been used.
func (w *rewriter) needsGuard(in *wasm.Instruction) bool {
	address := w.operands.address(in)
	return in.Bits < nullRange && address != frameAddress && (w.watches || !w.operands.used[address])
}

// guardAccess replaces a load or a store.
func (w *rewriter) guardAccess(in *wasm.Instruction) {
	info := in.Op.Info()
	stores := info.Class == wasm.Store
	var value uint32
	if stores {
		// The types' codes count down from I32, as the added locals go up.
		value = valueLocal + uint32(wasm.I32-info.Params[1])
		w.local(wasm.LocalSet, value)
	}
	w.local(wasm.LocalTee, addressLocal)
	w.global(wasm.GlobalSet, addressGlobal)
	if w.watches {
		w.watchAccess(uint32(in.Bits), uint32(info.Size), stores)
	}
	w.local(wasm.LocalGet, addressLocal)
	w.i32(nullRange)
	w.Op(wasm.I32Sub)
	if stores {
		w.local(wasm.LocalGet, value)
	}
	w.Op(in.Op, uint32(in.Align), uint32(in.Bits)+nullRange)
}

func (w *rewriter) watchAccess(offset, size uint32, stores bool) {
	start, extent, writes := uint32(loadStartGlobal), uint32(loadSizeGlobal), uint32(0)
	if stores {
		start, extent, writes = storeStartGlobal, storeSizeGlobal, 1
	}
	address := func() {
		w.local(wasm.LocalGet, addressLocal)
		w.i32(offset)
		w.Op(wasm.I32Add)
	}
	address()
	w.global(wasm.GlobalGet, start)
	w.Op(wasm.I32Sub)
	w.global(wasm.GlobalGet, extent)
	w.Op(wasm.I32LtU)
	w.Open(wasm.If)
	address()
	w.i32(size)
	w.callWatch(writes)
	w.Op(wasm.End)
}

func (w *rewriter) callWatch(writes uint32) {
	w.i32(writes)
	w.Op(wasm.Call, w.watchHelper)
	w.Op(wasm.Drop)
}

// writeWatchHelper writes the function that calls watch, and after a race also
// tick: only that notes the stack, which takes time.
func (w *rewriter) writeWatchHelper() {
	for param := range uint32(3) {
		w.Op(wasm.LocalGet, param)
	}
	w.Op(wasm.Call, w.watch)
	w.Open(wasm.If)
	w.forceTick()
	w.Op(wasm.End)
	w.i32(0)
	w.Op(wasm.End)
}

// guardBulk comes before a memory.copy or a memory.fill, whose time grows with its length.
func (w *rewriter) guardBulk(op wasm.Opcode) {
	const to, from, length = bulkLocal, bulkLocal + 1, bulkLocal + 2
	get := func(locals ...uint32) {
		for _, local := range locals {
			w.local(wasm.LocalGet, local)
		}
	}
	w.local(wasm.LocalSet, length)
	w.local(wasm.LocalSet, from)
	w.local(wasm.LocalSet, to)
	w.charge(func() {
		get(length)
		w.i32(2)
		w.Op(wasm.I32ShrU)
	})
	if w.watches {
		w.global(wasm.GlobalGet, storeSizeGlobal)
		w.Open(wasm.If)
		get(to, length)
		if w.callWatch(1); op == wasm.MemoryCopy {
			get(from, length)
			w.callWatch(0)
		}
		w.Op(wasm.End)
	}
	// A guarded load of each range's first byte finds a null or a device pointer.
	get(length)
	w.Open(wasm.If)
	pointers := []uint32{from, to}
	if op == wasm.MemoryFill {
		pointers = pointers[1:]
	}
	for _, pointer := range pointers {
		get(pointer)
		w.guardAccess(&wasm.Instruction{Op: wasm.I32Load8U})
		w.Op(wasm.Drop)
	}
	w.Op(wasm.End)
	get(to, from, length)
}
