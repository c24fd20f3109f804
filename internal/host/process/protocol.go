// Package process runs a program's host code as a process of this machine, and
// serves its ACL calls. All that the program sends is hostile input.
//
// The two share a control socket, and an arena of memory that simtbox makes.
// To open a channel the program sends the protocol's version, and gets the
// offset of a ring in the arena, a socket that only wakes the other side, and
// the arena's file. On its channel a thread sends a request and then obeys
// orders, the last of which is the result. Launches and clock readings may go
// unanswered, so that the thread does not wait. Besides the ACL's calls and
// those of world.go there are these requests:
//
//	nextCallback(result)            waits for a function to run, once the last is done
//	exit(code)                      a program that started its own device is ending
//	signal(number, address, cause)  the program has a fatal signal
//	noChannel(errno)                a thread that makes a call could not open one
//	noMirror()                      it could not map the memory of GmAlloc
//	refusedCall()                   it calls the function named in the data, which the sandbox refuses
//	handOver(address)               it gives a device pointer to the system
//
// After any of the last six the program waits for one byte on the control
// socket, which is the status to exit with. The other end of all this is
// internal/toolchain/runtime.
package process

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/simtbox/simtbox/internal/host/acl"
)

const (
	protocolVersion = 2
	// inlineSize is the most data that travels with its request.
	inlineSize = 4096
	maxDepth   = 32

	nameSize = 48
	// A request starts with its name, its frame, its flags and its depth. Its stack and data follow.
	requestHeadSize = nameSize + 8*(len(acl.Frame{}.Values)+2) + 8
)

// The flags of a request.
const (
	flagInCallback = 1 << iota
	flagUnanswered
	flagAfterUnload   // a library has gone, so an address may have another place than before
	flagBesideThreads // a thread that the program started is running
	flagFindsOverruns // the program obeys orderOverrun
)

// An order is three 64-bit numbers: one of these, an address and a size.
const (
	orderResult = iota // the size is the request's result
	orderRead          // answer with the bytes of the range
	orderWrite         // copy the bytes that follow to the range
	orderPrint         // write the bytes that follow to standard output
	orderMap           // map the arena from this offset on, and answer with the address or 0
	orderRevoke        // make the range fault
	orderUnmap
	orderLocate  // answer with the bias of the code's file, and the sized names of that and of its function
	orderOverrun // answer with the start and the size of the object that the range leaves, or with zeros
)

// errViolation ends a program that does not keep to the protocol.
var errViolation = errors.New("the program has broken the protocol")

// request is a private copy, so the program cannot change it once it is checked.
type request struct {
	name                                                              string
	frame                                                             acl.Frame
	inCallback, unanswered, afterUnload, besideThreads, findsOverruns bool
	// stack is addresses of code, innermost first.
	stack []uint64
	// data is the frame's range, if that is small.
	data []byte

	buffer [max(requestHeadSize, 8*maxDepth+inlineSize)]byte
}

func (r *request) read(from io.Reader) error {
	head := r.buffer[:requestHeadSize]
	if _, err := io.ReadFull(from, head); err != nil {
		return err
	}
	if name, _, _ := bytes.Cut(head[:nameSize], []byte{0}); string(name) != r.name {
		r.name = string(name)
	}
	word := func(i int) uint64 { return binary.LittleEndian.Uint64(head[nameSize+8*i:]) }
	const values = len(r.frame.Values)
	for i := range values {
		r.frame.Values[i] = word(i)
	}
	r.frame.Data, r.frame.Size = word(values), word(values+1)
	flags, depth := uint32(word(values+2)), word(values+2)>>32
	r.inCallback, r.unanswered = flags&flagInCallback != 0, flags&flagUnanswered != 0
	r.afterUnload, r.besideThreads = flags&flagAfterUnload != 0, flags&flagBesideThreads != 0
	r.findsOverruns = flags&flagFindsOverruns != 0
	dataSize := r.frame.Size
	if dataSize > inlineSize {
		dataSize = 0
	}
	if depth > maxDepth || r.unanswered && (dataSize != r.frame.Size || !mayGoUnanswered(r.name)) {
		return errViolation
	}
	rest := r.buffer[:8*depth+dataSize]
	if _, err := io.ReadFull(from, rest); err != nil {
		return err
	}
	r.stack, r.data = r.stack[:0], rest[8*depth:]
	for i := range depth {
		r.stack = append(r.stack, binary.LittleEndian.Uint64(rest[8*i:]))
	}
	return nil
}

// mayGoUnanswered tells the requests that need nothing more of the program.
func mayGoUnanswered(name string) bool {
	return name == "launch" || name == "reading" || name == "hasReplacements"
}
