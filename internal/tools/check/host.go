package check

import (
	"cmp"
	"encoding/binary"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// The host's fresh memory holds machine.UnsetWord. Data may equal that by chance, and the more
// easily the fewer bytes are compared, so the pattern counts only where chance is out of the question.

// Uploaded implements machine.Observer.
func (c *Checker) Uploaded(task *machine.Task, to machine.Address, data []byte) {
	b, skip := c.holder(to, uint64(len(data))), int(-to%4)
	if b == nil || skip >= len(data) {
		return
	}
	start, words := to.Sub(b.Address)+uint64(skip), data[skip:]
	switch {
	case isPartlySetMask(words):
		for i, value := range words {
			if value == machine.UnsetByte(uint64(i)) {
				b.undefine(start+uint64(i), 1)
			}
		}
	case isBeyondChance(words):
		for from, past := nextUnset(words, 0); from < past; from, past = nextUnset(words, past) {
			b.undefine(start+uint64(from), uint64(past-from))
		}
	default:
		return
	}
	b.unsetUpload = new(task.Where)
}

// isPartlySetMask reports whether bytes are only flags and pieces of the pattern, which then need not fill a word.
func isPartlySetMask(data []byte) bool {
	var unset [4]int
	for i, value := range data {
		if value == machine.UnsetByte(uint64(i)) {
			unset[i%4]++
		} else if value > 1 && value < 0xff {
			return false
		}
	}
	// Small integers could match in the low half of each word.
	return min(unset[0], unset[2]) > 1 || min(unset[1], unset[3]) > 1
}

// nextUnset finds a run of unset words from an offset on, which is empty if there is none.
func nextUnset(words []byte, offset int) (from, past int) {
	isUnset := func(at int) bool { return binary.LittleEndian.Uint32(words[at:]) == machine.UnsetWord }
	for from = offset; from+4 <= len(words) && !isUnset(from); {
		from += 4
	}
	for past = from; past+4 <= len(words) && isUnset(past); {
		past += 4
	}
	return from, past
}

// isBeyondChance reports whether random words would have as many unset ones in less than one copy of 50,000.
func isBeyondChance(words []byte) bool {
	const rare = 2e-5
	expected, likelihood, count := float64(len(words)/4)/(1<<32), 1.0, 0.0
	for from, past := nextUnset(words, 0); from < past; from, past = nextUnset(words, past) {
		count++
		likelihood *= expected / count
		if likelihood < rare || past-from > 4 || from == 0 || past+4 > len(words) {
			return true
		}
	}
	return false
}

// unsetByHost gives those of a load's undefined bytes that really are, and whether the host has left them so.
// A narrow member may have been set to just what the pattern has there, beside padding that still has the rest.
func (l *launch) unsetByHost(a *interp.Access, p *piece, lane int, undefined uint8) (really uint8, byHost bool) {
	hasPattern := func(word machine.Address) bool {
		bits, _ := interp.Peek(l.execution.Memory, word, 4)
		return uint32(bits) == machine.UnsetWord || word.Sub(p.base) >= p.contents.size
	}
	for i := range uint64(a.Size) {
		word := a.Address(lane).Add(i) &^ 3
		value, _ := interp.Peek(l.execution.Memory, a.Address(lane).Add(i), 1)
		if undefined>>i&1 == 0 || byte(value) != machine.UnsetByte(uint64(a.Address(lane))+i) {
			continue
		}
		if byHost = true; !hasPattern(word) {
			continue
		}
		// A word's first byte may be the one that is set in a padded row.
		inLongRun := hasPattern(word-4) && hasPattern(word+4) && (a.Size >= 4 || a.Address(lane)%4 != 0)
		var sure bool
		switch t, _ := memberAt(p.object, p.offset(a, lane)+i); {
		case p.object.ElementType() == nil || holdsNumbers(p.object) && t.Size < 4:
			// Bytes that code loads as a word are a member of some struct.
			sure = inLongRun || a.Size >= 4 && !isCopy(a) && (t == nil || t.Size == 1) || t != nil && isNeverUnset(t)
		case t != nil:
			sure = isNeverUnset(t)
		}
		if !sure {
			undefined &^= 1 << i
		}
	}
	return undefined, byHost
}

// isNeverUnset reports whether a program would not give a number of this type the pattern's bytes.
func isNeverUnset(t *hostabi.Type) bool {
	return t.Size >= 4 || t.Kind == hostabi.KindBool || t.Kind == hostabi.KindFloat || t.Kind == hostabi.KindBfloat
}

// isUnsetArgument judges a number among a launch's arguments, which are too few for chance to matter.
func isUnsetArgument(t *hostabi.Type, offset, bits uint64) bool {
	// An unset int stays unset when it is passed as a size_t.
	if t.Size == 8 && bits == uint64(machine.UnsetWord) {
		return true
	}
	for i := range uint64(min(t.Size, 8)) {
		if byte(bits>>(8*i)) != machine.UnsetByte(offset+i) {
			return false
		}
	}
	return t.Size > 1 || t.Kind == hostabi.KindBool
}

// taintUnsetArguments does so for those that are passed as values.
func (l *launch) taintUnsetArguments() {
	for param, value := range l.execution.Parameters() {
		t := l.started.Module.Description.Type(param.Type)
		if !l.started.MayBeUnset || param.Pass == hostabi.PassAddress || t == nil || !isUnsetArgument(t, 0, value.At(0)) {
			continue
		}
		origin := &interp.Origin{Source: interp.UnsetArgument, Argument: say.Name(param.Name), HostCall: &l.task.Where}
		for lane := range interp.WarpSize {
			value.SetTaint(lane, interp.Taint{Bits: 1<<max(8*t.Size, 32) - 1, Origin: origin})
		}
	}
}

// markUnsetMembers does the same for structs, whose padding it leaves alone. In a small buffer of structs it
// finds the bools and halves that share their word with something that is set.
func (l *launch) markUnsetMembers() {
	const smallBuffer = 1024
	for param, value := range l.execution.Parameters() {
		object, isArgument := value.Object(), param.Pass == hostabi.PassAddress
		if !l.started.MayBeUnset || object == nil || l.buffers[object.Allocation] == nil || !isArgument && object.Size > smallBuffer {
			continue
		}
		b := l.buffers[object.Allocation]
		data, _ := l.execution.Memory.Slice(object.Start, min(object.Size, b.contents.size))
		for offset := range uint64(len(data)) {
			if data[offset] != machine.UnsetByte(offset) {
				continue
			}
			t, _ := memberAt(object, offset)
			if t == nil || offset%uint64(t.Size) != 0 || offset+uint64(t.Size) > object.Size || !isArgument && (t.Size >= 4 || !isNeverUnset(t)) {
				continue
			}
			if isUnsetArgument(t, offset, machine.Extend(data[offset:][:min(t.Size, 8)], false)) {
				b.undefine(offset, uint64(t.Size))
				b.unsetUpload = cmp.Or(b.unsetUpload, &report.Location{})
			}
		}
	}
}

// traceToHost completes the origin of a load from a buffer that the host has sent unset bytes to, and gives the undefined ones.
func (l *launch) traceToHost(a *interp.Access, p *piece, lane int, undefined uint8, origin *interp.Origin) uint8 {
	if p.target == nil || p.target.unsetUpload == nil {
		return undefined
	}
	if l.execution.IsArgument(p.object) {
		origin.Source, origin.Argument, origin.HostCall = interp.UnsetArgument, p.object.Element(origin.Offset, a.Size), &l.task.Where
		return undefined
	}
	undefined, byHost := l.unsetByHost(a, p, lane, undefined)
	if byHost {
		origin.HostCall = p.target.unsetUpload
	}
	return undefined
}

func noteHostCall(notes []report.Note, origin *interp.Origin) []report.Note {
	switch {
	case origin.HostCall == nil:
		return notes
	case origin.Source == interp.UnsetArgument:
		return note(notes, *origin.HostCall, "the kernel is launched here")
	}
	return note(notes, *origin.HostCall, "it is copied here from memory that the host never set")
}
