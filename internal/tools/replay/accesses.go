package replay

import (
	"encoding/binary"
	"slices"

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

// hides tells what is of no interest: the compiler's temporaries and its way to pass a struct, and the library's own state.
func (r *recorder) hides(w *interp.Warp, o *interp.Object) bool {
	switch {
	case o == nil:
		return hasSpans(w)
	case o.Space == interp.Local && o.Name == "" || r.execution.IsArgument(o):
		return true
	case r.core == nil:
		return false
	case o.Space == interp.Local:
		return hasSpans(w) || r.variables.layoutIn(o).hasRoles
	}
	return o.Internal || o.OfScalar || o.Constant && (isWhole(w) || r.places.of(w).library)
}

// beforeAccess comes first so that a new object is read before it changes, and
// so that a checker's finding about the access can be tied to it.
func (r *recorder) beforeAccess(w *interp.Warp, a *interp.Access) {
	if !r.follows(w) {
		return
	}
	shows := func(part interp.Part) bool { return !r.hides(w, part.Object) }
	if r.accessing = nil; r.core != nil && !slices.ContainsFunc(a.Parts, shows) || !r.step(w) {
		return
	}
	if r.accessing, r.accessor = a, w; hasSpans(w) {
		for _, part := range a.Parts {
			if !shows(part) {
				continue
			}
			if r.objectOf(nil, part.Object, a.Lowest, a.Lowest); r.open.kept != nil {
				r.addToSpans(a, part)
			}
		}
		return
	}
	state := &r.warps[r.indexOf(w)]
	r.accessStart = len(state.touched)
	for _, part := range a.Parts {
		if !shows(part) {
			continue
		}
		r.open.shows = true
		state.did(part.Mask)
		if part.Object == nil || part.Object.Space != interp.Local && !part.Object.Constant {
			state.busy |= part.Mask
		}
		for lane := range part.Mask.Lanes() {
			o := r.objectOf(a, part.Object, a.Address(lane), a.Address(lane).Add(uint64(a.Size)))
			if o != nil && o.Space == Local && w.Block != r.block {
				o.Pipe = r.open.pipe
			}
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
	if !r.follows(w) {
		return
	}
	if r.accessing != nil {
		r.keepAccess(w, a, true)
	}
	for _, part := range a.Parts {
		if o := part.Object; a.Kind != interp.Load && !isWhole(w) && o != nil && o.Name != "" && (o.Space == interp.Local && !o.OfOtherBlock || o.OfScalar) {
			r.storeToVariable(w, a, part)
		}
	}
	// A step that is full ends only here, so that it has the variables that its last access sets.
	if r.block != nil && r.open.events >= maxEvents {
		r.open.isOver, r.open.header = true, nil
	}
}

// keepAccess adds an access to the open step. One that was not done has no values.
func (r *recorder) keepAccess(w *interp.Warp, a *interp.Access, done bool) {
	if r.accessing = nil; hasSpans(w) {
		return
	}
	parts := r.warps[r.indexOf(w)].touched[r.accessStart:]
	for i := range parts {
		t := &parts[i]
		// A hybrid kernel's objects depend on the window, which its steps must not.
		if i == 0 || r.core == nil {
			r.open.events++
		}
		if r.open.kept == nil {
			continue
		}
		for _, piece := range t.pieces(a) {
			access := r.describeAccess(a, t, piece, done)
			r.open.kept.Accesses = append(r.open.kept.Accesses, access)
			r.values += len(access.Offsets) + len(access.Values) + len(access.Old) + len(access.Bytes)/4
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
	var latest func(lane int) uint64
	format := func(bits func(lane int) uint64) []string {
		latest = bits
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
	if o := t.object; done && r.core != nil && o != nil && o.Space != Local && (t.writes || o.Space != Shared) {
		for lane := range t.Mask.Lanes() {
			access.Bytes = append(access.Bytes, binary.LittleEndian.AppendUint64(nil, latest(lane)>>(8*p.offset))[:p.Size]...)
		}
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
