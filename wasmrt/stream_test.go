package wasmrt

import (
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"
)

// runRandomWork queues the same tasks and waits each time. It checks that each
// task comes after those that it must, and gives the order in which they ran.
func runRandomWork(t *testing.T, config Config) (order []int) {
	const tasks = 300
	d := newTestDevice(t, config)
	streams := []*Stream{d.NewStream(), d.NewStream(), d.NewStream()}
	random := rand.New(rand.NewPCG(3, 4))
	var (
		mu    sync.Mutex
		marks []*Mark
		// before has, for each stream, the tasks that its next one must follow.
		before = make([][]int, len(streams))
	)
	for task := range tasks {
		s := random.IntN(len(streams))
		if task > 0 && random.IntN(4) == 0 {
			other := random.IntN(task)
			streams[s].After(marks[other], Call{})
			before[s] = append(before[s], other)
		}
		required := before[s]
		marks = append(marks, streams[s].Copy(Copy{Rows: 1, Move: func(uint64, []byte, []byte) {
			mu.Lock()
			defer mu.Unlock()
			for _, other := range required {
				if !slices.Contains(order, other) {
					t.Errorf("task %d runs before task %d", task, other)
				}
			}
			order = append(order, task)
		}}, Call{}))
		for _, other := range required {
			if !marks[other].Precedes(marks[task]) || marks[task].Precedes(marks[other]) || marks[task].Awaited() {
				t.Errorf("the marks of tasks %d and %d are in the wrong order", other, task)
			}
		}
		before[s] = []int{task}
	}
	if err := d.WaitAll(Forever, marks...); err != nil || len(order) != tasks || !marks[0].Awaited() {
		t.Errorf("%d tasks ran: %v", len(order), err)
	}
	return order
}

func TestStreamsKeepTheirOrder(t *testing.T) {
	runRandomWork(t, Config{})
	seeded := func(seed uint64, cores int) []int { return runRandomWork(t, Config{Seed: &seed, Cores: cores}) }
	if !slices.IsSorted(seeded(0, 2)) {
		t.Error("seed 0 does not keep the host's order")
	}
	if first := seeded(1, 1); !slices.Equal(first, seeded(1, 4)) || slices.Equal(first, seeded(2, 1)) {
		t.Error("the order does not depend on the seed alone")
	}
}

func TestWaitTakesOverAHostFunctionFromPoll(t *testing.T) {
	d := newTestDevice(t, Config{})
	s, polled, turns := d.NewStream(), make(chan struct{}), 0
	s.CallHost(func() bool {
		if turns++; turns == 1 {
			close(polled)
			time.Sleep(20 * time.Millisecond)
		}
		return turns == 3
	}, Call{})
	go d.Poll()
	<-polled
	if err := s.Wait(time.Minute); err != nil || turns != 3 {
		t.Errorf("after %d turns: %v", turns, err)
	}
}
