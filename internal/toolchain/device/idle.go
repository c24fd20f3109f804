package device

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/say"
	"github.com/simtbox/simtbox/internal/toolchain/llvmir"
)

// endIdleLoops lets a loop that only repeats plain loads give up on its second pass. C++ lets a compiler
// assume that such a loop ends, and hybrid programs exist that would deadlock if the chip's did not.
func (e *body) endIdleLoops() {
	for last, in := range e.code {
		if in.Op != "br" {
			continue
		}
		for _, target := range e.targets(last) {
			if first := e.defined[target]; first < last && e.isIdle(first, last) {
				e.endLoop(first, last)
			}
		}
	}
}

func (e *body) targets(branch int) []string {
	return slices.DeleteFunc(e.code[branch].Uses(), func(name string) bool { return e.definition(name).Op != "label" })
}

func (e *body) branchesTo(label int) []int {
	// A label's line names the blocks before it.
	return slices.DeleteFunc(slices.Clone(e.users[e.code[label].Result]), func(user int) bool { return e.code[user].Op == "phi" || e.code[user].Op == "label" })
}

var effectless = strings.Fields("label phi icmp fcmp select getelementptr add sub mul and or xor shl lshr ashr trunc zext sext bitcast ptrtoint inttoptr")

// isIdle reports whether every pass after the first, from a label to the one branch back to it, would do the same.
func (e *body) isIdle(first, last int) bool {
	// carried has the values that depend on an earlier pass.
	carried, loads := map[string]bool{}, false
	for i, in := range e.code[first : last+1] {
		switch {
		case in.Op == "load" && !strings.Contains(in.Text, " atomic ") && !strings.Contains(in.Text, " volatile "):
			loads = loads || !e.isLocal(llvmir.Value(in.Operand(1)))
		case in.Op == "br":
			if first+i < last && slices.ContainsFunc(e.targets(first+i), func(label string) bool { return e.defined[label] <= first+i }) {
				return false
			}
		case !slices.Contains(effectless, in.Op) && !isRecord(in) && !isProbe(in) && in.Callee != "@simtbox."+hostabi.MarkVariable.String():
			return false
		}
		if in.Result != "" && in.Op != "label" {
			carried[in.Result] = in.Op == "phi" || slices.ContainsFunc(in.Uses(), func(name string) bool { return carried[name] })
		}
	}
	for i := first + 1; e.code[i].Op == "phi"; i++ {
		if slices.ContainsFunc(e.code[i].Uses(), func(name string) bool { return carried[name] }) {
			return false
		}
	}
	return loads && !slices.ContainsFunc(e.branchesTo(first), func(branch int) bool { return branch > last || e.code[branch].Op != "br" })
}

// endLoop forces the loop's last way out, once the loop has been round.
func (e *body) endLoop(first, last int) {
	leaves := func(operand string) bool { at := e.defined[llvmir.Value(operand)]; return at < first || at > last }
	for i := last; i > first; i-- {
		in := e.code[i]
		if in.Op != "br" || !strings.HasPrefix(in.Operand(0), "i1 ") || leaves(in.Operand(1)) == leaves(in.Operand(2)) {
			continue
		}
		var sources []string
		for _, branch := range e.branchesTo(first) {
			sources = append(sources, fmt.Sprintf("[ %t, %s ]", branch == last, e.blockOf(branch)))
		}
		again := e.before(first+1, "").value("phi i1 %s", strings.Join(sources, ", "))
		condition := e.before(i, in.Location()).value("select i1 %s, i1 %t, %s", again, leaves(in.Operand(1)), in.Operand(0))
		e.code[i].Text = strings.Replace(in.Text, in.Operand(0), "i1 "+condition, 1)
		e.warn(place(e.module.Node(in.Location())), say.F("this loop waits on a plain load, which a compiler may make just once, so it does not wait; read through a volatile pointer"))
		return
	}
}

// blockOf gives the label of an instruction's block. An entry that has none is numbered after the parameters.
func (e *body) blockOf(i int) string {
	for ; i >= 0; i-- {
		if e.code[i].Op == "label" {
			return e.code[i].Result
		}
	}
	return "%" + strconv.Itoa(len(e.function.Params()))
}
