package machine

import (
	"encoding/binary"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/wasm"
)

// Pipe is one of the parts of a core that work side by side in a hybrid kernel.
type Pipe uint8

// The numbers are part of the module format. Pipes counts them.
const (
	Scalar Pipe = iota
	Vector
	CopyIn
	CopyOut
	Pipes
)

func (p Pipe) String() string { return [...]string{"S", "V", "MTE2", "MTE3"}[p] }

// The end of the shared window, which no kernel may allocate, has these at fixed offsets.
const (
	CoreStateOffset = UsableBuffer
	// ArgumentsOffset has the arguments of the vector function that is running.
	ArgumentsOffset = CoreStateOffset + hostabi.CoreStateSize
)

// Dispatch gives a hybrid launch as one of its pipes sees it: the same grid and
// memory, with a function and a block of their own. Copies have no Func.
func (l *Launch) Dispatch(pipe Pipe, function *ir.Kernel, block Dim3) *Launch {
	dispatch := *l
	dispatch.Of, dispatch.Pipe, dispatch.Kernel, dispatch.Block, dispatch.Args = l, pipe, function, block, nil
	return &dispatch
}

// Whole is the launch that a dispatch is part of, or else the launch itself.
func (l *Launch) Whole() *Launch {
	if l.Of != nil {
		return l.Of
	}
	return l
}

// HasThreads reports whether the user's source knows the threads: in a pure
// kernel, or in one of the user's SIMT functions.
func (l *Launch) HasThreads() bool {
	return !l.Kernel.Hybrid && (l.Of == nil || RunsThreads(l.Kernel))
}

// RunsThreads reports whether a vector function is SIMT code of the user's.
func RunsThreads(function *ir.Kernel) bool { return function.File != "" && !function.SIMD }

// IsUsers reports whether a dispatch runs a function of the user's, and not the library's.
func (l *Launch) IsUsers() bool { return l.Kernel.File != "" }

// UBSize is how much of the Unified Buffer a hybrid kernel may use. The data cache takes a part if it runs the user's SIMT code.
func UBSize(kernel *ir.Kernel) uint64 {
	for _, function := range kernel.VectorFunctions {
		if RunsThreads(function) {
			return MaxShared
		}
	}
	return UsableBuffer
}

// Unpack sets the Args of a dispatch from packed arguments, which it puts in a block's shared window.
func (l *Launch) Unpack(packed []byte, shared Address) {
	l.Args = l.Args[:0]
	offset := uint64(0)
	for i := range l.Kernel.Params {
		param := &l.Kernel.Params[i]
		switch value := packed[offset:][:param.Size]; param.Pass {
		case hostabi.PassNothing:
		case hostabi.PassAddress:
			address := shared.Add(ArgumentsOffset + offset)
			place, _ := l.Memory.Slice(address, uint64(param.Size))
			copy(place, value)
			l.AddArgument(uint64(address))
		default:
			l.AddArgument(Extend(value, param.Pass == hostabi.PassSigned))
		}
		offset += param.PackedSize()
	}
}

// AddArgument appends to Args, at the width that the function takes.
func (l *Launch) AddArgument(bits uint64) {
	if t := l.Kernel.Func.Params[len(l.Args)]; t == wasm.I32 || t == wasm.F32 {
		bits = uint64(uint32(bits))
	}
	l.Args = append(l.Args, bits)
}

// Extend gives the bits of an integer of up to 8 bytes.
func Extend(value []byte, signed bool) uint64 {
	var padded [8]byte
	unused := 64 - 8*copy(padded[:], value)
	bits := binary.LittleEndian.Uint64(padded[:])
	if signed {
		return uint64(int64(bits<<unused) >> unused)
	}
	return bits
}

// failures has the kinds of the fail import.
var failures = [...]report.Kind{report.InvalidLaunch, report.OutOfBounds, report.Misaligned, report.Deadlock, report.APIMisuse, report.Unsupported}

// FailureKind is the kind of finding that the fail import gives.
func FailureKind(operand uint32) report.Kind {
	if operand >= uint32(len(failures)) {
		return report.Trap
	}
	return failures[operand]
}
