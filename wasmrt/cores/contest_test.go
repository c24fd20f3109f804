package cores

import (
	"encoding/binary"
	"testing"
	"time"

	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/machine"
)

func TestAChallengerMustWinClearlyAndOften(t *testing.T) {
	const leader = time.Millisecond
	for name, c := range map[string]struct {
		percent []time.Duration
		won     bool
	}{
		"faster":               {[]time.Duration{50, 50, 50, 50, 50, 50}, true},
		"cold at first":        {[]time.Duration{200, 50, 50, 50, 50, 50}, true},
		"slower":               {[]time.Duration{200, 200}, false},
		"far slower":           {[]time.Duration{900}, false},
		"about the same":       {[]time.Duration{95, 95}, false},
		"faster only by turns": {[]time.Duration{50, 110, 50, 110}, false},
		"slower in all":        {[]time.Duration{80, 80, 80, 500, 80, 80}, false},
	} {
		var tried trial
		for turn := range 2 * len(c.percent) {
			took := [2]time.Duration{leader, leader * c.percent[turn/2] / 100}[sideOf(turn)]
			if decided, won := tried.note(turn, 1, took); decided != (turn == 2*len(c.percent)-1) || decided && won != c.won {
				t.Errorf("%s: after turn %d, decided is %v and won %v", name, turn, decided, won)
			}
		}
	}
}

func TestRivalsChallengeInTurnAndSeldom(t *testing.T) {
	var c contest
	var challengers string
	for range 1500 {
		c.charge(time.Millisecond)
		if leader, challenger := c.standing(3); challenger != leader {
			challengers += string(rune('0' + challenger))
			c.begin(challenger)
			c.conclude(&trial{challenger: challenger}, challenger == 1)
		}
	}
	if challengers != "12020" || c.leader != 1 {
		t.Errorf("the challengers were %s, and the leader is %d", challengers, c.leader)
	}
}

// countDown has each thread add its own word to the next, one at a time.
const countDown = `
	(local.set $counter (i32.add (local.get $counter) (i32.add (i32.shl (local.get $block) (i32.const 5)) (i32.shl (local.get $thread) (i32.const 3)))))
	(local.set $grid (i32.const 0))
	(block $done (loop $again
		(br_if $done (i32.ge_u (local.get $grid) (i32.load (local.get $counter))))
		(i32.store offset=4 (local.get $counter) (i32.add (i32.load offset=4 (local.get $counter)) (i32.const 1)))
		(local.set $grid (i32.add (local.get $grid) (i32.const 1)))
		(br $again)))`

// codeOf gives the compiled code that the pool will take for a launch.
func codeOf(t *testing.T, pool *Pool, launch *machine.Launch, rival int) *loaded {
	t.Helper()
	classes := abi.Classify(launch, 0)
	wanted := variantOf(launch, classes, abi.ConstantsOf(launch, classes))
	wanted.rival = rival
	held := pool.load(launch, wanted)
	t.Cleanup(func() { pool.loaded.release(held) })
	if <-held.value.ready; held.value.err != nil {
		t.Fatal(held.value.err)
	}
	return held.value
}

func TestEveryBlockRunsOnceWhenRivalsShareALaunch(t *testing.T) {
	const blocks, launches = 500, 4
	launch := newLaunch(t, countDown, blocks, 3)
	words := launch.Memory.Window().Bytes[counter:]
	for thread := range 4 * blocks {
		binary.LittleEndian.PutUint32(words[8*thread:], uint32(thread%13))
	}
	pool := New(&Compiler{}, launch.Memory, 3)
	t.Cleanup(pool.Close)
	code := codeOf(t, pool, launch, 0)
	if len(code.Rivals) != 1 {
		t.Fatalf("the rivals are %v", code.Rivals)
	}
	rival := codeOf(t, pool, launch, code.Rivals[0])
	for i := range launches {
		code.contest.leader, code.contest.rested = i%2, time.Hour
		if fault, err := pool.Run(t.Context(), launch, machine.NoObserver{}); fault != nil || err != nil {
			t.Fatal(fault, err)
		}
		if code.contest.last != 1-i%2 || rival.instances == [abi.MaxCores]instance{} {
			t.Errorf("launch %d has had no trial", i)
		}
	}
	for thread := range 4 * blocks {
		if got := binary.LittleEndian.Uint32(words[8*thread+4:]); got != uint32(thread%13*launches) {
			t.Fatalf("thread %d has counted %d", thread, got)
		}
	}
}

func TestCodeHasNoRivalsIfItsOrderShowsOrItsCostIsKnown(t *testing.T) {
	for _, body := range []string{countDown + addBlock, `(i32.store (local.get $counter) (local.get $block))`} {
		launch := newLaunch(t, body, 100, 1)
		pool := New(&Compiler{}, launch.Memory, 1)
		t.Cleanup(pool.Close)
		if rivals := codeOf(t, pool, launch, 0).Rivals; rivals != nil {
			t.Errorf("the rivals are %v for %s", rivals, body)
		}
	}
}
