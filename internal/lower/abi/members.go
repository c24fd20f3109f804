package abi

import (
	"encoding/binary"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/wasm"
)

// Member is 8 bytes of a struct argument, which may be a pointer. No thread writes them.
type Member struct {
	Argument int
	Offset   uint64
}

// maxMemberBytes is how much of a struct is looked at, for each launch.
const maxMemberBytes = 256

// Members lists those of a kernel with 64-bit pointers.
func Members(kernel *ir.Kernel) (members []Member) {
	argument := 0
	for _, param := range kernel.Params {
		if param.Pass == hostabi.PassAddress && kernel.Func.Params[argument] == wasm.I64 {
			for offset := uint64(0); offset+8 <= min(uint64(param.Size), maxMemberBytes); offset += 8 {
				members = append(members, Member{argument, offset})
			}
		}
		if param.Pass != hostabi.PassNothing {
			argument++
		}
	}
	return members
}

// classIn tells only pointers into the window from the rest, so that a count
// that changes needs no new code. A dispatch's struct is the scalar code's to change.
func (m Member) classIn(launch *machine.Launch) Class {
	word, ok := launch.Memory.Slice(machine.Address(launch.Args[m.Argument]).Add(m.Offset), 8)
	if !ok || launch.Of != nil {
		return Any
	}
	if class := classOfBits(binary.LittleEndian.Uint64(word), launch.Memory.Base); class.InWindow() {
		return class
	}
	return Any
}
