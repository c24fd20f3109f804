package cores

import (
	"testing"
	"time"

	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/machine"
)

// sized has a size that may change, and a stride that does not.
func sized(size int) abi.Constants {
	return abi.Constants("").With(abi.Input{Setting: 1}, uint64(size)).With(abi.Input{Setting: 2}, 1)
}

func launchOf(blocks uint32) *machine.Launch {
	return &machine.Launch{Grid: machine.Dim3{blocks, 1, 1}, Block: machine.Dim3{256, 1, 1}}
}

func TestChangingSizesGetFewVariants(t *testing.T) {
	for blocks, want := range map[uint32]int{1: 2, 1 << 20: eagerSpecial + 1} {
		var s specials
		var used abi.Constants
		for size := range 1000 {
			used = s.choose(launchOf(blocks), sized(size))
			if used.Common(sized(size)) != used {
				t.Fatalf("size %d got the code of another", size)
			}
			s.charge(sized(size), used, time.Millisecond)
		}
		if len(s.sets) != want || used != sized(0).Common(sized(1)) {
			t.Errorf("%d blocks: %d variants, and at last %q", blocks, len(s.sets), used)
		}
	}
}

func TestLongLaunchesEarnABoundedNumberOfVariants(t *testing.T) {
	var s specials
	for size := range 100 {
		s.charge(sized(size), s.choose(launchOf(1), sized(size)), time.Minute)
		if isOwn := s.choose(launchOf(1), sized(size)) == sized(size); isOwn != (size < maxSpecial) {
			t.Errorf("size %d has code of its own: %v", size, isOwn)
		}
	}
}

func TestAVectorFunctionKeepsWhatAllItsCallsShare(t *testing.T) {
	var s specials
	call := launchOf(56).Dispatch(machine.Vector, nil, machine.Dim3{256, 1, 1})
	for core := range 5 {
		if used := s.choose(call, sized(core)); used != "" {
			t.Fatalf("call %d has constants already", core)
		}
		s.charge(sized(core), "", compilingTime/5)
	}
	if used := s.choose(call, sized(5)); used != sized(0).Common(sized(1)) {
		t.Errorf("got %q", used)
	}
}
