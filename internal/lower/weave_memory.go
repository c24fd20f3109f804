package lower

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/wasm"
)

// maxSpan is how far apart the lanes of one access may be if they share a base.
// With maxDisplacement, maxFolded and maxLookahead it stays within machine.GuardSize.
const (
	maxSpan         = 32 << 10
	maxDisplacement = 4 << 10
)

// access is a load or store of a group.
type access struct {
	// op is the plain scalar instruction.
	op ir.Op
	// address is relative to the static offset, which for device memory is the
	// size of the engine's area. That keeps a kernel out of it.
	address operand
	static  uint64
	// displacement is a constant part of a varying address, which is left out of
	// it so that neighbouring accesses share their lanes' bounds checks.
	displacement int64
	// private memory is touched by no other core, and has room to spare around it.
	private bool
	// oftenContiguous says that varying addresses are worth testing.
	oftenContiguous bool
}

func (a access) size() int64 { return int64(a.op.Info().Size) }

// rebase turns a device address into an offset. One below the device's wraps
// around to one past the end of memory.
func (w *weaver) rebase(address *ir.Value) *ir.Value {
	return w.with(wasm.I32Sub, address, int64(w.config.Base))
}

func (w *weaver) accessOf(v *ir.Value) access {
	a := access{op: v.Op, address: w.operands(v.Args[0])[0], static: machine.EngineSize, private: w.shared[v.Args[0]]}
	o := &a.address
	if v.Op == opPeer {
		return w.peerAccess(*o, v.Aux)
	}
	if o.offsets != nil && slices.Max(o.offsets)-slices.Min(o.offsets) > maxSpan {
		*o = operand{w.anything(), i32, w.vectorsOfOperand(*o)}
	} else {
		a.oftenContiguous = mayBeContiguous(w.flow, v.Args[0], a.size(), new(guessBudget))
	}
	if o.varying {
		addend := int64(0)
		if base, n := splitConstant(v.Args[0]); w.config.Base != 0 && w.segmentOf[v.Args[0].Block.Index] == w.segment {
			o.parts, addend = w.spread(base), n
			a.displacement = nearPart(addend, maxDisplacement)
		}
		o.parts = w.zipWith(wasm.I32x4Add, o.parts, w.splat(w.rebase(w.i32(int(addend-a.displacement)))))
	} else {
		o.parts = []*ir.Value{w.rebase(o.parts[0])}
	}
	return a
}

func (w *weaver) peerAccess(index operand, array uint64) access {
	// An address must not be negative before its static offset is added.
	start := w.with(wasm.I32Add, w.state, arrayMargin)
	if index.varying {
		index.parts = w.zipWith(wasm.I32x4Add, w.zipWith(wasm.I32x4Shl, index.parts, w.i32(2)), w.splat(start))
	} else {
		index.parts = []*ir.Value{w.add(start, w.with(wasm.I32Shl, index.parts[0], 2))}
		index.shape = w.linear(i32, 0, func(lane int) int64 { return 4 * index.offset(lane) })
	}
	return access{op: wasm.I32Load, address: index, static: array - arrayMargin, private: true}
}

const guessBudget = 32

// mayBeContiguous guesses whether a varying value often grows by step from lane
// to lane, as one that is clamped, wrapped or swizzled does.
// It looks at no more values than the budget allows.
func mayBeContiguous(fl *flow, v *ir.Value, step int64, budget *int) bool {
	if stride, regular := fl.of(v).stride(); !fl.of(v).varying {
		return regular && stride == step
	} else if *budget--; *budget < 0 {
		return false
	}
	may := func(arg *ir.Value) bool { return mayBeContiguous(fl, arg, step, budget) }
	isIndexFromMemory := func(arg *ir.Value) bool { return isLoad(arg) && fl.of(arg).varying }
	switch op := generic(v.Op); op {
	case wasm.I32Shl:
		shift := v.Args[1]
		return shift.Op == ir.Const && shift.Aux < 4 && step%(1<<shift.Aux) == 0 && mayBeContiguous(fl, v.Args[0], step>>shift.Aux, budget)
	case wasm.I32Add, wasm.I32Sub:
		return !slices.ContainsFunc(v.Args, isIndexFromMemory) && slices.ContainsFunc(v.Args, may)
	case wasm.I32And, wasm.I32Or, wasm.I32Xor, wasm.I32RemS, wasm.I32RemU, wasm.Select, ir.Phi, opLeft,
		wasm.I32WrapI64, wasm.I64ExtendI32S, wasm.I64ExtendI32U:
		return slices.ContainsFunc(v.Args[:min(len(v.Args), 2)], may)
	}
	return false
}

