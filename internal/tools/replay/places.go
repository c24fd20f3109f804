package replay

import (
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/debuginfo"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/report"
)

// place is a source line as reached through certain calls. Equal places are one pointer.
type place struct {
	file     string
	line     int
	function string
	callers  []string
	// in is nil outside the user's source.
	in *frame
}

// frame is a function of the user's as reached through certain calls. Equal frames are one pointer.
type frame struct {
	frameKey
	// depth counts its callers of the same name.
	depth int
	// line is where it was at the step that is stamp - 1, if that was within it.
	line, stamp int
}

type frameKey struct {
	// calledAt is nil in the kernel. The column tells two calls on one line apart.
	calledAt *place
	column   int
	function string
}

type placeKey struct {
	in   *frame
	file string
	line int
}

// outwards gives a place and then that of each call that has led to it.
func (p *place) outwards(yield func(*place) bool) {
	for p != nil && p.in != nil && yield(p) {
		p = p.in.calledAt
	}
}

func (p *place) isWithin(call *frame) bool {
	for outer := range p.outwards {
		if outer.in == call {
			return true
		}
	}
	return false
}

func (p *place) is(at report.Location) bool { return p.line == at.Line && p.file == at.File }

// site is what stepping needs to know of an instruction.
type site struct {
	*place
	column int
	// next is the place of the next thing that shows, once that has been asked for.
	next *place
	// library code runs within the step of its call, whatever its own branches do.
	library bool
	// madeUp code has no line of its own.
	madeUp bool
}

type places struct {
	bySite []*site
	byKey  map[placeKey]*place
	frames map[frameKey]*frame
	// usersBranch remembers interp.UsersBranch.
	usersBranch map[*ir.Block]bool
}

func newPlaces() places {
	return places{byKey: map[placeKey]*place{{}: {}}, frames: map[frameKey]*frame{}, usersBranch: map[*ir.Block]bool{}}
}

func (all *places) isUsersBranch(lines *debuginfo.Table, code *ir.Block) bool {
	users, known := all.usersBranch[code]
	if !known {
		_, users = interp.UsersBranch(lines, code)
		all.usersBranch[code] = users
	}
	return users
}

// isUsersLoop takes a loop for the library's if a test of the library's ends it.
func (all *places) isUsersLoop(lines *debuginfo.Table, loop *ir.Loop) bool {
	test := testOf(loop)
	return test == nil || all.isUsersBranch(lines, test)
}

// maxCallers bounds what a step says of a recursion.
const maxCallers = 16

func (all *places) of(w *interp.Warp) *site { return all.at(w.Site()) }

func (all *places) at(instruction *interp.Site) *site {
	if instruction.ID >= len(all.bySite) {
		all.bySite = append(all.bySite, make([]*site, instruction.ID+1-len(all.bySite))...)
	}
	if known := all.bySite[instruction.ID]; known != nil {
		return known
	}
	s := all.resolve(instruction.Module.Lines, instruction.Pos, instruction.Caller)
	all.bySite[instruction.ID] = s
	return s
}

func (all *places) resolve(lines *debuginfo.Table, pos ir.Pos, calledAt *interp.Site) *site {
	s := &site{place: all.byKey[placeKey{}], library: lines.InLibrary(uint32(pos))}
	if calledAt != nil {
		caller := all.at(calledAt)
		s.place, s.column = caller.place, caller.column
	}
	for _, inlined := range slices.Backward(lines.UserFrames(uint32(pos))) {
		s.place, s.column = all.within(s.place, s.column, inlined), inlined.Column
	}
	s.madeUp = s.in == nil || lines.MadeUp(uint32(pos))
	return s
}

// interrupts tells an instruction of a caller's that the compiler has put off into an inlined call, as it does with arguments.
func (all *places) interrupts(w *interp.Warp, v *ir.Value, call *frame) bool {
	here := all.of(w)
	if call == nil || here.isWithin(call) {
		return false
	}
	if here.next == nil {
		here.next = here.place
		rest := v.Block.Values[max(slices.Index(v.Block.Values, v), 0):]
		if i := slices.IndexFunc(rest, func(later *ir.Value) bool { return isWork(later) || later.Calls(hostabi.MarkVariable) }); i >= 0 {
			here.next = all.resolve(w.Site().Module.Lines, rest[i].Pos, w.Site().Caller).place
		}
	}
	return here.next.isWithin(call)
}

// within gives a place in a function that is called at another.
func (all *places) within(caller *place, column int, at report.Location) *place {
	if caller.in == nil {
		caller = nil
	}
	call := frameKey{caller, column, at.Function}
	in := all.frames[call]
	if in == nil {
		in = &frame{frameKey: call}
		all.frames[call] = in
		for outer := range caller.outwards {
			if outer.function == at.Function {
				in.depth = outer.in.depth + 1
				break
			}
		}
	}
	key := placeKey{in, at.File, at.Line}
	if all.byKey[key] == nil {
		p := &place{file: at.File, line: at.Line, function: at.Function, in: in}
		if caller != nil {
			p.callers = append([]string{caller.function}, caller.callers[:min(len(caller.callers), maxCallers-1)]...)
		}
		all.byKey[key] = p
	}
	return all.byKey[key]
}
