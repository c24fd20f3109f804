package abi

import (
	"math"
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/wasm"
)

// Class is what code may assume of an argument's value. Above all it tells
// pointers into the window from others, whose every use needs a 64-bit test.
type Class byte

// The classes. The window has two, because an index is tested against fixed
// limits, which must reach all the window from the pointer and never wrap around.
const (
	Any Class = iota
	// Small is a null pointer, or a count.
	Small
	// WholeWarps is a vector function's 32-bit multiple of the warp's size. If it is a count, no group is ragged.
	WholeWarps
	LowerWindow
	UpperWindow
	// OwnBuffer is an address in the core's shared window, as a vector function gets them.
	// AlignedBuffer is such an address that is a multiple of BufferAlignment.
	OwnBuffer
	AlignedBuffer
)

// BufferAlignment is what the operands of vector instructions need.
const BufferAlignment = 32

// Bounds gives the least and the greatest value in the class, when the window starts at base.
func (c Class) Bounds(base machine.Address) (least, greatest int64) {
	const half = machine.WindowSize / 2
	switch c {
	case Small:
		return 0, 1<<28 - 1
	case LowerWindow:
		return int64(base), int64(base) + half - 1
	case UpperWindow:
		return int64(base) + half, int64(base) + 2*half - 1
	case OwnBuffer, AlignedBuffer:
		return int64(base) + ScratchMargin, int64(base) + machine.WindowSize - ScratchMargin
	}
	return math.MinInt64, math.MaxInt64
}

// InWindow reports whether the state has such an argument's distance from the window's start.
func (c Class) InWindow() bool { return c >= LowerWindow }

func (c Class) join(other Class) Class {
	if c == other || min(c, other) == OwnBuffer {
		return min(c, other)
	}
	return Any
}

// Classes has one Class for each argument, and then for each of Members. It can be part of a cache's key.
type Classes string

// Of gives an argument's class.
func (c Classes) Of(argument int) Class {
	if argument >= len(c) {
		return Any
	}
	return Class(c[argument])
}

// HaveGlobal reports whether some argument points into global memory.
func (c Classes) HaveGlobal() bool {
	return slices.ContainsFunc([]Class(c), func(class Class) bool { return class == LowerWindow || class == UpperWindow })
}

// Classify gives the classes of a launch's arguments. Only a dispatch has a shared window yet.
func Classify(launch *machine.Launch, shared machine.Address) Classes {
	classes := make([]byte, len(launch.Args))
	for i := range launch.Args {
		classes[i] = byte(classOf(launch, i, shared))
	}
	for _, member := range Members(launch.Kernel) {
		classes = append(classes, byte(member.classIn(launch)))
	}
	return Classes(classes)
}

func classOf(launch *machine.Launch, argument int, shared machine.Address) Class {
	bits := launch.Args[argument]
	switch t := launch.Kernel.Func.Params[argument]; {
	case t == wasm.I32 && launch.Of != nil && bits != 0 && bits%hostabi.WarpSize == 0:
		return WholeWarps
	case t != wasm.I64:
		return Any
	}
	if launch.Of != nil && machine.Address(bits).Sub(shared) < machine.SharedWindowSize {
		if bits%BufferAlignment == 0 {
			return AlignedBuffer
		}
		return OwnBuffer
	}
	return classOfBits(bits, launch.Memory.Base)
}

func classOfBits(bits uint64, base machine.Address) Class {
	for _, class := range [...]Class{Small, LowerWindow, UpperWindow} {
		if least, greatest := class.Bounds(base); least <= int64(bits) && int64(bits) <= greatest {
			return class
		}
	}
	return Any
}

// Admit reports whether code for these classes can take a launch's arguments.
func (c Classes) Admit(launch *machine.Launch, shared machine.Address) bool {
	for i := range launch.Args {
		if class := c.Of(i); class != Any && class.join(classOf(launch, i, shared)) != class {
			return false
		}
	}
	return true
}

// Join gives classes that admit all that either does.
func (c Classes) Join(other Classes) Classes {
	joined := []byte(c)
	for i := range joined {
		joined[i] = byte(c.Of(i).join(other.Of(i)))
	}
	return Classes(joined)
}

// Argument gives the 8 bytes that stand for an argument at StateArgs. The upper
// half of what may be an address in the window is its distance from base, which
// saves an addition for each access.
func (c Classes) Argument(index int, t ir.Type, bits uint64, base machine.Address) uint64 {
	if t == wasm.I32 || c.Of(index).InWindow() {
		return bits&math.MaxUint32 | (bits-uint64(base))<<32
	}
	return bits
}
