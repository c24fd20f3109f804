package interp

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

func (r *Register) fill(bits uint64) {
	for lane := range r.Bits {
		r.Bits[lane] = bits
	}
}

// reset makes the value a plain number with all its bits defined.
func (r *Register) reset() { r.object, r.Undefined = nil, 0 }

// nonzero gives the lanes of the mask in which the value is not zero.
func (r *Register) nonzero(mask Mask) Mask {
	var found Mask
	for lane := WarpSize - 1; lane >= 0; lane-- {
		var bit Mask
		if r.Bits[lane] != 0 {
			bit = 1
		}
		found = found<<1 | bit
	}
	return found & mask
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
	for lane := range mask.Lanes() {
		r.Bits[lane] = from.Bits[lane]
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
