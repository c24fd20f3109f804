package api

import (
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/simtbox/simtbox/internal/serve/queue"
)

// storeShare is how many times a client's default allowance goes into the store.
const storeShare = 20

// allowance is what one client may add to a part of the store. It comes back evenly over the period.
type allowance struct {
	size   queue.Size
	period time.Duration
	// what describes it after its size.
	what string
}

// allowances keeps one client from filling the store, or from pushing out what others have in it.
type allowances struct {
	// of lacks the parts that are not limited.
	of map[queue.Part]allowance

	mu sync.Mutex
	// whole is when each allowance that has been drawn on will have come back.
	whole map[account]time.Time
	swept time.Time
}

type account struct {
	client string
	part   queue.Part
}

// newAllowances gives the least to what is kept longest. Results and modules
// make room by themselves, so by default only strangers are limited in those.
func newAllowances(config Config, exempt bool) *allowances {
	const day = 24 * time.Hour
	all := &allowances{of: map[queue.Part]allowance{}, whole: map[account]time.Time{}}
	size, chosen := config.Limits.ClientStored, config.Limits.ClientStored > 0
	if !chosen {
		size = config.Capacity.Stored / storeShare
	}
	if chosen || !exempt {
		all.of[queue.Shares] = allowance{size / 16, day, "of shares a day"}
	}
	if chosen || config.Access.Public {
		all.of[queue.Modules] = allowance{size / 4, day, "of modules a day"}
		all.of[queue.Results] = allowance{size, time.Hour, "of jobs and their results an hour"}
	}
	return all
}

// chargesJobs tells whether workers must say what they store.
func (all *allowances) chargesJobs() bool { _, limited := all.of[queue.Results]; return limited }

// spend refuses a charge if nothing is left of the allowance. The last may
// overdraw it, as must a result, whose size nobody knows beforehand.
func (all *allowances) spend(charge queue.Charge, now time.Time) error {
	all.mu.Lock()
	defer all.mu.Unlock()
	allowed := all.of[charge.Part]
	if wait := all.whole[account{charge.Client, charge.Part}].Sub(now.Add(allowed.period)); wait > 0 {
		problem := queue.OverLimit(http.StatusTooManyRequests, "--max-client-stored", "a client may store %v %s", allowed.size, allowed.what)
		problem.RetryAfter = wait
		return problem
	}
	all.move(charge, 1, now)
	return nil
}

// add counts what a worker has stored.
func (all *allowances) add(charge queue.Charge, now time.Time) {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.move(charge, 1, now)
}

// refund undoes spend, for what could not be stored.
func (all *allowances) refund(charge queue.Charge, now time.Time) {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.move(charge, -1, now)
}

func (all *allowances) move(charge queue.Charge, sign time.Duration, now time.Time) {
	allowed, limited := all.of[charge.Part]
	if !limited {
		return
	}
	if now.Sub(all.swept) > time.Minute {
		all.swept = now
		maps.DeleteFunc(all.whole, func(_ account, whole time.Time) bool { return whole.Before(now) })
	}
	const mostPeriods = 1000 // More could overflow a Duration.
	periods := min(float64(charge.Size)/float64(max(allowed.size, 1)), mostPeriods)
	key, from := account{charge.Client, charge.Part}, now
	if all.whole[key].After(now) {
		from = all.whole[key]
	}
	all.whole[key] = from.Add(sign * time.Duration(periods*float64(allowed.period)))
}
