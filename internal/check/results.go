package check

import (
	"fmt"
	"maps"
	"math/bits"
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/wasm"
)

// Undefined bytes may be copied to global memory. They become a bug when they
// turn out to be a result: the host fetches them, or nothing else reads their buffer.

// worth is what some bytes of a buffer mean to the program, judging by its type.
type worth uint8

const (
	// padding holds no value. Bytes of an unknown type are taken for it too.
	padding worth = iota
	// optional is a member of a struct that programs often fill only in part.
	optional
	essential
)

// worthOf judges the given bytes, a bit for each, from an offset on.
func worthOf(object *interp.Object, offset uint32, bytes uint8) (most worth) {
	t := object.ElementType()
	if t == nil || t.Size == 0 {
		return padding
	}
	for rest := bytes; rest != 0; rest &= rest - 1 {
		within := (int64(offset) + int64(bits.TrailingZeros8(rest)) - int64(object.Shift)) % int64(t.Size)
		if holdsValue(object.Types(), t, uint32(within+int64(t.Size))%t.Size) {
			most = optional
		}
	}
	// Bytes are also what raw copies of structs are made of.
	if most == optional && t.Size > 1 && isFlat(object.Types(), t) {
		return essential
	}
	return most
}

// worthOfCopy is worthOf for the bytes of a store. A buffer of raw bytes or of
// no type tells little, so there what was read and how it is stored decide.
func (t *trace) worthOfCopy(a *interp.Access, bytes uint8) worth {
	if to := t.object.ElementType(); to == nil || to.Size <= 1 {
		// Wider reads of an array of bytes may be those of a struct that it holds.
		origin := t.taint.Origin
		readNumber := origin.Object != nil && holdsNumbers(origin.Object) && (origin.Object.ElementType().Size > 1 || origin.Size == 1)
		if readNumber || a.Instruction.Op == wasm.F32Store || a.Instruction.Op == wasm.F64Store {
			return essential
		}
	}
	return worthOf(t.object, t.offset, bytes)
}

func holdsNumbers(object *interp.Object) bool {
	t := object.ElementType()
	return t != nil && t.Size > 0 && isFlat(object.Types(), t)
}

func holdsValue(types *hostabi.Description, t *hostabi.Type, offset uint32) bool {
	switch {
	case t == nil || offset >= t.Size:
		return false
	case t.Kind == hostabi.KindArray:
		element := types.Type(t.Element)
		return element != nil && element.Size > 0 && holdsValue(types, element, offset%element.Size)
	case t.Kind == hostabi.KindStruct:
		covers := func(f hostabi.Field) bool {
			inner := types.Type(f.Type)
			return inner != nil && offset-f.Offset < inner.Size
		}
		i := slices.IndexFunc(t.Fields, covers)
		if i < 0 {
			return false
		}
		// A member of a union need not be the one that is set.
		field := t.Fields[i]
		inUnion := slices.ContainsFunc(t.Fields, func(f hostabi.Field) bool { return f != field && f.Offset == field.Offset })
		return !inUnion && holdsValue(types, types.Type(field.Type), offset-field.Offset)
	}
	return true
}

// isFlat reports whether a type is a number, or like a vector of them.
func isFlat(types *hostabi.Description, t *hostabi.Type) bool {
	if t.Kind != hostabi.KindStruct {
		return true
	}
	var end uint32
	for _, field := range t.Fields {
		inner := types.Type(field.Type)
		if inner == nil || field.Type != t.Fields[0].Type || field.Offset != end || inner.Kind == hostabi.KindArray || inner.Kind == hostabi.KindStruct {
			return false
		}
		end += inner.Size
	}
	return end == t.Size
}

// spill is the latest copy of undefined bytes into a buffer.
type spill struct {
	launch *launchRecord
	block  stamp
	warp   int
	when   stamp
	// read tells that the buffer has been read since, so that it may be scratch.
	read bool
}

// readBy ignores the reads of other threads that only work on the buffer in place.
func (s *spill) readBy(launch *launchRecord, b *block, w *interp.Warp) {
	s.read = s.read || launch != s.launch || b.born == s.block && (w.Index == s.warp || b.barrier > s.when)
}

func (c *Checker) reportUnreadSpills(b *buffer) {
	if !b.spill.read {
		c.reportSpills(b, 0, b.Size, nil)
	}
}

// reportSpills reports the undefined values that kernels have copied into a
// range, and then takes them for defined.
func (c *Checker) reportSpills(b *buffer, start, size uint32, fetch *machine.Task) {
	var words []uint32
	if len(b.traces) <= int(size/traceWord) {
		words = slices.Sorted(maps.Keys(b.traces))
	} else {
		for word := start / traceWord; word*traceWord < start+size; word++ {
			words = append(words, word)
		}
	}
	for _, word := range words {
		t, traced := b.traces[word]
		from, to := max(word*traceWord, start), min((word+1)*traceWord, start+size)
		if !traced || from >= to || b.undefinedAt(from, to-from) == 0 {
			continue
		}
		b.set(from, to-from, 0)
		key := useKey(t.taint, t.site)
		key.warning = t.worth == optional
		if !c.repeated(key, 1) {
			use := findingAt(t.launch, t.site, t.block, t.thread)
			who := interp.ThreadName(t.launch.Grid, t.launch.Block, t.block, t.thread)
			finding := wordUse(use, who, t.taint, "reaches "+t.object.Element(int64(t.offset), t.size))
			if fetch != nil {
				finding.Notes = note(finding.Notes, fetch.Where, "it is copied to the host here")
			}
			c.hold(key, 1, finding)
		}
	}
}

// checkDownload looks at the bytes that a copy takes to the host. To fetch more
// than was written is common in correct programs, so that is only a warning.
func (c *Checker) checkDownload(task *machine.Task, b *buffer, start, size uint32) {
	if b.missing == 0 {
		return
	}
	if c.reportSpills(b, start, size, task); c.faulted {
		return
	}
	var first, count uint32
	for offset := start; offset < start+size; offset += 8 {
		undefined := b.undefinedAt(offset, min(8, start+size-offset))
		if count == 0 {
			first = offset + uint32(bits.TrailingZeros8(undefined))
		}
		count += uint32(bits.OnesCount8(undefined))
	}
	if count == 0 || count < size && (b.alias == nil || worthOf(b.alias, first, 1) != essential) {
		return
	}
	if key := (findingKey{kind: report.Uninitialized, warning: true, call: task.Where}); !c.repeated(key, 1) {
		c.hold(key, 1, report.Finding{
			Kind: report.Uninitialized, Location: task.Where, Notes: note(nil, b.Where, "the buffer is allocated here"),
			Message: fmt.Sprintf("%d of the %s that %s takes to the host were never written, starting at %s",
				count, interp.Plural(int(size), "byte"), task.Name, b.element(first, 1)),
		})
	}
}
