package check

import (
	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
	"github.com/simtbox/simtbox/internal/wasm"
)

// Programs make atomics for bytes and halves out of those for words. Such an update may leave
// unset bytes of its word as they are, or replace them, and uses them only if it does neither.
// And and or do so bit by bit, which is how threads fill a bitmap that nobody has cleared.

// checkUpdate follows an update or a compare-and-swap, whose result has the taint that memory had before any lane.
func (l *launch) checkUpdate(w *interp.Warp, b *block, a *interp.Access, p *piece) {
	tainted := a.Result.Undefined | a.Data.Undefined
	if a.Expected != nil {
		tainted |= a.Expected.Undefined
	}
	if isCopy(a) && a.Data.Undefined&p.lanes != 0 {
		// A copy moves whole blocks, and carries the unset rest of one whether it combines or not.
		garbage := *p
		garbage.lanes &= a.Data.Undefined
		l.stored(w, b, a, &garbage)
		tainted &^= garbage.lanes
	}
	for lane := range (tainted & p.lanes).Lanes() {
		offset, old := p.offset(a, lane), a.Result.Taint(lane)
		old.Bits &= p.contents.undefinedBitsAt(offset, a.Size)
		left, operand, harmless := updateUnset(a, lane, old.Bits)
		if a.Kind == interp.CompareExchange {
			left, operand, harmless = swapUnset(w, a, p.object, lane, old)
		}
		if !harmless || splitsByte(left) && len(p.contents.taints) >= maxStoredTaints {
			l.reportUse(w, lane, 1, old, say.Phrase("is updated atomically"))
			left, old.Bits = 0, 0
		}
		if operand.Bits&a.Bits() != 0 {
			l.reportUse(w, lane, 1, operand, say.Phrase("goes into an atomic operation"))
		}
		a.Result.SetTaint(lane, old)
		l.leaveUnset(w, b, a, p, lane, left)
	}
}

func splitsByte(bits uint64) bool { return bytesOf(bits, 0)|bytesOf(bits, 0xff) != 0xff }

// leaveUnset gives a lane's word the unset bits that its update has left. A byte
// that stays partly unset is a bug once it is used, or turns out to be a result.
func (l *launch) leaveUnset(w *interp.Warp, b *block, a *interp.Access, p *piece, lane int, left uint64) {
	offset, old := p.offset(a, lane), a.Result.Taint(lane)
	p.contents.set(offset, uint64(a.Size), ^bytesOf(left, 0))
	if !splitsByte(left) {
		if splitsByte(old.Bits) {
			p.contents.dropTaints(offset, uint64(a.Size))
		}
		return
	}
	t := newStoredTaint(w, a, p, lane, interp.Taint{Bits: left, Origin: old.Origin, Computed: w.Site()})
	if t.significance = essential; p.target != nil {
		p.target.undefinedCopy = l.undefinedCopyBy(w, b)
		filled := old.Bits &^ left
		p.target.hasSetBits = p.target.hasSetBits || filled&a.Data.At(lane) != 0
		p.target.hasClearedBits = p.target.hasClearedBits || filled&^a.Data.At(lane) != 0
		// A program that writes both values does not count on zeros, and its bitmap may end within a byte.
		if p.target.hasSetBits && p.target.hasClearedBits {
			t.significance = optional
		}
	}
	p.contents.keepTaint(offset, ^bytesOf(left, 0), t)
}

// bytesOf has a bit for each byte of a word that has a given value.
func bytesOf(word uint64, value uint8) (bytes uint8) {
	for i := range 8 {
		if uint8(word>>(8*i)) == value {
			bytes |= 1 << i
		}
	}
	return bytes
}

// updateUnset gives the unset bits that an update leaves, and the taint of its operand.
func updateUnset(a *interp.Access, lane int, unset uint64) (left uint64, operand interp.Taint, harmless bool) {
	data, v := a.Data.At(lane), a.Instruction
	zeros, ones := byteBits(bytesOf(data, 0)), byteBits(bytesOf(data, 0xff))
	var kept, replaced uint64
	switch base := v.Op.UpdateBase(); {
	case v.Calls(hostabi.Atomic):
		if op := hostabi.CombineOp(v.Args[2].Aux); op == hostabi.AddF16x2 || op == hostabi.AddBF16x2 {
			for _, half := range [...]uint64{0xffff, 0xffff0000} {
				if data&half&0x7fff7fff == 0 {
					kept |= half
				}
			}
		}
	case v.Op.Info().Class != wasm.AtomicUpdate:
	case base == wasm.I32AtomicRMWAnd:
		kept, replaced = data, ^data
	case base == wasm.I32AtomicRMWOr:
		kept, replaced = ^data, data
	case base == wasm.I32AtomicRMWXor || data&-data&unset != 0:
		kept = zeros
	default:
		// What is added to a byte that is set may carry or borrow into the unset ones above.
		kept = zeros | ones
	}
	return unset & kept, a.Data.Taint(lane), unset&^(kept|replaced) == 0
}

// swapUnset is updateUnset for a compare-and-swap, whose operands may have unset bits of an earlier read of the same word.
func swapUnset(w *interp.Warp, a *interp.Access, object *interp.Object, lane int, old interp.Taint) (left uint64, operand interp.Taint, harmless bool) {
	isOfWord := func(t interp.Taint) bool {
		return t.Bits&a.Bits() == 0 || t.Origin == old.Origin ||
			object.IsSameMemory(t.Origin.Object) && t.Origin.Offset == object.Offset(w, lane, a.Address(lane))
	}
	expected, data, whollyUnset := a.Expected.Taint(lane), a.Data.Taint(lane), old.Bits == a.Bits()
	changed := (a.Data.At(lane) ^ a.Result.At(lane)) & a.Bits()
	switch {
	case !isOfWord(expected) || expected.Computed != nil && old.Bits == 0:
		return old.Bits, expected, true
	case whollyUnset && expected.Bits&a.Bits() == 0:
		return 0, interp.Taint{}, false
	case !a.Wrote().Has(lane):
		return old.Bits, interp.Taint{}, true
	case !isOfWord(data):
		return 0, data, true
	case data.Bits&changed != 0 || whollyUnset && data.Computed != nil:
		return 0, data, true
	}
	// A first guess at the word happens to be right about its unset bytes, and writes them back.
	return old.Bits & (data.Bits | ^expected.Bits&byteBits(bytesOf(changed, 0))), interp.Taint{}, true
}

func (l *launch) checkNarrowResult(w *interp.Warp, a *interp.Access, p *piece) {
	if lane := p.lanes.First(); a.Size == 2 && a.Observed && a.Instruction.Calls(hostabi.Atomic) {
		l.report(findingKey{kind: report.Portability, warning: true, site: w.Site()}, p.lanes.Count(), func() report.Finding {
			return w.Finding(report.Portability, lane, say.F("%s atomically and uses the old value, which the chip does not return reliably for one half or bfloat16_t; use a pair of them, or a float", describeAccess(w, a, p.object, lane)))
		})
	}
}
