package session

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestTheTimeLimitStandsStillWhileAnyoneCompiles(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var reached atomic.Bool
		limit := startTimeLimit(3*time.Second, func() { reached.Store(true) })
		time.Sleep(time.Second)
		first, second := limit.pause(), limit.pause()
		time.Sleep(time.Hour)
		first()
		time.Sleep(time.Hour)
		second()
		for _, want := range []bool{false, true} {
			time.Sleep(1500 * time.Millisecond)
			if reached.Load() != want {
				t.Errorf("reached is %v", !want)
			}
		}
	})
}
