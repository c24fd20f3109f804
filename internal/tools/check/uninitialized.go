package check

import (
	"cmp"
	"encoding/binary"
	"path"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// byteBits widens a bit for each byte to the byte's bits.
func byteBits(bytes uint8) (bits uint64) {
	for i := range 8 {
		bits |= uint64(bytes>>i&1) * 0xff << (8 * i)
	}
	return bits
}

// undefinedBytes is the inverse, for a store. A byte that is only partly undefined
// holds bit fields of which some are set, unless it is part of a number.
func (t *storedTaint) undefinedBytes() (bytes uint8) {
	for i := range t.size {
		if bits := uint8(t.taint.Bits >> (8 * i)); bits == 0xff || bits != 0 && (t.taint.Computed != nil || t.unpacks()) {
			bytes |= 1 << i
		}
	}
	return bytes
}

// undefinedBits gives those of a load's undefined bytes. Within one store they are known by the bit,
// which keeps apart the results of comparisons that share a byte.
func (t *storedTaint) undefinedBits(offset uint64, size uint32, bytes uint8) uint64 {
	if offset >= t.offset && offset+uint64(size) <= t.offset+uint64(t.size) {
		if exact := byteBits(bytes) & (t.taint.Bits >> (8 * (offset - t.offset))); exact != 0 {
			return exact
		}
	}
	return byteBits(bytes)
}

// unpacks reports whether a store takes bits from elsewhere to a buffer of numbers, as out[i] = in[i] >> 4 does.
func (t *storedTaint) unpacks() bool {
	from := t.taint.Origin.Object
	return t.object.Space == interp.Global && from != nil && from.Allocation != t.object.Allocation && holdsNumbers(t.object)
}

// loaded taints what a load has read from undefined bytes.
func (l *launch) loaded(w *interp.Warp, b *block, a *interp.Access, p *piece) {
	if t := p.target; t != nil && t.taints != nil {
		t.undefinedCopy.readBy(l.launchRecord, b, w)
	}
	// What a rival transfer leaves undefined is part of that race.
	if !p.allDefined(a) && (p.target == nil || len(p.target.rivals) == 0) {
		l.taintLoad(w, a, p)
	}
	if a.Kind == interp.Exchange {
		l.stored(w, b, a, p)
	} else if a.Kind != interp.Load {
		l.checkUpdate(w, b, a, p)
		l.checkNarrowResult(w, a, p)
	}
}

// allDefined reports whether the bytes of an access are.
func (p *piece) allDefined(a *interp.Access) bool {
	c := p.contents
	return c.missing == 0 || c.definedAround(a.Lowest.Sub(p.base), a.Highest.Sub(p.base)+uint64(a.Size)) ||
		c.definedInLanes(a.Addresses.Bits(), uint64(p.base), a.Size, p.lanes)
}

func (l *launch) taintLoad(w *interp.Warp, a *interp.Access, p *piece) {
	var origins []interp.Origin
	for rest := p.lanes; rest != 0; rest &= rest - 1 {
		lane := rest.First()
		offset := p.offset(a, lane)
		undefined := p.contents.undefinedAt(offset, uint64(a.Size))
		if undefined == 0 {
			continue
		}
		t, known := p.contents.taintOf(offset, undefined)
		if !known {
			if origins == nil {
				origins = make([]interp.Origin, 0, rest.Count())
			}
			origins = append(origins, w.Origin(interp.UnwrittenMemory, lane))
			origin := &origins[len(origins)-1]
			origin.Object, origin.Offset, origin.Size = p.object, p.object.Offset(w, lane, a.Address(lane)), a.Size
			undefined = l.traceToHost(a, p, lane, undefined, origin)
			origin.Padding = p.readsPadding(uint64(origin.Offset), undefined)
			t.taint.Origin = origin
		}
		t.taint.Bits = t.undefinedBits(offset, a.Size, undefined)
		a.Result.SetTaint(lane, t.taint)
		if a.Kind == interp.Exchange {
			p.contents.set(offset, uint64(a.Size), 0)
		}
	}
}

func (l *launch) foresee(w *interp.Warp, lane int, address machine.Address, size uint32) (bits uint64, known bool) {
	object := w.ObjectNear(address)
	if object == nil || object.Internal || object.Size < uint64(size) || uint64(object.Offset(w, lane, address)) > object.Size-uint64(size) {
		return 0, false
	}
	var p piece
	l.locate(&p, w, l.blocks[w.Block.Core], object, interp.Lane(lane))
	if p.target != nil && l.fork != nil {
		l.execution.GiveUp() // another block may be writing there
		return 0, false
	}
	if p.target != nil && p.target.freedBy != nil || p.contents.undefinedAt(address.Sub(p.base), uint64(size)) != 0 {
		return 0, false
	}
	return interp.Peek(l.execution.Memory, address, size)
}

func newStoredTaint(w *interp.Warp, a *interp.Access, p *piece, lane int, taint interp.Taint) storedTaint {
	return storedTaint{
		taint: taint, launch: w.Block.Execution.Launch, block: w.Block.Linear, thread: w.Thread(lane),
		site: w.Site(), object: p.object, offset: p.offset(a, lane), size: a.Size,
	}
}

// stored gives memory the definedness of what a store puts there.
func (l *launch) stored(w *interp.Warp, b *block, a *interp.Access, p *piece) {
	tainted := a.Data.Undefined & p.lanes
	if !p.allDefined(a) {
		if p.target != nil && p.target.ofStructs {
			p.target.layout = p.object
		}
		if lanes := p.lanes &^ tainted; lanes == a.Mask && a.IsRun() {
			p.contents.define(a.Lowest.Sub(p.base), a.Highest.Sub(a.Lowest)+uint64(a.Size))
		} else {
			p.contents.defineInLanes(a.Addresses.Bits(), uint64(p.base), a.Size, lanes)
		}
	}
	for lane := range tainted.Lanes() {
		offset, t := p.offset(a, lane), newStoredTaint(w, a, p, lane, a.Data.Taint(lane))
		undefined := t.undefinedBytes()
		switch {
		case undefined == 0 || p.target == nil:
		case t.taint.Computed != nil || t.taint.Origin.Source == interp.InactiveLane:
			if !l.repeated(useKey(t.taint, t.site), 1) {
				l.reportUse(w, lane, 1, t.taint, say.F("reaches %s", element(w, a, p.object, lane)))
			}
			undefined = 0
		case t.taint.Origin.Padding:
			undefined = 0
		default:
			t.significance = t.significanceOfCopy(a, undefined)
			if t.significance >= optional {
				p.target.undefinedCopy = l.undefinedCopyBy(w, b)
			}
		}
		p.contents.set(offset, uint64(a.Size), undefined)
		if undefined != 0 && (p.target == nil || t.significance >= optional) {
			p.contents.keepTaint(offset, undefined, t)
		}
	}
}

var uses = [...]say.Phrase{
	interp.AsCondition: "decides a branch",
	interp.AsAddress:   "goes into an address",
	interp.AsDivisor:   "is a divisor",
	interp.AsLane:      "chooses a lane to shuffle with",
	interp.AsOperand:   "goes into a call of a pipe",
}

func (l *launch) misused(w *interp.Warp, use interp.Use, value *interp.Register, lanes interp.Mask) {
	l.reportUse(w, lanes.First(), lanes.Count(), value.Taint(lanes.First()), uses[use])
}

// checkPrinted looks at printf's arguments, which the thread has put on its stack.
func (l *launch) checkPrinted(w *interp.Warp, b *block, call *interp.Call) {
	const sizeAt, bitsAt = 4, 8
	for lane := range w.Active.Lanes() {
		first, count := call.Args[1].Address(lane), call.Args[2].At(lane)
		if start, stack := first.Sub(w.StackBase(lane)), uint64(w.Block.Execution.Kernel.StackSize); start > stack || count*hostabi.PrintArgumentSize > stack-start {
			continue
		}
		records, _ := l.execution.Memory.Slice(first, count*hostabi.PrintArgumentSize)
		for i := 0; i < len(records); i += hostabi.PrintArgumentSize {
			offset, size := first.Sub(w.Block.Stacks)+uint64(i)+bitsAt, uint64(min(binary.LittleEndian.Uint32(records[i+sizeAt:]), 8))
			if undefined := b.stacksOf(w.Block).undefinedAt(offset, size); undefined != 0 {
				if t, known := b.stacksOf(w.Block).taintOf(offset, undefined); known {
					l.reportUse(w, lane, 1, t.taint, say.Phrase("is printed"))
				}
			}
		}
	}
}

func useKey(taint interp.Taint, use *interp.Site) findingKey {
	return findingKey{kind: report.Uninitialized, site: use, other: taint.Origin.Site}
}

func (l *launch) reportUse(w *interp.Warp, lane, count int, taint interp.Taint, outcome say.Sayer) {
	key := useKey(taint, w.Site())
	if l.repeated(key, count) {
		return
	}
	finding := wordUse(w.Finding(report.Uninitialized, lane, say.Text{}), w.Who(lane), taint, outcome)
	if object := taint.Origin.Object; object == nil || object.Space == interp.Local {
		l.add(key, count, finding)
	} else {
		l.addTentative(w, key, count, finding)
	}
}

// wordUse completes a finding at the use of an undefined value. If the value
// was read, the finding moves there, which is where its name is.
func wordUse(use report.Finding, who say.Text, taint interp.Taint, outcome say.Sayer) report.Finding {
	origin, finding := taint.Origin, use
	var deed say.Text
	switch origin.Source {
	case interp.UnsetVariable:
		deed = say.F("%s uses %s before it is set", who, variableAt(origin.Site))
	case interp.UnsetArgument:
		deed = say.F("%s uses %s, which the host never set", who, origin.Argument)
	default:
		finding = findingAt(origin.Launch, origin.Site, origin.Block, origin.Thread)
		var action say.Text
		switch object := origin.Object; {
		case origin.Source != interp.UnwrittenMemory:
			action = say.F("shuffles from lane %d, which is not active", origin.Offset)
		case object.Tolerant && uint64(origin.Offset) >= object.Size:
			// A register's load may leave its buffer only in lanes that are dropped.
			finding.Kind = report.OutOfBounds
			action = say.F("reads %s, %s", object.Element(origin.Offset, origin.Size), object.Beside(origin.Offset, origin.Size, finding.File))
		default:
			action = say.F("reads %s, which is uninitialised", object.Element(origin.Offset, origin.Size))
		}
		who = origin.Launch.Who(origin.Launch.Grid.At(origin.Block), origin.Thread)
		deed = machine.Does(who, action)
	}
	if computed := taint.Computed.Location(); !sameLine(computed, finding.Location) && !sameLine(computed, use.Location) {
		finding.Notes = note(finding.Notes, computed, "it is first computed with here")
	}
	var there say.Text
	if !sameLine(use.Location, finding.Location) {
		there = at(use.Location, finding.Location)
		finding.Notes = note(finding.Notes, use.Location, "it %s here", outcome)
	}
	finding.Text = say.F("%s, and the value %s%s", deed, outcome, there)
	if finding.Notes = noteHostCall(finding.Notes, origin); origin.Source != interp.UnsetArgument && origin.Object != nil {
		finding.Notes = append(finding.Notes, origin.Object.Notes()...)
	} else if declared := origin.Site.Location(); origin.Source == interp.UnsetVariable && declared.Line != 0 && !sameLine(declared, use.Location) {
		finding.Notes = note(finding.Notes, declared, "it is declared here, with no value")
	}
	return finding
}

func findingAt(launch *machine.Launch, site *interp.Site, block uint64, thread int) report.Finding {
	return launch.Finding(report.Uninitialized, say.Text{}, site.Stack(), launch.Grid.At(block), thread)
}

func sameLine(a, b report.Location) bool {
	return a.File == b.File && a.Line == b.Line && a.Offset == b.Offset
}

// variableAt names the variable that is declared at a site, if its line has only one.
func variableAt(site *interp.Site) say.Text {
	place, name := site.Location(), ""
	for _, variable := range site.Module.Description.Variables {
		if variable.Line == place.Line && path.Clean(variable.File) == place.File && variable.Name != name {
			if name != "" {
				return say.F("a variable")
			}
			name = variable.Name
		}
	}
	return cmp.Or(say.Name(name), say.F("a variable"))
}
