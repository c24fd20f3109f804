package interp

import (
	"sync"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// maxCallerSites bounds the sites of a recursive kernel. Later ones have no Caller.
const maxCallerSites = 1 << 15

// Site is an instruction with the calls that led to it. A Machine has one Site
// for each, so sites can be compared as pointers.
type Site struct {
	siteKey
	// ID counts the machine's sites from 0, in an order that may depend on timing.
	ID int
	// unset is the Origin of the undefined import here.
	unset Origin
}

type siteKey struct {
	Module *machine.Module
	Pos    ir.Pos
	// Caller is nil in the kernel itself.
	Caller *Site
}

// Stack lists the instruction and its callers, innermost first.
func (s *Site) Stack() (stack []ir.Pos) {
	for ; s != nil; s = s.Caller {
		stack = append(stack, s.Pos)
	}
	return stack
}

// Location is the innermost place in the user's source, or zero for a nil site.
func (s *Site) Location() report.Location {
	for ; s != nil; s = s.Caller {
		if frames := s.Module.Lines.UserFrames(uint32(s.Pos)); len(frames) > 0 {
			return frames[0]
		}
	}
	return report.Location{}
}

// Site finds a site by its ID, or gives nil.
func (e *Execution) Site(id int) *Site {
	all := e.machine.sites
	all.Lock()
	defer all.Unlock()
	if id < 0 || id >= len(all.byID) {
		return nil
	}
	return all.byID[id]
}

func (e *Execution) site(pos ir.Pos, caller *Site) *Site {
	m, key := e.machine, siteKey{e.Module, pos, caller}
	site := m.siteOf[key]
	if site == nil {
		site = m.sites.find(key)
		m.siteOf[site.siteKey] = site
	}
	return site
}

// siteTable is shared by a machine and its workers.
type siteTable struct {
	sync.Mutex
	byID  []*Site
	byKey map[siteKey]*Site
}

func (t *siteTable) find(key siteKey) *Site {
	t.Lock()
	defer t.Unlock()
	if t.byKey[key] == nil && len(t.byID) >= maxCallerSites {
		key.Caller = nil
	}
	if t.byKey[key] == nil {
		site := &Site{siteKey: key, ID: len(t.byID)}
		site.unset = Origin{Source: UnsetVariable, Site: site}
		t.byID, t.byKey[key] = append(t.byID, site), site
	}
	return t.byKey[key]
}

// Site is where the warp is now, or where a copy was issued.
func (w *Warp) Site() *Site {
	if w.frame == nil {
		return w.Block.issuedAt
	}
	return w.frame.site(w.execution)
}

func (f *frame) site(e *Execution) *Site {
	in, caller := f.current, f.callSite(e)
	if site := in.site; site == nil || site.Caller != caller || site.Module != e.Module {
		in.site = e.site(in.pos, caller)
	}
	return in.site
}

func (f *frame) callSite(e *Execution) *Site {
	if f.calledAt == nil && f.caller != nil {
		f.calledAt = f.caller.site(e)
	}
	return f.calledAt
}

// LineOf words a place for a message about the given file, such as "line 31".
func LineOf(place report.Location, file string) say.Text {
	place = report.OutsideHeaders(place)
	switch {
	case place.Line == 0:
		return say.Name(place.Place())
	case place.File == file:
		return say.F("line %d", place.Line)
	}
	return say.Name(report.Location{File: place.File, Line: place.Line}.Place())
}

// At words a place for a message about another one, such as " at line 9", or gives nothing.
func At(place, from report.Location) say.Text {
	if place.Place() == "" {
		return say.Text{}
	}
	return say.F(" at %s", LineOf(place, from.File))
}
