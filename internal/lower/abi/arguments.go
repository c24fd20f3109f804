package abi

import (
	"math"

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
	LowerWindow
	UpperWindow
)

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
	}
	return math.MinInt64, math.MaxInt64
}

// InWindow reports whether the state has such an argument's distance from the window's start.
func (c Class) InWindow() bool { return c == LowerWindow || c == UpperWindow }

// Classes has one Class for each argument. It can be part of a cache's key.
type Classes string

// Of gives an argument's class.
func (c Classes) Of(argument int) Class {
	if argument >= len(c) {
		return Any
	}
	return Class(c[argument])
}

// Classify gives the classes of a launch's arguments.
func Classify(launch *machine.Launch) Classes {
	classes := make([]byte, len(launch.Args))
	for i, bits := range launch.Args {
		if launch.Kernel.Func.Params[i] != wasm.I64 {
			continue
		}
		for class := UpperWindow; class > Any; class-- {
			if least, greatest := class.Bounds(launch.Memory.Base); least <= int64(bits) && int64(bits) <= greatest {
				classes[i] = byte(class)
			}
		}
	}
	return Classes(classes)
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
