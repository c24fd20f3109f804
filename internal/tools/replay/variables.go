package replay

import (
	"math/bits"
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
	types       []*hostabi.Type
	// layouts is by index into Description.Variables, and inMemory has that index, or -1.
	layouts  map[int]*layout
	inMemory map[*interp.Object]int
	// slots is by warp, and then by index into list.
	slots [][]*slot
	// truncated tells that some variables or members are not followed.
	truncated bool
}

// layout is what is followed of a variable.
type layout struct {
	members []member
	// hasRoles tells that some of its bytes are the library's business.
	hasRoles bool
}

type member struct {
	values.Member
	// parts are the member itself, unless it has a role.
	parts    []values.Member
	variable int
	// indices are into list, by the depth of a recursion, once the member has been set there.
	indices map[int]int
}

type slot struct {
	// index is into list.
	index  int
	source *hostabi.Variable
	// in is the call that it belongs to, or nil if that is not known.
	in    *frame
	set   interp.Mask
	parts []part
}

type part struct {
	set, undefined interp.Mask
	bits           [interp.WarpSize]uint64
}

func (p *part) known() interp.Mask { return p.set &^ p.undefined }

// handedBack is a function's store to a part of a variable of scalar code.
type handedBack struct {
	member    *member
	part      int
	bits      uint64
	undefined interp.Mask
}

func newVariables(description *hostabi.Description, warps int) variables {
	return variables{
		description: description, list: []Variable{}, layouts: map[int]*layout{}, inMemory: map[*interp.Object]int{}, slots: make([][]*slot, warps),
	}
}

func (all *variables) layoutOf(variable int) *layout {
	if known := all.layouts[variable]; known != nil {
		return known
	}
	l := &layout{}
	if variable < 0 || variable >= len(all.description.Variables) {
		return l
	}
	for _, m := range values.Outline(all.description, all.description.Type(all.description.Variables[variable].Type)) {
		l.hasRoles = l.hasRoles || m.Type.Role != ""
		if parts := partsOf(all.description, m); len(parts) > 0 && len(l.members) == maxListedMembers {
			all.truncated = true
		} else if len(parts) > 0 {
			l.members = append(l.members, member{m, parts, variable, map[int]int{}})
		}
	}
	all.layouts[variable] = l
	return l
}

// layoutIn is layoutOf for an object on a stack.
func (all *variables) layoutIn(o *interp.Object) *layout {
	variable, known := all.inMemory[o]
	if !known {
		variable = slices.IndexFunc(all.description.Variables, func(v hostabi.Variable) bool {
			return v.Name == o.Name && v.Line == o.Where.Line && all.description.Type(v.Type) == o.Type
		})
		all.inMemory[o] = variable
	}
	return all.layoutOf(variable)
}

// slotOf gives a member as it is seen from a place, or nil past the limit.
func (all *variables) slotOf(warp int, m *member, at *place) *slot {
	source, depth := &all.description.Variables[m.variable], 0
	in := frameOf(source, at)
	if in != nil {
		depth = in.depth
	}
	index, listed := m.indices[depth]
	if !listed {
		if len(all.list) == maxVariables {
			all.truncated = true
			return nil
		}
		index, m.indices[depth] = len(all.list), len(all.list)
		all.list = append(all.list, Variable{
			Name: source.Name + m.Path, Function: source.Function, Line: source.Line, Depth: depth, Type: typeName(m.Type), Role: m.Type.Role,
		})
		all.types = append(all.types, m.Type)
	}
	for len(all.slots[warp]) <= index {
		all.slots[warp] = append(all.slots[warp], nil)
	}
	if all.slots[warp][index] == nil {
		all.slots[warp][index] = &slot{index: index, source: source, parts: make([]part, len(m.parts))}
	}
	all.slots[warp][index].in = in
	return all.slots[warp][index]
}

// describeSet gives a variable's values in some lanes of the warp with an index into the recorder's list.
func (r *recorder) describeSet(warp, index int, mask interp.Mask) Set {
	if warp > 0 && r.core != nil && !r.core.function.Execution.HasThreads() {
		mask = 1
	}
	set, s, t := Set{Variable: index, Mask: uint32(mask)}, r.variables.slots[warp][index], r.variables.types[index]
	switch t.Role {
	case hostabi.RoleLocalTensor, hostabi.RoleGlobalTensor:
		r.describeTensor(&set, s)
	case hostabi.RoleRegister:
		r.variables.describeRegister(&set, s)
	case hostabi.RoleMask:
		describeMask(&set, s)
	default:
		set.Values = texts(mask, func(lane int) string {
			if !s.parts[0].known().Has(lane) {
				return Uninitialized
			}
			return values.ScalarOf(t).Format(s.parts[0].bits[lane])
		})
	}
	return set
}

