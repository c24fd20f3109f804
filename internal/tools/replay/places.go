package replay

import (
	"fmt"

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
}

func (p *place) is(at report.Location) bool { return p.line == at.Line && p.file == at.File }

// site is what stepping needs to know of an instruction.
type site struct {
	*place
	// library code runs within the step of its call, whatever its own branches do.
	library bool
	// madeUp code has no line of its own.
	madeUp bool
}

type places struct {
	bySite []*site
	byKey  map[string]*place
	// usersBranch remembers interp.UsersBranch.
	usersBranch map[*ir.Block]bool
}

func newPlaces() places {
	return places{byKey: map[string]*place{}, usersBranch: map[*ir.Block]bool{}}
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
	for _, code := range []*ir.Block{loop.Header, loop.Last} {
		if code.Kind == ir.If && (!loop.Contains(code.Succs[0]) || !loop.Contains(code.Succs[1])) {
			return all.isUsersBranch(lines, code)
		}
	}
	return true
}

// maxCallers bounds what a step says of a recursion.
const maxCallers = 16

func (all *places) of(w *interp.Warp) *site {
	at := w.Site()
	if at.ID >= len(all.bySite) {
		all.bySite = append(all.bySite, make([]*site, at.ID+1-len(all.bySite))...)
	}
	if all.bySite[at.ID] != nil {
		return all.bySite[at.ID]
	}
	lines := at.Module.Lines
	var frames []report.Location
	for caller := at; caller != nil && len(frames) <= maxCallers; caller = caller.Caller {
		frames = append(frames, lines.UserFrames(uint32(caller.Pos))...)
	}
	s := &site{place: all.intern(frames), library: lines.InLibrary(uint32(at.Pos)), madeUp: len(frames) == 0 || lines.MadeUp(uint32(at.Pos))}
	all.bySite[at.ID] = s
	return s
}

func (all *places) intern(frames []report.Location) *place {
	p, key := &place{}, ""
	for i, frame := range frames {
		if i == 0 {
			p.file, p.line, p.function = frame.File, frame.Line, frame.Function
		} else {
			p.callers = append(p.callers, frame.Function)
		}
		key += fmt.Sprintln(frame.File, frame.Line, frame.Function)
	}
	if all.byKey[key] == nil {
		all.byKey[key] = p
	}
	return all.byKey[key]
}