// touch does one instruction of an access, offset bytes after base.
func (w *weaver) touch(a access, op ir.Op, base *ir.Value, offset int64, value ...*ir.Value) *ir.Value {
	static := a.static + uint64(a.displacement+offset)
	switch {
	case a.static == machine.EngineSize:
		return w.opAux(op, static, append([]*ir.Value{base}, value...)...)
	case len(value) > 0:
		w.storeState(base, int(static), value[0])
		return nil
	}
	return w.loadState(resultType(op, nil), base, int(static))
}

// fromLowest gives the address of the lowest lane, and each lane's offset from that.
func (w *weaver) fromLowest(address operand) (base *ir.Value, offsets []int64) {
	offsets = make([]int64, w.width)
	copy(offsets, address.offsets)
	lowest := slices.Min(offsets)
	for lane := range offsets {
		offsets[lane] -= lowest
	}
	return w.with(wasm.I32Add, address.parts[0], lowest), offsets
}

func isRun(offsets []int64, step int64) bool {
	stride, regular := shape{offsets: offsets}.stride()
	return regular && stride == step
}

// ifContiguous tests at run time whether a full group's varying addresses are
// consecutive, and if so passes them on as such.
func (w *weaver) ifContiguous(a access, fast func(access) []*ir.Value, slow func() []*ir.Value) []*ir.Value {
	if !a.oftenContiguous {
		return slow()
	}
	if a.private && w.mask != w.fullMask() {
		return w.ifActiveContiguous(a, fast, slow)
	}
	run := a
	run.address = w.runFrom(w.lane(a.address, 0), a.size())
	same := w.zip(wasm.I32x4Eq, a.address.parts, w.vectorsOfOperand(run.address))
	for _, vector := range same[1:] {
		same[0] = w.op(wasm.V128And, same[0], vector)
	}
	irregular := w.op(wasm.I32Or, w.with(wasm.I32Xor, w.op(wasm.I32x4Bitmask, same[0]), 1<<quad-1), w.op(wasm.I32Xor, w.mask, w.fullMask()))
	return w.either(w.with(wasm.I32Eq, irregular, 0), func() []*ir.Value { return fast(run) }, slow)
}

// ifActiveContiguous leaves the inactive lanes out of that test.
func (w *weaver) ifActiveContiguous(a access, fast func(access) []*ir.Value, slow func() []*ir.Value) []*ir.Value {
	merge := func(vectors []*ir.Value) *ir.Value {
		all := vectors[0]
		for _, vector := range vectors[1:] {
			all = w.op(wasm.V128Or, all, vector)
		}
		return all
	}
	active := w.expandMask(w.mask)
	starts := w.zip(wasm.I32x4Sub, a.address.parts, w.vectorsOfOperand(w.runFrom(w.i32(0), a.size())))
	// If they are all the same, so is their union.
	start := merge(w.zip(wasm.V128And, starts, active))
	start = w.op(wasm.V128Or, start, w.permute(start, 4, 2, 3, 0, 1))
	start = w.op(wasm.V128Or, start, w.permute(start, 4, 1, 0, 3, 2))
	others := merge(w.zip(wasm.V128Andnot, active, w.zipWith(wasm.I32x4Eq, starts, start)))
	run := a
	run.address = w.runFrom(w.opAux(wasm.I32x4ExtractLane, 0, start), a.size())
	return w.either(w.with(wasm.I32Eq, w.op(wasm.I32x4Bitmask, others), 0), func() []*ir.Value { return fast(run) }, slow)
}

func (w *weaver) runFrom(first *ir.Value, step int64) operand {
	return operand{w.linear(i32, 0, func(lane int) int64 { return int64(lane) * step }), i32, []*ir.Value{first}}
}

