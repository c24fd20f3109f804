package wasi

import (
	"iter"
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/report"
)

const callbackStackSize = 1 << 20

// callbacks runs the functions of aclrtLaunchHostFunc. On the chip's host they
// have a thread of their own, and may wait for the main one. Here each is a
// coroutine with its own stack, and the two take turns at ticks and sleeps.
type callbacks struct {
	// yield is set while one is running.
	yield      func(struct{}) bool
	unfinished map[*callback]bool
	idleStacks []uint64
}

type callback struct {
	stackBase, stackPointer uint64
	resume                  func() (struct{}, bool)
	stop                    func()
	yield                   func(struct{}) bool
}

func (g *guest) InCallback() bool { return g.callbacks.yield != nil }

func (g *guest) Callback(function, argument uint64) func() (done bool) {
	c := &callback{}
	return func() bool {
		if c.resume == nil && !g.startCallback(c, function, argument) {
			return true
		}
		outerPointer, outerStack := g.stackPointer.Get(), slices.Clone(g.stack)
		g.stackPointer.Set(c.stackPointer)
		g.callbacks.yield = c.yield
		_, more := c.resume()
		g.callbacks.yield, c.stackPointer, g.stack = nil, g.stackPointer.Get(), outerStack
		g.stackPointer.Set(outerPointer)
		if !more {
			delete(g.callbacks.unfinished, c)
			g.callbacks.idleStacks = append(g.callbacks.idleStacks, c.stackBase)
		}
		return !more
	}
}

func (g *guest) startCallback(c *callback, function, argument uint64) bool {
	all := &g.callbacks
	if last := len(all.idleStacks) - 1; last >= 0 {
		c.stackBase, all.idleStacks = all.idleStacks[last], all.idleStacks[:last]
	} else if c.stackBase = g.allocateStack(); c.stackBase == 0 {
		if g.outcome == nil && g.ctx.Err() == nil {
			g.report(report.Limit, g.memory.shortage("the stack of an aclrtLaunchHostFunc"), g.stack)
			g.outcome = &outcome{}
		}
		return false
	}
	c.stackPointer = c.stackBase + callbackStackSize
	c.resume, c.stop = iter.Pull(func(yield func(struct{}) bool) {
		c.yield, all.yield = yield, yield
		g.invoke(hostabi.HostExportCallback, function, argument)
	})
	if all.unfinished == nil {
		all.unfinished = map[*callback]bool{}
	}
	all.unfinished[c] = true
	return true
}

func (g *guest) allocateStack() (address uint64) {
	// A function that calls no other may keep this much below the stack pointer.
	const redZone = 128
	pointer := g.stackPointer.Get()
	g.stackPointer.Set(pointer - redZone)
	defer g.stackPointer.Set(pointer)
	g.memory.quietly(func() { address = g.ask(hostabi.HostExportAllocate, callbackStackSize) })
	return address
}

// pass lets others have a turn: the main thread if this is a callback, and
// otherwise the work that waits for the host.
func (g *guest) pass() {
	switch {
	case g.asking || g.flushing:
	case g.InCallback():
		own := slices.Clone(g.stack)
		g.callbacks.yield(struct{}{})
		g.stack = own
	default:
		g.Device.Poll()
	}
	g.stopIfEnded()
}

// stopCallbacks unwinds those that the end of the program has cut short.
func (g *guest) stopCallbacks() {
	for c := range g.callbacks.unfinished {
		c.stop()
	}
}
