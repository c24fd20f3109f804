package hostabi

import "encoding/binary"

// A host module is a WASI command with these further imports:
//
//	call(name, frame i32) -> i32             an ACL call: a C string and a HostFrame give an aclError
//	tick(i32) -> i32                         the fuel has run out; gives new fuel
//	watch(address, size, writes i32) -> i32  whether an access races with an asynchronous copy
//
// Its C++ runtime makes the first; calls of the others are added on loading. A
// native host sends the same frames over a socket.
const (
	HostImportModule = "simtbox"
	HostImportCall   = "call"
	HostImportTick   = "tick"
	HostImportWatch  = "watch"
)

// The exports of a host module's runtime.
const (
	// HostExportCallback(function, argument i32) runs the function of an aclrtLaunchHostFunc.
	HostExportCallback = "simtbox_callback"
	// HostExportAllocate(size i32) -> i32 and HostExportFree(address i32) manage pinned memory.
	HostExportAllocate = "simtbox_allocate"
	HostExportFree     = "simtbox_free"
	// HostExportFlush() writes out what standard output has buffered.
	HostExportFlush = "simtbox_flush"
)

// HostFrame is the arguments of a call. It is encoded as its fields in order, little-endian.
type HostFrame struct {
	// Values holds integers, handles and addresses.
	Values [10]uint64
	// Data and Size are a range of host memory that the call reads, such as a
	// kernel's name or its packed arguments.
	Data, Size uint64
}

// HostFrameSize is the number of bytes of an encoded HostFrame.
const HostFrameSize = 96

// DecodeHostFrame reads HostFrameSize bytes.
func DecodeHostFrame(encoded []byte) (frame HostFrame) {
	word := func(i int) uint64 { return binary.LittleEndian.Uint64(encoded[8*i:]) }
	for i := range frame.Values {
		frame.Values[i] = word(i)
	}
	frame.Data, frame.Size = word(len(frame.Values)), word(len(frame.Values)+1)
	return frame
}
