package check

import (
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// A __restrict__ parameter promises that no byte which is written is used both through it and
// through another pointer. Bytes are followed only where two parameters point into one object.

// pointerParam is a parameter that shares its object with another.
type pointerParam struct {
	name     string
	restrict bool
	object   *interp.Object
}

// footprints has what some threads have used through each such parameter, by stretches of 64 bytes.
type footprints map[machine.Address][]footprint

// maxStretches bounds them. Later bytes are still compared with those that are kept.
const maxStretches = 1 << 14

type footprint struct {
	pointerParam
	// used and written have a bit for each byte.
	used, written uint64
	site          *interp.Site
}

// add gives the footprint of another parameter that an access must not meet, if it does.
func (all footprints) add(w *interp.Warp, param pointerParam, start machine.Address, size uint64, writes bool) *footprint {
	const stretch = 64
	for size > 0 {
		key, offset := start/stretch, uint64(start%stretch)
		count := min(size, stretch-offset)
		bytes := (uint64(1)<<count - 1) << offset
		start, size = start.Add(count), size-count
		prints, own := all[key], -1
		for i, other := range prints {
			if other.name == param.name {
				own = i
			} else if (other.restrict || param.restrict) && (other.written&bytes != 0 || writes && other.used&bytes != 0) {
				return &prints[i]
			}
		}
		if own < 0 {
			if len(all) >= maxStretches {
				continue
			}
			own, prints = len(prints), append(prints, footprint{pointerParam: param})
			all[key] = prints
		}
		if prints[own].used, prints[own].site = prints[own].used|bytes, w.Site(); writes {
			prints[own].written |= bytes
		}
	}
	return nil
}

func mayBreakPromise(p, q pointerParam) bool {
	return p.name != q.name && (p.restrict || q.restrict) && p.object != nil && p.object.IsSameMemory(q.object)
}

// overlappingParams gives those of a kernel's parameters that share a buffer, where one of them is restricted.
func overlappingParams(execution *interp.Execution) (overlapping []pointerParam) {
	var all []pointerParam
	for param, value := range execution.Parameters() {
		all = append(all, pointerParam{param.Name, param.Restrict, value.Object()})
	}
	for _, p := range all {
		if slices.ContainsFunc(all, func(q pointerParam) bool { return mayBreakPromise(p, q) }) {
			overlapping = append(overlapping, p)
		}
	}
	return overlapping
}

// checkKernelsPromise compares the accesses of one block, since those of two would race.
func (l *launch) checkKernelsPromise(w *interp.Warp, b *block, a *interp.Access, p *piece) {
	i := slices.IndexFunc(l.overlapping, func(param pointerParam) bool { return param.object == p.object })
	if i < 0 || b.brokePromise {
		return
	}
	if b.footprints == nil {
		b.footprints = footprints{}
	}
	param, writes := l.overlapping[i], a.Kind != interp.Load
	for lane := range p.lanes.Lanes() {
		if other := b.footprints.add(w, param, a.Address(lane), uint64(a.Size), writes); other != nil {
			b.brokePromise = true
			l.reportPromise(w, lane, say.F("%s %s", a.Kind.Verb(), element(w, a, p.object, lane)), param, other, true)
			return
		}
	}
}

// restrictedCall is the latest call of a function with a restricted parameter, at one depth of a warp's calls.
type restrictedCall struct {
	function, depth int
	params          []pointerParam
	// watched are the lanes whose parameters share an object.
	watched interp.Mask
	lanes   [interp.WarpSize]footprints
}

func (state *warp) callOf(w *interp.Warp, p *interp.Probe) *restrictedCall {
	for _, call := range state.calls {
		if call.function == p.Function && call.depth == w.Depth() {
			return call
		}
	}
	state.calls = append(state.calls, &restrictedCall{function: p.Function, depth: w.Depth()})
	return state.calls[len(state.calls)-1]
}

// noteParameter starts the call afresh. Once the last parameter has come, all are known.
func (state *warp) noteParameter(w *interp.Warp, p *interp.Probe) {
	call := state.callOf(w, p)
	for lane := range (call.watched & w.Active).Lanes() {
		clear(call.lanes[lane])
	}
	call.params = slices.DeleteFunc(call.params, func(other pointerParam) bool { return other.name == p.Name })
	call.params, call.watched = append(call.params, pointerParam{p.Name, p.Restrict, w.ObjectOf(p.A, w.Active.First())}), call.watched&^w.Active
	for _, param := range call.params {
		if slices.ContainsFunc(call.params, func(other pointerParam) bool { return mayBreakPromise(param, other) }) {
			call.watched |= w.Active
		}
	}
}

// checkFunctionsPromise compares the accesses of one thread within one call.
func (l *launch) checkFunctionsPromise(w *interp.Warp, p *interp.Probe) {
	call, param := l.warpOf(w).callOf(w, p), pointerParam{name: p.Name, restrict: p.Restrict}
	for lane := range (call.watched & judged(w, p)).Lanes() {
		if call.lanes[lane] == nil {
			call.lanes[lane] = footprints{}
		}
		writes := p.Kind == hostabi.ProbeWrite
		other := call.lanes[lane].add(w, param, p.A.Address(lane), uint64(min(p.Size, maxStretches)), writes)
		if other == nil {
			continue
		}
		what := say.F("memory")
		if object := w.ObjectOf(p.A, lane); object != nil {
			what = object.Element(object.Offset(w, lane, p.A.Address(lane)), p.Size)
		}
		l.reportPromise(w, lane, say.F("%s %s", report.OpOf(writes).Verb(), what), param, other, false)
		clear(call.lanes[lane])
		call.watched &^= interp.Lane(lane)
	}
}

func (l *launch) reportPromise(w *interp.Warp, lane int, action say.Text, param pointerParam, other *footprint, ofKernel bool) {
	l.report(findingKey{kind: report.Undefined, warning: true, site: w.Site()}, 1, func() report.Finding {
		restricted := other.name
		if param.restrict {
			restricted = param.name
		}
		finding := w.Finding(report.Undefined, lane, say.F("%s %s through %s, and the same bytes are used through %s, although %s is __restrict__",
			w.Who(lane), action, param.name, other.name, restricted))
		finding.Notes = note(nil, other.site.Location(), "they are used through %s here", other.name)
		if ofKernel {
			l.noteLaunch(&finding)
		}
		return finding
	})
}