func (w *weaver) load(a access) []*ir.Value {
	t := a.op.Info().Result
	one := func(_ *ir.Value, args []*ir.Value) *ir.Value { return w.touch(a, a.op, args[0], 0) }
	switch {
	case a.address.isUniform():
		return []*ir.Value{one(nil, a.address.parts)}
	case a.address.varying:
		return w.ifContiguous(a, w.loadRegular, func() []*ir.Value {
			// Inactive lanes read the first byte that there is.
			address := a.address
			if w.mask != w.fullMask() {
				address.parts = w.zip(wasm.V128And, address.parts, w.expandMask(w.mask))
			}
			return w.everyLane(t, []operand{address}, one)
		})
	case w.config.Base != 0 || a.private:
		// Inactive lanes are near an active one, so the guards keep them within memory.
		return w.loadRegular(a)
	}
	return w.either(w.isFull(),
		func() []*ir.Value { return w.loadRegular(a) },
		func() []*ir.Value { return w.eachLaneInLoop(t, []operand{a.address}, one) })
}

// loadRegular reads all lanes, at constant offsets from one base.
func (w *weaver) loadRegular(a access) (vectors []*ir.Value) {
	t := a.op.Info().Result
	base, offsets := w.fromLowest(a.address)
	scalars, known := map[int64]*ir.Value{}, map[[quad]int64]*ir.Value{}
	for chunk := range slices.Chunk(offsets, lanesPerVector(t)) {
		var key [quad]int64
		copy(key[:], chunk)
		if known[key] == nil {
			known[key] = w.loadVector(a, base, chunk, scalars)
		}
		vectors = append(vectors, known[key])
	}
	return vectors
}

// wordsOf numbers offsets in words from the lowest, and counts the words that
// they span: 0 if they are not whole words apart.
func wordsOf(offsets []int64) (words []int, span int) {
	for _, offset := range offsets {
		distance := int(offset - slices.Min(offsets))
		if distance%4 != 0 {
			return nil, 0
		}
		words = append(words, distance/4)
	}
	return words, slices.Max(words) + 1
}

func (w *weaver) loadVector(a access, base *ir.Value, offsets []int64, scalars map[int64]*ir.Value) *ir.Value {
	size, lowest := a.size(), slices.Min(offsets)
	switch contiguous := isRun(offsets, size); {
	case contiguous && size >= 4:
		return w.touch(a, wasm.V128Load, base, lowest)
	case contiguous && a.op == wasm.I32Load16S:
		return w.touch(a, wasm.V128Load16x4S, base, lowest)
	case contiguous && a.op == wasm.I32Load16U:
		return w.touch(a, wasm.V128Load16x4U, base, lowest)
	case contiguous && a.op == wasm.I32Load8S:
		return w.op(wasm.I32x4ExtendLowI16x8S, w.op(wasm.I16x8ExtendLowI8x16S, w.touch(a, wasm.V128Load32Zero, base, lowest)))
	case contiguous:
		return w.op(wasm.I32x4ExtendLowI16x8U, w.op(wasm.I16x8ExtendLowI8x16U, w.touch(a, wasm.V128Load32Zero, base, lowest)))
	}
	if words, span := wordsOf(offsets); size == 4 && span == quad {
		return w.permute(w.touch(a, wasm.V128Load, base, lowest), 4, words...)
	} else if size == 4 && span > quad && span <= 2*quad {
		// The second vector ends with the last word, so that nothing past it is touched.
		for i, word := range words {
			if word >= quad {
				words[i] += 2*quad - span
			}
		}
		return w.shuffleWords(w.touch(a, wasm.V128Load, base, lowest), w.touch(a, wasm.V128Load, base, lowest+4*int64(span-quad)), words...)
	}
	lanes := make([]*ir.Value, len(offsets))
	for i, offset := range offsets {
		if scalars[offset] == nil {
			scalars[offset] = w.touch(a, a.op, base, offset)
		}
		lanes[i] = scalars[offset]
	}
	return w.pack(lanes)[0]
}

