package device

import (
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/lazy"
	"github.com/simtbox/simtbox/internal/toolchain/llvmir"
)

var branchTarget = lazy.Pattern(`label %("[^"]*"|[-\w.$]+)`)

// successorsOf numbers a function's blocks from its entry, and gives their edges.
func successorsOf(f *llvmir.Function) [][]int {
	numbers, targets := map[string]int{}, [][]string{nil}
	for i, line := range f.Body {
		if llvmir.ParseInstruction(line).Op == "label" {
			if i > 0 {
				targets = append(targets, nil)
			}
			label, _, _ := llvmir.Cut(line, ":")
			numbers[label] = len(targets) - 1
		} else if strings.Contains(line, "label %") {
			for _, match := range branchTarget().FindAllStringSubmatch(line, -1) {
				targets[len(targets)-1] = append(targets[len(targets)-1], match[1])
			}
		}
	}
	successors := make([][]int, len(targets))
	for block, labels := range targets {
		for _, label := range labels {
			successors[block] = append(successors[block], numbers[label])
		}
	}
	return successors
}

// isReducible reports whether each loop is entered only at its start, by Tarjan's test. That merges each loop
// into its header, inner ones first, and fails if a block of the loop can be reached from outside the header's part of a depth-first search.
func isReducible(successors [][]int) bool {
	// Blocks are renumbered in the order of the search. Those below block n are the ones up to last[n].
	order := slices.Repeat([]int{-1}, len(successors))
	var last []int
	var preds [][]int
	var search func(block int)
	search = func(block int) {
		n := len(last)
		order[block], last, preds = n, append(last, n), append(preds, nil)
		for _, next := range successors[block] {
			if order[next] < 0 {
				search(next)
			}
			preds[order[next]] = append(preds[order[next]], n)
		}
		last[n] = len(last) - 1
	}
	search(0)

	mergedInto := slices.Repeat([]int{-1}, len(last))
	var find func(n int) int
	find = func(n int) int {
		if mergedInto[n] < 0 {
			return n
		}
		mergedInto[n] = find(mergedInto[n])
		return mergedInto[n]
	}
	for header := len(last) - 1; header >= 0; header-- {
		isOutside := func(n int) bool { return n < header || n > last[header] }
		for work := slices.DeleteFunc(slices.Clone(preds[header]), isOutside); len(work) > 0; work = work[1:] {
			if n := find(work[0]); isOutside(n) {
				return false
			} else if n != header {
				mergedInto[n], work = header, append(work, preds[n]...)
			}
		}
	}
	return true
}
