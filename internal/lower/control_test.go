package lower_test

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/wasm"
)

var graphs = flag.Int("graphs", 200, "how many random control-flow graphs to try")

// tangle writes branches to any label, which no C++ source would give. Threads
// touch only their own memory, and ballots show which lanes run together.
type tangle struct {
	*rand.Rand
	code wasm.Writer
	// labels tells of each open construct whether it is a loop.
	labels   []bool
	budget   int
	barriers bool
}

// Locals 2 and 3 are uniform unless lanes part, 4 to 7 are anything, and 8 counts rounds.
const roundsLocal = 8

func (g *tangle) constant(n int) { g.code.Const(wasm.I32, uint64(n)) }

func (g *tangle) value(uniform bool, depth int) {
	switch kind := g.IntN(8); {
	case depth > 0 && kind < 4:
		g.value(uniform, depth-1)
		g.value(uniform, depth-1)
		ops := []wasm.Opcode{wasm.I32Add, wasm.I32Add, wasm.I32Sub, wasm.I32Mul, wasm.I32Xor, wasm.I32And, wasm.I32Or, wasm.I32ShrU, wasm.I32LtS, wasm.I32Eq}
		g.code.Op(ops[g.IntN(len(ops))])
	case kind == 4:
		g.constant([]int{0, 1, 2, 3, 4, 15, 16, 32, -1}[g.IntN(9)])
	case uniform && kind == 5:
		g.code.Op(wasm.LocalGet, 0)
	case uniform:
		g.code.Op(wasm.LocalGet, uint32(2+g.IntN(2)))
	case kind == 5:
		g.constant(g.IntN(2))
		g.code.Op(wasm.Call, 0)
	default:
		g.code.Op(wasm.LocalGet, uint32(2+g.IntN(6)))
	}
}

func (g *tangle) condition() {
	g.value(g.IntN(2) == 0, 1)
	g.constant([]int{1, 2, 3, 16, 20}[g.IntN(5)])
	g.code.Op([]wasm.Opcode{wasm.I32And, wasm.I32LtU, wasm.I32GtS}[g.IntN(3)])
}

func (g *tangle) nest(op wasm.Opcode, inside func()) {
	g.code.Open(op)
	g.labels = append(g.labels, op == wasm.Loop)
	inside()
	g.labels = g.labels[:len(g.labels)-1]
	g.code.Op(wasm.End)
}

func (g *tangle) statements() {
	for n := 1 + g.IntN(4); n > 0 && g.budget > 0; n-- {
		g.budget--
		g.statement()
	}
}

func (g *tangle) forwardLabel() uint32 {
	for {
		if depth := g.IntN(len(g.labels)); !g.labels[len(g.labels)-1-depth] {
			return uint32(depth)
		}
	}
}

// branchIf ends every loop in time, by counting the thread's rounds.
func (g *tangle) branchIf(depth int) {
	g.condition()
	if g.labels[len(g.labels)-1-depth] {
		g.constant(0)
		g.code.Op(wasm.I32Ne)
		g.code.Op(wasm.LocalGet, roundsLocal)
		g.constant(1)
		g.code.Op(wasm.I32Add)
		g.code.Op(wasm.LocalTee, roundsLocal)
		g.constant(12)
		g.code.Op(wasm.I32LtU)
		g.code.Op(wasm.I32And)
	}
	g.code.Op(wasm.BrIf, uint32(depth))
}

func (g *tangle) statement() {
	switch g.IntN(16) {
	case 0, 1:
		g.nest(wasm.Block, g.statements)
	case 2, 3:
		g.nest(wasm.Loop, func() { g.statements(); g.branchIf(0); g.statements() })
	case 4, 5:
		g.condition()
		g.nest(wasm.If, func() {
			g.statements()
			if g.IntN(3) == 0 {
				g.code.Op(wasm.Br, g.forwardLabel())
			}
			g.code.Op(wasm.Else)
			g.statements()
		})
	case 6, 7:
		g.branchIf(g.IntN(len(g.labels)))
	case 8:
		g.nest(wasm.Block, func() {
			g.condition()
			g.code.Op(wasm.BrTable, 2, 0, g.forwardLabel(), g.forwardLabel())
		})
	case 9:
		if g.barriers && g.IntN(2) == 0 {
			g.code.Op(wasm.Call, 2)
			return
		}
		g.condition()
		g.code.Op(wasm.Call, 1)
		g.code.Op(wasm.LocalGet, 7)
		g.code.Op(wasm.I32Add)
		g.code.Op(wasm.LocalSet, 7)
	case 10:
		g.save(uint32(2+g.IntN(6)), uint32(g.IntN(4)))
	case 11, 12:
		g.value(true, 2)
		g.code.Op(wasm.LocalSet, uint32(2+g.IntN(2)))
	default:
		g.value(false, 2)
		g.code.Op(wasm.LocalSet, uint32(4+g.IntN(3)))
	}
}

// save adds a local to a word of the thread's, in such a way that order counts.
func (g *tangle) save(local, word uint32) {
	for range 2 {
		g.code.Op(wasm.LocalGet, 1)
		g.constant(1)
		g.code.Op(wasm.Call, 0)
		g.constant(64)
		g.code.Op(wasm.I32Mul)
		g.code.Op(wasm.I32Add)
	}
	g.code.Op(wasm.I32Load, 0, 4*word)
	g.constant(31)
	g.code.Op(wasm.I32Mul)
	g.code.Op(wasm.LocalGet, local)
	g.code.Op(wasm.I32Add)
	g.code.Op(wasm.I32Store, 0, 4*word)
}

func compareTangle(t *testing.T, seed uint64) {
	g := &tangle{Rand: rand.New(rand.NewPCG(seed, 0))}
	g.budget, g.barriers = 5+g.IntN(40), g.IntN(3) == 0
	for g.budget > 0 {
		g.nest(wasm.Block, g.statements)
	}
	for local := range uint32(7) {
		g.save(2+local, 4+local)
	}
	r := newRig(t, kernelOf(t, g.code))
	const size = 128 * 64 * slotSize
	out := r.allocate(size)
	copy(r.bytes(out, size), bytes.Repeat([]byte{1}, size))
	blocks := []machine.Dim3{{64, 1, 1}, {32, 1, 1}, {45, 1, 1}, {16, 4, 1}, {8, 5, 1}}
	agree(t, r, r.launch("k", machine.Dim3{1, 1, 1}, blocks[g.IntN(len(blocks))], uint64(out)), r.bytes(out, size))
}

func TestTangledControlMatchesTheInterpreter(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*graphs; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { compareTangle(t, uint64(seed)) })
	}
}
