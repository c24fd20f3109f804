package hostabi

// A host module is a WASI command with one further import,
//
//	call(name, frame i32) -> i32
//
// through which its C++ runtime makes every ACL call. The name is a C string,
// the frame is an encoded HostFrame, and the result is an aclError. A native
// host sends the same frames over a socket.
const (
	HostImportModule = "simtbox"
	HostImportCall   = "call"
	// HostExportCallback is callback(function, argument i32), which runs the
	// function of an aclrtLaunchHostFunc.
	HostExportCallback = "simtbox_callback"
)

// HostFrame is the arguments of a call, and afterwards its results. It is
// encoded as its fields in order, little-endian.
type HostFrame struct {
	// Values holds integers, handles and addresses. Results replace the first.
	Values [8]uint64
	// Data and Size are a range of host memory that the call reads, such as a
	// kernel's name or its packed arguments.
	Data, Size uint64
}

// HostFrameSize is the number of bytes of an encoded HostFrame.
const HostFrameSize = 80
