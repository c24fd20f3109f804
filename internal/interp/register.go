package interp

import "github.com/simtbox/simtbox/internal/machine"

// Lanes has a word for each lane of a warp.
type Lanes = [WarpSize]uint64

// Register is one value in every lane. Only the lanes that computed it count.
//
// Most values are the same in all lanes or step evenly from one to the next. Such a
// value is kept as a pattern, and its lanes are written out only if someone needs them.
//
// If a register is allocated alone, all that a pattern needs shares a cache line, and no vector of lanes crosses one.
type Register struct {
	// object is what the value points into, as far as that is known. If the
	// lanes differ it is mixed, and objects has each one's.
	object *Object
	// Undefined has the lanes in which some bits were never initialised.
	Undefined Mask
	// steps go with lanes[0], which is always up to date.
	steps steps
	form  form
	// lanes are zero-extended.
	lanes   Lanes
	objects *[WarpSize]*Object
	taints  *[WarpSize]Taint
}

// form says how a Register holds its value. With none of the flags, it is in the lanes alone.
type form uint8

const (
	patterned form = 1 << iota
	// uniform is a pattern without steps.
	uniform
	// short is a pattern of 32-bit values, which may wrap around.
	short
	// unwritten is a pattern whose lanes have not been written out.
	unwritten
)

// Bits gives the lanes, to be read.
func (r *Register) Bits() *Lanes {
	if r.form&unwritten != 0 {
		r.writeOut()
	}
	return &r.lanes
}

func (r *Register) writeOut() {
	r.form &^= unwritten
	if r.form&uniform != 0 {
		fillLanes(&r.lanes, r.lanes[0])
	} else {
		spreadLanes(&r.lanes, r.pattern(), r.width())
	}
}

func (r *Register) pattern() Pattern { return Pattern{r.lanes[0], r.steps} }

// Pattern gives the value's, if it is kept as one that does not wrap around.
func (r *Register) Pattern() (p Pattern, ok bool) {
	if r.form&patterned != 0 {
		_, _, ok = r.span()
	}
	return r.pattern(), ok
}

// width has a bit for each of a patterned value's.
func (r *Register) width() uint64 { return r.form.bits() }

func (f form) bits() uint64 { return ^uint64(0) >> (f & short / short * 32 & 63) }

// At is a lane's bits.
func (r *Register) At(lane int) uint64 {
	if r.form&unwritten == 0 {
		return r.lanes[lane&laneBits]
	}
	return r.pattern().At(lane) & r.width()
}

// Address is a lane's value as a pointer.
func (r *Register) Address(lane int) machine.Address { return machine.Address(r.At(lane)) }

// overwrite gives the lanes, to be set. The others may be spoilt.
func (r *Register) overwrite() *Lanes {
	r.form = 0
	return &r.lanes
}

// edit gives the lanes, to be changed.
func (r *Register) edit() *Lanes {
	r.Bits()
	return r.overwrite()
}

func (r *Register) fill(bits uint64) {
	r.lanes[0], r.steps, r.form = bits, steps{}, patterned|uniform|unwritten
}

// setPattern takes short as its width, or 0.
func (r *Register) setPattern(p Pattern, width form) {
	r.lanes[0], r.steps, r.form = p.Base, p.steps, patterned|unwritten|width
	if p.Step|p.Jump == 0 {
		r.form = patterned | uniform | unwritten
	}
}

// reset makes the value a plain number with all its bits defined.
func (r *Register) reset() { r.object, r.Undefined = nil, 0 }

// nonzero gives the lanes of the mask in which the value is not zero.
func (r *Register) nonzero(mask Mask) Mask {
	if r.form&uniform == 0 {
		return nonzeroLanes(r.Bits()) & mask
	}
	if r.lanes[0] == 0 {
		return 0
	}
	return mask
}

func (r *Register) copyBits(from *Register) {
	if from.form&patterned == 0 {
		r.lanes, r.form = from.lanes, 0
	} else {
		r.lanes[0], r.steps, r.form = from.lanes[0], from.steps, from.form|unwritten
	}
}

// copyFrom takes a value in the lanes of the mask, and may spoil the others.
func (r *Register) copyFrom(from *Register, mask Mask) {
	if r == from {
		return
	}
	r.copyBits(from)
	r.object, r.Undefined = from.objectOf(mask), 0
	if r.object == mixed {
		r.object = nil
	} else if from.Undefined&mask == 0 {
		return
	}
	r.mergeMarks(from, mask)
}

// merge takes a value in the lanes of the mask, and keeps the others.
func (r *Register) merge(from *Register, mask Mask) {
	if r.form&from.form&patterned == 0 || r.pattern() != from.pattern() || r.width() != from.width() {
		lanes := r.edit()
		blendLanes(lanes, from.Bits(), lanes, mask)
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

// takeLane gives one lane the value that another register has in any lane, and may spoil those not taken.
func (r *Register) takeLane(lane int, from *Register, source int) {
	r.overwrite()[lane] = from.Bits()[source]
	r.setObject(lane, from.objectAt(source))
	r.SetTaint(lane, from.Taint(source))
}
