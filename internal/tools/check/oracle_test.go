package check

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/interp/interptest"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
)

// The kernel follows a script, which has one word for each step of each thread:
// an action, and above it an address.
const scripted = `
#include "simt_api/asc_simt.h"
enum { Nothing, Read, Write, VolatileRead, Add, ReadByte, WriteByte, ReadLong, Fence, Signal, Wait };

__global__ void follow(const unsigned* script, char* data, volatile unsigned* flags, unsigned steps, unsigned barriers) {
    const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned sum = 0;
    for (unsigned step = 0; step < steps; ++step) {
        const unsigned order = script[thread * steps + step], at = order >> 8;
        switch (order & 0xff) {
        case Read: sum += *(unsigned*)(data + at); break;
        case Write: *(unsigned*)(data + at) = thread; break;
        case VolatileRead: sum += *(volatile unsigned*)(data + at); break;
        case Add: asc_atomic_add((unsigned*)(data + at), 1u); break;
        case ReadByte: sum += data[at]; break;
        case WriteByte: data[at] = thread; break;
        case ReadLong: sum += *(uint64_t*)(data + at) % 7; break;
        case Fence: asc_threadfence(); break;
        case Signal: flags[at] = 1; break;
        case Wait: while (!flags[at]) {} break;
        }
        if (barriers >> step & 1) asc_syncthreads();
    }
    flags[0] = sum;
}`

type action uint32

const (
	nothing action = iota
	read
	write
	volatileRead
	add
	readByte
	writeByte
	readLong
	fence
	raise
	wait
)

var actionSizes = map[action]uint32{read: 4, write: 4, volatileRead: 4, add: 4, readByte: 1, writeByte: 1, readLong: 8}

type event struct {
	action
	thread, step int
	at           uint32
}

const (
	scriptBlocks, scriptThreads, scriptSteps = 3, 66, 12
	scriptBytes                              = 8 << 10
)

type script struct {
	events   []event
	barriers uint32
}

func (a event) conflict(b event) bool {
	writes := func(e event) bool { return e.action == write || e.action == writeByte || e.action == add }
	atomic := func(e event) bool { return e.action == volatileRead || e.action == add }
	return a.at < b.at+actionSizes[b.action] && b.at < a.at+actionSizes[a.action] &&
		actionSizes[a.action]*actionSizes[b.action] > 0 && (writes(a) || writes(b)) && (!atomic(a) || !atomic(b))
}

// hasRace is the definition, worked out the slow way. Events are in the order of their steps.
func (s *script) hasRace() bool {
	directly := func(a, b event) bool {
		between := s.barriers >> a.step & (1<<max(b.step-a.step, 0) - 1)
		return a.thread == b.thread && a.step < b.step || a.thread/scriptThreads == b.thread/scriptThreads && between != 0
	}
	before := make([]map[int]bool, len(s.events))
	for j, b := range s.events {
		before[j] = map[int]bool{}
		for i, a := range s.events[:j] {
			// A fence orders what precedes it before the wait for the signal that follows it.
			handed := a.action == fence && b.action == wait && a.at == b.at
			if directly(a, b) || handed {
				before[j][i] = true
				for k := range before[i] {
					before[j][k] = true
				}
			}
		}
		for i, a := range s.events[:j] {
			if !before[j][i] && a.conflict(b) {
				return true
			}
		}
	}
	return false
}

func (s *script) add(events ...event) bool {
	for _, e := range events {
		if slices.ContainsFunc(s.events, func(other event) bool { return other.thread == e.thread && other.step == e.step }) {
			return false
		}
	}
	s.events = append(slices.Clone(s.events), events...)
	slices.SortStableFunc(s.events, func(a, b event) int { return a.step - b.step })
	return true
}

// randomScript has many accesses that do not race, and if it is racy one more that does.
func randomScript(random *rand.Rand, handovers int, racy bool) script {
	s := script{barriers: random.Uint32() & random.Uint32()}
	// With hand-overs each warp has one thread at work, since a warp's lanes share their fences.
	threads := []int{0, 32, 64, 66, 98, 132}
	if handovers == 0 {
		threads = append(threads, 1, 2, 33, 67)
	}
	pick := func() int { return threads[random.IntN(len(threads))] }
	for flag := uint32(1); flag <= uint32(handovers); flag++ {
		from, to, step := pick(), pick(), random.IntN(scriptSteps-2)
		s.add(event{fence, from, step, flag}, event{raise, from, step + 1, flag}, event{wait, to, step + 2, flag})
	}
	actions := []action{read, read, read, write, add, readByte, writeByte, readLong}
	if random.IntN(2) == 0 {
		actions[4] = volatileRead
	}
	for tries := 0; tries < 40 || racy; tries++ {
		e := event{action: actions[random.IntN(len(actions))], thread: pick(), step: random.IntN(scriptSteps)}
		e.at = (random.Uint32N(2)*scriptBytes/2 + random.Uint32N(8)) &^ (actionSizes[e.action] - 1)
		switch next := s; {
		case !next.add(e):
		case !next.hasRace():
			s = next
		case tries >= 40:
			return next
		}
	}
	return s
}

func TestRacesAreThoseOfTheDefinition(t *testing.T) {
	module := interptest.Compile(t, scripted)
	random, missed, withHandovers := rand.New(rand.NewPCG(5, 5)), 0, 0
	for round := range 600 {
		racy, handovers := round%2 == 1, round/2%2*6
		s := randomScript(random, handovers, racy)
		words := make([]uint32, scriptBlocks*scriptThreads*scriptSteps)
		for _, e := range s.events {
			words[e.thread*scriptSteps+e.step] = e.at<<8 | uint32(e.action)
		}
		findings := interptest.Launch{
			Module: module, Kernel: "follow", Grid: machine.Dim3{scriptBlocks}, Block: machine.Dim3{scriptThreads}, Seed: uint64(round % 7),
			Args: []any{words, make([]uint32, scriptBytes/4), make([]uint32, 8), uint32(scriptSteps), s.barriers},
			Tool: func(sink report.Sink) interp.Tool { return New(sink) },
		}.Run(t)
		found := slices.ContainsFunc(findings, func(f report.Finding) bool { return f.Kind == report.Race })
		if slices.ContainsFunc(findings, func(f report.Finding) bool { return f.Kind != report.Race && f.Kind != report.StaleRead }) ||
			found && !racy || racy && !found && handovers == 0 {
			t.Fatalf("round %d: racy is %v, but got %v for %+v", round, racy, findings, s)
		}
		if racy && handovers > 0 {
			if withHandovers++; !found {
				missed++
			}
		}
	}
	// Hand-overs can order the two readers that are remembered, and leave out a third.
	if t.Logf("missed %d of %d races beside hand-overs", missed, withHandovers); missed*10 > withHandovers {
		t.Error("too many are missed")
	}
}
