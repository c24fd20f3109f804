package emit

import (
	"encoding/binary"
	"slices"

	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// Module writes the unit's code, which must be a block's, as its program's binary.
func Module(u *ssa.Unit) {
	body, traps, fields := emitBody(u)
	module := wasm.Writer(wasm.Header)
	section := func(id wasm.SectionID, count uint64, fill func(*wasm.Writer)) wasm.Writer {
		var content wasm.Writer
		content.U(count)
		fill(&content)
		module.Section(wasm.Section{ID: id, Content: content})
		return content
	}
	section(wasm.TypeSection, 2, func(w *wasm.Writer) {
		w.FuncType(wasm.FuncType{Params: slices.Repeat([]wasm.Type{wasm.I32}, abi.CallParams), Results: []wasm.Type{wasm.I64}})
		w.FuncType(wasm.FuncType{Params: slices.Repeat([]wasm.Type{wasm.I32}, runParams)})
	})
	section(wasm.ImportSection, 1, func(w *wasm.Writer) {
		w.Name(abi.ImportModule)
		w.Name(abi.ImportCall)
		w.Raw(byte(wasm.ExternFunc), 0)
	})
	section(wasm.FunctionSection, 1, func(w *wasm.Writer) { w.U(1) })
	section(wasm.MemorySection, 1, func(w *wasm.Writer) {
		const hasMaximum = 1
		w.Raw(hasMaximum)
		w.U(uint64(u.Config.Pages))
		w.U(uint64(u.Config.Pages))
	})
	section(wasm.GlobalSection, uint64(len(fields)), func(w *wasm.Writer) {
		const mutable = 1
		for _, f := range fields {
			w.Raw(byte(f.t), mutable)
			w.Const(f.t, 0)
			w.Op(wasm.End)
		}
	})
	section(wasm.ExportSection, 1, func(w *wasm.Writer) {
		w.Name(abi.ExportRun)
		w.Raw(byte(wasm.ExternFunc), 1)
	})
	code := section(wasm.CodeSection, 1, func(w *wasm.Writer) { w.Sized(body) })
	for _, debug := range lineTable(traps, len(code)-len(body), len(code)) {
		module.Section(debug)
	}
	u.Program.Finish(module)
}

// lineTable is the least DWARF from which wazero names the place of a trap.
func lineTable(traps []trapRow, bodyOffset, codeSize int) []wasm.Section {
	const (
		version, addressSize                   = 4, 4
		compileUnit, statements, lowPC, highPC = 0x11, 0x10, 0x11, 0x12
		formAddress, formOffset                = 0x01, 0x17
		addRow, advancePC, advanceLine         = 1, 2, 3
		endSequence, opcodeBase                = 1, 4
	)
	le := binary.LittleEndian
	sized := func(content []byte) []byte { return append(le.AppendUint32(nil, uint32(len(content))), content...) }

	abbreviations := []byte{1, compileUnit, 0, statements, formOffset, lowPC, formAddress, highPC, formAddress, 0, 0, 0}
	unit := []byte{version, 0, 0, 0, 0, 0, addressSize, 1, 0, 0, 0, 0, 1, 0, 0, 0}
	unit = le.AppendUint32(unit, uint32(codeSize))

	header := append([]byte{1, 1, 1, 0, 1, opcodeBase, 0, 1, 1, 0}, abi.SiteFile+"\x00\x00\x00\x00\x00"...)
	lines := wasm.Writer(append([]byte{version, 0}, sized(header)...))
	previous := trapRow{offset: -bodyOffset}
	for _, row := range traps {
		lines.Raw(advancePC)
		lines.U(uint64(row.offset - previous.offset))
		lines.Raw(advanceLine)
		lines.S(int64(row.site - previous.site))
		lines.Raw(addRow)
		previous = row
	}
	lines.Raw(advancePC)
	lines.U(uint64(codeSize - bodyOffset - previous.offset))
	lines.Raw(0, 1, endSequence)
	return []wasm.Section{
		{Name: ".debug_abbrev", Content: abbreviations},
		{Name: ".debug_info", Content: sized(unit)},
		{Name: ".debug_line", Content: sized(lines)},
	}
}
