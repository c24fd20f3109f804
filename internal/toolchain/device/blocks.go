package device

import "slices"

// blocks is a body's basic blocks, for questions that are asked once for each of its variables.
type blocks struct {
	// starts has the index of each block's first instruction, and next the blocks that it can jump to.
	starts []int
	next   [][]int
}

func (e *body) blocks() *blocks {
	if e.basicBlocks != nil {
		return e.basicBlocks
	}
	e.basicBlocks = &blocks{}
	for i, in := range e.code {
		if i == 0 || in.Op == "label" {
			e.basicBlocks.starts = append(e.basicBlocks.starts, i)
		}
	}
	e.basicBlocks.next = make([][]int, len(e.basicBlocks.starts))
	for block, start := range e.basicBlocks.starts {
		for _, user := range e.branchesTo(start) {
			if from := e.basicBlocks.holding(user); e.code[start].Op == "label" {
				e.basicBlocks.next[from] = append(e.basicBlocks.next[from], block)
			}
		}
	}
	return e.basicBlocks
}

func (b *blocks) holding(instruction int) int {
	after, _ := slices.BinarySearch(b.starts, instruction+1)
	return after - 1
}

// dominates reports whether every path from the entry to any of the instructions passes the one at.
func (b *blocks) dominates(at int, instructions []int) bool {
	home, entered := b.holding(at), make([]bool, len(b.starts))
	entered[0] = true
	for work := []int{0}; len(work) > 0; work = work[1:] {
		for _, next := range b.next[work[0]] {
			if work[0] != home && !entered[next] {
				entered[next], work = true, append(work, next)
			}
		}
	}
	return !slices.ContainsFunc(instructions, func(i int) bool {
		block := b.holding(i)
		return entered[block] && (block != home || i < at)
	})
}