func (r *recorder) variablesOf(warp int) []Set {
	sets := []Set{}
	for index, s := range r.variables.slots[warp] {
		if s != nil && s.set != 0 {
			sets = append(sets, r.describeSet(warp, index, s.set))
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

// assign sets a part of a member in some lanes, within the open step.
func (r *recorder) assign(warp int, m *member, i int, mask, undefined interp.Mask, bits func(lane int) uint64) {
	s := r.variables.slotOf(warp, m, r.open.at)
	if s == nil {
		return
	}
	if fresh := mask &^ s.set; fresh != 0 {
		r.declare(warp, s, fresh)
	}
	p := &s.parts[i]
	for lane := range mask.Lanes() {
		p.bits[lane] = bits(lane)
	}
	s.set, p.set, p.undefined = s.set|mask, p.set|mask, p.undefined&^mask|undefined&mask
	if isTensor(m.Type) && r.core != nil && warp == 0 {
		r.core.noteTensor(r.variables.list[s.index], r.variables.tensorOf(s.index, s, 0))
	}
	step := r.open.kept
	if step == nil {
		return
	}
	at := slices.IndexFunc(step.Sets, func(set Set) bool { return set.Variable == s.index })
	if at < 0 {
		at, step.Sets = len(step.Sets), append(step.Sets, Set{Variable: s.index})
	}
	step.Sets[at] = Set{Variable: s.index, Mask: step.Sets[at].Mask | uint32(mask)}
}

// closeSets gives the open step's variables their values, now that all their parts are set.
func (r *recorder) closeSets() {
	for i := range r.open.kept.Sets {
		if set := &r.open.kept.Sets[i]; set.Values == nil {
			*set = r.describeSet(r.open.index, set.Variable, interp.Mask(set.Mask))
			r.values += len(set.Values) + len(set.Elements)
		}
	}
}

func (r *recorder) markVariable(w *interp.Warp, call *interp.Call) {
	first, value := w.Active.First(), call.Args[1]
	operand := uint32(call.Args[2].At(first))
	offset, size := operand&(1<<hostabi.MarkedSizeShift-1), operand>>hostabi.MarkedSizeShift
	if size == 0 {
		size = r.guessMarkedSize(w, value)
	}
	members, isCounter := r.variables.layoutOf(int(call.Args[0].At(first))).members, r.beforeMark(w, call.Instruction)
	for i := range members {
		for k, p := range members[i].parts {
			if into := p.Offset - offset; into < min(size, 8) && r.step(w) {
				r.assign(r.indexOf(w), &members[i], k, w.Active, value.Undefined, func(lane int) uint64 { return value.At(lane) >> (8 * into) })
				r.open.shows = r.open.shows || !isCounter
			}
		}
	}
}

// guessMarkedSize relies on the bits being zero-extended.
func (r *recorder) guessMarkedSize(w *interp.Warp, value *interp.Register) (size uint32) {
	if op := r.instruction.Args[1].Op; op == wasm.I64Load || op == ir.Phi || op == ir.Param || op == wasm.Select {
		return 8
	}
	for lane := range w.Active.Lanes() {
		size = max(size, uint32(bits.Len64(value.At(lane)|1)+7)/8)
	}
	return size
}

// storeToVariable follows a variable that lives in memory.
func (r *recorder) storeToVariable(w *interp.Warp, a *interp.Access, stored interp.Part) {
	o, members := stored.Object, r.variables.layoutIn(stored.Object).members
	for i := range members {
		for k, p := range members[i].parts {
			var mask interp.Mask
			for lane := range stored.Mask.Lanes() {
				if offset := o.Offset(w, lane, a.Address(lane)); offset < int64(p.Offset+p.Type.Size) && int64(p.Offset) < offset+int64(a.Size) {
					mask |= interp.Lane(lane)
				}
			}
			if mask == 0 {
				continue
			}
			read := func(lane int) uint64 {
				bits, _ := interp.Peek(r.execution.Memory, o.Address(w, lane).Add(uint64(p.Offset)), p.Type.Size)
				return bits
			}
			if o.OfScalar {
				change := handedBack{&members[i], k, read(0), a.Data.Undefined >> mask.First() & 1}
				same := func(old handedBack) bool { return old.member == change.member && old.part == k }
				r.core.handedBack = append(slices.DeleteFunc(r.core.handedBack, same), change)
			} else if r.step(w) {
				r.assign(r.indexOf(w), &members[i], k, mask, a.Data.Undefined, read)
			}
		}
	}
}
