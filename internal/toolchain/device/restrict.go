package device

import (
	"slices"
	"strings"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/toolchain/llvmir"
)

func isRestrict(param string) bool {
	return strings.Contains(param, " noalias ") && !strings.Contains(param, "sret(") && !strings.Contains(param, "byval(")
}

// probeRestrictedPointers tells which parameter each access of a function goes through, if
// one of them is __restrict__. Of a kernel's parameters the checker knows that by itself.
func (e *body) probeRestrictedPointers() {
	params := e.function.Params()
	if e.kernels[e.function.Name] != nil || !slices.ContainsFunc(params, isRestrict) {
		return
	}
	type use struct {
		access
		at    int
		param string
	}
	var uses []use
	flow, used, written := e.flow(), map[string]bool{}, false
	for i, in := range e.code {
		for _, a := range e.accessesOf(in) {
			if targets := flow.targets[a.pointer]; a.size > 0 && len(targets) == 1 && slices.Contains(flow.params, targets[0]) {
				uses, used[targets[0]], written = append(uses, use{a, i, targets[0]}), true, written || a.writes
			}
		}
	}
	if len(used) < 2 || !written {
		return
	}
	// Each function with probes adds some, so their count sets it apart.
	function, probes := len(e.description.Probes)+1, map[string]hostabi.Probe{}
	for i, name := range flow.params {
		if used[name] {
			probes[name] = hostabi.Probe{Kind: hostabi.ProbeParameter, Name: e.nameOfParameter(name), Function: function, Restrict: isRestrict(params[i])}
			e.before(e.start(), "").probeAddress(probes[name], name)
		}
	}
	for _, u := range uses {
		probe := probes[u.param]
		if probe.Kind, probe.Size = hostabi.ProbeRead, u.size; u.writes {
			probe.Kind = hostabi.ProbeWrite
		}
		e.before(u.at, e.code[u.at].Location()).probeAddress(probe, u.pointer)
	}
}

// nameOfParameter looks at the local that clang copies it to.
func (e *body) nameOfParameter(param string) string {
	for _, user := range e.users[param] {
		if in := e.code[user]; in.Op == "store" && llvmir.Value(in.Operand(0)) == param {
			return e.nameOf(llvmir.Value(in.Operand(1)))
		}
	}
	return e.nameOf(param)
}

// probeAddress leaves a probe for Finish, unless the address turns out to be that of a variable in registers.
func (c cursor) probeAddress(probe hostabi.Probe, pointer string) {
	c.module.Declare("declare void " + accessMarker + "(i1)")
	c.emit(`call void %s(i1 true) [ "noundef"(ptr %s), "noundef"(i32 %d) ]`, accessMarker, pointer, c.probeIndex(probe))
}
