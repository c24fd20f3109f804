package process

import (
	"encoding/binary"
	"io"
	"slices"

	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// stream is a channel's way to the program: a *ring.
type stream interface {
	io.ReadWriter
	flush()
}

// channel is the acl.Host of one thread of the program. After a failure its
// methods do nothing, and it takes no more requests.
type channel struct {
	server  *server
	stream  stream
	failure error
	request request
	scratch [24]byte
	// frames are those of framesOf. A loop makes the same call again and again.
	frames   []report.Location
	framesOf []uint64
}

func (c *channel) next() bool {
	if c.failure == nil {
		c.failure = c.request.read(c.stream)
	}
	if c.failure == nil && c.request.afterUnload {
		c.server.symbols.forget()
		c.frames, c.framesOf = nil, nil
	}
	return c.failure == nil
}

func (c *channel) send(data []byte) {
	if c.failure == nil {
		_, c.failure = c.stream.Write(data)
	}
}

func (c *channel) receive(into []byte) {
	if c.failure == nil {
		_, c.failure = io.ReadFull(c.stream, into)
	}
	if c.failure != nil {
		clear(into[:min(len(into), len(c.scratch))])
	}
}

func (c *channel) order(what, address, size uint64) {
	le := binary.LittleEndian
	c.send(le.AppendUint64(le.AppendUint64(le.AppendUint64(c.scratch[:0], what), address), size))
}

func (c *channel) receiveNumber() uint64 {
	c.receive(c.scratch[:8])
	return binary.LittleEndian.Uint64(c.scratch[:])
}

func (c *channel) receiveText() string {
	const longest = 4096
	size := c.receiveNumber()
	if size > longest {
		c.failure = errViolation
		return ""
	}
	text := make([]byte, size)
	c.receive(text)
	return string(text)
}

func (c *channel) reply(result uint64) {
	if !c.request.unanswered {
		c.order(orderResult, 0, result)
		c.stream.flush()
	}
}

func (c *channel) Read(address uint64, into []byte) {
	if address == c.request.frame.Data && len(into) <= len(c.request.data) {
		copy(into, c.request.data)
		return
	}
	c.order(orderRead, address, uint64(len(into)))
	c.receive(into)
}

func (c *channel) Write(address uint64, from []byte) {
	c.order(orderWrite, address, uint64(len(from)))
	c.send(from)
}

func (c *channel) Overrun(address, size uint64) (start, capacity uint64) {
	if !c.request.findsOverruns {
		return 0, 0
	}
	c.order(orderOverrun, address, size)
	return c.receiveNumber(), c.receiveNumber()
}

func (c *channel) Print(text []byte) {
	c.order(orderPrint, 0, uint64(len(text)))
	c.send(text)
}

// Pin is called under the runtime's lock, as is Unpin.
func (c *channel) Pin(size uint64) (address uint64, memory []byte, err error) {
	s := c.server
	pinned, err := s.arena.allocate(size)
	if err != nil {
		return 0, nil, say.Errorf("%s", s.shortage(size))
	}
	c.order(orderMap, pinned.offset, size)
	if address = c.receiveNumber(); address == 0 || s.pinned[address] != nil {
		s.arena.free(pinned)
		return 0, nil, say.Errorf("%s", s.shortage(size))
	}
	s.pinned[address] = pinned
	return address, pinned.bytes[:size], nil
}

func (c *channel) Revoke(address uint64, memory []byte) {
	c.order(orderRevoke, address, uint64(len(memory)))
}

func (c *channel) Unpin(address uint64, memory []byte) {
	c.order(orderUnmap, address, uint64(len(memory)))
	c.server.arena.free(c.server.pinned[address])
	delete(c.server.pinned, address)
}

func (c *channel) Callback(function, argument uint64) func() (done bool) {
	return c.server.callbacks.prepare(function, argument)
}

func (c *channel) InCallback() bool { return c.request.inCallback }

func (c *channel) Stack() []report.Location {
	if !slices.Equal(c.framesOf, c.request.stack) {
		c.frames = slices.Clip(c.server.symbols.userFrames(c.request.stack, c.locate))
		c.framesOf = append(c.framesOf[:0], c.request.stack...)
	}
	return c.frames
}

func (c *channel) locate(address uint64) (_ place, ok bool) {
	if c.request.unanswered {
		return place{}, false
	}
	c.order(orderLocate, address, 0)
	return place{offset: address - c.receiveNumber(), file: c.receiveText(), function: c.receiveText()}, c.failure == nil
}