func (w *weaver) store(a access, v *ir.Value) {
	operands := []operand{a.address, w.operands(v)[0]}
	one := func(_ *ir.Value, args []*ir.Value) *ir.Value { return w.touch(a, a.op, args[0], 0, args[1]) }
	switch {
	case a.address.isUniform() && operands[1].isUniform():
		one(nil, []*ir.Value{a.address.parts[0], operands[1].parts[0]})
	case a.address.isUniform():
		w.eachLaneInLoop(void, operands, one)
	case a.address.varying:
		w.ifContiguous(a,
			func(run access) []*ir.Value {
				if run.private && w.mask != w.fullMask() {
					w.storeBlended(run, operands[1])
				} else {
					w.storeRegular(run, operands[1])
				}
				return nil
			},
			func() []*ir.Value { return w.everyLane(void, []operand{w.orSink(a.address), operands[1]}, one) })
	case a.private && areApart(a.address.offsets, a.size()) && w.mask != w.fullMask():
		w.storeBlended(a, operands[1])
	default:
		w.either(w.isFull(), only(func() { w.storeRegular(a, operands[1]) }), only(func() { w.eachLaneInLoop(void, operands, one) }))
	}
}

// orSink sends the inactive lanes to the margin below the core's stacks, which nothing reads.
func (w *weaver) orSink(address operand) operand {
	if w.mask != w.fullMask() {
		sink := w.splat(w.with(wasm.I32Sub, w.field(StateStacks), ScratchMargin/2))
		address.parts = w.selectLanes(i32, w.expandMask(w.mask), address.parts, repeatValue(sink, len(address.parts)))
	}
	return address
}

func areApart(offsets []int64, size int64) bool {
	sorted := slices.Sorted(slices.Values(offsets))
	for i := range sorted[1:] {
		if sorted[i+1]-sorted[i] < size {
			return false
		}
	}
	return true
}

// storeBlended writes back what the inactive lanes' places held.
func (w *weaver) storeBlended(a access, value operand) {
	old := a
	old.op = plainLoad(value.t, uint8(a.size()), false)
	w.storeRegular(a, operand{w.anything(), value.t, w.selectLanes(value.t, w.expandMask(w.mask), w.vectorsOfOperand(value), w.loadRegular(old))})
}

// storeRegular writes all lanes, at constant offsets from one base.
func (w *weaver) storeRegular(a access, value operand) {
	base, offsets := w.fromLowest(a.address)
	size, per := a.size(), lanesPerVector(value.t)
	for first := 0; first < w.width; first += per {
		chunk := offsets[first : first+per]
		if words, span := wordsOf(chunk); size == 4 && span == quad && areApart(chunk, size) && !isRun(chunk, size) {
			lanes := make([]int, quad)
			for lane, word := range words {
				lanes[word] = lane
			}
			w.touch(a, wasm.V128Store, base, slices.Min(chunk), w.permute(w.vectorsOfOperand(value)[first/per], 4, lanes...))
			continue
		} else if !isRun(chunk, size) {
			for i, offset := range chunk {
				w.touch(a, a.op, base, offset, w.lane(value, first+i))
			}
			continue
		}
		switch vector := w.vectorsOfOperand(value)[first/per]; size {
		case 1:
			w.touch(a, wasm.I32Store, base, chunk[0], w.opAux(wasm.I32x4ExtractLane, 0, w.permute(vector, 1, 0, 4, 8, 12)))
		case 2:
			w.touch(a, wasm.I64Store, base, chunk[0], w.opAux(wasm.I64x2ExtractLane, 0, w.permute(vector, 2, 0, 2, 4, 6)))
		default:
			w.touch(a, wasm.V128Store, base, chunk[0], vector)
		}
	}
}

// publishAbsent fills the group's part of the array that the block publishes
// into, in case the group does not come there.
func (w *weaver) publishAbsent(b *ir.Block) {
	for _, v := range b.Values {
		if v.Op == opPublish && !w.team.together(b) {
			w.writeArray(v.Aux, w.spread(v.Args[1]))
		}
	}
}

func (w *weaver) publish(v *ir.Value) {
	parts := w.spread(v.Args[0])
	if w.mask != w.fullMask() {
		parts = w.selectLanes(i32, w.expandMask(w.mask), parts, w.spread(v.Args[1]))
	}
	w.writeArray(v.Aux, parts)
}

func (w *weaver) writeArray(array uint64, parts []*ir.Value) {
	base := w.add(w.state, w.with(wasm.I32Shl, w.firstThread, 2))
	for i, part := range parts {
		w.storeState(base, int(array)+16*i, part)
	}
}
