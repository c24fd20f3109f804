package process

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"net"
	"os"

	"golang.org/x/sys/unix"

	"github.com/simtbox/simtbox/internal/report"
)

// channel is the acl.Host of one thread of the program. Once the program has
// gone its methods do nothing, and the next request cannot be read.
type channel struct {
	server  *server
	socket  *net.UnixConn
	window  []byte
	request request
	// orders are not yet sent.
	orders []byte
}

func (c *channel) order(what, address, size uint64) {
	for _, number := range [...]uint64{what, address, size} {
		c.orders = binary.LittleEndian.AppendUint64(c.orders, number)
	}
}

func (c *channel) flush() {
	_, _ = c.socket.Write(c.orders)
	c.orders = c.orders[:0]
}

func (c *channel) ask(what, address, size uint64) (answer uint64, files []*os.File) {
	c.order(what, address, size)
	c.flush()
	answer, files, _ = receive(c.socket)
	return answer, files
}

func (c *channel) reply(result uint64) {
	c.order(orderResult, 0, result)
	c.flush()
}

// Contains cannot know. A bad address faults in the program, which reports it.
func (c *channel) Contains(address, size uint64) bool {
	const addresses = 1 << 56
	return address < addresses && size < addresses
}

func (c *channel) Read(address uint64, into []byte) {
	if address == c.request.frame.Data && len(into) <= len(c.request.data) {
		copy(into, c.request.data)
		return
	}
	for done := 0; done < len(into); done += windowSize {
		c.ask(orderRead, address+uint64(done), uint64(min(len(into)-done, windowSize)))
		copy(into[done:], c.window)
	}
}

func (c *channel) Write(address uint64, from []byte) {
	const batch = 64 << 10
	if len(from) > inlineSize {
		c.send(orderWrite, address, from)
		return
	}
	c.order(orderWriteInline, address, uint64(len(from)))
	if c.orders = append(c.orders, from...); len(c.orders) > batch {
		c.flush()
	}
}

func (c *channel) Print(text []byte) { c.send(orderPrint, 0, text) }

func (c *channel) send(what, address uint64, data []byte) {
	for done := 0; done < len(data); done += windowSize {
		c.ask(what, address+uint64(done), uint64(copy(c.window, data[done:])))
	}
}

func (c *channel) Pin(size uint64) (address uint64, memory []byte, err error) {
	address, files := c.ask(orderPin, 0, size)
	if len(files) != 1 {
		return 0, nil, fmt.Errorf("the system has no room for %d bytes of shared memory", size)
	}
	if memory, err = mapShared(files[0], size); err != nil {
		c.order(orderUnpin, address, size)
		return 0, nil, err
	}
	c.server.pinned.Store(address, memory)
	return address, memory, nil
}

func (c *channel) Unpin(address uint64, memory []byte) {
	c.order(orderUnpin, address, uint64(len(memory)))
	c.server.pinned.Delete(address)
	_ = unix.Munmap(memory) // it is a whole mapping
}

func (c *channel) Callback(function, argument uint64) func() (done bool) {
	return c.server.callbacks.prepare(function, argument)
}

func (c *channel) InCallback() bool { return c.request.inCallback }

func (c *channel) Stack() []report.Location {
	return c.server.symbols.userFrames(c.request.stack, c.locate)
}

func (c *channel) locate(address uint64) place {
	bias, _ := c.ask(orderLocate, address, 0)
	file, rest, _ := bytes.Cut(c.window, []byte{0})
	function, _, _ := bytes.Cut(rest, []byte{0})
	return place{file: string(file), function: string(function), offset: address - bias}
}
