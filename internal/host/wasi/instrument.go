package wasi

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sort"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/wasm"
)

// The globals that instrument appends, which the program's own code cannot name.
const (
	fuelGlobal = iota
	// addressGlobal is the latest guarded address, which a trap does not tell.
	addressGlobal
	// The start and the size of the watched ranges.
	loadStartGlobal
	loadSizeGlobal
	storeStartGlobal
	storeSizeGlobal
	addedGlobals
)

var globalNames = [addedGlobals]string{"fuel", "address", "load start", "load size", "store start", "store size"}

const (
	// stackPointer is where the linker puts that global.
	stackPointer     = 0
	stackPointerName = "stack pointer"
)

// instrumented is a program with fuel and guards.
type instrumented struct {
	source *wasm.Module
	binary []byte
	// watches tells whether accesses are compared with the watched ranges.
	watches bool
	// insertions are in the order of the code.
	insertions []insertion
}

// insertion is added code, from start to end in the new code section. It stands
// for the old offset blame, and the old code goes on at resume.
type insertion struct{ start, end, blame, resume uint32 }

// original maps an offset in the new code section to the old one.
func (p *instrumented) original(offset uint32) uint32 {
	i := sort.Search(len(p.insertions), func(i int) bool { return p.insertions[i].start > offset }) - 1
	switch {
	case i < 0:
		return 0
	case offset < p.insertions[i].end:
		return p.insertions[i].blame
	}
	return p.insertions[i].resume + offset - p.insertions[i].end
}

// instrument rewrites a program. It only appends to index spaces, so no index changes.
func instrument(program []byte, check bool) (*instrumented, error) {
	module, err := wasm.Decode(program)
	if err != nil {
		return nil, fmt.Errorf("reading the host module: %w", err)
	}
	tick, hasTick := importIndex(module, hostabi.HostImportTick)
	watch, hasWatch := importIndex(module, hostabi.HostImportWatch)
	if !hasTick || !hasWatch || len(module.Globals) == 0 {
		return nil, errors.New("the host module was not linked with simtbox's runtime")
	}
	w := &rewriter{
		module: module, tick: tick, watch: watch, globals: uint32(len(module.Globals)),
		refuelHelper: uint32(len(module.Funcs)), watchHelper: uint32(len(module.Funcs)) + 1,
		watches: check && slices.ContainsFunc(module.Funcs, copiesAsynchronously),
	}
	if err := w.rewriteCode(); err != nil {
		return nil, err
	}
	out := wasm.Writer(wasm.Header)
	for _, section := range module.Sections {
		var added wasm.Writer
		switch section.ID {
		case wasm.CustomSection:
			continue
		case wasm.FunctionSection:
			added.U(uint64(module.Funcs[tick].TypeIndex))
			added.U(uint64(module.Funcs[watch].TypeIndex))
			section.Content = extend(section.Content, 2, added)
		case wasm.GlobalSection:
			for range addedGlobals {
				added.Raw(byte(wasm.I32), 1, byte(wasm.I32Const), 0, byte(wasm.End))
			}
			section.Content = extend(section.Content, addedGlobals, added)
		case wasm.ExportSection:
			exportGlobal(&added, stackPointerName, stackPointer)
			for i, name := range globalNames {
				exportGlobal(&added, name, w.globals+uint32(i))
			}
			section.Content = extend(section.Content, 1+addedGlobals, added)
		case wasm.CodeSection:
			section.Content = w.Writer
		}
		out.Section(section)
	}
	for _, section := range offsetSections {
		out.Section(section)
	}
	return &instrumented{source: module, binary: out, watches: w.watches, insertions: w.insertions}, nil
}

func copiesAsynchronously(f wasm.Func) bool {
	return f.Name == "aclrtMemcpyAsync" || f.Name == "aclrtMemcpy2dAsync" || f.Name == "aclrtMemsetAsync"
}

func importIndex(module *wasm.Module, name string) (uint32, bool) {
	for _, entry := range module.Imports {
		if entry.Module == hostabi.HostImportModule && entry.Name == name && entry.Kind == wasm.ExternFunc {
			return entry.Index, true
		}
	}
	return 0, false
}

func exportGlobal(w *wasm.Writer, name string, index uint32) {
	w.Name(name)
	w.Raw(byte(wasm.ExternGlobal))
	w.U(uint64(index))
}

// extend appends entries to a section that is a list.
func extend(list []byte, count uint64, entries []byte) []byte {
	old, size := binary.Uvarint(list)
	return slices.Concat(binary.AppendUvarint(nil, old+count), list[size:], entries)
}

// offsetSections is the least DWARF that makes wazero keep code offsets and put
// them in a trap's message: one unit and one line that cover everything. The
// real DWARF would not fit the new code, and wazero searches it slowly.
var offsetSections = []wasm.Section{
	{Name: ".debug_abbrev", Content: []byte{
		1, 0x11, 0, // a compilation unit without children
		0x10, 0x17, 0x11, 0x01, 0x12, 0x01, 0, 0, 0, // stmt_list, low_pc, high_pc
	}},
	{Name: ".debug_info", Content: []byte{
		20, 0, 0, 0, 4, 0, 0, 0, 0, 0, 4, // length, version, abbreviations, address size
		1, 0, 0, 0, 0, 1, 0, 0, 0, 0xff, 0xff, 0xff, 0x7f,
	}},
	{Name: ".debug_line", Content: []byte{
		30, 0, 0, 0, 4, 0, 13, 0, 0, 0, // length, version, header length
		1, 1, 1, 0, 1, 1, // no standard opcodes
		0, 'x', 0, 0, 0, 0, 0, // no directories, one file
		1,                               // a row at address 0
		0, 5, 2, 0xff, 0xff, 0xff, 0x7f, // the last address
		0, 1, 1, // ends the sequence
	}},
}
