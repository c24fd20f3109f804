package check

import (
	"math"
	"math/bits"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

func (l *launch) probed(w *interp.Warp, p *interp.Probe) {
	switch p.Kind {
	case hostabi.ProbeAdd:
		l.checkOverflow(w, p, '+')
	case hostabi.ProbeSubtract:
		l.checkOverflow(w, p, '-')
	case hostabi.ProbeMultiply:
		l.checkOverflow(w, p, '*')
	case hostabi.ProbeShift:
		l.checkShift(w, p)
	case hostabi.ProbeRow, hostabi.ProbeMember:
		l.checkSubscript(w, p)
	case hostabi.ProbeDeclare, hostabi.ProbeScopeEnd, hostabi.ProbeReturn:
		l.warpOf(w).noteLifetime(w, p)
	case hostabi.ProbeParameter:
		l.warpOf(w).noteParameter(w, p)
	case hostabi.ProbeRead, hostabi.ProbeWrite:
		l.checkFunctionsPromise(w, p)
	case hostabi.ProbeOperand, hostabi.ProbeResult:
		l.watchMathFunction(w, p)
	}
}

func (l *launch) warpOf(w *interp.Warp) *warp { return &l.blocks[w.Block.Core].warps[w.Index] }

// judged leaves out the lanes that work on undefined bits, which may hold anything.
func judged(w *interp.Warp, p *interp.Probe) interp.Mask {
	return w.Active &^ (p.A.Undefined | p.B.Undefined)
}

// overflows works on integers of some width, which have their signs extended.
func overflows(operator byte, x, y int64, width int) bool {
	var result int64
	var wraps bool
	switch operator {
	case '+':
		result = x + y
		wraps = (result^x)&(result^y) < 0
	case '-':
		result = x - y
		wraps = (result^x)&(x^y) < 0
	default:
		high, _ := bits.Mul64(uint64(x), uint64(y))
		result = x * y
		wraps = int64(high)-x>>63&y-y>>63&x != result>>63
	}
	return wraps || result != interp.Signed(uint64(result), width)
}

// magnitude has a bit for each that some lane needs beside its sign.
func magnitude(r *interp.Register, width int) (needed uint64) {
	if least, greatest, ok := r.SignedBounds(width); ok {
		return uint64(least ^ least>>63 | (greatest ^ greatest>>63))
	}
	for _, lane := range r.Bits() {
		needed |= lane ^ lane<<1
	}
	return needed << (64 - width) >> (65 - width)
}

func (l *launch) checkOverflow(w *interp.Warp, p *interp.Probe, operator byte) {
	width := p.Width()
	a, b := bits.Len64(magnitude(p.A, width)), bits.Len64(magnitude(p.B, width))
	if operator == '*' && a+b < width-1 || operator != '*' && max(a, b) < width-1 {
		return
	}
	var lanes interp.Mask
	for lane := range judged(w, p).Lanes() {
		if overflows(operator, interp.Signed(p.A.At(lane), width), interp.Signed(p.B.At(lane), width), width) {
			lanes |= interp.Lane(lane)
		}
	}
	l.reportUndefined(w, lanes, func(lane int) say.Text {
		return say.F("computes %d %c %d, which overflows a signed %d-bit integer",
			interp.Signed(p.A.At(lane), width), operator, interp.Signed(p.B.At(lane), width), width)
	})
}

func (l *launch) checkShift(w *interp.Warp, p *interp.Probe) {
	width := p.Width()
	l.reportUndefined(w, outside(p.B, uint64(width), width)&w.Active&^p.B.Undefined, func(lane int) say.Text {
		return say.F("shifts a %d-bit integer by %d, which is undefined; the count must be from 0 to %d", width, interp.Signed(p.B.At(lane), width), width-1)
	})
}

// outside gives the lanes whose value is negative, or not below a limit.
func outside(r *interp.Register, limit uint64, width int) interp.Mask {
	if least, greatest, ok := r.SignedBounds(width); ok && least >= 0 && uint64(greatest) < limit {
		return 0
	}
	return r.Above(math.MaxInt64, max(limit, 1)-1)
}

func (l *launch) reportUndefined(w *interp.Warp, lanes interp.Mask, action func(lane int) say.Text) {
	if lane := lanes.First(); lanes != 0 {
		l.report(findingKey{kind: report.Undefined, warning: true, site: w.Site()}, lanes.Count(), func() report.Finding {
			return w.Finding(report.Undefined, lane, machine.Does(w.Who(lane), action(lane)))
		})
	}
}

// checkSubscript holds its finding, since the access may turn out to miss the whole object.
func (l *launch) checkSubscript(w *interp.Warp, p *interp.Probe) {
	lanes := outside(p.A, uint64(p.Size), p.Width()) & judged(w, p)
	if lanes == 0 {
		return
	}
	key, lane := findingKey{kind: report.OutOfBounds, site: w.Site()}, lanes.First()
	if l.repeated(key, lanes.Count()) {
		return
	}
	array, neighbour := say.F("a row"), say.F("row")
	if p.Kind == hostabi.ProbeMember {
		array, neighbour = say.F("a member array"), say.F("member")
	}
	if p.Name != "" && p.Name != "this" {
		array = say.F("%s of %s", array, p.Name)
	}
	l.addTentative(w, key, lanes.Count(), w.Finding(report.OutOfBounds, lane, say.F("%s uses index %d in %s, which has %s, and so reaches into another %s",
		w.Who(lane), interp.Signed(p.A.At(lane), p.Width()), array, say.Count(int(p.Size), "element"), neighbour)))
}
