package process

import (
	"encoding/binary"
	"sync/atomic"
	"time"
)

// callbackTurn is how long the device waits for a callback before it turns to
// other work. The callback may itself be waiting for the thread that is in the call.
const callbackTurn = 20 * time.Millisecond

// callbacks hands the functions of aclrtLaunchHostFunc to the program's thread for them.
type callbacks struct {
	next chan *callback
	// first is closed, and used is set, when the program queues its first.
	first chan struct{}
	used  atomic.Bool
	// pending counts those that have not ended.
	pending atomic.Int64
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
	call, next := &callback{function, argument, make(chan struct{})}, c.next
	return func() bool {
		for turn := time.After(callbackTurn); ; {
			select {
			case next <- call:
				next = nil
			case <-call.done:
				c.pending.Add(-1)
				return true
			case <-turn:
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
