// Package process serves the ACL calls of a program whose host code was compiled
// for this machine. Such a program is not sandboxed.
//
// The program and simtbox share a control socket. For each thread, the program
// sends over it the protocol's version with two descriptors: a socket and a
// window of shared memory. On that channel the thread sends a request and then
// obeys orders, the last of which is the call's result. Besides the ACL's
// calls there are three requests:
//
//	nextCallback(result)               waits for a function to run, once the last is done
//	exit(code)                         a program that started its own device is ending
//	signal(number, address, overflow)  the program has a fatal signal
//
// After either of the last two the program waits for one byte on the control
// socket, which is the status to exit with. The other end of all this is
// internal/toolchain/runtime/native*.cpp.
package process

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"

	"golang.org/x/sys/unix"

	"github.com/simtbox/simtbox/hostabi"
)

const (
	protocolVersion = 1
	windowSize      = 1 << 20
	// inlineSize is the most data that travels in the socket itself.
	inlineSize = 4096

	nameSize    = 48
	maxDepth    = 32
	requestSize = nameSize + hostabi.HostFrameSize + 8 + 8*maxDepth
)

// An order is three 64-bit numbers: one of these, an address and a size. Those
// marked with a star are answered with one number.
const (
	orderResult      = iota // the size is the call's result
	orderRead               // * copy the range to the window
	orderWrite              // * copy the window to the range
	orderWriteInline        //   copy the bytes that follow to the range
	orderPrint              // * write the window to standard output
	orderPin                // * make shared memory; the answer is its address, with its descriptor
	orderUnpin              //   unmap it
	orderLocate             // * name the code's file and function in the window; the answer is the file's bias
)

type request struct {
	name       string
	frame      hostabi.HostFrame
	inCallback bool
	// stack is addresses of code, innermost first.
	stack []uint64
	// data is the frame's range, if that is small.
	data []byte
}

func (r *request) read(from io.Reader) error {
	var encoded [requestSize]byte
	if _, err := io.ReadFull(from, encoded[:]); err != nil {
		return err
	}
	name, _, _ := bytes.Cut(encoded[:nameSize], []byte{0})
	r.name, r.frame = string(name), hostabi.DecodeHostFrame(encoded[nameSize:])
	le, rest := binary.LittleEndian, encoded[nameSize+hostabi.HostFrameSize:]
	r.inCallback, r.stack, r.data = le.Uint32(rest) != 0, r.stack[:0], nil
	for i := range min(le.Uint32(rest[4:]), maxDepth) {
		r.stack = append(r.stack, le.Uint64(rest[8+8*i:]))
	}
	if r.frame.Size > inlineSize {
		return nil
	}
	r.data = make([]byte, r.frame.Size)
	_, err := io.ReadFull(from, r.data)
	return err
}

// receive reads a number, and the descriptors that come with it.
func receive(conn *net.UnixConn) (value uint64, files []*os.File, err error) {
	var number [8]byte
	rights := make([]byte, unix.CmsgSpace(2*4))
	size, rightsSize, _, _, err := conn.ReadMsgUnix(number[:], rights)
	if err == nil && size < len(number) {
		_, err = io.ReadFull(conn, number[size:])
	}
	if err != nil {
		return 0, nil, err
	}
	messages, _ := unix.ParseSocketControlMessage(rights[:rightsSize]) // the caller counts the files
	for _, message := range messages {
		descriptors, _ := unix.ParseUnixRights(&message)
		for _, descriptor := range descriptors {
			files = append(files, os.NewFile(uintptr(descriptor), "shared with the program"))
		}
	}
	return binary.LittleEndian.Uint64(number[:]), files, nil
}

// socketOf takes a file over.
func socketOf(file *os.File) (*net.UnixConn, error) {
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	socket, ok := conn.(*net.UnixConn)
	if !ok {
		return nil, errors.Join(errors.New("it is not a local socket"), conn.Close())
	}
	return socket, nil
}

// mapShared takes a file over.
func mapShared(file *os.File, size uint64) ([]byte, error) {
	defer file.Close()
	memory, err := unix.Mmap(int(file.Fd()), 0, int(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return nil, fmt.Errorf("mapping %d bytes of the program's memory: %w", size, err)
	}
	return memory, nil
}
