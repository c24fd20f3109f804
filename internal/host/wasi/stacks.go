package wasi

import (
	"context"
	"sort"
	"strconv"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/lazy"
	"github.com/simtbox/simtbox/internal/report"
)

// stack is offsets in the program's original code section, innermost first.
// wazero gives the innermost 30 or so.
type stack []uint32

// NewFunctionListener makes the imports note who calls them. Listening to
// imports alone costs the program's own functions nothing.
func (g *guest) NewFunctionListener(definition api.FunctionDefinition) experimental.FunctionListener {
	switch definition.Name() {
	case hostabi.HostImportWatch:
		return nil
	case "fd_read", "fd_write":
		return experimental.FunctionListenerFunc(func(_ context.Context, _ api.Module, _ api.FunctionDefinition, params []uint64, frames experimental.StackIterator) {
			g.beforeImport(frames)
			g.checkFileBuffers(uint32(params[1]), uint32(params[2]))
		})
	}
	return experimental.FunctionListenerFunc(func(_ context.Context, _ api.Module, _ api.FunctionDefinition, _ []uint64, frames experimental.StackIterator) {
		g.beforeImport(frames)
	})
}

func (g *guest) beforeImport(frames experimental.StackIterator) {
	g.stack = g.stack[:0]
	for frames.Next() {
		counter := frames.ProgramCounter()
		offset, known := g.offsets[counter]
		if !known {
			offset = g.program.original(uint32(frames.Function().SourceOffsetForPC(counter)))
			g.offsets[counter] = offset
		}
		if offset != 0 {
			g.stack = append(g.stack, offset)
		}
	}
	g.stopIfEnded()
}

var frameInTrap = lazy.Pattern(`(?m)^\t\t0x([0-9a-f]+): `)

// stackOfTrap reads the stack from wazero's error, which has it only as text.
func (g *guest) stackOfTrap(err error) (s stack) {
	for _, match := range frameInTrap().FindAllStringSubmatch(err.Error(), -1) {
		offset, _ := strconv.ParseUint(match[1], 16, 32)
		if original := g.program.original(uint32(offset)); original != 0 {
			s = append(s, original)
		}
	}
	return s
}

func (g *guest) userFrames(s stack) (frames []report.Location) {
	for _, offset := range s {
		frames = append(frames, g.lines.UserFrames(offset)...)
	}
	return frames
}

// Stack is that of the latest import's call.
func (g *guest) Stack() []report.Location { return g.userFrames(g.stack) }

// inUserCode reports whether the latest import was called from outside the C
// library, which is not made for being entered twice.
func (g *guest) inUserCode() bool {
	return len(g.stack) > 0 && len(g.lines.UserFrames(g.stack[0])) > 0
}

func (g *guest) functionName(offset uint32) string {
	functions := g.program.source.Funcs
	after := sort.Search(len(functions), func(i int) bool { return functions[i].Offset > offset })
	return functions[max(after-1, 0)].Name
}
