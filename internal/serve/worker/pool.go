package worker

import (
	"context"

	"github.com/simtbox/simtbox/internal/confine"
)

// pool starts children ahead of need, so that no job waits for a program to load.
type pool struct {
	ready chan spawned
	stop  chan struct{}
}

type spawned struct {
	child *confine.Child
	err   error
}

func newPool(size int, spawn func() (*confine.Child, error)) *pool {
	// One more waits in the hand of the goroutine.
	p := &pool{ready: make(chan spawned, size-1), stop: make(chan struct{})}
	go func() {
		defer close(p.ready)
		for {
			select {
			case <-p.stop:
				return
			default:
				child, err := spawn()
				p.ready <- spawned{child, err}
			}
		}
	}()
	return p
}

// give hands a child its task. Children that failed to start or died while they
// waited are passed over, up to one that was started during this call.
func (p *pool) give(ctx context.Context, t *task) (child *process, err error) {
	for range cap(p.ready) + 2 {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case next := <-p.ready:
			if err = next.err; err != nil {
				continue
			}
			child = newProcess(next.child)
		}
		if err = child.give(*t, handOverTime); err == nil {
			return child, nil
		}
		err = &crash{child.Close()}
	}
	return nil, err
}

func (p *pool) close() {
	close(p.stop)
	for next := range p.ready {
		if next.err == nil {
			next.child.Close()
		}
	}
}
