package process

import (
	"encoding/binary"
	"sync/atomic"
	"time"
)

const (
	// callbackTurn is how long the device waits for a callback before it turns to
	// other work. The callback may itself be waiting for the thread that is in the call.
	callbackTurn = 20 * time.Millisecond
	// seededTurn is the first turn in a seeded run, whose schedule a busy machine is not to change.
	seededTurn = 500 * time.Millisecond
)

// callbacks hands the functions of aclrtLaunchHostFunc to the program's thread for them.
type callbacks struct {
	next      chan *callback
	firstTurn time.Duration
	// first is closed, and used is set, when the program queues its first.
	first chan struct{}
	used  atomic.Bool
	// pending counts those that have not ended.
	pending atomic.Int64
	// overran is set once the device has turned from a callback to other work.
	overran atomic.Bool
}

type callback struct {
	function, argument uint64
	done               chan struct{}
}

func (c *callbacks) prepare(function, argument uint64) func() (done bool) {
	if !c.used.Swap(true) {
		close(c.first)
	}
	c.pending.Add(1)
	call, next, length := &callback{function, argument, make(chan struct{})}, c.next, c.firstTurn
	return func() bool {
		for turn := time.After(length); ; {
			select {
			case next <- call:
				next = nil
			case <-call.done:
				c.pending.Add(-1)
				return true
			case <-turn:
				c.overran.Store(true)
				length = callbackTurn
				return false
			}
		}
	}
}

// serve answers a channel's nextCallback requests until the program or the server ends.
func (c *callbacks) serve(thread *channel, ended <-chan struct{}) {
	for {
		select {
		case call := <-c.next:
			le := binary.LittleEndian
			thread.Write(thread.request.frame.Values[0], le.AppendUint64(le.AppendUint64(nil, call.function), call.argument))
			thread.reply(0)
			if !thread.next() {
				return
			}
			close(call.done)
		case <-ended:
			return
		}
	}
}
