package acl

import (
	"math"
	"math/bits"
	"slices"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/say"
	"github.com/simtbox/simtbox/wasmrt"
)

// stageSize is how much ordinary host memory is read at once on its way to elsewhere.
const stageSize = 1 << 20

// transfer is a copy or a fill of height rows of width bytes.
type transfer struct {
	to, from      side
	width, height uint64
	// pattern is what a fill repeats, and nil for a copy.
	pattern []byte
	// staged holds the source's bytes from the address stagedAt on.
	staged   []byte
	stagedAt uint64
}

// side is the device's memory, a pinned buffer, or else ordinary host memory.
type side struct {
	// pitch is 0 if there is one row.
	address, pitch uint64
	device         bool
	pinned         *pinnedBuffer
}

func (s *side) ordinary() bool { return s.address != 0 && !s.device && s.pinned == nil }

func (s *side) row(row uint64) uint64 { return s.address + row*s.pitch }

// extent is the distance from a side's first byte to the end of its last row.
func (x *transfer) extent(s *side) uint64 {
	high, low := bits.Mul64(s.pitch, x.height-1)
	if extent, carry := bits.Add64(low, x.width, 0); high == 0 && carry == 0 {
		return extent
	}
	return math.MaxUint64
}

// locate finds what kind of memory a side is, and checks its bounds.
func (t *Thread) locate(x *transfer, s *side, writes bool) *failure {
	size := x.extent(s)
	if s.device = IsDeviceAddress(s.address); s.device {
		return t.deviceRange(accessVerb(writes), s.address, size)
	}
	if s.pinned = t.pinned.find(s.address); s.pinned != nil {
		if offset := s.address - s.pinned.address; size > s.pinned.size()-offset {
			return overrun(accessVerb(writes), int64(offset), size, s.pinned.size(), s.pinned.allocatedAt)
		}
		return nil
	}
	if freed := within(t.pinned.held, s.address); freed != nil {
		return useAfterFree(accessVerb(writes), freed.size(), freed.allocatedAt, freed.freedAt)
	}
	what := say.Phrase("the source")
	if writes {
		what = "the destination"
	}
	if failed := t.hostRange(what, s.address, size); failed != nil {
		return failed
	}
	return t.checkHostExtent(x, s, writes)
}

func (t *Thread) prepare(x *transfer) *failure {
	if failed := t.locate(x, &x.to, true); failed != nil || x.pattern != nil {
		return failed
	}
	if failed := t.locate(x, &x.from, false); failed != nil {
		return failed
	}
	if to, from := x.use(&x.to, true), x.use(&x.from, false); to.conflicts(&from) {
		t.warn("copies between ranges that overlap, with a result that the chip does not specify")
	}
	return nil
}

func (x *transfer) use(s *side, writes bool) hostUse {
	return hostUse{
		start: s.address, end: s.address + x.extent(s), width: x.width, pitch: s.pitch,
		writes: writes, verb: accessVerb(writes), buffer: s.pinned,
	}
}

// notePinned records the transfer's use of pinned memory, which ends at mark.
func (t *Thread) notePinned(x *transfer, mark *wasmrt.Mark) {
	for _, s := range []*side{&x.from, &x.to} {
		if s.pinned != nil {
			use := x.use(s, s == &x.to)
			use.call, use.mark = t.call(), mark
			t.checkHostUse(use)
			if mark != nil {
				s.pinned.lastUses[mark.Stream()] = mark
			}
		}
	}
}

func (t *Thread) transferNow(x *transfer) *failure {
	if x.width == 0 || x.height == 0 {
		return nil
	}
	if failed := t.prepare(x); failed != nil {
		return failed
	}
	t.notePinned(x, nil)
	t.unlocked(func() { t.device.Copy(t.copy(x), t.call()) })
	return nil
}

func (t *Thread) transferIn(streamHandle uint64, x *transfer) *failure {
	s, failed := t.openStream(streamHandle)
	if failed != nil || x.width == 0 || x.height == 0 {
		return failed
	}
	if failed := t.prepare(x); failed != nil {
		return failed
	}
	var mark *wasmrt.Mark
	t.unlocked(func() { mark = s.Copy(t.copy(x), t.call()) })
	t.notePinned(x, mark)
	if x.to.ordinary() || x.from.ordinary() {
		return t.wait(mark.Wait, noTimeout, streamSyncTimeout)
	}
	return nil
}

func (t *Thread) copy(x *transfer) wasmrt.Copy {
	return wasmrt.Copy{
		Transfer: machine.Transfer{
			To: machine.Address(x.to.address), From: machine.Address(x.from.address), Size: x.width,
			ToDevice: x.to.device, FromDevice: x.from.device,
		},
		MayBeUnset: t.config.Check && x.to.device && !x.from.device && x.pattern == nil,
		Rows:       x.height, ToPitch: x.to.pitch, FromPitch: x.from.pitch,
		Move: func(row uint64, to, from []byte) {
			x.move(t.host, row, x.direct(&x.to, row, to), x.direct(&x.from, row, from))
			if x.to.device && !x.from.device && x.pattern == nil {
				t.noteSent(to)
			}
		},
	}
}

// direct gives the bytes of a row, unless they are ordinary host memory.
func (x *transfer) direct(s *side, row uint64, device []byte) []byte {
	if s.pinned == nil {
		return device
	}
	return s.pinned.bytes[s.row(row)-s.pinned.address:][:x.width]
}

func (x *transfer) move(host Host, row uint64, to, from []byte) {
	switch {
	case x.pattern != nil && to == nil:
		x.fillWithinHost(host)
	case x.pattern != nil:
		fill(to, x.pattern)
	case to != nil && from != nil:
		copy(to, from)
	case from != nil:
		host.Write(x.to.row(row), from)
	case to == nil:
		x.moveWithinHost(host)
	case x.height > 1 && x.from.pitch <= 4096:
		// The program would be asked for each row. Gaps this small are on pages of the rows.
		copy(to, x.stage(host, x.from.row(row)))
	default:
		host.Read(x.from.row(row), to)
	}
}

// stage gives the source's bytes from a row on.
func (x *transfer) stage(host Host, address uint64) []byte {
	if address+x.width > x.stagedAt+uint64(len(x.staged)) {
		size := min(x.from.address+x.extent(&x.from)-address, stageSize)
		if x.staged == nil {
			x.staged = make([]byte, size)
		}
		x.staged, x.stagedAt = x.staged[:size], address
		host.Read(address, x.staged)
	}
	return x.staged[address-x.stagedAt:]
}

func (x *transfer) fillWithinHost(host Host) {
	stage := make([]byte, min(x.width, stageSize))
	fill(stage, x.pattern)
	for done := uint64(0); done < x.width; done += stageSize {
		host.Write(x.to.address+done, stage[:min(x.width-done, stageSize)])
	}
}

func (x *transfer) moveWithinHost(host Host) {
	stage := make([]byte, min(x.width, stageSize))
	for done := uint64(0); done < x.width; done += stageSize {
		part, offset := stage[:min(x.width-done, stageSize)], done
		if x.to.address > x.from.address {
			offset = x.width - done - uint64(len(part))
		}
		host.Read(x.from.address+offset, part)
		host.Write(x.to.address+offset, part)
	}
}

func fill(bytes, pattern []byte) {
	const cached = 32 << 10
	if slices.Max(pattern) == 0 {
		clear(bytes)
		return
	}
	for done := copy(bytes, pattern); done < len(bytes); {
		done += copy(bytes[done:], bytes[:min(done, cached)])
	}
}
