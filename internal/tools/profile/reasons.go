package profile

import (
	"cmp"
	"slices"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/say"
)

// A term is a reason if it has a tenth of what the column's terms cost more.
const leastReasonPart = 10

// reasonsAgainst gives the largest first.
func (c *Column) reasonsAgainst(best *Column) []say.Text {
	reasons := []say.Text{}
	if c.Cost <= best.Cost || c.terms == nil || best.terms == nil {
		return reasons
	}
	excess := func(t Term) uint64 { return c.terms[t.Name] - min(c.terms[t.Name], best.terms[t.Name]) }
	terms, all := Terms(), uint64(0)
	for _, term := range terms {
		all += excess(term)
	}
	slices.SortStableFunc(terms, func(a, b Term) int { return cmp.Compare(excess(b), excess(a)) })
	for _, term := range terms {
		if excess(term) > 0 && leastReasonPart*excess(term) >= all {
			reasons = append(reasons, say.F("%d more for %s: %s", excess(term), term.Label, say.Join(c.causes(term, best), "; ")))
		}
	}
	return reasons
}

// causes lists the factors of a term that are larger than in the best column: its counter, its weight, and the busiest core's share.
func (c *Column) causes(term Term, best *Column) (causes []say.Text) {
	blocks, bestBlocks := machine.Dim3(c.Grid).Count(), machine.Dim3(best.Grid).Count()
	if term.Name == blocksTerm {
		return []say.Text{say.F("it has %s against %d", say.Count(blocks, "block"), bestBlocks)}
	}
	if count, other := c.counters[term.Name], best.counters[term.Name]; count > other {
		causes = append(causes, say.F("%s is %d against %d", term.Name, count, other))
	}
	warps, bestWarps := warpsOf(c.Shape), warpsOf(best.Shape)
	switch {
	case term.Name == atomicQueue.String():
		if causes == nil {
			causes = append(causes, say.F("fewer of its operations are the fast kind, an int32 addition whose result is not used"))
		}
		return causes
	case term.Name == l2Waits.String() && warps < bestWarps:
		causes = append(causes, say.F("a core holds one block at a time, and only its warps overlap their waits: %d against %d", warps, bestWarps))
	case term.Name == instructions.String() && warps < min(bestWarps, schedulers):
		causes = append(causes, term.Remark(c.Shape))
	}
	if cores, bestCores := min(blocks, machine.Cores), min(bestBlocks, machine.Cores); cores < bestCores {
		causes = append(causes, say.F("its blocks fill %d of the chip's %d cores, against %d", cores, machine.Cores, bestCores))
	}
	if causes == nil {
		causes = append(causes, say.F("the busiest core has a larger share of the work"))
	}
	return causes
}
