// Package debuginfo maps offsets in a WebAssembly module's code section to
// places in the user's source.
package debuginfo

import (
	"debug/dwarf"
	"fmt"
	"path"
	"sync"

	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/wasm"
)

// Table reads a module's DWARF as far as it is asked about. It is safe for
// concurrent use. The nil Table knows nothing.
type Table struct {
	module *wasm.Module

	mutex  sync.Mutex
	opened bool
	// data is nil if the module has no DWARF that can be read.
	data   *dwarf.Data
	units  spans[*unit]
	frames map[uint32][]report.Location
}

// New makes the table of a module. It costs nothing until it is first used.
func New(module *wasm.Module) *Table { return &Table{module: module} }

// FromDWARF makes the table of native code, whose offsets are addresses as linked.
func FromDWARF(data *dwarf.Data) *Table {
	t := &Table{module: &wasm.Module{}, opened: true, frames: map[uint32][]report.Location{}}
	t.listUnits(data)
	return t
}

// UserFrames gives the source of the instruction at an offset, and then of each
// call that it was inlined through. Frames in simtbox's headers and in the
// system's libraries are left out, so there may be none. In a module without
// line tables the one frame is a function and the offset.
//
// The caller must not change the result.
func (t *Table) UserFrames(codeOffset uint32) []report.Location {
	if t == nil {
		return nil
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	frames, known := t.frames[codeOffset]
	if !known {
		frames = t.lookUp(codeOffset)
		t.frames[codeOffset] = frames
	}
	return frames[:len(frames):len(frames)]
}

// Innermost gives the first user frame of a stack of offsets that starts with
// the innermost, or the zero Location.
func (t *Table) Innermost(stack ...uint32) report.Location {
	for _, offset := range stack {
		if frames := t.UserFrames(offset); len(frames) > 0 {
			return frames[0]
		}
	}
	return report.Location{}
}

// MadeUp reports whether the line tables say that an instruction stands for no
// source line, as a jump that joins two branches does.
func (t *Table) MadeUp(codeOffset uint32) bool {
	if t == nil {
		return false
	}
	t.UserFrames(codeOffset)
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if i := t.units.find(uint64(codeOffset)); i >= 0 {
		rows := t.units[i].value.rows
		row := rows.find(uint64(codeOffset))
		return row < 0 || rows[row].value.Line == 0
	}
	return false
}

func (t *Table) lookUp(offset uint32) (frames []report.Location) {
	// Modules come from users, and debug/dwarf is not hardened against bad input.
	defer func() {
		if recover() != nil {
			t.data, t.units = nil, nil
			frames = t.functionAt(offset)
		}
	}()
	if !t.opened {
		t.opened, t.frames = true, map[uint32][]report.Location{}
		t.open()
	}
	if t.data == nil {
		return t.functionAt(offset)
	}
	i := t.units.find(uint64(offset))
	if i < 0 {
		return nil
	}
	unit := t.units[i].value
	unit.load(t.data)
	for _, frame := range unit.frames(t.data, uint64(offset)) {
		if IsUserFile(frame.File) {
			frame.File = path.Clean(frame.File)
			frames = append(frames, frame)
		}
	}
	return frames
}

func (t *Table) open() {
	section := func(name string) []byte { return t.module.Custom(".debug_" + name) }
	data, err := dwarf.New(section("abbrev"), nil, nil, section("info"), section("line"), nil, section("ranges"), section("str"))
	if err != nil {
		return
	}
	for _, name := range []string{"addr", "line_str", "str_offsets", "rnglists"} {
		if data.AddSection(".debug_"+name, section(name)) != nil {
			return
		}
	}
	t.listUnits(data)
}

// listUnits finds the compilation units and their code.
func (t *Table) listUnits(data *dwarf.Data) {
	for reader := data.Reader(); ; reader.SkipChildren() {
		entry, err := reader.Next()
		if err != nil || entry == nil {
			break
		}
		if entry.Tag == dwarf.TagCompileUnit {
			ranges, _ := data.Ranges(entry) // a unit with broken ranges holds no code
			t.units.add(ranges, &unit{entry: entry})
		}
	}
	if len(t.units) > 0 {
		t.units.sort()
		t.data = data
	}
}

func (t *Table) functionAt(offset uint32) []report.Location {
	for index, function := range t.module.Funcs {
		if !function.Imported && offset-function.Offset < uint32(len(function.Body)) {
			return []report.Location{{Function: t.functionName(index), Offset: offset}}
		}
	}
	return nil
}

func (t *Table) functionName(index int) string {
	if name := t.module.Funcs[index].Name; name != "" {
		return name
	}
	for _, export := range t.module.Exports {
		if export.Kind == wasm.ExternFunc && int(export.Index) == index {
			return export.Name
		}
	}
	return fmt.Sprintf("function %d", index)
}
