package acl

// Frame is the arguments of a call.
type Frame struct {
	// Values holds integers, handles and addresses.
	Values [10]uint64
	// Data and Size are a range of host memory that the call reads, such as a
	// kernel's name or its packed arguments.
	Data, Size uint64
}
