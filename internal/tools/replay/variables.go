package replay

import (
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/data/values"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

const (
	// maxVariables bounds the state of a block. Later ones are not followed.
	maxVariables = 2048
	// maxListedMembers is how much of a struct or array counts as variables.
	maxListedMembers = 64
)

// variables has the value of each member of each variable, in every lane.
type variables struct {
	description *hostabi.Description
	list        []Variable
	scalars     []values.Scalar
	// members is by index into Description.Variables.
	members map[int][]member
	// slots is by warp, and then by index into list.
	slots [][]*slot
	// truncated tells that some variables or members are not followed.
	truncated bool
}

type member struct {
	values.Member
	// index is into list, or -1 until the member is first set.
	index int
}

type slot struct {
	set, undefined interp.Mask
	bits           [interp.WarpSize]uint64
}

func newVariables(description *hostabi.Description, warps int) variables {
	return variables{description: description, list: []Variable{}, members: map[int][]member{}, slots: make([][]*slot, warps)}
}

func (all *variables) membersOf(variable int) []member {
	members, known := all.members[variable]
	if !known && variable >= 0 && variable < len(all.description.Variables) {
		found := values.Members(all.description, all.description.Type(all.description.Variables[variable].Type))
		all.truncated = all.truncated || len(found) > maxListedMembers
		for _, m := range found[:min(len(found), maxListedMembers)] {
			members = append(members, member{m, -1})
		}
		all.members[variable] = members
	}
	return members
}

// slotOf gives nil past the limit.
func (all *variables) slotOf(warp, variable int, m *member) *slot {
	if m.index < 0 {
		if len(all.list) == maxVariables {
			all.truncated = true
			return nil
		}
		source := all.description.Variables[variable]
		m.index = len(all.list)
		all.list = append(all.list, Variable{Name: source.Name + m.Path, Function: source.Function, Type: m.Type.Name})
		all.scalars = append(all.scalars, values.ScalarOf(m.Type))
	}
	for len(all.slots[warp]) <= m.index {
		all.slots[warp] = append(all.slots[warp], nil)
	}
	if all.slots[warp][m.index] == nil {
		all.slots[warp][m.index] = &slot{}
	}
	return all.slots[warp][m.index]
}

func (all *variables) describe(index int, s *slot, mask interp.Mask) Set {
	return Set{index, uint32(mask), texts(mask, func(lane int) string {
		if s.undefined.Has(lane) {
			return Uninitialized
		}
		return all.scalars[index].Format(s.bits[lane])
	})}
}

func (all *variables) state(warp int) []Set {
	sets := []Set{}
	for index, s := range all.slots[warp] {
		if s != nil {
			sets = append(sets, all.describe(index, s, s.set))
		}
	}
	return sets
}

// texts gives a value for each lane, or one if all are equal.
func texts(mask interp.Mask, of func(lane int) string) []string {
	all := make([]string, 0, mask.Count())
	for lane := range mask.Lanes() {
		all = append(all, of(lane))
	}
	if !slices.ContainsFunc(all, func(text string) bool { return text != all[0] }) {
		return []string{all[0]}
	}
	return all
}

// assign sets a member in some lanes, as part of the open step.
func (r *recorder) assign(w *interp.Warp, variable int, m *member, mask, undefined interp.Mask, bits func(lane int) uint64) {
	s := r.variables.slotOf(w.Index, variable, m)
	if s == nil {
		return
	}
	for lane := range mask.Lanes() {
		s.bits[lane] = bits(lane)
	}
	s.set, s.undefined = s.set|mask, s.undefined&^mask|undefined&mask
	step := r.open.kept
	if step == nil {
		return
	}
	i := slices.IndexFunc(step.Sets, func(set Set) bool { return set.Variable == m.index })
	if i < 0 {
		i, step.Sets = len(step.Sets), append(step.Sets, Set{})
	}
	step.Sets[i] = r.variables.describe(m.index, s, mask|interp.Mask(step.Sets[i].Mask))
	r.values += len(step.Sets[i].Values)
}

func (r *recorder) markVariable(w *interp.Warp, call *interp.Call) {
	first, value := w.Active.First(), call.Args[1]
	variable, offset := int(call.Args[0].At(first)), uint32(call.Args[2].At(first))
	// A mark does not say how many members it covers, but they are zero-extended.
	var anyBits uint64
	for lane := range w.Active.Lanes() {
		anyBits |= value.At(lane)
	}
	if op := r.instruction.Args[1].Op; op == wasm.I64Load || op == ir.Phi || op == ir.Param || op == wasm.Select {
		anyBits = 1 << 63
	}
	members := r.variables.membersOf(variable)
	for i := range members {
		if into := members[i].Offset - offset; into == 0 || into < 8 && anyBits>>(8*into) != 0 {
			r.assign(w, variable, &members[i], w.Active, value.Undefined, func(lane int) uint64 { return value.At(lane) >> (8 * into) })
		}
	}
}

// storeToVariable follows a variable that lives in memory.
func (r *recorder) storeToVariable(w *interp.Warp, a *interp.Access, part interp.Part, o *object) {
	members := r.variables.membersOf(o.variable)
	for i := range members {
		m := &members[i]
		var mask interp.Mask
		for lane := range part.Mask.Lanes() {
			if offset := o.offset(w, lane, a.Address(lane)); offset < int64(m.Offset+m.Type.Size) && int64(m.Offset) < offset+int64(a.Size) {
				mask |= interp.Lane(lane)
			}
		}
		if mask != 0 {
			r.assign(w, o.variable, m, mask, a.Data.Undefined, func(lane int) uint64 {
				bits, _ := interp.Peek(r.execution.Memory, part.Object.Address(w, lane).Add(uint64(m.Offset)), m.Type.Size)
				return bits
			})
		}
	}
}
