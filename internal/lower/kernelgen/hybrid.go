package kernelgen

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"slices"
)

// A hybrid kernel is a list of steps on random pipes, which flags, mutexes and
// barriers keep in that order, however they are issued. Each step is also
// done to a model, so the kernel comes with its result.

// HybridPrelude must precede the sources of hybrid kernels.
//
//go:embed hybrid.h
var HybridPrelude string

// The words of the Unified Buffer that a kernel uses, and of each part of its output.
const (
	bufferWords = 2048
	partWords   = 1024
)

// Hybrid is a generated hybrid kernel. Its parameters are In, and as many zeros as Want has.
type Hybrid struct {
	Name, Source string
	Blocks       uint32
	In, Want     []uint32
}

var pipeNames = [...]string{"Pipe::scalar", "Pipe::vector", "Pipe::copy_in", "Pipe::copy_out"}

// The pipes, by their indices into pipeNames.
const (
	scalarPipe = iota
	vectorPipe
	inPipe
	outPipe
)

// step is a statement, and what it does to one block's memory.
type step struct {
	pipe  int
	text  string
	apply func(m model)
}

// model is the memory of one block. It owns one part of the output until the next SyncAll, and all add to sums.
type model struct {
	block             uint32
	ub, in, own, sums []uint32
}

type hybridGenerator struct {
	*generator
	hybrid  *Hybrid
	buffers [][]uint32
	// meetings counts the calls of SyncAll so far.
	meetings int
}

// GenerateHybrid gives the hybrid kernel of a seed.
func GenerateHybrid(seed uint64) *Hybrid {
	g := &hybridGenerator{generator: &generator{Rand: rand.New(rand.NewPCG(seed, 1))}}
	k := &Hybrid{Name: fmt.Sprint("hybrid", seed), Blocks: pick[uint32](g.generator, 1, 2, 3, 7, 64)}
	g.hybrid, k.Want = k, make([]uint32, (k.Blocks+1)*partWords)
	for range bufferWords {
		k.In = append(k.In, g.Uint32())
	}
	for range k.Blocks {
		g.buffers = append(g.buffers, slices.Clone(k.In))
	}
	g.open("__global__ __vector__ void %s(word* in, word* out)", k.Name)
	if g.chance(50) {
		g.line("__ubuf__ word ub[%d];", bufferWords)
	} else {
		g.line("word* ub = reinterpret_cast<word*>(__simtbox::ub_buffer(%d, %d));", 32*g.IntN(4), 4*bufferWords)
	}
	g.line("word *own = out + block_idx * %d, *sums = out + block_num * %[1]d;", partWords)
	g.line("queue_copy(Pipe::copy_in, ub, in, {%d});", 4*bufferWords)
	g.line("pipe_barrier(Pipe::all);")
	for range 3 + g.IntN(5) {
		g.phase()
	}
	g.phaseOf([]step{g.copyStep(outPipe), g.functionStep(), g.copyStep(outPipe)})
	g.close()
	k.Source = g.text.String()
	return k
}

// phase starts and ends with all pipes empty.
func (g *hybridGenerator) phase() {
	steps := make([]step, 1+g.IntN(6))
	for i := range steps {
		if steps[i] = g.functionStep(); g.chance(60) {
			steps[i] = g.copyStep(pick(g.generator, vectorPipe, inPipe, outPipe))
		}
	}
	g.phaseOf(steps)
	last := steps[len(steps)-1].pipe
	switch g.IntN(4) {
	case 0:
		g.meetings++
		g.line("sync_all();")
		g.line("own = out + (block_idx + %d) %% block_num * %d;", g.meetings, partWords)
	case 1:
		g.line("pipe_barrier(Pipe::all);")
	default:
		g.line("set_flag(%s, Pipe::scalar, 0);", pipeNames[last])
		g.line("wait_flag(%s, Pipe::scalar, 0);", pipeNames[last])
	}
	if g.chance(60) {
		s := g.scalarStep()
		g.line("%s", s.text)
		g.apply(s)
	}
}

func (g *hybridGenerator) phaseOf(steps []step) {
	// The first step may have to wait until all are issued.
	held := g.chance(50)
	if held {
		g.line("wait_flag(Pipe::scalar, %s, 7);", pipeNames[steps[0].pipe])
	}
	if g.chance(30) {
		g.issueUnderMutex(steps)
	} else {
		g.issueWithFlags(steps)
	}
	if held {
		g.line("set_flag(Pipe::scalar, %s, 7);", pipeNames[steps[0].pipe])
	}
	for _, s := range steps {
		g.apply(s)
	}
}

func (g *hybridGenerator) issueUnderMutex(steps []step) {
	id := g.IntN(32)
	for i, s := range steps {
		// A mutex orders only different pipes.
		if i > 0 && steps[i-1].pipe == s.pipe {
			g.line("pipe_barrier(%s);", pipeNames[s.pipe])
		}
		g.line("lock(%s, %d);", pipeNames[s.pipe], id)
		g.line("%s", s.text)
		g.line("unlock(%s, %d);", pipeNames[s.pipe], id)
	}
}

// issueWithFlags keeps only the order within each pipe.
func (g *hybridGenerator) issueWithFlags(steps []step) {
	var calls [len(pipeNames)][]string
	for i, s := range steps {
		if before := steps[max(i-1, 0)].pipe; before != s.pipe {
			flag := fmt.Sprintf("_flag(%s, %s, %d);", pipeNames[before], pipeNames[s.pipe], i)
			calls[before], calls[s.pipe] = append(calls[before], "set"+flag), append(calls[s.pipe], "wait"+flag)
		} else if i > 0 {
			calls[s.pipe] = append(calls[s.pipe], fmt.Sprintf("pipe_barrier(%s);", pipeNames[s.pipe]))
		}
		calls[s.pipe] = append(calls[s.pipe], s.text)
	}
	for len(slices.Concat(calls[:]...)) > 0 {
		if next := &calls[g.IntN(len(calls))]; len(*next) > 0 {
			g.line("%s", (*next)[0])
			*next = (*next)[1:]
		}
	}
}

func (g *hybridGenerator) apply(s step) {
	k := g.hybrid
	for block, ub := range g.buffers {
		own := (block + g.meetings) % len(g.buffers) * partWords
		s.apply(model{uint32(block), ub, k.In, k.Want[own:][:partWords], k.Want[k.Blocks*partWords:]})
	}
}
