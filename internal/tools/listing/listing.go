// Package listing disassembles a kernel module, and ties each instruction to
// the line of the user's source that it came from.
package listing

import (
	"fmt"

	"github.com/simtbox/simtbox/internal/debuginfo"
	"github.com/simtbox/simtbox/internal/wasm"
)

// maxInstructions keeps a listing small enough to send to a browser.
const maxInstructions = 50_000

// Listing is the code of a module.
type Listing struct {
	Functions []Function `json:"functions"`
	// Truncated says that the module has more code than is listed.
	Truncated bool `json:"truncated,omitempty"`
}

// Function is a function that the module defines.
type Function struct {
	Name         string        `json:"name"`
	Signature    string        `json:"signature"`
	Instructions []Instruction `json:"instructions"`
}

// Instruction is one instruction in the text format.
type Instruction struct {
	// Offset counts from the start of the code section, as in findings.
	Offset uint32 `json:"offset"`
	// Depth is the number of blocks around it.
	Depth int    `json:"depth"`
	Text  string `json:"text"`
	File  string `json:"file,omitempty"`
	Line  int    `json:"line,omitempty"`
}

// Build lists a module. It leaves out library functions, which are those
// without a line of the user's.
func Build(binary []byte) (*Listing, error) {
	module, err := wasm.Decode(binary)
	if err != nil {
		return nil, err
	}
	lister := lister{module: module, lines: debuginfo.New(module), names: functionNames(module), room: maxInstructions}
	listing := &Listing{Functions: []Function{}}
	for index := range module.Funcs {
		if !lister.isUsers(&module.Funcs[index]) {
			continue
		}
		function, whole, err := lister.function(index)
		if err != nil {
			return nil, fmt.Errorf("function %s: %w", lister.names[index], err)
		}
		listing.Functions = append(listing.Functions, function)
		if !whole {
			listing.Truncated = true
			break
		}
	}
	return listing, nil
}

type lister struct {
	module *wasm.Module
	lines  *debuginfo.Table
	names  []string
	// room is how many more instructions may be listed.
	room int
}

func (l *lister) isUsers(function *wasm.Func) bool {
	reader := function.Instructions()
	for reader.More() && reader.Err() == nil {
		if len(l.lines.UserFrames(reader.Instruction().Offset)) > 0 {
			return true
		}
	}
	return false
}

func (l *lister) function(index int) (listed Function, whole bool, err error) {
	function := &l.module.Funcs[index]
	listed = Function{
		Name:         l.names[index],
		Signature:    l.module.Types[function.TypeIndex].String(),
		Instructions: []Instruction{},
	}
	reader, depth := function.Instructions(), 0
	for ; reader.More() && l.room > 0; l.room-- {
		instruction := reader.Instruction()
		if reader.Err() != nil {
			return listed, false, reader.Err()
		}
		if instruction.Op == wasm.End || instruction.Op == wasm.Else {
			depth = max(depth-1, 0)
		}
		place := l.lines.Innermost(instruction.Offset)
		listed.Instructions = append(listed.Instructions, Instruction{
			Offset: instruction.Offset, Depth: depth, Text: l.text(instruction), File: place.File, Line: place.Line,
		})
		switch instruction.Op {
		case wasm.Block, wasm.Loop, wasm.If, wasm.Else:
			depth++
		default:
		}
	}
	return listed, !reader.More(), nil
}

func (l *lister) text(instruction wasm.Instruction) string {
	if instruction.Op == wasm.Call && uint64(instruction.Index) < uint64(len(l.names)) {
		return "call $" + l.names[instruction.Index]
	}
	return instruction.String()
}

// functionNames names an import as its module does, and any other function by
// the name section, its export or its index, whichever is there first.
func functionNames(module *wasm.Module) []string {
	names := make([]string, len(module.Funcs))
	for index := range names {
		names[index] = fmt.Sprintf("func%d", index)
	}
	for _, export := range module.Exports {
		if export.Kind == wasm.ExternFunc {
			names[export.Index] = export.Name
		}
	}
	for index, function := range module.Funcs {
		if function.Name != "" {
			names[index] = function.Name
		}
	}
	for _, imported := range module.Imports {
		if imported.Kind == wasm.ExternFunc {
			names[imported.Index] = imported.Module + "." + imported.Name
		}
	}
	return names
}
