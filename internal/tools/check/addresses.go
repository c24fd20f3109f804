package check

import (
	"math"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// checkAddresses reports the lanes that miss a live object, and gives the others.
func (l *launch) checkAddresses(w *interp.Warp, a *interp.Access, part interp.Part) interp.Mask {
	if part.Mask == 0 {
		return 0
	}
	object := part.Object
	inside := within(w, a, part)
	if object != nil && object.Space == interp.Global {
		if t := l.targetOf(object); t.freedBy != nil {
			l.reportFreed(w, a, part, t.buffer)
			return 0
		}
	}
	if inside != part.Mask {
		l.reportStrays(w, a, part.Mask&^inside)
	}
	if inside != 0 && object.Space == interp.Local {
		inside = l.checkLifetime(w, a, object, inside)
	}
	if inside == 0 {
		return 0
	}
	// The launch ends at a misaligned atomic, with a finding of its own.
	if uint32(a.AnyBits)&(a.Align-1) != 0 && !a.Atomic {
		l.checkAlignment(w, a.Addresses, inside, a.Size, a.Align)
	}
	if a.Kind != interp.Load && (object.Constant || a.Kind != interp.Store && object.Space != interp.Global) {
		l.checkSpace(w, a, object, inside)
	}
	return inside
}

// within gives the lanes whose bytes are all in the object.
func within(w *interp.Warp, a *interp.Access, part interp.Part) interp.Mask {
	object := part.Object
	if object == nil || object.Space == interp.Host || object.OfOtherBlock || object.Size < uint64(a.Size) {
		return 0
	}
	start, stride := object.Address(w, 0), int32(0)
	if object.Space == interp.Local {
		stride = int32(w.Block.StackStride)
	} else if a.Within(start, object.Size) {
		return part.Mask
	}
	return part.Mask &^ a.Outside(part.Mask, interp.Stepping(uint64(start), stride), object.Size)
}

func (l *launch) reportStrays(w *interp.Warp, a *interp.Access, lanes interp.Mask) {
	l.faulted = l.faulted || a.Kind != interp.Load
	// The launch ends at an address outside device memory, with a finding of its own.
	for lane := range lanes.Lanes() {
		if !l.execution.HasMemory(a.Address(lane), a.Size) {
			lanes &^= interp.Lane(lane)
		}
	}
	if lanes == 0 {
		return
	}
	l.report(findingKey{kind: report.OutOfBounds, site: w.Site()}, lanes.Count(), func() report.Finding {
		l.strayLines[lineOf(w.Site())] = true
		finding := w.Stray(a, lanes.First())
		if object := a.Object(lanes.First()); object != nil && object.Space == interp.Shared && object.Unsized && !object.Taken {
			l.noteLaunch(&finding)
		}
		return finding
	})
}

// describeAccess words what a lane does, such as "thread (1,0,0) of block (0,0,0) writes z[1]".
func describeAccess(w *interp.Warp, a *interp.Access, object *interp.Object, lane int) say.Text {
	return say.F("%s %s %s", w.Who(lane), a.Kind.Verb(), element(w, a, object, lane))
}

func element(w *interp.Warp, a *interp.Access, object *interp.Object, lane int) say.Text {
	return object.Element(object.Offset(w, lane, a.Address(lane)), a.Size)
}

func (l *launch) reportFreed(w *interp.Warp, a *interp.Access, part interp.Part, freed *buffer) {
	lane, free := part.Mask.First(), freed.freedBy
	l.faulted = true
	if !precedes(free, l.task) {
		// Under another seed the launch would have come first.
		l.raceWithTransfer(w, a, part.Object, part.Mask, transfer{task: free, action: frees})
		return
	}
	l.report(findingKey{kind: report.UseAfterFree, site: w.Site()}, part.Mask.Count(), func() report.Finding {
		finding := w.Finding(report.UseAfterFree, lane, say.Text{})
		finding.Text = say.F("%s, in a buffer that was freed%s", describeAccess(w, a, part.Object, lane), at(free.Where, finding.Location))
		finding.Notes = append(note(nil, free.Where, "it is freed here"), part.Object.Notes()...)
		return finding
	})
}

func (l *launch) checkAlignment(w *interp.Warp, addresses *interp.Register, lanes interp.Mask, size, align uint32) {
	for lane := range lanes.Lanes() {
		if addresses.At(lane)&uint64(align-1) == 0 {
			lanes &^= interp.Lane(lane)
		}
	}
	if lane := lanes.First(); lanes != 0 {
		l.report(findingKey{kind: report.Misaligned, site: w.Site()}, lanes.Count(), func() report.Finding {
			return w.Misaligned(lane, w.ObjectOf(addresses, lane), addresses.Address(lane), size, align)
		})
	}
}

func lineOf(site *interp.Site) report.Location {
	place := site.Location()
	return report.Location{File: place.File, Line: place.Line}
}

// checkWideAccess checks one access in the source. Its pieces need less
// alignment, and those of a load are left out if nothing uses them.
func (l *launch) checkWideAccess(w *interp.Warp, call *interp.Call) {
	first, addresses := w.Active.First(), call.Args[0]
	size, align := uint32(call.Args[1].At(first)), uint32(call.Args[2].At(first))
	if align > 1 {
		l.checkAlignment(w, addresses, w.Active, size, align)
	}
	object := w.ObjectOf(addresses, first)
	if object == nil || object.Space == interp.Host || object.OfOtherBlock || object.Tolerant {
		return
	}
	whole := interp.Access{Size: size, Addresses: addresses, Highest: math.MaxUint64}
	part := interp.Part{Object: object, Mask: w.Active}
	for lane := range (w.Active &^ within(w, &whole, part)).Lanes() {
		key := findingKey{kind: report.OutOfBounds, call: lineOf(w.Site())}
		if w.ObjectOf(addresses, lane) == object && uint64(object.Offset(w, lane, whole.Address(lane))) < object.Size && !l.repeated(key, 1) {
			l.hold(key, 1, w.Stray(&interp.Access{Size: size, Addresses: addresses, Parts: []interp.Part{part}}, lane))
		}
	}
}

// checkSpace reports writes that the object's kind of memory does not take.
func (l *launch) checkSpace(w *interp.Warp, a *interp.Access, object *interp.Object, lanes interp.Mask) {
	key, why := findingKey{kind: report.Trap, site: w.Site()}, say.Phrase("")
	switch {
	case object.Constant:
		why = "%s, which is constant"
	case object.Space == interp.Local:
		why = "%s atomically, but the chip has no atomics on a thread's own variables"
	case a.Size == 8:
		key.kind, key.warning, why = report.Portability, true, "%s atomically, but the chip has 64-bit atomics for global memory only"
	default:
		return
	}
	l.report(key, lanes.Count(), func() report.Finding {
		finding := w.Finding(key.kind, lanes.First(), say.F(why, describeAccess(w, a, object, lanes.First())))
		finding.Notes = object.Notes()
		return finding
	})
}

func (l *launch) failed(w *interp.Warp, fault *report.Finding) {
	if w != nil && l.pipes != nil {
		l.blocks[w.Block.Core].core.Flush() // a race may be the cause
	}
	l.faulted = true
	if fault.Kind == report.OutOfBounds {
		l.strayLines[report.Location{File: fault.File, Line: fault.Line}] = true
	}
	if fault.Kind == report.HostPointer {
		l.noteLaunch(fault)
	}
}

// noteLaunch points at the launch, for a fault that may be in its arguments.
func (l *launch) noteLaunch(finding *report.Finding) {
	finding.Notes = note(finding.Notes, l.task.Where, "%s is launched here", l.task.Name)
}
