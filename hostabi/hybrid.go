package hostabi

// The limits of the imports of hybrid kernels.
const (
	// Flags is how many each pair of pipes has.
	Flags   = 256
	Mutexes = 32
	// CoreStateSize is the size of what core_state gives.
	CoreStateSize = 1024
	// MaxPackedSize bounds Kernel.PackedSize for a vector function.
	MaxPackedSize = 7 << 10
)

// PackedSize is the room that a parameter takes among the arguments of vf_call.
func (p Param) PackedSize() uint64 { return max((uint64(p.Size)+7)&^7, 8) }

// PackedSize is the room that all the parameters take.
func (k *Kernel) PackedSize() (size uint64) {
	for _, param := range k.Params {
		size += param.PackedSize()
	}
	return size
}

// TensorEvent is the first operand of mark_tensor.
type TensorEvent uint32

// The events of a hybrid kernel's library.
const (
	// TensorAllocated and TensorFreed concern the buffer of a queue that holds the address.
	TensorAllocated TensorEvent = iota
	TensorFreed
	// CountRounded tells that a copy of value bytes moves only its whole blocks of 32.
	CountRounded
	// Garbage tells whether the copies that are issued from here on write values that the chip leaves undefined.
	Garbage
	// CopyBegins precedes the copies and fills that make up one copy of the source.
	CopyBegins
	// Padding tells that the next copy only pads.
	Padding
	// OwnBarrier tells that the next barrier is the program's, and not the library's.
	OwnBarrier
)
