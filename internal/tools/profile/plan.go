package profile

import (
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/wasm"
)

// place is a line of the user's source. The zero place is code that has none.
type place struct {
	file string
	line int
}

func placeOf(at report.Location) place { return place{at.File, at.Line} }

// plan is what one run of a basic block adds to each line.
type plan struct {
	parts []planPart
	// branch is the place of the user's own condition at its end, if it has one.
	branch *place
	// borrowed code has no line, and counts for the line that called it.
	borrowed bool
}

type planPart struct {
	place
	instructions, divisions uint64
}

// plans has those of a module's blocks that have run.
type plans struct {
	module  *machine.Module
	byBlock map[*ir.Block]*plan
	working map[*ir.Func][]bool
}

type modulePlans map[*machine.Module]*plans

func (all modulePlans) of(module *machine.Module) *plans {
	if all[module] == nil {
		all[module] = &plans{module, map[*ir.Block]*plan{}, map[*ir.Func][]bool{}}
	}
	return all[module]
}

func (all *plans) of(f *ir.Func, code *ir.Block) *plan {
	if p := all.byBlock[code]; p != nil {
		return p
	}
	if all.working[f] == nil {
		all.working[f] = interp.Working(f)
	}
	p, lines := &plan{}, all.module.Lines
	// How the library computes a function says nothing of the chip, where an
	// addition of halves is one instruction. So each call counts as one.
	calls := map[report.Location]bool{}
	for _, v := range code.Values {
		if !all.working[f][v.ID] || !isInstruction(v) {
			continue
		}
		if at := lines.Innermost(uint32(v.Pos)); !lines.InLibrary(uint32(v.Pos)) {
			p.add(placeOf(at), isDivision(v))
		} else if !calls[at] && !all.continuesCall(code, at) {
			calls[at] = true
			p.add(placeOf(at), false)
		}
	}
	if pos, users := interp.UsersBranch(lines, code); users {
		p.branch = new(placeOf(lines.Innermost(uint32(pos))))
		p.add(*p.branch, false)
	}
	all.byBlock[code] = p
	return p
}

// continuesCall reports whether a block comes after a branch within the library's function that is called at a place.
func (all *plans) continuesCall(code *ir.Block, at report.Location) bool {
	lines, above := all.module.Lines, code.Dominator
	// A function of the library that was not inlined has been counted at its call.
	if outlined := (at == report.Location{}); outlined || above == nil {
		return outlined
	}
	pos, users := interp.UsersBranch(lines, above)
	return above.Kind == ir.If && !users && lines.Innermost(uint32(pos)) == at
}

func (p *plan) add(at place, divides bool) {
	i := slices.IndexFunc(p.parts, func(part planPart) bool { return part.place == at })
	if i < 0 {
		i, p.parts = len(p.parts), append(p.parts, planPart{place: at})
	}
	p.parts[i].instructions++
	if divides {
		p.parts[i].divisions++
	}
	p.borrowed = p.borrowed || at == place{}
}

// isInstruction leaves out what only names a value, or is there for the tools.
func isInstruction(v *ir.Value) bool {
	switch v.Op {
	case ir.Const, ir.Param, ir.Narrow:
		return false
	case ir.Intrinsic:
		return hostabi.Import(v.Aux) < hostabi.MarkLocal && !v.Calls(hostabi.CacheHint)
	}
	return !v.IsObjectAddress()
}

func isDivision(v *ir.Value) bool {
	switch v.Op {
	case wasm.I32DivS, wasm.I32DivU, wasm.I32RemS, wasm.I32RemU, wasm.I64DivS, wasm.I64DivU, wasm.I64RemS, wasm.I64RemU:
		return v.Args[1].Op != ir.Const
	}
	return false
}
