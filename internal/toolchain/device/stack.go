package device

import (
	"slices"
	"strings"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/toolchain/llvmir"
)

// markStackObjects passes the address of each object that stayed in memory
// through mark_local, where its life begins.
func (e *body) markStackObjects() {
	declares := e.declarations()
	e.dropUndefinedStores()
	e.readParametersInPlace()
	for i, slot := range e.code {
		if slot.Op != "alloca" || slot.Text == "" {
			continue
		}
		variable, location, births := -1, "", []int{}
		if declare, named := declares[slot.Result]; named {
			variable, location = e.variableIndex(e.module.Node(e.code[declare].Operand(1))), e.code[declare].Location()
			births = append(births, declare)
		}
		var markers []int
		for _, user := range e.users[slot.Result] {
			if callee := e.code[user].Callee; strings.HasPrefix(callee, lifetimeMarker) {
				markers = append(markers, user)
				if strings.HasPrefix(callee, lifetimeMarker+"start") {
					births = append(births, user+1)
				}
			}
		}
		birth := max(e.start(), i+1)
		births = slices.DeleteFunc(births, func(at int) bool { return at < birth })
		if k := slices.IndexFunc(births, func(at int) bool { return e.precedesUses(at, slot.Result) }); k >= 0 {
			birth = births[k]
		} else {
			// The object now lives from the start, so it must not share its place.
			for _, marker := range markers {
				e.remove(marker)
			}
		}
		c := e.before(birth, location)
		count := "i32 1"
		if integer, _ := typed(slot.Operand(1)); integer == "i32" || integer == "i64" {
			count = slot.Operand(1)
		}
		size := c.address(c.value("getelementptr %s, ptr null, %s", slot.Operand(0), count))
		marked := c.call(hostabi.MarkLocal, c.address(slot.Result), size, variable)
		e.renamed[slot.Result] = c.value("inttoptr %s %s to ptr", c.intptr(), marked)
	}
}

// declarations gives the debug record of each variable, by its address.
func (e *body) declarations() map[string]int {
	if e.declares == nil {
		e.declares = map[string]int{}
		for i, in := range e.code {
			if in.Op == "#dbg_declare" && in.Operand(2) == "!DIExpression()" {
				e.declares[llvmir.Value(in.Operand(0))] = i
			}
		}
	}
	return e.declares
}

// variableAt gives the DILocalVariable that has an address, or nil.
func (e *body) variableAt(address string) *llvmir.Node {
	if declare, named := e.declarations()[address]; named {
		return e.module.Node(e.code[declare].Operand(1))
	}
	return nil
}

// dropUndefinedStores undoes leaveUndefined for objects in memory, where mark_local says the same.
func (e *body) dropUndefinedStores() {
	for i, in := range e.code {
		if in.Op == "store" && e.isLocal(llvmir.Value(in.Operand(1))) {
			if declared := e.comesFromUndefined(llvmir.Value(in.Operand(0))); declared != "" && declared == in.Location() {
				e.remove(i)
			}
		}
	}
}

// precedesUses reports whether every path to a use of a value passes the instruction at.
func (e *body) precedesUses(at int, value string) bool {
	var uses []int
	for _, user := range e.users[value] {
		if e.code[user].Op == "phi" {
			return false
		}
		if !strings.HasPrefix(e.code[user].Callee, lifetimeMarker) {
			uses = append(uses, user)
		}
	}
	return e.blocks().dominates(at, uses)
}

// reaches reports whether a path leads from an instruction to a goal without passing a stop.
func (e *body) reaches(from int, goals, stops map[int]bool) bool {
	seen := map[int]bool{}
	for work := []int{from}; len(work) > 0; work = work[1:] {
		for i := work[0]; i < len(e.code) && !stops[i] && (i == work[0] || e.code[i].Op != "label"); i++ {
			if goals[i] {
				return true
			}
			for _, target := range e.jumpsOf(i) {
				if !seen[target] {
					seen[target], work = true, append(work, target)
				}
			}
		}
	}
	return false
}

// jumpsOf gives the places of the labels that an instruction can jump to.
func (e *body) jumpsOf(i int) (labels []int) {
	if strings.Contains(e.code[i].Text, "label %") {
		for _, name := range e.targets(i) {
			labels = append(labels, e.defined[name])
		}
	}
	return labels
}
