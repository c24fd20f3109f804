package abi

import (
	"encoding/binary"
	"iter"
	"slices"
	"strings"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/wasm"
)

// Constants are integers of a launch that code takes for granted: the grid's extents, scalar
// arguments, and the words of struct arguments. They can be part of a cache's key.
type Constants string

// Input names one of those integers.
type Input struct {
	// Setting is the place in the core's state of an extent or an argument.
	Setting uint16
	// Word is 0 for the setting itself, and counts from 1 the 4-byte words of the struct that it points to.
	Word uint16
}

// constantSize is the bytes of an Input and its value.
const constantSize = 12

// With gives the constants and one more.
func (c Constants) With(input Input, bits uint64) Constants {
	return Constants(appendConstant([]byte(c), input, bits))
}

func appendConstant(list []byte, input Input, bits uint64) []byte {
	le := binary.LittleEndian
	return le.AppendUint64(le.AppendUint16(le.AppendUint16(list, input.Setting), input.Word), bits)
}

// All yields each input with its value.
func (c Constants) All(yield func(Input, uint64) bool) {
	le := binary.LittleEndian
	for entry := range c.entries() {
		if !yield(Input{le.Uint16(entry), le.Uint16(entry[2:])}, le.Uint64(entry[4:])) {
			return
		}
	}
}

func (c Constants) entries() iter.Seq[[]byte] { return slices.Chunk([]byte(c), constantSize) }

// Common gives the constants that both have.
func (c Constants) Common(other Constants) Constants {
	if c == other {
		return c
	}
	var common strings.Builder
	for entry := range c.entries() {
		for rest := other; rest != ""; rest = rest[constantSize:] {
			if string(rest[:constantSize]) == string(entry) {
				common.Write(entry)
				break
			}
		}
	}
	return Constants(common.String())
}

// ConstantsOf gives all those of a launch with the given classes. Addresses are left out,
// since they change from run to run and have classes instead.
func ConstantsOf(launch *machine.Launch, classes Classes) Constants {
	var list []byte
	for axis, extent := range launch.Grid {
		list = appendConstant(list, Input{Setting: uint16(StateGrid + 4*axis)}, uint64(extent))
	}
	for i, param := range PassedParams(launch.Kernel) {
		setting, t := uint16(StateArgs+8*i), launch.Kernel.Func.Params[i]
		switch {
		case param.Pass == hostabi.PassAddress && launch.Of == nil:
			// A dispatch's struct is the scalar code's to change.
			list = appendWords(list, setting, launch.Memory, machine.Address(launch.Args[i]), uint64(param.Size))
		case (t == wasm.I32 || t == wasm.I64) && !classes.Of(i).InWindow() && (classes.Of(i) == Small || !IsAddress(launch.Module.Module, param)):
			list = appendConstant(list, Input{Setting: setting}, launch.Args[i]&t.AllOnes())
		}
	}
	return Constants(list)
}

func appendWords(list []byte, setting uint16, memory *machine.Memory, address machine.Address, size uint64) []byte {
	content, _ := memory.Slice(address, min(size, maxMemberBytes)&^3)
	for at := 0; at < len(content); at += 4 {
		if pair := content[at&^7:]; len(pair) < 8 || !classOfBits(binary.LittleEndian.Uint64(pair), memory.Base).InWindow() {
			list = appendConstant(list, Input{setting, uint16(at/4 + 1)}, uint64(binary.LittleEndian.Uint32(content[at:])))
		}
	}
	return list
}

// PassedParams gives the parameter that each of a kernel's arguments stands for.
func PassedParams(kernel *ir.Kernel) []hostabi.Param {
	return slices.DeleteFunc(slices.Clone(kernel.Params), func(param hostabi.Param) bool { return param.Pass == hostabi.PassNothing })
}

// IsAddress reports whether a parameter's argument is one.
func IsAddress(module *ir.Module, param hostabi.Param) bool {
	t := module.Description.Type(param.Type)
	return param.Pass == hostabi.PassAddress || t != nil && t.Kind == hostabi.KindPointer
}
