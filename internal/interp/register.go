package interp

import "github.com/simtbox/simtbox/internal/machine"

// Register is one value in every lane. Only the lanes that computed it count.
type Register struct {
	// object is what the value points into, as far as that is known. If the
	// lanes differ it is mixed, and objects has each one's.
	object  *Object
	objects *[WarpSize]*Object
	taints  *[WarpSize]Taint
	// Undefined has the lanes in which some bits were never initialised.
	Undefined Mask
	// Bits are zero-extended.
	Bits [WarpSize]uint64
}

// Address is a lane's value as a pointer.
func (r *Register) Address(lane int) machine.Address { return machine.Address(r.Bits[lane&laneBits]) }

func (r *Register) fill(bits uint64) {
	for lane := 0; lane < WarpSize; lane += 4 {
		r.Bits[lane], r.Bits[lane+1], r.Bits[lane+2], r.Bits[lane+3] = bits, bits, bits, bits
	}
}

// reset makes the value a plain number with all its bits defined.
func (r *Register) reset() { r.object, r.Undefined = nil, 0 }

// nonzero gives the lanes of the mask in which the value is not zero.
func (r *Register) nonzero(mask Mask) Mask {
	var found uint64
	for lane := 0; lane < WarpSize; lane += 4 {
		four := (*[4]uint64)(r.Bits[lane:])
		found |= (truth(four[0] != 0) | truth(four[1] != 0)<<1 | truth(four[2] != 0)<<2 | truth(four[3] != 0)<<3) << (lane & laneBits)
	}
	return Mask(found) & mask
}

// copyFrom takes a value in the lanes of the mask, and may spoil the others.
func (r *Register) copyFrom(from *Register, mask Mask) {
	r.Bits, r.object, r.Undefined = from.Bits, from.objectOf(mask), 0
	if r.object == mixed {
		r.object = nil
	} else if from.Undefined&mask == 0 {
		return
	}
	r.mergeMarks(from, mask)
}

// merge takes a value in the lanes of the mask, and keeps the others.
func (r *Register) merge(from *Register, mask Mask) {
	if low, past := mask.span(); past-low == mask.Count() {
		copy(r.Bits[low:past], from.Bits[low:past])
	} else {
		for lane := range mask.Lanes() {
			r.Bits[lane] = from.Bits[lane]
		}
	}
	r.mergeMarks(from, mask)
}

func (r *Register) mergeMarks(from *Register, mask Mask) {
	if r.object != from.object || r.object == mixed {
		for lane := range mask.Lanes() {
			r.setObject(lane, from.objectAt(lane))
		}
	}
	r.Undefined &^= mask
	for lane := range (from.Undefined & mask).Lanes() {
		r.SetTaint(lane, from.taints[lane])
	}
}

// takeLane gives one lane the value that another register has in any lane.
func (r *Register) takeLane(lane int, from *Register, source int) {
	r.Bits[lane] = from.Bits[source]
	r.setObject(lane, from.objectAt(source))
	r.SetTaint(lane, from.Taint(source))
}
