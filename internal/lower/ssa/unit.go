// Package ssa is what the stages of lowering share: the operations that they add to
// package ir, a builder that folds as it goes, edits of the control flow, and the analyses
// of ranges, loops and address spaces.
package ssa

import (
	"cmp"
	"io"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/say"
)

// ErrDeclined is wrapped by the error for a valid kernel that only the interpreter can run.
var ErrDeclined = error(say.Error("the kernel cannot be compiled"))

// Config is what the code is specialised for.
type Config struct {
	Block machine.Dim3
	// LastBlock is at least as large as any block's index on any axis.
	LastBlock uint32
	// Base and Pages describe the machine.Memory.
	Base, Pages uint32
	// Addresses are the machine.Module's.
	Addresses []uint32
	// Classes are those of the launch's arguments.
	Classes abi.Classes
	// Constants are the integers of the launch that the code may take for granted.
	Constants abi.Constants
	// Dispatch is set for a vector function, which finds the shared window as scalar code has left it.
	Dispatch bool
	// Rival, if set, is one of the Rivals of the program that the rest of the config gives. Both use the same memory.
	Rival int

	// Width, if set, is the number of lanes in a group: 1, 4, 8 or 16.
	Width int
	// LeapDistance, if set, makes a short kernel take the form that emit gives to long ones.
	LeapDistance int
	// Skip names optional passes that are not to run.
	Skip []string
	// Verify checks the code after each pass.
	Verify bool
	// Dump, if set, gets a listing after each pass.
	Dump io.Writer
}

// Threads is the size of a block.
func (c *Config) Threads() int { return int(c.Block.Count()) }

// Unit is the state that the passes share.
type Unit struct {
	Module  *ir.Module
	Kernel  *ir.Kernel
	Config  *Config
	Program *abi.Program
	Code    *Function
	// PaddedThreads rounds the block up to whole groups or warps.
	PaddedThreads int
	// SharedWrites, unless it is nil, has all the offsets in shared memory that a block may write.
	SharedWrites []Range
	Err          error
}

// Decline leaves the kernel to the interpreter, for the first reason that is given.
func (u *Unit) Decline(format say.Phrase, args ...any) {
	u.Err = cmp.Or(u.Err, say.Errorf("%w: %s", ErrDeclined, say.F(format, args...)))
}

// NewUnit starts the lowering of a kernel.
func NewUnit(module *ir.Module, kernel *ir.Kernel, config *Config) *Unit {
	u := &Unit{Module: module, Kernel: kernel, Config: config, Program: abi.NewProgram(config.Classes), Code: NewFunction(kernel.Name)}
	u.Code.Hybrid, u.Code.Classes = kernel.Hybrid || config.Dispatch, config.Classes
	return u
}

// StateSize is the room that the code has for its state.
func (u *Unit) StateSize() int {
	switch {
	case u.Kernel.Hybrid:
		return abi.StateSize - abi.ScalarState
	case u.Config.Dispatch:
		return abi.ScalarState
	}
	return abi.StateSize
}

// MaxValues bounds a kernel's size once inlined, since compiling cannot be cancelled.
const MaxValues = 200_000

// SetThreads sets PaddedThreads, and gives the code the ranges that hold in every launch of its shape.
func (u *Unit) SetThreads(padded int) {
	u.PaddedThreads = padded
	give := func(op ir.Op, aux int, least, greatest int64) {
		u.Code.Given[Source{op, uint64(aux)}] = Range{least, greatest}
	}
	give(OpThread, 0, 0, int64(padded)-1)
	for axis := range len(u.Config.Block) {
		give(OpBlockIndex, axis, 0, int64(u.Config.LastBlock))
		give(OpSetting, abi.StateGrid+4*axis, 1, int64(u.Config.LastBlock)+1)
	}
	const first, last = abi.ScratchMargin, machine.WindowSize - abi.ScratchMargin
	give(OpSetting, abi.StateShared, first, last)
	give(OpSetting, abi.StateStacks, first, last)
	give(OpStackTop, 0, int64(u.Config.Base)+first+int64(u.Kernel.StackSize), int64(u.Config.Base)+last)
}
