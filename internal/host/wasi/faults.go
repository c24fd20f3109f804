package wasi

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tetratelabs/wazero/sys"

	"github.com/simtbox/simtbox/internal/host/acl"
	"github.com/simtbox/simtbox/internal/report"
)

// traps words wazero's errors, which it does not export.
var traps = map[string]string{
	"integer divide by zero":        "the host code divides an integer by zero",
	"integer overflow":              "an integer division or a conversion from floating point overflows in the host code",
	"invalid conversion to integer": "the host code converts NaN to an integer",
	"invalid table access":          "the host code calls through a null or wild function pointer",
	"indirect call type mismatch":   "the host code calls a function through a pointer of another type",
	"unaligned atomic":              "an atomic access in the host code is misaligned",
}

// end sets the outcome from the result of an export's call, unless there is one.
func (g *guest) end(err error) {
	if g.outcome != nil {
		return
	}
	g.outcome = &outcome{}
	if err == nil {
		g.outcome.exitCode = new(0)
		return
	}
	if exit, ok := errors.AsType[*sys.ExitError](err); ok {
		g.outcome.exitCode = new(int(uint8(exit.ExitCode())))
		return
	}
	firstLine, _, _ := strings.Cut(err.Error(), "\n")
	switch trap, s := strings.TrimPrefix(firstLine, "wasm error: "), g.stackOfTrap(err); trap {
	case "stack overflow":
		// wazero gives no stack, but the recursion has passed many ticks.
		g.Device.Report(acl.StackOverflow(g.Stack()))
	case "out of bounds memory access":
		g.badAccess(s)
	case "unreachable":
		g.aborted(s)
	default:
		if message, known := traps[trap]; known {
			g.report(report.Trap, message, s)
		} else {
			g.outcome.failure = fmt.Errorf("running the host module: %w", err)
		}
	}
}

func (g *guest) badAccess(s stack) {
	address := uint64(uint32(g.globals[addressGlobal].Get()))
	switch {
	case int32(g.stackPointer.Get()) < 2*nullRange:
		g.Device.Report(acl.StackOverflow(g.userFrames(s)))
	case g.Contains(address, widestAccess):
		g.report(report.Trap, "the host code accesses memory that it does not have", s)
	default:
		g.Device.Report(g.runtime.BadAddress(address, g.userFrames(s)))
	}
}

func (g *guest) aborted(s stack) {
	calls := func(names ...string) bool {
		return slices.ContainsFunc(s, func(offset uint32) bool {
			name := g.functionName(offset)
			return slices.ContainsFunc(names, func(part string) bool { return strings.Contains(name, part) })
		})
	}
	switch {
	case calls("__assert_fail"):
		g.report(report.Assert, "an assertion fails in the host code", s)
	case calls("operator new", "__throw_bad_alloc", "__throw_bad_array_new_length", "__throw_length_error"):
		if !g.memory.exhausted {
			g.report(report.Limit, g.memory.shortage("an allocation of this size"), s)
		}
	case calls("__throw_", "__libcpp_verbose_abort"):
		g.report(report.Trap, "the C++ library throws an exception, which the sandbox cannot catch; --host native can", s)
	case calls("abort"):
		g.report(report.Trap, "the host code aborts", s)
	default:
		g.report(report.Trap, "the host code reaches a point that it never should, such as the end of a function that must return a value", s)
	}
}

// checkFileBuffers finds a device pointer in a list of buffers. The read or
// write would only fail, and few programs look.
func (g *guest) checkFileBuffers(list, count uint32) {
	const entrySize = 8
	size := uint64(count) * entrySize
	if !g.Contains(uint64(list), size) {
		return
	}
	for entry := range slices.Chunk(g.memory.bytes[list:][:size], entrySize) {
		address, length := uint64(binary.LittleEndian.Uint32(entry)), binary.LittleEndian.Uint32(entry[4:])
		if acl.IsDeviceAddress(address) && length > 0 {
			g.stop(g.runtime.BadAddress(address, g.Stack()))
		}
	}
}
