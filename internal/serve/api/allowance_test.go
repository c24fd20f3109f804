package api

import (
	"errors"
	"testing"
	"testing/fstest"
	"time"

	"github.com/simtbox/simtbox/internal/serve/queue"
)

func TestAllowanceComesBackOverTime(t *testing.T) {
	all, now := newAllowances(Config{Capacity: queue.DefaultCapacity}, false), time.Now()
	share, stored := queue.ChargeFor("greedy", queue.Shares, int(DefaultLimits.Share)), queue.Size(0)
	for end := now.Add(7 * 24 * time.Hour); now.Before(end); stored += share.Size {
		if refusal, refused := errors.AsType[*queue.Problem](all.spend(share, now)); refused {
			if all.spend(queue.ChargeFor("modest", queue.Shares, 100), now) != nil || all.spend(share, now.Add(refusal.RetryAfter-time.Second)) == nil {
				t.Fatal("the wrong client is refused, or the wait is too long")
			}
			if now = now.Add(refusal.RetryAfter); all.spend(share, now) != nil {
				t.Fatal("the wait is too short")
			}
		}
	}
	if want := 8*32*queue.MiB + share.Size; stored != want {
		t.Errorf("a client stores %v in a week, want %v", stored, want)
	}
	if all.add(share, now.Add(48*time.Hour)); len(all.whole) != 1 {
		t.Errorf("idle clients are remembered: %v", all.whole)
	}
}

func TestOnlyAPublicServerLimitsResultsByDefault(t *testing.T) {
	for _, public := range []bool{false, true} {
		all := newAllowances(Config{Capacity: queue.DefaultCapacity, Access: Access{Public: public, Tokens: []string{"secret"}}}, false)
		now, refused := time.Now(), false
		for range 600 * 600 {
			now = now.Add(time.Second / 600)
			refused = refused || all.spend(queue.ChargeFor("grader", queue.Results, 2000), now) != nil
		}
		if refused != public {
			t.Errorf("with public %v, ten minutes of 600 launches a second are refused: %v", public, refused)
		}
	}
}

func TestFloodsLeaveRoomInTheQueue(t *testing.T) {
	for _, size := range []int{100, 1 << 20, int(DefaultLimits.Request)} {
		all := newClients(Config{Limits: Limits{ClientJobs: 1 << 20}, Capacity: queue.DefaultCapacity, Page: fstest.MapFS{}})
		for flooder := range 4 {
			greedy := &client{}
			for all.startJob(greedy) == nil && all.growJob(greedy, size) == nil {
				if all.backlog.jobs >= all.capacity.Waiting || all.backlog.size > int(all.capacity.WaitingSize/2) {
					t.Fatalf("%d floods of jobs of %d bytes fill the queue", flooder+1, size)
				}
			}
			if greedy.backlog.size == 0 {
				t.Errorf("client %d gets no room for %d bytes", flooder, size)
			}
		}
	}
}
