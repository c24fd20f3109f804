package replay

import (
	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/data/values"
	"github.com/simtbox/simtbox/internal/interp"
)

// touched is the part of an access that goes to one object, which may be nil.
type touched struct {
	interp.Part
	object  *object
	size    uint32
	writes  bool
	offsets [interp.WarpSize]int64
}

func opOf(kind interp.AccessKind) Op { return [...]Op{Read, Write, Atomic}[min(kind, interp.Exchange)] }

// beforeAccess comes first so that a new object is read before it changes, and
// so that a checker's finding about the access can be tied to it.
func (r *recorder) beforeAccess(w *interp.Warp, a *interp.Access) {
	if !r.step(w) {
		return
	}
	state := &r.warps[w.Index]
	r.accessing, r.accessStart = a, len(state.touched)
	for _, part := range a.Parts {
		// The compiler's temporaries are of no interest, nor is its way to pass a struct.
		if o := part.Object; o != nil && o.Space == interp.Local && o.Name == "" || r.execution.IsArgument(o) {
			continue
		}
		state.did(part.Mask)
		if part.Object == nil || part.Object.Space != interp.Local && !part.Object.Constant {
			state.busy |= part.Mask
		}
		for lane := range part.Mask.Lanes() {
			o := r.objects.find(a, part.Object, lane)
			last := len(state.touched) - 1
			if last < r.accessStart || state.touched[last].object != o {
				state.touched = append(state.touched, touched{Part: interp.Part{Object: part.Object}, object: o, size: a.Size, writes: a.Kind != interp.Load})
				last++
			}
			t := &state.touched[last]
			t.Mask |= interp.Lane(lane)
			t.offsets[lane] = int64(a.Address(lane))
			if o != nil {
				t.offsets[lane] = o.offset(w, lane, a.Address(lane))
			}
		}
	}
}

func (r *recorder) afterAccess(w *interp.Warp, a *interp.Access) {
	if w.Block == r.block {
		r.keepAccess(w, a, true)
	}
}

// keepAccess adds an access to the open step. One that was not done has no values.
func (r *recorder) keepAccess(w *interp.Warp, a *interp.Access, done bool) {
	r.accessing = nil
	parts := r.warps[w.Index].touched[r.accessStart:]
	for i := range parts {
		t := &parts[i]
		r.open.events++
		if done && t.writes && t.object != nil && t.object.Space == Local {
			r.storeToVariable(w, a, t.Part, t.object)
		}
		if r.open.kept == nil {
			continue
		}
		for _, piece := range t.pieces(a) {
			access := r.describeAccess(a, t, piece, done)
			r.open.kept.Accesses = append(r.open.kept.Accesses, access)
			r.values += len(access.Offsets) + len(access.Values) + len(access.Old)
		}
	}
}

// piece is a number within the bytes of an access.
type piece struct {
	offset uint32
	values.Scalar
}

// pieces cuts an access into the object's own numbers, where it fits them.
func (t *touched) pieces(a *interp.Access) []piece {
	whole := []piece{{0, values.ScalarOf(typeOfAccess(a))}}
	o, start := t.object, t.offsets[t.Mask.First()]
	if o == nil {
		return whole
	}
	var pieces []piece
	for done := uint32(0); done < a.Size; {
		stride := int64(o.ElementSize)
		m := memberAt(o.members, uint32(((start+int64(done))%stride+stride)%stride))
		if m == nil || done+m.Size > a.Size {
			if len(pieces) > 0 && !o.plain() { // the rest is padding
				done++
				continue
			}
			return whole
		}
		pieces = append(pieces, piece{done, values.ScalarOf(m)})
		done += m.Size
	}
	if cast := whole[0].Kind == hostabi.KindFloat; cast && len(pieces) == 1 && pieces[0].Kind != hostabi.KindFloat || o.guessed && pieces[0] != whole[0] {
		return whole
	}
	return pieces
}

func memberAt(members []values.Member, offset uint32) *hostabi.Type {
	for _, m := range members {
		if m.Offset == offset {
			return m.Type
		}
	}
	return nil
}

func (r *recorder) describeAccess(a *interp.Access, t *touched, p piece, done bool) Access {
	access := Access{Op: opOf(a.Kind), Object: -1, Mask: uint32(t.Mask), Size: p.Size, Values: []string{Uninitialized}}
	if t.object != nil {
		access.Object = t.object.index
	}
	for lane := range t.Mask.Lanes() {
		access.Offsets = append(access.Offsets, t.offsets[lane]+int64(p.offset))
	}
	format := func(bits func(lane int) uint64) []string {
		return texts(t.Mask, func(lane int) string { return p.Format(bits(lane) >> (8 * p.offset)) })
	}
	found := func(lane int) uint64 { return a.Result.At(lane) }
	switch {
	case !done:
	case a.Kind == interp.Load:
		access.Values = format(found)
	case a.Kind == interp.Store:
		access.Values = format(func(lane int) uint64 { return a.Data.At(lane) })
	default:
		access.Old, access.Values = format(found), format(func(lane int) uint64 { return r.leftBy(a, lane) })
	}
	return access
}

// leftBy is what a lane's atomic left in memory, which the next lane there found.
func (r *recorder) leftBy(a *interp.Access, lane int) uint64 {
	for later := range (a.Mask >> lane >> 1 << 1 << lane).Lanes() {
		if a.Address(later) == a.Address(lane) {
			return a.Result.At(later)
		}
	}
	bits, _ := interp.Peek(r.execution.Memory, a.Address(lane), a.Size)
	return bits
}
